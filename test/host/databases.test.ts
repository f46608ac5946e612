import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { Databases } from "../../sandbox-host/app/data/databases.ts";
import { noIsolation } from "../../sandbox-host/sandbox/sandbox.ts";

const OLD = "0a";
const NEW = "0b";

/** An app that has saved something, and now tries a migration. */
async function tryingMigration(progress = {}) {
  const root = mkdtempSync(join(tmpdir(), "reshape-test-"));
  onTestFinished(() => rmSync(root, { recursive: true }));
  const [workspace, cache] = ["workspace", "cache"].map((name) => ({ host: join(root, name), inside: `/${name}` }));
  for (const { host } of [workspace, cache]) mkdirSync(host);
  const databases = new Databases(noIsolation(root), { workspace, cache }, root);
  const file = join(workspace.host, "app.db");
  await databases.prepare(OLD, OLD);
  await databases.record({ isMigrated: true, isSeeded: true, ...progress });
  writeFileSync(file, "old rows");
  await databases.prepare(NEW, OLD);
  writeFileSync(file, "new rows");
  return { databases, rows: () => readFileSync(file, "utf8") };
}

test("a migration that was only tried is taken back with its rows", async () => {
  const { databases, rows } = await tryingMigration();
  expect(await databases.prepare(OLD, OLD)).toMatchObject({ migrate: false, seed: false });
  expect(rows()).toBe("old rows");
});

test.each([
  ["its turn has ended", (databases) => databases.commitMigrations()],
  ["the app has started with it as its version", (databases) => databases.prepare(NEW, NEW)],
])("once %s, going back to the earlier version keeps the rows", async (_, becomeVersion) => {
  const { databases, rows } = await tryingMigration();
  await becomeVersion(databases);
  await databases.prepare(OLD, OLD);
  expect(rows()).toBe("new rows");
  await databases.rewind();
  expect(rows()).toBe("old rows");
});

test("a seed that had failed is due again after a migration was taken back", async () => {
  const { databases } = await tryingMigration({ hasSeedFailed: true });
  await databases.prepare(OLD, OLD);
  await databases.markStepsPending();
  expect(await databases.prepare(OLD, OLD)).toMatchObject({ seed: true });
});
