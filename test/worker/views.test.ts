import { expect, test } from "vitest";
import { call, ok } from "./support/client.ts";
import { changed } from "./support/scripted-host.ts";
import { startedSession } from "./support/session.ts";

const [VIEW, LATER_VIEW] = ["a", "b"].map((letter) => letter.repeat(32));
const viewport = { width: 390, height: 700 };
const PLACE = { page_path: "/cart", view_id: VIEW, viewport };
const AT_HOST = { pagePath: "/cart", viewId: VIEW, viewport };

test("the hint that a request is coming names the view, and a draft in it is ignored", async () => {
  const { chat, host } = await startedSession();
  chat.send({ type: "prepare", data: { ...PLACE, text: 'Change "Book" to "Reserve"' } });
  expect(await host.next("prepare")).toEqual({ visitor: expect.any(String), type: "prepare", ...AT_HOST });
});

test("a queued request keeps its view, whose id stays out of the log", async () => {
  const { user, id, host, ask } = await startedSession();
  const first = await ask();
  await ok(user, "POST", `/api/sessions/${id}/messages`, { content: "And bigger", ...PLACE });
  host.endTurn(first, changed());
  expect(await host.nextTurn()).toMatchObject(AT_HOST);
  expect(JSON.stringify(await ok(user, "GET", `/api/sessions/${id}/messages`))).not.toContain(VIEW);
});

test.each([
  ["keeps its view", "", VIEW],
  ["takes a newer view of its page", `?page_path=/cart&view_id=${LATER_VIEW}`, LATER_VIEW],
  ["takes no view of another page", `?page_path=/help&view_id=${LATER_VIEW}`, VIEW],
])("a retry %s", async (_what, query, viewId) => {
  const { user, id, host, ask, reply } = await startedSession();
  const turn = await ask("Make it blue", PLACE);
  host.endTurn(turn, { kind: "stopped" });
  await reply();
  await ok(user, "POST", `/api/sessions/${id}/turns/${turn.id}/retry${query}`);
  expect(await host.nextTurn()).toMatchObject({ ...AT_HOST, viewId });
});

test.each(["restore", "undo", "check"])("%s takes the place in its query", async (verb) => {
  const { user, id, host, ask, reply, through } = await startedSession();
  host.endTurn(await ask(), changed());
  await reply();
  const path = `/api/sessions/${id}/versions/2/${verb}`;
  for (const query of ["viewport=wide", "view_id=short"])
    expect((await call(user, "POST", `${path}?${query}`)).status).toBe(422);
  const query = `page_path=/cart&view_id=${VIEW}&viewport=390x700`;
  const { turn } = await through(`${path}?${query}`, undefined, () => ({ kind: "stopped" }));
  expect(turn).toMatchObject({ ...AT_HOST, task: { type: verb, versionId: 2 } });
});
