import { runInDurableObject } from "cloudflare:test";
import { env } from "cloudflare:workers";
import { beforeEach, expect, test } from "vitest";
import { SCENARIOS } from "../../worker/protocol/demos.ts";
import { call, ok, request } from "./support/client.ts";
import { blobRef, changed, dialAsHost } from "./support/scripted-host.ts";
import { type HostedSession, hostedSession, startedSession } from "./support/session.ts";

const [SHOP, BLOG] = ["https://git.test/team/shop", "https://git.test/team/blog"];
const SHARED = { registry_url: "https://npm.test/", allowed_hosts: ["api.test"] };
const SHOP_SETTINGS = { ...SHARED, start_command: "node shop", registry_token: "shop", run_without_isolation: true };
const AFRESH = { env: {}, start_command: null, registry_url: null, allowed_hosts: [], run_without_isolation: false };

let session: HostedSession;

const findVariables = (found) => call(session.host, "PUT", "/api/host/found-env", found);

/** Versions: 1 the demo, 2 the shop, 3 a change to it, 4 the blog. */
async function importTwice() {
  await session.import(SHOP, { root: "apps/shop" });
  await session.configure({ ...SHOP_SETTINGS, env: "KEY=shop" });
  session.host.endTurn(await session.ask(), changed());
  await session.reply();
  return session.import(BLOG);
}

beforeEach(async () => {
  session = await startedSession();
});

test("what was set before the first import carries over, and wins over the variables that it finds", async () => {
  await session.configure({ ...SHOP_SETTINGS, env: "KEY=mine" });
  const { reply } = await session.import(SHOP, { during: () => findVariables({ KEY: "found", MORE: "found" }) });
  expect(await session.launchSettings()).toMatchObject({
    ...{ ...AFRESH, ...SHARED, registry_token: "shop" },
    env: { KEY: "mine", MORE: "found" },
  });
  expect(reply.content).toBe("Changed it.");
  expect(await session.launchSettings(1)).toMatchObject({ source: null, start_command: "node shop" });
  expect((await session.launchSettings(1)).env).toEqual({ KEY: "mine" });
});

test("a later import starts afresh, and says so", async () => {
  const { turn, reply } = await importTwice();
  const settings = await session.launchSettings();
  expect([turn.project, reply.result.switched_project]).toEqual([4, true]);
  expect(settings).toEqual({ ...settings, ...AFRESH, root: null, registry_token: undefined });
  expect(await session.settings()).toMatchObject({ source: { url: BLOG }, env_names: [], has_registry_token: false });
  expect(reply.content).toMatch(/variables and data stay with it/);
});

test("a restore across an import runs with its project's settings, and its undo goes back", async () => {
  await importTwice();
  const shop = { ...SHOP_SETTINGS, source: { url: SHOP }, root: "apps/shop", env: { KEY: "shop" } };
  const restored = await session.goBack("restore", 3, async ({ project }) => {
    expect(await session.launchSettings(project)).toMatchObject(shop);
    expect(await session.launchSettings()).toMatchObject({ source: { url: BLOG } });
  });
  expect(await session.launchSettings()).toMatchObject(shop);
  expect(restored.turn.pagePath, "the page was the other project's").toBeUndefined();
  expect(restored.reply.result.switched_project).toBe(true);

  await session.configure({ env: "KEY=newer" });
  expect((await session.goBack("undo", 5)).turn.project).toBe(4);
  expect(await session.settings()).toMatchObject({ source: { url: BLOG }, env_names: [] });
  expect((await session.launchSettings(2)).env).toEqual({ KEY: "newer" });
});

test("neither an undo of another project's change nor an attempt that was set aside switches the project", async () => {
  await importTwice();
  const { turn, reply } = await session.goBack("undo", 3);
  expect([turn.project, turn.pagePath, reply.result.switched_project]).toEqual([4, "/shop", undefined]);
  await session.goBack("restore", 1);
  expect((await session.goBack("undo", 6, async () => ({ kind: "set_aside" }))).turn.project).toBe(4);
  expect((await session.settings()).source).toBeNull();
  expect((await session.ask(SCENARIOS[0].title)).task, "it is the demo again").toMatchObject({ type: "scenario" });
});

test("an import that waits in the queue gets its token under the id that its version gets", async () => {
  const ahead = await session.ask();
  const during = async ({ project }) =>
    expect(await session.launchSettings(project)).toMatchObject({ git_token: "typed", source: { url: SHOP } });
  const importing = session.import(SHOP, { token: "typed", during });
  await expect.poll(session.status).toMatchObject({ phase: { name: "fetching" } });
  expect((await session.launchSettings()).git_token).toBeUndefined();
  session.host.endTurn(ahead, changed());
  expect((await importing).turn.project).toBe(3);
  expect((await session.launchSettings(3)).git_token).toBeUndefined();
});

test("a refused import leaves nothing behind", async () => {
  const storedSettings = () =>
    runInDurableObject(env.SESSIONS.getByName(session.id), (_, { storage }) =>
      [...storage.kv.list()].filter(([name]) => /project|token/.test(name)),
    );
  await session.configure({ env: "KEY=mine" });
  const before = await storedSettings();
  const path = `/api/projects/import/${session.id}`;
  const { status } = await session.through(path, { git_url: SHOP, token: "typed" }, async () => {
    expect((await findVariables({ FOUND: "1" })).status).toBe(204);
    return { kind: "failed", reason: "import_refused" };
  });
  expect(status).toBe(422);
  expect((await findVariables({ LATE: "1" })).status).toBe(409);
  expect((await call(session.host, "GET", "/api/host/launch-settings?project=2")).status).toBe(404);
  expect(await storedSettings()).toEqual(before);
});

test("a new host is told the project, and how many checkpoints lie before the last import", async () => {
  await importTwice();
  await session.goBack("restore", 3);
  session.host.emit({ type: "sleepy" });
  await session.host.closed;
  await ok(session.user, "POST", `/api/dev-servers/start/${session.id}`);
  const opened = await (await dialAsHost(session.id)).next("open");
  expect(opened).toMatchObject({ project: 2, replaced: 3, checkpoints: { length: 5 } });
});

test("a new host is told each project's latest data, and the user is told once when that is too large", async () => {
  const dataOf = (project) => ({
    project,
    commit: "a".repeat(40),
    file: blobRef(),
    digest: "b".repeat(64),
    deleted: [],
  });
  const [old, other, latest] = [dataOf(1), dataOf(2), dataOf(1)];
  const oldPart = `/api/host/blobs/${old.file.id}/0`;
  await call(session.host, "PUT", oldPart, "data");
  expect((await request(session.host, "GET", oldPart)).status).toBe(200);
  for (const data of [old, other, latest]) session.host.emit({ type: "data_stored", data });
  await expect.poll(async () => (await request(session.host, "GET", oldPart)).status).toBe(404);
  for (const trouble of ["too_large", "too_large"]) session.host.emit({ type: "data_trouble", trouble });
  session.host.emit({ type: "sleepy" });
  await session.host.closed;
  await ok(session.user, "POST", `/api/dev-servers/start/${session.id}`);
  expect((await (await dialAsHost(session.id)).next("open")).data).toEqual([other, latest]);
  expect(await ok(session.user, "GET", `/api/sessions/${session.id}/messages`)).toMatchObject([
    { role: "system", content: expect.stringContaining("larger than 500 MB") },
  ]);
});

test("a fork carries the settings of the projects in its versions, and no others", async () => {
  await importTwice();
  await session.configure({ env: "KEY=blog" });
  session.host.emit({ type: "sleepy" });
  await session.host.closed;
  await ok(session.user, "POST", `/api/dev-servers/start/${session.id}`);
  const host = await dialAsHost(session.id);
  for (const { bundle } of (await host.next("open")).checkpoints) {
    await request(host, "PUT", `/api/host/blobs/${bundle.id}/0`, "bundle");
  }
  const fork = async (version) =>
    hostedSession(
      session.user,
      (await ok(session.user, "POST", `/api/sessions/${session.id}/versions/${version}/fork`)).id,
    );

  const whole = await fork(4);
  expect([(await whole.launchSettings()).env, (await whole.launchSettings(2)).env]).toEqual([
    { KEY: "blog" },
    { KEY: "shop" },
  ]);
  const early = await fork(3);
  expect(await early.launchSettings()).toMatchObject({ root: "apps/shop", env: { KEY: "shop" } });
  await early.import(BLOG);
  expect((await early.launchSettings(4)).env).toEqual({});
});

test("what Codex has set up is saved only during that turn, and replaces none of the owner's variables", async () => {
  await session.configure({ env: "KEY=owner", allowed_hosts: ["api.test"] });
  const found = { start_command: "node shop", variables: { KEY: "codex", PORT: "4000" }, allowed_hosts: ["else.test"] };
  const adopt = async () => (await call(session.host, "PUT", "/api/host/found-set-up", found)).status;
  const ordinary = await session.ask();
  expect(await adopt()).toBe(409);
  session.host.endTurn(ordinary, changed());
  await session.ask("Set it up for me", { intent: { type: "set_up" } });
  expect(await adopt()).toBe(204);
  expect(await session.launchSettings()).toMatchObject({
    start_command: "node shop",
    env: { KEY: "owner", PORT: "4000" },
    allowed_hosts: ["api.test"],
  });
});
