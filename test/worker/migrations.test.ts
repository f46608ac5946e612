import { evictDurableObject, runInDurableObject } from "cloudflare:test";
import { env } from "cloudflare:workers";
import { expect, test } from "vitest";
import * as z from "zod";
import { DEFAULT_PROJECT_SETTINGS } from "../../worker/protocol/host/launch.ts";
import { splitSessionId } from "../../worker/protocol/host/split-session-id.ts";
import { facetOf } from "../../worker/storage/stubs.ts";
import { Sealed } from "../../worker/storage/vault.ts";
import { checkpoint } from "../support/host-answers.ts";
import { newSession, ok, register } from "./support/client.ts";
import { changed } from "./support/scripted-host.ts";
import { hostedSession } from "./support/session.ts";

/** A session object's tables at schema version 5, when it had one set of settings. */
const TABLES = `
  CREATE TABLE messages (seq INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, created_at INTEGER NOT NULL,
    role TEXT NOT NULL, content TEXT NOT NULL, request_id TEXT UNIQUE, extras TEXT NOT NULL);
  CREATE TABLE turns (position INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, message_id TEXT REFERENCES messages (id),
    task TEXT, page_path TEXT, retry_of TEXT UNIQUE, ended INTEGER NOT NULL DEFAULT 0);
  CREATE TABLE versions (id INTEGER PRIMARY KEY, created_at INTEGER NOT NULL, title TEXT NOT NULL, files TEXT NOT NULL,
    made_by TEXT, set_aside INTEGER NOT NULL, checkpoint TEXT NOT NULL, origin TEXT NOT NULL DEFAULT '{}');
  CREATE TABLE attachments (id TEXT PRIMARY KEY, attachment TEXT NOT NULL, sent INTEGER NOT NULL DEFAULT 0);
  CREATE TABLE comments (id TEXT PRIMARY KEY, comment TEXT NOT NULL);`;

const RUNNING = { status: "checking", detail: null, stopRequested: false, attachTries: 0, runs: 1, deadline: 2 ** 50 };

const [SHOP, BLOG] = ["shop", "blog"].map((name) => ({ kind: "git", url: `https://git.test/team/${name}` }));
const SHARED = { allowed_hosts: ["api.test"], run_without_isolation: true };
const OWN = { root: "apps/web", start_command: "node web" };
const WHOLE = { ...SHARED, ...OWN, env: { KEY: "value" } };
const DETECTED = { ...WHOLE, root: null, start_command: null };

const imported = (source?) => ["import", { source }];
const restored = (target) => ["restore", { target }];

async function storedSession({
  versions,
  settings = { ...OWN, source: BLOG },
  task = undefined,
  running = {},
  results = [],
}) {
  const user = await register();
  const id = await newSession(user);
  const object = env.SESSIONS.getByName(id);
  const stored = checkpoint();
  await env.CHECKPOINTS.put(`sessions/${id}/${stored.bundle.id}/0`, "bundle");
  await runInDurableObject(object, async (_, { storage }) => {
    const { sql, kv } = storage;
    const kept = ["info", "host-link", "server-wish", "server-state"].map((name) => [name, kv.get(name)]);
    await storage.deleteAll();
    for (const [name, value] of [...kept, ["schema-version", 5]]) kv.put(name, value);
    sql.exec(TABLES);
    for (const [madeBy, origin] of [[null, {}], ...versions]) {
      const values = [madeBy, JSON.stringify(stored), JSON.stringify(origin)];
      sql.exec("INSERT INTO versions VALUES (NULL, 1, 'Title', '[]', ?, 0, ?, ?)", ...values);
    }
    for (const result of results) {
      const values = [crypto.randomUUID(), JSON.stringify({ result })];
      sql.exec("INSERT INTO messages VALUES (NULL, ?, 1, 'assistant', 'Done.', NULL, ?)", ...values);
    }
    kv.put("project-settings", { ...DEFAULT_PROJECT_SETTINGS, ...SHARED, ...settings });
    await new Sealed(kv, "project-secrets", z.unknown()).set({ env: { KEY: "value" }, git_token: task && "typed" });
    if (!task) return;
    sql.exec("INSERT INTO turns (id, task) VALUES ('turn', ?)", JSON.stringify(task));
    kv.put("running-turn", { turnId: "turn", ...RUNNING, ...running });
  });
  await evictDurableObject(object);
  return hostedSession(user, id);
}

test.each([
  ["no import", { versions: [], settings: OWN }, 1, { 1: { ...WHOLE, source: null } }],
  [
    "two imports",
    { versions: [imported(SHOP), ["codex", {}], imported(BLOG), ["codex", {}]] },
    4,
    { 2: { ...DETECTED, source: SHOP }, 4: { ...WHOLE, source: BLOG } },
  ],
  ["one repository imported twice", { versions: [imported(BLOG), imported(BLOG)] }, 3, { 2: WHOLE, 3: WHOLE }],
  [
    "a restore of an earlier import",
    { versions: [imported(SHOP), imported(BLOG), restored(2), ["codex", {}]] },
    2,
    { 2: { ...WHOLE, source: SHOP }, 3: WHOLE },
  ],
  ["a restore of the demo", { versions: [imported(BLOG), restored(1)] }, 1, { 1: DETECTED, 2: WHOLE }],
  [
    "imports that do not name their source",
    { versions: [imported(), imported()] },
    3,
    { 2: { source: { kind: "zip" } }, 3: { source: BLOG } },
  ],
])("one set of settings is shared out after %s", async (_what, stored, current, projects) => {
  const session = await storedSession(stored);
  expect((await session.host.next("open")).startId).toBe(current);
  for (const [project, settings] of Object.entries(projects)) {
    const id = Number(project) === current ? session.id : splitSessionId(session.id, Number(project));
    expect(await facetOf(id, "app").launchSettings()).toMatchObject(settings);
  }
});

test("a session that was stored without views takes one", async () => {
  const session = await storedSession({ versions: [] });
  const view_id = "a".repeat(32);
  expect(await session.ask("Make it blue", { view_id })).toMatchObject({ viewId: view_id });
});

test("verdicts and pictures move from the replies to their versions", async () => {
  const verdict = (status) => ({ status, pages: [{ path: "/", checked: true }], repairs: 0 });
  const pictures = [{ path: "/", width: 8, height: 6, before: null, after: crypto.randomUUID(), regions: [] }];
  const results = [
    { kind: "changed", version_id: 2, verdict: verdict("passed"), pictures },
    { kind: "failed", attempt_version_id: 3, verdict: verdict("broken") },
    { kind: "changed", version_id: 4 },
    { kind: "unchanged" },
  ];
  const { user, id } = await storedSession({ versions: Array(3).fill(["codex", {}]), results });
  const read = (what) => ok(user, "GET", `/api/sessions/${id}/${what}`);
  expect((await read("messages")).map(({ result }) => result)).toEqual(results);
  expect((await read("versions")).map(({ verdict }) => verdict?.status)).toEqual([
    undefined,
    "passed",
    "broken",
    undefined,
  ]);
});

const task = { type: "import", request: { ...SHOP, treePath: [] } };

test("an import that was running carries on with its token", async () => {
  const session = await storedSession({ versions: [], settings: {}, task });
  const turn = await session.host.nextTurn();
  const token = async () => (await ok(session.host, "POST", "/api/host/upstream-token", SHOP.url)).token;
  expect(await token()).toBe("typed");
  const imported = { source: SHOP, root: null };
  session.host.endTurn(turn, { ...changed(), checkpoint: await session.host.stored(), madeBy: "import", imported });
  await session.reply();
  expect([await token(), await session.launchSettings()]).toMatchObject([
    undefined,
    { source: SHOP, env: { KEY: "value" } },
  ]);
});

test("a turn that was being stopped is not run again", async () => {
  const session = await storedSession({ versions: [], task, running: { stopRequested: true } });
  expect((await session.chat.next("session_status")).data.turn).toBeNull();
  expect((await session.status()).import_error).toBe("The import was stopped.");
});

test("an import that would replace an earlier one is not run", async () => {
  const session = await storedSession({ versions: [imported(BLOG)], task });
  expect((await session.chat.next("session_status")).data.turn).toBeNull();
  expect((await session.status()).import_error).toMatch("Import it again");
});
