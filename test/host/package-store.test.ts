import { existsSync } from "node:fs";
import { mkdir, mkdtemp, rm, utimes, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { PackageStore } from "../../sandbox-host/app/packages/store.ts";

const MB = 1024 ** 2;

/** Installs of one megabyte each, last used so many days ago. */
async function storeOf(maxBytes, daysUnused) {
  const folder = await mkdtemp(join(tmpdir(), "reshape-test-"));
  onTestFinished(() => rm(folder, { recursive: true }));
  const store = new PackageStore(folder, maxBytes, true);
  const age = (key) => utimes(join(folder, "app", key), 0, Date.now() / 1_000 - daysUnused[key] * 86_400);
  for (const key of Object.keys(daysUnused)) {
    await mkdir(join(folder, "made"));
    await writeFile(join(folder, "made/file"), Buffer.alloc(MB, 1));
    await store.add("app", key, join(folder, "made"), []);
    await age(key);
  }
  return { store, age, kept: () => Object.keys(daysUnused).filter((key) => existsSync(join(folder, "app", key))) };
}

test("past the budget the longest unused go, but none that a session holds", async () => {
  const { store, age, kept } = await storeOf(2.5 * MB, { held: 4, old: 3, newer: 2, newest: 1 });
  store.hold("app", "held");
  await age("held");
  await store.tidy();
  expect(kept()).toEqual(["held", "newest"]);
});

test("one that has not been used for a month goes whatever the budget", async () => {
  const { store, kept } = await storeOf(Infinity, { forgotten: 31, recent: 29 });
  await store.tidy();
  expect([kept(), store.hold("another app", "recent")]).toEqual([["recent"], undefined]);
});
