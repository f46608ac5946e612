import { mkdir, readdir, readFile, rm, truncate, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { gunzipSync } from "node:zlib";
import { afterAll, expect, test } from "vitest";
import { MAX_APP_DATA_BYTES } from "../../worker/protocol/common/limits.ts";
import { SLOW } from "../support/suites.ts";
import { startInProcessHost } from "./in-process.ts";

const { sessionOf, close } = await startInProcessHost();
afterAll(close);

const SITE = { "index.html": "<h1>Shop</h1>", "db.json": "[]", "old.txt": "old", ".gitignore": "uploads" };

async function siteWithData() {
  const session = await sessionOf(SITE);
  const at = (path) => join(session.folders.root, path);
  async function save(files) {
    for (const [path, text] of Object.entries(files)) {
      await mkdir(dirname(at(path)), { recursive: true });
      await writeFile(at(path), text);
    }
  }
  /** Returns what the Worker was told. */
  async function store() {
    const before = session.events.length;
    await session.workspace.data.store();
    return session.events.slice(before).flatMap(({ type, trouble }) => (/^data_/.test(type) ? (trouble ?? type) : []));
  }
  return { session, at, save, store };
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

  await session.workspace.app.changeData("reset");
  expect(await store()).toEqual(["data_stored"]);
  await session.reopen(session.loseDisk);
  expect(await session.running("db.json")).toBe("[]");
});

test("data that is too large is named, and a copy that cannot be read is not stored over", SLOW, async () => {
  const { session, at, save, store } = await siteWithData();
  await save({ "workspace/db.json": "[1]" });
  await store();
  await truncate(at("workspace/db.json"), MAX_APP_DATA_BYTES + 1);
  expect(await store()).toEqual(["too_large"]);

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
