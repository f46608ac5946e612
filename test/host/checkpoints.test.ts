import { randomBytes } from "node:crypto";
import { chmod, lstat, mkdir, mkdtemp, readFile, rm, symlink, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setImmediate } from "node:timers/promises";
import { execa } from "execa";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { templateFolder } from "../../sandbox-host/demo/template-modules.ts";
import { probeMachine } from "../../sandbox-host/probe.ts";
import { prepareFolders, sessionFolders } from "../../sandbox-host/session/folders.ts";
import { BlobStore } from "../../sandbox-host/source/blob-store.ts";
import { Git } from "../../sandbox-host/source/git.ts";
import { History } from "../../sandbox-host/source/history.ts";
import { SourceFolder } from "../../sandbox-host/source/source-folder.ts";
import { BLOB_PART_BYTES } from "../../worker/protocol/common/limits.ts";

const parts = new Map<string, Buffer>();
const downloads = { running: 0, mostAtOnce: 0 };
const blobs = new BlobStore({
  async request(method, path, body) {
    if (method === "PUT") return void parts.set(path, Buffer.from(body));
    downloads.mostAtOnce = Math.max(downloads.mostAtOnce, ++downloads.running);
    await setImmediate();
    downloads.running--;
    return parts.get(path);
  },
});

let hostFolder: string;
let machine: Awaited<ReturnType<typeof probeMachine>>;

beforeAll(async () => {
  hostFolder = await mkdtemp(join(tmpdir(), "reshape-test-"));
  machine = await probeMachine("auto", hostFolder);
});

afterAll(() => rm(hostFolder, { recursive: true, force: true }));

async function emptyHost() {
  const folders = sessionFolders(hostFolder, crypto.randomUUID());
  await prepareFolders(folders);
  const git = new Git(machine.isolation, folders.history, folders.source, [folders.downloads]);
  onTestFinished(() => git.close());
  const history = new History(git, blobs, folders.downloads);
  const source = new SourceFolder(git, folders.source);
  return {
    history,
    source,
    path: (name) => join(folders.source.host, name),
    async open(checkpoints) {
      await history.open(checkpoints, checkpoints.at(-1).commit);
      await source.reset(history.head);
    },
    async create() {
      await history.createFrom(templateFolder("react-starter"));
      await source.reset(history.head);
      return history.store(history.head);
    },
  };
}

/** The starter, and one version with whatever `edit` does. */
async function twoVersions(edit) {
  const { history, source, path, create } = await emptyHost();
  const base = await create();
  await edit(path);
  const commit = await history.commit((await source.stage(base.commit)).tree, "-- $(a title) `as` 'text'");
  return [base, await history.store(commit, base.commit)];
}

test("another host rebuilds every byte, name and mode", async () => {
  const contents = {
    "-starts with a dash.txt": "dash",
    "$(touch planted) 'quoted' é\n.txt": "odd name",
    "windows.txt": "\ufeffone\r\ntwo\r\n",
    ".gitattributes": "* text=auto eol=lf",
    "nested/inner.txt": "in a repository of its own",
  };
  const checkpoints = await twoVersions(async (path) => {
    await mkdir(path("nested"));
    for (const [name, content] of Object.entries(contents)) await writeFile(path(name), content);
    await execa("git", ["init", "--quiet", path("nested")]);
    await chmod(path("windows.txt"), 0o755);
    await symlink("windows.txt", path("link"));
    await rm(path("index.html"));
  });

  const other = await emptyHost();
  await other.open(checkpoints);
  for (const [name, content] of Object.entries(contents))
    expect(await readFile(other.path(name), "utf8")).toBe(content);
  expect((await lstat(other.path("windows.txt"))).mode & 0o100).toBeTruthy();
  expect((await lstat(other.path("link"))).isSymbolicLink()).toBe(true);
  expect(await other.history.filesAt().paths()).not.toContain("index.html");
  expect(await other.history.filesAt().read(["windows.txt", "absent.txt"])).toEqual([
    { path: "windows.txt", content: contents["windows.txt"] },
  ]);
});

test("a large version travels in parts, and damage to one is noticed", async () => {
  const large = randomBytes(BLOB_PART_BYTES + 1);
  const checkpoints = await twoVersions((path) => writeFile(path("large.bin"), large));
  const { id, parts: count } = checkpoints[1].bundle;
  expect(count).toBe(2);
  const other = await emptyHost();
  await other.open(checkpoints);
  expect((await readFile(other.path("large.bin"))).equals(large)).toBe(true);

  parts.get(`/blobs/${id}/1`)[0] ^= 1;
  await expect((await emptyHost()).open(checkpoints)).rejects.toThrow(/damaged/);
});

test("a host that kept its folder drops what was never stored, and keeps installed packages", async () => {
  const host = await emptyHost();
  const base = await host.create();
  await mkdir(host.path("node_modules/kept"), { recursive: true });
  await writeFile(host.path("unsaved.txt"), "half done");
  await host.source.stage(base.commit);
  parts.clear();
  await host.open([base]);
  await expect(lstat(host.path("unsaved.txt"))).rejects.toThrow("ENOENT");
  expect((await lstat(host.path("node_modules/kept"))).isDirectory()).toBe(true);
});

test("a cold host fetches several checkpoints at once", async () => {
  const checkpoints = await twoVersions((path) => writeFile(path("new.txt"), ""));
  downloads.mostAtOnce = 0;
  await (await emptyHost()).open(checkpoints);
  expect(downloads.mostAtOnce).toBe(2);
});

test("files that a rule writes keep their modes and odd names", async () => {
  const checkpoints = await twoVersions((path) => writeFile(path("run.js"), "old", { mode: 0o755 }));
  const { history, source, path, open } = await emptyHost();
  await open(checkpoints);
  const writes = ["run.js", 'a "b"\\é.js'].map((path) => ({ path, content: "done\ndata 1\né" }));
  await source.reset(await history.filesAt().with(writes));
  for (const { path: name, content } of writes) expect(await readFile(path(name), "utf8")).toBe(content);
  expect((await lstat(path("run.js"))).mode & 0o100).toBeTruthy();
});
