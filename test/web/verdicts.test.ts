import { createElement } from "react";
import { renderToStaticMarkup } from "react-dom/server";
import { describe, expect, it } from "vitest";
import { lastPictured, toCheckAgain } from "../../web/chat/timeline.ts";
import { statusLine } from "../../web/chat/wording.ts";
import { ApiError } from "../../web/lib/api-error.ts";
import { VerdictLine } from "../../web/ui/verdict-line.tsx";
import type { Verdict } from "../../worker/protocol/api/verdicts.ts";
import { verdictText } from "../../worker/protocol/common/verdict-text.ts";
import { liveChat, message } from "./chat-fixture.ts";
import { freezeTime } from "./fake-network.ts";

freezeTime();

const pages = (checked: boolean, ...paths: string[]) => paths.map((path) => ({ path, checked }));
const PASSED: Verdict = { status: "passed", shown: "Clicked “Book”: no errors.", pages: pages(true, "/"), repairs: 0 };
const PARTIAL: Verdict = { ...PASSED, status: "partial", note: "It did not run.", remedy: "Open it." };

it("the check has a status line", () => {
  expect(statusLine("checking")).toBe("Checking the app…");
});

describe("a verdict", () => {
  it.each<[Verdict, string, string]>([
    [
      { status: "passed", pages: pages(true, "/", "/a", "/b", "/c", "/d"), repairs: 1 },
      "Checked",
      "No new errors on the home page, /a, /b and 2 more. Codex repaired its own change once.",
    ],
    [
      { status: "partial", pages: [...pages(true, "/a"), ...pages(false, "/admin")], repairs: 0 },
      "Partly checked",
      "No new errors on /a. Could not check /admin.",
    ],
    [
      { status: "not_checked", note: "It asks for a login.", pages: pages(false, "/"), repairs: 0 },
      "Not checked",
      "It asks for a login.",
    ],
    [
      { status: "broken", note: "The page is blank.", pages: pages(true, "/"), repairs: 2 },
      "Failed the check",
      "Codex tried to repair it twice.",
    ],
    [
      { ...PASSED, not_tried: ["Saving was not tried."] },
      "Checked",
      "Clicked “Book”: no errors. Saving was not tried.",
    ],
    [PARTIAL, "Partly checked", "Clicked “Book”: no errors. It did not run."],
    [
      { ...PASSED, later_error: "x is\n  undefined" },
      "Partly checked",
      "Clicked “Book”: no errors. The preview later reported an error: “x is undefined”.",
    ],
    [{ ...PASSED, status: "broken", note: "It throws." }, "Failed the check", "It throws."],
  ])("is put in plain words: %j", (verdict, headline, detail) => {
    const reply = "The page is blank. I went back.";
    expect(verdictText(verdict, reply)).toEqual({ headline, summary: detail, detail: "" });
    expect(verdictText({ ...verdict, summary: "In short." }, reply)).toEqual({
      headline,
      summary: verdict.later_error ? "Something went wrong later, in the preview." : "In short.",
      detail,
    });
  });

  const line = (verdict, canCheckAgain = false) =>
    renderToStaticMarkup(createElement(VerdictLine, { verdict, canCheckAgain }));

  it("looks green only if it passed and nothing has thrown since", () => {
    expect(line(PASSED)).toContain("text-good");
    const others = [
      PARTIAL,
      { ...PASSED, status: "not_checked" },
      { ...PASSED, status: "broken" },
      { ...PASSED, later_error: "" },
    ];
    for (const verdict of others) expect(line(verdict)).not.toMatch(/-good|lucide-(shield-)?check/);
  });

  it("gives its remedy only where the version can be checked again", () => {
    expect(line(PARTIAL, true)).toContain("Open it.");
    expect(line(PARTIAL)).not.toContain("Open it.");
  });
});

describe("a version's card", () => {
  const card = (check = {}) =>
    message(2, "assistant", "Done.", { result: { kind: "changed", version_id: 2, verdict: PARTIAL, ...check } });
  const log = () => [message(1, "user", "Make it blue"), card(), message(3, "user", "Why?")];
  const revised = (verdict, check_revision, version_id = 2) =>
    ({ type: "check_revised", data: { version_id, verdict, check_revision } }) as const;

  it("offers another check while it is the current change and has not passed", () => {
    expect(toCheckAgain(log())).toEqual({ replyId: card().id, versionId: 2 });
    for (const check of [
      { verdict: PASSED },
      { verdict: undefined },
      { made_by: "import" },
      { switched_project: true },
    ])
      expect(toCheckAgain([...log(), card({ version_id: 3, ...check })])).toBeUndefined();
  });

  it("takes a later verdict of its own version, and never an earlier one", async () => {
    const { state, network, entry, onCheckRevised } = await liveChat(log());
    network.deliver(revised(PASSED, 2));
    expect(onCheckRevised).toHaveBeenCalledOnce();
    network.deliver(revised(PARTIAL, 1));
    network.deliver(revised(PARTIAL, 3, 7));
    entry(card());
    expect(state.stored.map(({ result }) => result?.verdict)).toEqual([undefined, PASSED, undefined]);
  });

  it("is checked again from where the user is, and changes without a socket too", async () => {
    const { chat, state, network, http, shareLocation } = await liveChat(log());
    network.drop(1000);
    shareLocation.mockReturnValue({ page_path: "/cart", view_id: "view" });
    http.messages.mockImplementation(async ({ after }) =>
      [card({ verdict: PASSED, check_revision: 1 })].filter(({ seq }) => seq > after),
    );
    await chat.actOnVersion("check", 2);
    expect(http.actOnVersion).toHaveBeenCalledExactlyOnceWith("check", 2, { page_path: "/cart", view_id: "view" });
    expect(state.stored[1]?.result?.verdict).toEqual(PASSED);
  });

  it("says why it was not checked again", async () => {
    const { chat, state, http } = await liveChat(log());
    http.actOnVersion.mockRejectedValue(new ApiError(409, "conflict", "The app is at version 3."));
    await chat.actOnVersion("check", 2);
    expect(state.notice).toEqual({ kind: "error", text: "The app is at version 3." });
  });
});

it("the last picture outlasts a change that has none, but not its project", () => {
  const changed = (version_id, rest = {}) =>
    message(version_id, "assistant", "Done", { result: { kind: "changed", version_id, ...rest } });
  const log = [changed(2, { pictures: [{ after: "old" }] }), changed(3, { pictures: [{ after: "new" }] }), changed(4)];
  expect(lastPictured(log)).toEqual({ versionId: 3, pictureId: "new" });
  for (const other of [{ made_by: "import" }, { switched_project: true }])
    expect(lastPictured([...log, changed(5, other)])).toBeUndefined();
});
