import { randomUUID } from "node:crypto";
import {
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import fc from "fast-check";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { RunningCopy } from "../../sandbox-host/app/running-copy.ts";
import { probeMachine } from "../../sandbox-host/probe.ts";
import { freeFolders, prepareFolders, sessionFolders } from "../../sandbox-host/session/folders.ts";
import { Files } from "../../sandbox-host/source/files.ts";
import { Git, INITIALISE } from "../../sandbox-host/source/git.ts";
import { SLOW } from "../support/suites.ts";

const hostFolder = await mkdtemp(join(tmpdir(), "reshape-test-"));
const { isolation } = await probeMachine("auto", hostFolder);
afterAll(() => rm(hostFolder, { recursive: true, force: true }));

async function emptyCopy() {
  const folders = sessionFolders(hostFolder, randomUUID());
  await prepareFolders(folders);
  const copy = new RunningCopy(isolation, folders);
  await copy.open();
  const git = new Git(isolation, folders.history, folders.source);
  const empty = new Files(git, await git.hash(`${INITIALISE}\ngit write-tree`));
  const close = () => Promise.all([copy.close(), git.close()]);
  onTestFinished(close);
  const at = (path) => join(folders.workspace.host, path);
  const treeOf = (files) => empty.with(Object.entries(files).map(([path, content]) => ({ path, content })));
  return {
    ...{ copy, folders, at, treeOf, close },
    show: async (files) => (await copy.show(await treeOf(files))).replaced,
    /** As the app would. Null deletes. */
    save(path, content) {
      if (content === null) return rmSync(at(path), { recursive: true, force: true });
      mkdirSync(dirname(at(path)), { recursive: true });
      writeFileSync(at(path), content);
    },
    files: () =>
      Object.fromEntries(
        readdirSync(at(""), { recursive: true })
          .filter((path) => lstatSync(at(path)).isFile())
          .map((path) => [path, readFileSync(at(path), "utf8")]),
      ),
  };
}

test("a batch writes the files that differ, and leaves what the app has written, rewritten or deleted", async () => {
  const { show, save, files } = await emptyCopy();
  const source = { "app.js": "1", "seed.json": "[]", "sample.txt": "sample", "old/gone.js": "" };
  await show(source);
  save("uploads/a.txt", "mine");
  save("seed.json", "[1]");
  save("sample.txt", null);
  expect(await show({ "app.js": "2", "seed.json": "[]", "sample.txt": "sample", "-$(new) é\n.js": "new" })).toEqual([]);
  expect(files()).toEqual({ "app.js": "2", "seed.json": "[1]", "uploads/a.txt": "mine", "-$(new) é\n.js": "new" });
});

test.each([
  ["rewrites a file that the app has rewritten", { n: "old" }, "n", { n: "new" }],
  ["deletes one", { n: "old" }, "n", {}],
  ["adds a file that the app has made", {}, "n", { n: "new" }],
  ["adds it with the very same content", {}, "n", { n: "data" }],
  ["adds a file where the app has a folder", {}, "n/inner", { n: "new" }],
  ["adds a folder where the app has a file", {}, "n", { "n/inner": "new" }],
])("a batch that %s wins and says so, and going back returns the data", async (_what, before, path, after) => {
  const { show, save, files } = await emptyCopy();
  await show(before);
  save(path, "data");
  expect(await show(after)).toHaveLength(1);
  expect(files()).toEqual(after);
  await show(before);
  expect(files()).toEqual({ [path]: "data" });
});

test("whatever the app and the turns have done, going there and back or a cleanup loses nothing", SLOW, async () => {
  const path = fc.constantFrom("a", "b", "c/d", "c/e", "f/g/h");
  const source = fc.dictionary(path, fc.constantFrom("one", "two"), { noNullPrototype: true });
  const writes = fc.array(fc.tuple(path, fc.constantFrom("one", "data", null)), { maxLength: 3 });
  const story = fc.array(fc.record({ source, writes, attempt: source }), { minLength: 1, maxLength: 3 });
  const property = fc.asyncProperty(story, async (steps) => {
    const { copy, folders, show, save, files, close } = await emptyCopy();
    for (const { source, writes, attempt } of steps) {
      await show(source);
      for (const write of writes) save(...write);
      const expected = files();
      await show(attempt);
      await show(source);
      expect(files()).toEqual(expected);
      await copy.removeAllButData();
      await prepareFolders(folders);
      await copy.open();
      await show(source);
      expect(files()).toEqual(expected);
    }
    await close();
  });
  await fc.assert(property, { seed: 1, numRuns: 5 });
});

test("a cleanup leaves the data alone: no source, packages, caches or history", async () => {
  const { folders, show, save, files, close } = await emptyCopy();
  await show({ "app.js": "code", "seed.json": "[]" });
  for (const path of ["seed.json", "db/notes.db", "node_modules/a/index.js", "web/.next/cache"]) save(path, "written");
  for (const path of ["../cache/home/.npm/index", "../cache/home/.notes"]) save(path, "written");
  await close();
  await freeFolders(isolation, folders);
  expect(files()).toEqual({ "seed.json": "written", "db/notes.db": "written" });
  expect(readdirSync(join(folders.cache.host, "home"))).toEqual([".notes"]);
  expect(readdirSync(folders.root).sort()).toEqual([".git", "cache", "state", "workspace"]);
});

test("an import finds nothing of the starter, in its home folder either", async () => {
  const { copy, show, save, files, at } = await emptyCopy();
  await show({ "app.js": "starter", "index.html": "starter" });
  for (const path of ["app.js", "notes.json", "../cache/home/.notes"]) save(path, "written");
  await copy.empty();
  await show({ "app.js": "imported" });
  expect([files(), existsSync(at("../cache/home/.notes")), copy.isFresh]).toEqual([
    { "app.js": "imported" },
    false,
    true,
  ]);
});

test("what an install does to the project's files is put back, even when its host dies", async () => {
  const { copy, folders, show, save, files, treeOf } = await emptyCopy();
  const source = { "yarn.lock": "theirs" };
  await show(source);
  const install = () => ["yarn.lock", "package-lock.json"].map((path) => save(path, "by the install"));
  await copy.withWritable(["yarn.lock", "package-lock.json"], async () => {
    install();
    // As a turn does when it begins or fails.
    await show(source);
    expect(files()).toEqual({ "yarn.lock": "by the install", "package-lock.json": "by the install" });
  });
  expect(files()).toEqual(source);

  await new Promise((died) =>
    copy.withWritable(["yarn.lock", "package-lock.json"], () => new Promise(() => died(install()))),
  );
  const next = new RunningCopy(isolation, folders);
  onTestFinished(() => next.close());
  await next.open();
  expect((await next.show(await treeOf(source))).replaced).toEqual([]);
  expect(files()).toEqual(source);
});

test("half a batch is never taken for the app's data", async () => {
  const { show, save, files, at } = await emptyCopy();
  await show({ a: "old" });
  // Makes the write fail after the ledger has noted it.
  mkdirSync(at("../state/ledger/wanted.lock"));
  await expect(show({ a: "new", b: "new" })).rejects.toThrow();
  save("a", "ne");
  save("b", "");
  rmSync(at("../state/ledger/wanted.lock"), { recursive: true });
  expect(await show({ a: "old" })).toEqual([]);
  expect(files()).toEqual({ a: "old" });
});

test("a link that the app has put in place of a folder is not written through", async () => {
  const { show, save, at } = await emptyCopy();
  await show({ "src/a": "old" });
  save("src", null);
  save("uploads/a", "mine");
  symlinkSync("uploads", at("src"));
  await show({ "src/a": "new" });
  expect(["src/a", "uploads/a"].map((path) => readFileSync(at(path), "utf8"))).toEqual(["new", "mine"]);
});
