import { listDurableObjectIds, runDurableObjectAlarm, runInDurableObject } from "cloudflare:test";
import { env } from "cloudflare:workers";
import { afterEach, beforeEach, expect, onTestFinished, test, vi } from "vitest";
import { call, ok, request } from "./support/client.ts";
import { changed } from "./support/scripted-host.ts";
import { type HostedSession, hostedSession, startedSession } from "./support/session.ts";

let session: HostedSession;

const fork = () => call(session.user, "POST", `/api/sessions/${session.id}/versions/2/fork`);
const blobKeys = async () => (await env.CHECKPOINTS.list()).objects.map(({ key }) => key);

/** Every blob, and every session object that holds anything. */
async function everythingStored() {
  const objects = [];
  for (const id of await listDurableObjectIds(env.SESSIONS)) {
    const values = await runInDurableObject(env.SESSIONS.get(id), (_, { storage }) => [...storage.kv.list()].length);
    if (values > 0) objects.push(id.toString());
  }
  return { blobs: await blobKeys(), objects: objects.sort() };
}

function afterEachCopy(then) {
  const put = env.CHECKPOINTS.put.bind(env.CHECKPOINTS);
  vi.spyOn(env.CHECKPOINTS, "put").mockImplementation((key, body) => put(key, body).then(then));
}

async function refuseNewRows() {
  await env.DB.exec("CREATE TRIGGER refuse BEFORE INSERT ON sessions BEGIN SELECT RAISE(ABORT, 'full'); END");
  onTestFinished(async () => void (await env.DB.exec("DROP TRIGGER refuse")));
}

beforeEach(async () => {
  session = await startedSession();
  session.host.endTurn(await session.ask(), changed());
  await session.reply();
  const checkpoints = await runInDurableObject(env.SESSIONS.getByName(session.id), (_, { storage }) =>
    storage.sql.exec("SELECT checkpoint ->> '$.bundle.id' AS id FROM versions").toArray(),
  );
  for (const { id } of checkpoints) await request(session.host, "PUT", `/api/host/blobs/${id}/0`, "bundle");
});

afterEach(() => vi.restoreAllMocks());

test.each([
  ["a copy breaks off", () => afterEachCopy(() => Promise.reject(new Error("reset")))],
  ["its row cannot be written", refuseNewRows],
])("a fork that fails because %s leaves nothing", async (_why, spoil) => {
  await spoil();
  const before = await everythingStored();
  expect((await fork()).status).toBeGreaterThanOrEqual(400);
  expect(await everythingStored()).toEqual(before);
  expect(await ok(session.user, "GET", "/api/sessions")).toHaveLength(1);
});

test("a fork whose request dies midway removes itself", async () => {
  const before = await everythingStored();
  const revival = Promise.withResolvers<void>();
  afterEachCopy(() => revival.promise);
  const forking = fork();
  await expect.poll(blobKeys).toHaveLength(before.blobs.length + 2);

  const [, forkId] = (await blobKeys()).find((key) => !before.blobs.includes(key)).split("/");
  expect(await runDurableObjectAlarm(env.SESSIONS.getByName(forkId))).toBe(true);
  expect(await everythingStored()).toEqual(before);

  revival.resolve();
  expect((await forking).status, "a request that was only slow").toBe(404);
  expect(await ok(session.user, "GET", "/api/sessions")).toHaveLength(1);
});

test("a fork that is listed keeps no alarm", async () => {
  const { id } = (await fork()).body;
  expect(await runDurableObjectAlarm(env.SESSIONS.getByName(id))).toBe(false);
  expect((await (await hostedSession(session.user, id)).host.next("open")).checkpoints).toHaveLength(2);
});

test("a fork knows where each of its changes shows", async () => {
  const view = { path: "/cart", steps: [], words: ["Checkout"] };
  const viewsIn = (id, query) =>
    runInDurableObject(env.SESSIONS.getByName(id), (_, { storage }) => storage.sql.exec(query).toArray());
  await viewsIn(session.id, `UPDATE versions SET view = '${JSON.stringify(view)}' WHERE id = 2`);
  const [row] = await viewsIn((await fork()).body.id, "SELECT view FROM versions WHERE id = 2");
  expect(JSON.parse(row.view)).toEqual(view);
});
