import { expect, test } from "vitest";
import { call, ok } from "./support/client.ts";
import { outside } from "./support/outside.ts";
import { changed } from "./support/scripted-host.ts";
import { importedApp } from "./support/team.ts";

async function updatedSession(...commits: string[]) {
  const app = await importedApp();
  const { session, owner } = app;
  const own = `/api/sessions/${session.id}`;
  const askForUpdate = () => ok(owner, "POST", `${own}/update`, {});
  async function finishUpdate(digit) {
    session.host.endTurn(await session.host.nextTurn(), { ...changed(), madeBy: "update", upstream: digit.repeat(40) });
    await session.reply();
  }
  for (const digit of commits) await askForUpdate().then(() => finishUpdate(digit));
  const base = async () => (await ok(session.host, "GET", "/api/host/base-commit")).commit[0];
  return { ...app, own, askForUpdate, finishUpdate, base };
}

test("the latest update is undone with its base, and an earlier one is refused", async () => {
  const { session, owner, own, base } = await updatedSession("1", "2");
  const refused = await call(owner, "POST", `${own}/versions/3/undo`);
  expect([refused.status, refused.body.detail]).toEqual([409, expect.stringContaining("could remove their work")]);
  expect([(await session.reply()).actions, await base()]).toEqual([undefined, "2"]);

  await session.goBack("undo", 4);
  expect(await base()).toBe("1");
  await session.goBack("undo", 3);
  expect(await base()).toBe("b");
});

test("an undo that waits behind an update is refused when its turn comes", async () => {
  const { session, owner, own, askForUpdate, finishUpdate } = await updatedSession("1");
  await askForUpdate();
  const undoing = call(owner, "POST", `${own}/versions/3/undo`);
  await expect.poll(async () => (await ok(owner, "GET", `${own}/messages`)).at(-1).content).toContain("Undo version 3");
  await finishUpdate("2");
  expect((await undoing).status).toBe(409);
  expect(session.host.frames.filter(({ turn }) => turn?.task?.type === "undo")).toEqual([]);
});

test("going back across an update cannot be undone after another, and Codex is never offered to undo one", async () => {
  const { session, owner, own, askForUpdate, finishUpdate } = await updatedSession("1");
  await session.through(`${own}/versions/3/undo`, undefined, () => ({ kind: "undo_conflict" }));
  expect(await session.reply()).toMatchObject({ content: expect.stringContaining("your team's commits") });
  expect((await ok(owner, "GET", `${own}/messages`)).at(-1).actions).toBeUndefined();

  await session.goBack("restore", 2);
  await askForUpdate().then(() => finishUpdate("2"));
  expect((await call(owner, "POST", `${own}/versions/4/undo`)).status).toBe(409);
});

test("another direction that waits behind an update is not brought over", async () => {
  const { session, owner, own, newChange, askForUpdate, finishUpdate } = await updatedSession();
  const other = await newChange();
  outside.jobs.bundle = async () => await other.host.stored();
  await askForUpdate();
  await ok(owner, "POST", `${own}/versions`, { session_id: other.id, version_id: 1 });
  await finishUpdate("1");
  expect((await session.reply()).content).toContain("do not build on the same commit");
});
