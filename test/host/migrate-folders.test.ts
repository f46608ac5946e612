import { randomUUID } from "node:crypto";
import { globSync, mkdirSync, mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { sessionFolders, sessionsFolder } from "../../sandbox-host/session/folders.ts";
import { migrateFolder, splitFolders } from "../../sandbox-host/session/migrate-folders.ts";
import { splitSessionId } from "../../worker/protocol/host/split-session-id.ts";

/** A session of format 2 that ran the blog, and had parked the shop and the unused starter. */
const STORED = {
  "workspace/notes": "blog",
  "projects/present": "3",
  "projects/1/ledger/index": "starter",
  "projects/1/cache/home/.ports": "",
  "projects/2/ledger/index": "shop",
  "projects/2/cache/database": "shop",
  "projects/3/ledger/index": "blog",
};
const BLOG = { "workspace/notes": "blog", "state/ledger/index": "blog" };
const SHOP = { "cache/database": "shop", "state/ledger/index": "shop" };

function storedHost() {
  const hostFolder = mkdtempSync(join(tmpdir(), "reshape-test-"));
  onTestFinished(() => rmSync(hostFolder, { recursive: true }));
  const id = randomUUID();
  const rootOf = (id) => sessionFolders(hostFolder, id).root;
  for (const [path, text] of Object.entries(STORED)) {
    mkdirSync(dirname(join(rootOf(id), path)), { recursive: true });
    writeFileSync(join(rootOf(id), path), text);
  }
  for (let start = 0; start < 2; start++) splitFolders(sessionsFolder(hostFolder));

  /** Returns the files that the session then has. */
  async function open(id, startId) {
    await migrateFolder(undefined, sessionFolders(hostFolder, id), startId, "");
    const paths = globSync("**", { cwd: rootOf(id) }).filter((path) => statSync(join(rootOf(id), path)).isFile());
    return Object.fromEntries(paths.map((path) => [path, readFileSync(join(rootOf(id), path), "utf8")]));
  }
  return { id, open, folders: () => globSync("*", { cwd: sessionsFolder(hostFolder) }) };
}

test("parked data becomes the folder of its project's new session, and a project with none gets no folder", async () => {
  const { id, open, folders } = storedHost();
  expect(folders().sort()).toEqual([id, splitSessionId(id, 2)].sort());
  expect([await open(splitSessionId(id, 2), 2), await open(id, 3), await open(id, 3)]).toEqual([SHOP, BLOG, BLOG]);
  expect(await open(splitSessionId(id, 1), 1)).toEqual({});
});

test.each([
  ["first", [0, 1]],
  ["last", [1, 0]],
])("after a switch that was never recorded, each gets its own data, if the session is opened %s", async (_, order) => {
  const { id, open } = storedHost();
  const sessions = [
    { id, startId: 2, files: SHOP },
    { id: splitSessionId(id, 3), startId: 3, files: BLOG },
  ];
  for (const { id, startId, files } of order.map((at) => sessions[at])) expect(await open(id, startId)).toEqual(files);
});
