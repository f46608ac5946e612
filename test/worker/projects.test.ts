import { runDurableObjectAlarm, runInDurableObject } from "cloudflare:test";
import { env } from "cloudflare:workers";
import { beforeEach, describe, expect, test } from "vitest";
import { blobRef, checkpoint } from "../support/host-answers.ts";
import { call, ok, request } from "./support/client.ts";
import { changed, dialAsHost } from "./support/scripted-host.ts";
import { type HostedSession, hostedSession, startedSession } from "./support/session.ts";
import { importedApp } from "./support/team.ts";

const SHOP = "https://git.test/team/shop.git";
const BLOG = "https://git.test/team/blog.git";
const SHARED = { registry_url: "https://npm.test/", allowed_hosts: ["api.test"] };
const SHOP_SETTINGS = { ...SHARED, start_command: "node shop", registry_token: "shop", run_without_isolation: true };
const AFRESH = { env: {}, start_command: null, registry_url: null, allowed_hosts: [], run_without_isolation: false };

let session: HostedSession;

const findVariables = (found, { host } = session) => call(host, "PUT", "/api/host/found-env", found);
const namesOfApps = async (user) => (await ok(user, "GET", "/api/apps")).map(({ name }) => name);

beforeEach(async () => {
  session = await startedSession();
});

describe("an import into a session with no work", () => {
  test("keeps what was set before it, which wins over the variables that it finds", async () => {
    await session.configure({ ...SHOP_SETTINGS, env: "KEY=mine" });
    const during = async () => void (await findVariables({ KEY: "found", MORE: "found" }));
    const imported = await session.import(SHOP, { root: "apps/shop", during });
    expect(imported).toMatchObject({ session: { id: session.id }, reply: { result: { switched_project: true } } });
    expect(await session.launchSettings()).toMatchObject({
      ...AFRESH,
      ...SHARED,
      registry_token: "shop",
      root: "apps/shop",
      env: { KEY: "mine", MORE: "found" },
    });
  });

  test("has its token only at its own address, and only while it runs", async () => {
    const tokenAt = async (url) => (await ok(session.host, "POST", "/api/host/upstream-token", url)).token;
    const during = async ({ task }) =>
      void expect([await tokenAt(task.request.url), await tokenAt(BLOG)]).toEqual(["typed", undefined]);
    const { turn } = await session.import(SHOP, { token: "typed", during });
    expect(await tokenAt(turn.task.request.url)).toBeUndefined();
  });

  test("leaves nothing behind if it is refused", async () => {
    await session.configure({ env: "KEY=mine" });
    const { status } = await session.import(SHOP, {
      token: "typed",
      async during() {
        expect((await findVariables({ FOUND: "1" })).status).toBe(204);
        return { kind: "failed", reason: "import_refused" };
      },
    });
    expect([status, (await findVariables({ LATE: "1" })).status]).toEqual([422, 409]);
    const names = await runInDurableObject(env.SESSIONS.getByName(session.id), (_, { storage }) =>
      [...storage.kv.list()].map(([name]) => name),
    );
    expect(names).toContain("import-progress");
    expect(names).not.toContain("import-token");
    expect([(await session.launchSettings()).env, await namesOfApps(session.user)]).toEqual([{ KEY: "mine" }, []]);
  });

  test("cannot be gone back from, and a new host needs nothing of the blank app", async () => {
    await session.import(SHOP);
    for (const verb of ["restore", "undo", "fork"]) {
      expect(await call(session.user, "POST", `/api/sessions/${session.id}/versions/1/${verb}`)).toMatchObject({
        status: 409,
        body: { detail: expect.stringContaining("blank app that the import replaced") },
      });
    }
    session.host.emit({ type: "sleepy" });
    await session.host.closed;
    await ok(session.user, "POST", `/api/dev-servers/start/${session.id}`);
    expect((await (await dialAsHost(session.id)).next("open")).checkpoints).toMatchObject([{ commit: "b".repeat(40) }]);
  });

  test("whose app could not be made is still starting, and makes it later by itself", async () => {
    const lost = checkpoint("b");
    const imported = { source: { kind: "git", url: SHOP }, root: null };
    await session.import(SHOP, {
      during: async () => ({ ...changed(), checkpoint: lost, madeBy: "import", imported }),
    });
    expect([await namesOfApps(session.user), (await session.status()).status]).toEqual([[], "starting"]);
    await call(session.host, "PUT", `/api/host/blobs/${lost.bundle.id}/0`, "bundle");
    await runDurableObjectAlarm(env.SESSIONS.getByName(session.id));
    expect(await namesOfApps(session.user)).toEqual(["shop"]);
    expect((await session.status()).phase).toBeUndefined();
  });
});

describe("any other import", () => {
  test("starts a new session with an app of its own, and leaves the first and its team as they were", async () => {
    const { session, owner, join } = await importedApp();
    const viewer = await join("viewer");
    await session.configure({ ...SHOP_SETTINGS, env: "KEY=shop" });
    const read = () =>
      Promise.all(["", "/versions"].map((path) => ok(owner, "GET", `/api/sessions/${session.id}${path}`)));
    const [{ messages }, versions] = await read();

    const { session: blog } = await session.import(BLOG);
    const settings = await blog.launchSettings();
    expect(settings).toEqual({ ...settings, ...AFRESH, source: { kind: "git", url: BLOG }, registry_token: undefined });
    expect(await session.launchSettings()).toMatchObject({ ...SHOP_SETTINGS, env: { KEY: "shop" } });
    expect(await read()).toMatchObject([{ messages }, versions]);
    expect([await namesOfApps(owner), await namesOfApps(viewer)]).toEqual([["blog", "shop"], ["shop"]]);
  });

  test("does not wait for a request that is running on the starter", async () => {
    await session.ask();
    expect((await session.import(SHOP)).session.id).not.toBe(session.id);
    expect((await session.settings()).source).toBeNull();
  });

  test("leaves no session behind if it is refused", async () => {
    await session.import(SHOP);
    const { status } = await session.import(BLOG, {
      during: async () => ({ kind: "failed", reason: "import_refused" }),
    });
    expect([status, await ok(session.user, "GET", "/api/sessions")]).toMatchObject([422, [{ id: session.id }]]);
  });

  test("of the same repository is a session of the same app", async () => {
    const { session, owner, appId } = await importedApp();
    await session.configure({ env: "KEY=shop" });
    const { session: again } = await session.import(SHOP);
    expect(await again.launchSettings()).toMatchObject({ app_id: appId, env: { KEY: "shop" } });
    expect(await namesOfApps(owner)).toEqual(["shop"]);
  });

  test("of a newer zip becomes the app's base if asked to, with the app's settings and team", async () => {
    const { session, owner, path, appId, join, newChange } = await importedApp({ url: null });
    const editor = await join("editor");
    await session.configure({ env: "KEY=mine", start_command: "node shop" });
    const { session: newer } = await session.import(null, {
      query: "as_base=true",
      async during(_turn, target) {
        await findVariables({ KEY: "found", MORE: "found" }, target);
        const imported = { source: { kind: "zip" }, root: null };
        return { ...changed(), checkpoint: await target.host.stored("c"), madeBy: "import", imported };
      },
    });
    expect(await ok(editor, "GET", `/api/sessions/${newer.id}`)).toMatchObject({ app_id: appId });
    expect(await newer.launchSettings()).toMatchObject({
      start_command: "node shop",
      env: { KEY: "mine", MORE: "found" },
    });
    await ok(owner, "DELETE", `/api/sessions/${newer.id}`);
    expect((await ok(owner, "GET", path)).base.commit).toBe("c".repeat(40));
    expect((await newChange()).open.start.checkpoint.commit).toBe("c".repeat(40));
    expect(await namesOfApps(owner)).toHaveLength(1);
  });

  test("cannot make a zip the base of a repository's app", async () => {
    await session.import(SHOP);
    const path = `/api/projects/import/${session.id}?as_base=true`;
    expect((await call(session.user, "POST", path, "zip", { "content-type": "application/zip" })).status).toBe(409);
  });
});

test.each([
  ["its zip", "Corner shop (1).ZIP", "Corner shop"],
  ["its package, where the zip's name says nothing", "Archive 2.zip", "corner-shop"],
])("an app with no title is named after %s, and a second gets a number", async (_what, fileName, name) => {
  const options = { query: new URLSearchParams({ file_name: fileName }), name: "corner-shop" };
  await session.import(null, options);
  await session.import(null, options);
  expect(await namesOfApps(session.user)).toEqual([name, `${name} (2)`]);
});

test("a fork of the demo has its own copy of the settings, which goes with it", async () => {
  await session.configure({ env: "KEY=demo" });
  const { id } = await ok(session.user, "POST", `/api/sessions/${session.id}/versions/1/fork`);
  const fork = await hostedSession(session.user, id);
  expect((await fork.launchSettings()).env).toEqual({ KEY: "demo" });
  await fork.configure({ env: "KEY=fork" });
  await ok(session.user, "DELETE", `/api/sessions/${id}`);
  expect((await session.launchSettings()).env).toEqual({ KEY: "demo" });
  expect(await env.APPS.getByName(id).storedValues()).toEqual([]);
});

test("a new host is told the latest data, and the user is told once when that is too large", async () => {
  const dataOf = () => ({
    commit: "a".repeat(40),
    file: blobRef(),
    digest: "b".repeat(64),
    deleted: [],
  });
  const old = dataOf();
  const latest = dataOf();
  const oldPart = `/api/host/blobs/${old.file.id}/0`;
  await call(session.host, "PUT", oldPart, "data");
  expect((await request(session.host, "GET", oldPart)).status).toBe(200);
  for (const data of [old, latest]) session.host.emit({ type: "data_stored", data });
  env.KEEP_REPLACED_HOURS = "0";
  const afterAlarm = () =>
    runDurableObjectAlarm(env.SESSIONS.getByName(session.id)).then(() => request(session.host, "GET", oldPart));
  await expect.poll(async () => (await afterAlarm()).status).toBe(404);
  for (const trouble of ["too_large", "too_large"]) session.host.emit({ type: "data_trouble", trouble });
  session.host.emit({ type: "sleepy" });
  await session.host.closed;
  await ok(session.user, "POST", `/api/dev-servers/start/${session.id}`);
  expect((await (await dialAsHost(session.id)).next("open")).data).toEqual(latest);
  expect(await ok(session.user, "GET", `/api/sessions/${session.id}/messages`)).toMatchObject([
    { role: "system", content: expect.stringContaining("larger than 500 MB") },
  ]);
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
