// @module-tag slow
import { existsSync, readdirSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { register } from "../support/api-user.ts";
import { PARTIAL_CHECK, startProduct } from "../support/product.ts";

const product = await startProduct({ ...PARTIAL_CHECK, READY_WORKSPACE: "on", LOG_LEVEL: "info" });
afterAll(() => product.dispose());

const readyFolder = join(product.dataDir, "host/ready");

test("a new demo takes over the running one, works, leaves nothing when cleaned up, and starts again", async () => {
  await expect.poll(() => product.output().match(/The next demo is ready/g)?.length).toBe(2);
  const ready = product.processes().map(({ pid }) => pid);
  const user = await register(product);
  const starter = await user.starterSession();
  const session = await (await user.demoSession()).running();
  const next = await (await user.demoSession()).running();
  for (const { id } of [session, next]) expect(ready).toContain(product.processesOf(id)[0].pid);
  const name = readdirSync(readyFolder).find((link) => realpathSync(join(readyFolder, link)).endsWith(session.id));
  expect((await (await starter.running()).preview("/")).text).not.toContain("Tarry");

  expect((await session.ask('Change "Become a host" to "List your home"')).result.version_id).toBe(2);
  await user.call("POST", "/dev-servers/cleanup");
  expect([product.workspace(session.id), join(readyFolder, name)].filter(existsSync)).toEqual([]);
  expect(product.processes().filter(({ command }) => command.includes(name))).toEqual([]);

  await user.call("POST", `/dev-servers/start/${session.id}`);
  expect((await (await session.running()).preview("/src/components/Header.tsx")).text).toContain("List your home");
});
