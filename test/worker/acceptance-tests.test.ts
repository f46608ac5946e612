import { expect, test } from "vitest";
import { call, ok, openChat } from "./support/client.ts";
import { outside } from "./support/outside.ts";
import { share } from "./support/review.ts";
import { changed } from "./support/scripted-host.ts";
import { startedSession } from "./support/session.ts";
import { importedApp } from "./support/team.ts";

const testCalled = (title) => ({ id: crypto.randomUUID(), title, steps: [{ expect: title }], covers: [] });
const titlesIn = async ({ user, id }) => (await ok(user, "GET", `/api/sessions/${id}/tests`)).map(({ title }) => title);

async function change(session, digit, added, retired = [], more = {}) {
  const turn = await session.ask();
  const tests = { added, retired: retired.map(({ id }) => id) };
  session.host.endTurn(turn, { ...changed(), checkpoint: await session.host.stored(digit), tests, ...more });
  await session.reply();
  return turn;
}

test("tests come and go with their changes, and a recorded one stays until it is removed", async () => {
  const session = await startedSession();
  const own = `/api/sessions/${session.id}`;
  const [one, two] = ["One", "Two"].map(testCalled);
  await change(session, "b", [one]);
  await change(session, "c", [two], [one]);
  outside.jobs.record_test = ({ title }) => testCalled(title);
  await ok(session.user, "POST", `${own}/tests`, { title: "Mine", steps: [{ expect: "Hello" }] });
  await change(session, "d", [testCalled("Broken")], [], { kind: "set_aside" });
  expect(await titlesIn(session)).toEqual(["Mine", "Two"]);

  await session.goBack("undo", 3, async () => {
    expect((await ok(session.host, "GET", "/api/host/tests")).map(({ title }) => title)).toEqual(["Mine", "One"]);
    return {};
  });
  expect(await titlesIn(session)).toEqual(["Mine", "One"]);
  const fork = await ok(session.user, "POST", `${own}/versions/3/fork`);
  expect(await titlesIn({ ...session, id: fork.id })).toEqual(["Mine", "Two"]);

  await ok(session.user, "DELETE", `${own}/tests/${one.id}`);
  await session.goBack("restore", 2);
  expect(await titlesIn(session)).toEqual(["Mine"]);
  expect((await call(session.user, "DELETE", `${own}/tests/${one.id}`)).status).toBe(404);
});

test("a zip's base gives its tests to every session of the app, and one that is removed stays out", async () => {
  const { session, newChange } = await importedApp({ url: null });
  const kept = testCalled("Kept");
  await change(session, "c", [kept]);
  const other = await newChange();
  expect(await titlesIn(other)).toEqual([]);
  outside.jobs.bundle = () => session.host.stored("c");
  const markAsBase = () => ok(session.user, "POST", `/api/sessions/${session.id}/versions/3/base`);
  await markAsBase();
  expect(await titlesIn(other)).toEqual(["Kept"]);
  await ok(other.user, "DELETE", `/api/sessions/${other.id}/tests/${kept.id}`);
  await markAsBase();
  expect(await titlesIn(await newChange())).toEqual([]);
});

test("only a turn's author sees Codex's browser, and the next turn hears the last verdict", async () => {
  const { session, join } = await importedApp();
  const teammate = await openChat(await join("editor"), session.id);
  const turn = await session.ask();
  session.host.emit({ type: "browser_view", turnId: turn.id, image: "data:image/webp;base64,AAAA" });
  expect((await session.chat.next("browser_view")).data.turn_id).toBe(turn.id);
  const verdict = { status: "partial", summary: "No test shows it.", pages: [], repairs: 0 };
  session.host.endTurn(turn, { ...changed(), verdict });
  await teammate.next("summary");
  expect(teammate.frames.map(({ type }) => type)).not.toContain("browser_view");
  expect((await session.ask()).lastVerdict).toBe("Partly checked · No test shows it.");
});

const verdictWith = (...tests) => ({
  verdict: {
    status: "passed",
    pages: [],
    repairs: 0,
    tests: tests.map((test) => ({ status: "passed", is_new: false, width: 0, steps: [], ...test })),
  },
});

test("a test that no longer passes is marked until it passes again", async () => {
  const session = await startedSession();
  const marks = async () =>
    (await ok(session.user, "GET", `/api/sessions/${session.id}/tests`)).map(({ failed_in }) => failed_in);
  await change(session, "b", ["One", "Two"].map(testCalled));
  const stale = { title: "One", status: "not_run", note: "it fails without this change too" };
  await change(session, "c", [], [], verdictWith(stale, { title: "Two", status: "not_run", note: "no time" }));
  expect(await marks()).toEqual([3, undefined]);
  await change(session, "d", [], [], verdictWith({ title: "One" }));
  expect(await marks()).toEqual([undefined, undefined]);
});

test("a later change tells reviewers nothing of a hidden change's tests", async () => {
  const session = await startedSession();
  const own = `/api/sessions/${session.id}`;
  const brought = ["Secret price", "Secret plan"].map((title) => ({ title, is_new: true }));
  await change(session, "b", [], [], verdictWith(...brought));
  const { verdict } = verdictWith(
    { title: "Open", is_new: true, replaces: ["Secret price"] },
    { title: "Secret plan", status: "failed", note: "Secret", steps: [{ text: "Secret" }] },
  );
  await change(session, "c", [], [], { verdict: { ...verdict, summary: "The test “Secret plan” failed." } });
  const { api } = await share(session.user, session.id);
  const shown = async () => JSON.stringify(await ok({}, "GET", `${api}/changes`));
  expect(await shown()).toContain("Secret price");
  await ok(session.user, "PUT", `${own}/review/changes/2`, { is_shown: false });
  expect(await shown()).toContain("Open");
  expect(await shown()).not.toContain("Secret");
});
