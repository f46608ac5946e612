import { mkdir, readdir, readFile, rm, truncate, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { gunzipSync } from "node:zlib";
import { afterAll, expect, test, vi } from "vitest";
import { MAX_APP_DATA_BYTES } from "../../worker/protocol/common/limits.ts";
import { manifest } from "../support/archives.ts";
import { SLOW } from "../support/suites.ts";
import { WHOLE_APP, WHOLE_APP_SETTINGS } from "../support/whole-app.ts";
import { startInProcessHost } from "./in-process.ts";

const { sessionOf, close } = await startInProcessHost();
afterAll(close);

const SITE = { "index.html": "<h1>Shop</h1>", "db.json": "[]", "old.txt": "old", ".gitignore": "uploads" };

/** Returns what the Worker was told. */
async function store(session) {
  const before = session.events.length;
  await session.workspace.data.store();
  return session.events.slice(before).flatMap(({ type, trouble }) => (/^data_/.test(type) ? (trouble ?? type) : []));
}

async function siteWithData() {
  const session = await sessionOf(SITE);
  const at = (path) => join(session.folders.root, path);
  async function save(files) {
    for (const [path, text] of Object.entries(files)) {
      await mkdir(dirname(at(path)), { recursive: true });
      await writeFile(at(path), text);
    }
  }
  return { session, at, save, store: () => store(session) };
}

test("what an app wrote, rewrote and deleted comes back on another host, without caches or tokens", async () => {
  const { session, at, save, store } = await siteWithData();
  expect(await store()).toEqual([]);
  const data = { "workspace/db.json": "[1]", "workspace/uploads/-é 1.txt": "photo", "cache/home/.shop/cart": "cart" };
  const ours = ["workspace/uploads/node_modules/a.js", "cache/home/.npm/a", "cache/home/.npmrc"];
  await save({ ...data, ...Object.fromEntries(ours.map((path) => [path, "not-data"])) });
  await Promise.all([rm(at("workspace/old.txt")), mkdir(at("workspace/empty"))]);
  expect([await store(), await store()]).toEqual([["data_stored"], []]);
  const archive = gunzipSync([...session.stored.values()].at(-1)).toString();
  expect([archive.includes("photo"), archive.includes("not-data")]).toEqual([true, false]);

  await session.reopen(session.loseDisk);
  for (const [path, text] of Object.entries(data)) expect(await readFile(at(path), "utf8")).toBe(text);
  expect([await session.running("old.txt"), await readdir(at("workspace/empty"))]).toEqual([undefined, []]);
  expect(await session.preview("/")).toContain("Shop");

  await save({ "workspace/db.json": "[1,2]" });
  await session.reopen();
  expect(await session.running("db.json")).toBe("[1,2]");
});

test("stored data never covers a newer source file, and stays gone after a reset", SLOW, async () => {
  const { session, save, store } = await siteWithData();
  await save({ "workspace/index.html": "<h1>Rewritten</h1>", "workspace/db.json": "[1]" });
  await store();
  await session.ask('Change "Shop" to "Store"');
  await session.reopen(session.loseDisk);
  expect([await session.running("index.html"), await session.running("db.json")]).toEqual(["<h1>Store</h1>", "[1]"]);

  await session.workspace.changeData("reset");
  expect(await store()).toEqual(["data_stored"]);
  await session.reopen(session.loseDisk);
  expect(await session.running("db.json")).toBe("[]");
});

test("data that is too large is named, and a copy that cannot be read is not stored over", SLOW, async () => {
  const { session, at, save, store } = await siteWithData();
  await save({ "workspace/db.json": "[1]" });
  await store();
  await truncate(at("workspace/db.json"), MAX_APP_DATA_BYTES + 1);
  expect([await store(), await store()]).toEqual([["too_large"], []]);

  const [path, bytes] = [...session.stored].at(-1);
  session.stored.set(path, Buffer.from("damaged"));
  await session.reopen(session.loseDisk);
  expect(session.events).toContainEqual({ type: "data_trouble", trouble: "unreadable" });
  await save({ "workspace/db.json": "[2]" });
  expect(await store()).toEqual([]);
  session.stored.set(path, bytes);
  await session.reopen();
  expect(await session.running("db.json")).toBe("[1]");
});

test("PostgreSQL is stored again after a write, and not after a read or a restart", SLOW, async () => {
  const session = await sessionOf(WHOLE_APP, { project: WHOLE_APP_SETTINGS });
  const api = (path) => session.preview(path, 4100);
  const pid = await api("/pid");
  expect(await store(session)).toEqual(["data_stored"]);
  expect([await api("/notes"), await api("/pid"), await store(session)]).toEqual(["Seeded", pid, []]);
  await session.reopen();
  expect(await store(session)).toEqual([]);
  await session.reopen(session.loseDisk);
  expect(await store(session)).toEqual([]);

  await api("/add");
  expect([await store(session), await store(session)]).toEqual([["data_stored"], []]);
  await session.reopen(session.loseDisk);
  expect(await api("/notes")).toBe("Seeded\nAdded");
});

test("an app whose database is too large to store is paused for that only once", SLOW, async () => {
  const session = await sessionOf(WHOLE_APP, { project: WHOLE_APP_SETTINGS });
  const large = join(session.folders.cache.host, "services/postgres/large");
  await writeFile(large, "");
  await truncate(large, MAX_APP_DATA_BYTES);
  const pauses = vi.spyOn(session.workspace.app.server, "whileSuspended");
  expect([await store(session), await store(session)]).toEqual([["too_large"], []]);
  expect(pauses).toHaveBeenCalledTimes(1);
  await rm(large);
  expect(await store(session)).toEqual(["data_stored"]);
});

/** Writes each number to SQLite and then to a file without pause, so a copy of two different moments shows. */
const COUNTER = {
  "package.json": manifest({ scripts: { start: "node server.js" } }),
  "server.js": `const fs = require("fs");
    const db = new (require("node:sqlite").DatabaseSync)("a.db");
    db.exec("PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF; CREATE TABLE IF NOT EXISTS counts (padding)");
    const rows = () => db.prepare("SELECT count(*) AS count FROM counts").get().count;
    const write = () => { db.exec("INSERT INTO counts VALUES (randomblob(200))"); fs.appendFileSync("z.txt", "x"); setTimeout(write); };
    require("http").createServer(({ url }, response) => {
      if (url === "/write") write();
      const { integrity_check } = db.prepare("PRAGMA integrity_check").get();
      const marks = fs.existsSync("z.txt") ? fs.statSync("z.txt").size : 0;
      response.setHeader("content-type", "text/html").end(JSON.stringify({ rows: rows(), marks, integrity_check }));
    }).listen(4567)`,
};

test("an app that never stops writing is stored as of one moment, and keeps running", SLOW, async () => {
  const session = await sessionOf(COUNTER);
  const state = async (path = "/") => JSON.parse(await session.preview(path));
  const { app } = session.workspace.app.server;
  await state("/write");
  await writeFile(join(session.folders.workspace.host, "large.bin"), Buffer.alloc(20_000_000));
  const before = await state();
  expect(await store(session)).toEqual(["data_stored"]);
  expect(session.workspace.app.server.app).toBe(app);
  const after = await state();
  await expect.poll(async () => (await state()).rows).toBeGreaterThan(after.rows);

  await session.reopen(session.loseDisk);
  const { rows, marks, integrity_check } = await state();
  expect(integrity_check).toBe("ok");
  expect(rows).toBeGreaterThanOrEqual(before.rows);
  expect([0, 1]).toContain(rows - marks);
});
