import { describe, expect, test } from "vitest";
import { checkpoint } from "../support/host-answers.ts";
import { call, ok, openChat } from "./support/client.ts";
import { share } from "./support/review.ts";
import { changed } from "./support/scripted-host.ts";
import { startedSession } from "./support/session.ts";

const PASSED = {
  status: "passed",
  shown: "Clicked “Book”: no errors.",
  pages: [{ path: "/cart", checked: true }],
  repairs: 0,
};
const PARTIAL = { ...PASSED, status: "partial", note: "The changed code did not run.", remedy: "Open the place." };
const BROKEN = { ...PASSED, status: "broken", note: "It throws.\nTypeError: <b>" };
const { commit } = changed().checkpoint;

const picture = (path) => ({ path, width: 8, height: 6, before: null, after: crypto.randomUUID(), regions: [] });

/** A session at version 2, which has this verdict and these pictures. */
async function sessionWith(verdict, pictures = [picture("/cart")]) {
  const session = await startedSession();
  const { user, host } = session;
  const own = `/api/sessions/${session.id}`;
  host.endTurn(await session.ask(), { ...changed(), verdict, pictures });
  const card = await session.reply();
  return {
    ...session,
    own,
    card,
    pictures,
    versions: () => ok(user, "GET", `${own}/versions`),
    result: async () => (await ok(user, "GET", `${own}/messages`)).find(({ id }) => id === card.id).result,
    checkAgain: (outcome, version = 2) =>
      session.through(`${own}/versions/${version}/check`, undefined, () => ({ kind: "checked", ...outcome })),
    /** Returns once the events have been handled. */
    async tell(...events) {
      for (const event of events) host.emit(event);
      await expect.poll(() => host.frames.some(({ type, seq }) => type === "ack" && seq === host.seq)).toBe(true);
    },
  };
}

describe("checking again", () => {
  test("replaces the verdict and the pictures, makes no version, and says so", async () => {
    const { chat, checkAgain, result, versions } = await sessionWith({ ...PARTIAL, later_error: "Old", repairs: 1 });
    const pictures = [picture("/help")];
    const { turn, body } = await checkAgain({ verdict: PASSED, pictures });
    expect(turn.task).toEqual({ type: "check", versionId: 2, commit, title: "A change", madeBy: "codex" });
    expect(body.message.content).toBe("Check version 2 again: Change App.tsx");
    expect(body.reply.content).toBe("Version 2 passed the check. Clicked “Book”: no errors.");
    expect(body.reply.result).toEqual({
      kind: "unchanged",
      message_id: body.message.id,
      request: "Check version 2 again: Change App.tsx",
    });

    const check = { version_id: 2, verdict: { ...PASSED, repairs: 1 }, pictures, check_revision: 1 };
    expect((await chat.next("check_revised")).data).toEqual(check);
    expect(await result()).toEqual(expect.objectContaining(check));
    expect((await versions()).map(({ verdict }) => verdict)).toEqual([undefined, check.verdict]);
  });

  test("keeps a broken version and its pictures, and offers to fix or undo it", async () => {
    const { checkAgain, result, versions, pictures } = await sessionWith(PARTIAL);
    const { reply } = (await checkAgain({ verdict: BROKEN, pictures: [] })).body;
    expect(reply).toMatchObject({
      content: expect.stringMatching(/^Version 2 failed the check.*It throws/),
      result: { kind: "failed" },
      actions: [
        {
          type: "send",
          content: "Fix the error in the preview.",
          evidence: "Page: /cart\nError: It throws.\nTypeError: <b>",
        },
        { type: "undo", version_id: 2 },
      ],
    });
    expect(await result()).toMatchObject({ verdict: BROKEN, pictures });
    expect((await versions()).map(({ set_aside }) => set_aside)).toEqual([false, false]);
  });

  test("keeps pictures that show the change", async () => {
    const before = { before: crypto.randomUUID(), regions: [{ x: 1, y: 1, width: 2, height: 2 }] };
    const { checkAgain, result, pictures } = await sessionWith(PARTIAL, [{ ...picture("/cart"), ...before }]);
    await checkAgain({ verdict: PASSED, pictures: [picture("/help")] });
    expect(await result()).toMatchObject({ verdict: PASSED, pictures });
  });

  test("is refused for a starting point and an import", async () => {
    const session = await startedSession();
    const versions = `/api/sessions/${session.id}/versions`;
    const expectRefusal = async (version) =>
      expect(await call(session.user, "POST", `${versions}/${version}/check`)).toMatchObject({
        status: 409,
        body: { detail: `Version ${version} is a whole project, so it has no change to check.` },
      });
    await expectRefusal(1);
    await session.import("https://git.test/team/shop");
    await expectRefusal(2);
  });

  test("is refused for a version that is not current, or may not be by its turn", async () => {
    const { user, own, host, ask, reply, through } = await sessionWith(PARTIAL);
    const refusal = async (path) => {
      const { status, body } = await call(user, "POST", `${own}/${path}`);
      return `${status} ${body.detail}`;
    };
    expect(await refusal("versions/1/check")).toMatch("409 The app is at version 2");
    expect(await refusal("versions/9/check")).toMatch("404");
    const { turn } = await through(`${own}/versions/2/check`, undefined, () => ({ kind: "stopped" }));
    await reply();

    const next = await ask();
    expect(await refusal("versions/2/check")).toMatch("409 A request is still running");
    host.endTurn(next, { ...changed(), checkpoint: checkpoint("c") });
    await reply();
    expect(await refusal(`turns/${turn.id}/retry`)).toMatch("409 The app is at version 3");
  });
});

describe("after the reply", () => {
  const revisions = ({ frames }) => frames.filter(({ type }) => type === "check_revised").map(({ data }) => data);
  const thrown = (message, at = commit) => ({ type: "error_seen", commit: at, message });

  test("further pages replace the verdict and add their pictures, once", async () => {
    const { user, own, host, chat, tell, result, pictures } = await sessionWith(PARTIAL);
    const more = picture("/help");
    await call(host, "PUT", `/api/host/blobs/${more.after}/0`, "pixels");
    const event = { type: "check_continued", commit, verdict: PASSED, pictures: [more] };
    await tell(event, event);
    const check = { version_id: 2, verdict: PASSED, pictures: [...pictures, more], check_revision: 1 };
    expect((await chat.next("check_revised")).data).toEqual(check);
    expect(await result()).toMatchObject(check);
    expect(await ok(user, "GET", `${own}/versions/2/pictures/${more.after}`)).toBe("pixels");
  });

  test("the first error in the preview marks the version, and further pages do not clear it", async () => {
    const { tell, result } = await sessionWith(PASSED);
    const marked = { verdict: { ...PASSED, status: "partial", later_error: "First" }, check_revision: 1 };
    await tell(thrown("First"));
    expect(await result()).toMatchObject(marked);
    await tell(thrown("Second"), { type: "check_continued", commit, verdict: PASSED, pictures: [] });
    expect(await result()).toMatchObject(marked);
  });

  test("an unknown commit is ignored, and a version that had no check is marked too", async () => {
    const { tell, versions } = await sessionWith(PASSED);
    await tell(thrown("Nobody's", "f".repeat(40)), thrown("Early", checkpoint().commit));
    expect(await versions()).toMatchObject([
      { verdict: { status: "not_checked", later_error: "Early" } },
      { verdict: PASSED },
    ]);
  });

  test("a tab that reconnects is told what it has missed, and no more", async () => {
    const { user, id, host, card, tell, ask, reply } = await sessionWith(PASSED);
    await tell(thrown("Missed"));
    host.endTurn(await ask(), { kind: "stopped" });
    const { seq } = await reply();
    const toldAfter = async (after) => {
      const chat = await openChat(user, id, `&after=${after}`);
      await chat.next("session_status");
      return revisions(chat);
    };
    expect(await toldAfter(card.seq)).toMatchObject([{ version_id: 2, verdict: { later_error: "Missed" } }]);
    expect(await toldAfter(seq)).toEqual([]);
  });

  test("reviewers get the same verdict, as text and without the owner's remedy", async () => {
    const { user, id, own, tell } = await sessionWith(PARTIAL);
    const { api } = await share(user, id);
    await tell(thrown("<img src=x>"));
    expect((await ok({}, "GET", api)).check_revision).toBe(1);
    const [{ verdict }] = await ok({}, "GET", `${api}/changes`);
    expect(verdict).toEqual({ ...PARTIAL, remedy: undefined, later_error: "<img src=x>" });
    const file = await ok(user, "GET", `${own}/review/file`);
    expect(file).toContain(
      `<strong>Partly checked</strong> · ${PARTIAL.shown} ${PARTIAL.note} The preview later reported an error: “&lt;img src=x&gt;”.`,
    );
    expect(file).not.toContain(PARTIAL.remedy);
  });
});

test("the reply about an attempt that was set aside shows that attempt's verdict", async () => {
  const { host, ask, reply } = await startedSession();
  host.endTurn(await ask(), { ...changed(), kind: "set_aside", verdict: BROKEN });
  expect((await reply()).result).toMatchObject({ attempt_version_id: 2, verdict: BROKEN });
});
