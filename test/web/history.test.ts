import { describe, expect, it } from "vitest";
import { appliedScenarios, timeline } from "../../web/chat/timeline.ts";
import { verdictText } from "../../web/chat/verdict-text.ts";
import { statusLine } from "../../web/chat/wording.ts";
import { currentOf, verbsFor } from "../../web/history/versions.ts";
import { ApiError } from "../../web/lib/api-error.ts";
import type { Verdict } from "../../worker/protocol/messages.ts";
import type { Version } from "../../worker/protocol/sessions.ts";
import { liveChat, message, turnState, workingChat } from "./chat-fixture.ts";
import { freezeTime, pass } from "./fake-network.ts";

freezeTime();

it("offers each version only what can be done with it", () => {
  const made = [null, "import", "direct_edit", "undo", "codex"] as const;
  const versions = made.map(
    (made_by, id): Version => ({ id, made_by, set_aside: id === 4, title: "", files: [], commit: "", created_at: "" }),
  );
  expect(versions.map((version) => verbsFor(version, version === currentOf(versions)).join(" "))).toEqual([
    "restore fork",
    "restore fork",
    "restore undo fork",
    "undo fork",
    "restore fork",
  ]);
});

it("offers a scenario again after going back", () => {
  const stored = [
    message(1, "assistant", "", { result: { kind: "changed", made_by: "scenario", scenario: "map" } }),
    message(2, "assistant", "", { result: { kind: "changed", made_by: "undo" } }),
    message(3, "assistant", "", { result: { kind: "changed", made_by: "scenario", scenario: "sort" } }),
    message(4, "assistant", "", { result: { kind: "failed", made_by: "undo" } }),
  ];
  expect([...appliedScenarios(stored)]).toEqual(["sort"]);
});

describe("the check", () => {
  const pages = (checked: boolean, ...paths: string[]) => paths.map((path) => ({ path, checked }));

  it("has a status line", () => {
    expect(statusLine("checking")).toBe("Checking the app…");
  });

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
  ])("is put in plain words: %j", (verdict, headline, detail) => {
    expect(verdictText(verdict, "The page is blank. I went back.")).toEqual({ headline, detail });
  });

  it("starts from the page that a message was written on, over the socket and over HTTP", async () => {
    const { chat, network, http, pagePath } = await liveChat();
    http.send.mockResolvedValue(message(1, "user", "Make it blue"));
    pagePath.mockReturnValue("/cart?step=2");
    chat.send("Make it blue");
    pagePath.mockReturnValue("/elsewhere");
    await pass(5_000);
    expect(JSON.parse(network.current.sent[0] ?? "").data.message.page_path).toBe("/cart?step=2");
    expect(http.send).toHaveBeenCalledWith(expect.objectContaining({ page_path: "/cart?step=2" }));
  });
});

describe("a queued message", () => {
  async function withQueued() {
    const fixture = await workingChat();
    fixture.entry(message(2, "user", "And bigger"));
    fixture.turns(turnState(2, "m1", ["m2"]));
    return fixture;
  }

  it("is withdrawn without interrupting the turn that runs", async () => {
    const { chat, state, http, entry } = await withQueued();
    expect(timeline(state).map(({ queuedTurnId }) => queuedTurnId)).toEqual([undefined, "turn-m2"]);
    http.withdrawTurn.mockResolvedValue(turnState(3, "m1"));
    await chat.withdrawTurn("turn-m2");
    entry(message(3, "assistant", "Withdrawn.", { result: { kind: "stopped", message_id: "m2" } }));
    expect(http.withdrawTurn).toHaveBeenCalledExactlyOnceWith("turn-m2");
    expect(state).toMatchObject({ phase: "working", turns: { turn: { id: "turn-m1" }, queued: [] } });
  });

  it("says so when it has already started", async () => {
    const { chat, state, http } = await withQueued();
    http.withdrawTurn.mockRejectedValue(new ApiError(409, "conflict", "It has already started."));
    await chat.withdrawTurn("turn-m2");
    expect(state.notice).toEqual({ kind: "error", text: "It has already started." });
  });
});
