// @module-tag slow

import { setTimeout } from "node:timers/promises";
import fc from "fast-check";
import { afterAll, expect, test, vi } from "vitest";
import { fetchPreview, register } from "../support/api-user.ts";
import { zipOf } from "../support/archives.ts";
import { addFile, DEMO_KEY, held, say, startModelService, useTool } from "../support/model-service.ts";
import { PARTIAL_CHECK, startProduct } from "../support/product.ts";
import { sqlApp } from "../support/sql-app.ts";
import { WAIT_TIMEOUT_MS } from "../support/timeouts.ts";

const RECOVERY = { timeout: WAIT_TIMEOUT_MS, interval: 200 };
const WRITE_EVERY_MS = 50;
/** A migration takes about this long, so that the kills fall all over it. */
const SPREAD_MS = 1_500;

/** Each is killed once this process has appeared. */
const VICTIMS = {
  "the host, as the preview is migrated": { victim: /sandbox-host\/main\.ts$/, when: /^(?!.*twin).*migrate\.mjs/ },
  "the preview's migration": { victim: /^(?!.*twin).*bwrap.*migrate\.mjs/, when: /^(?!.*twin).*bwrap.*migrate\.mjs/ },
  "the host, as the twin is migrated": { victim: /sandbox-host\/main\.ts$/, when: /twin.*migrate\.mjs/ },
  "the twin": { victim: /twin.*serve\.mjs/, when: /twin.*serve\.mjs/ },
  "the Worker": { victim: /workerd serve|serve-build\.ts$/, when: /migrate\.mjs/ },
};
const KILLS = process.env.CHAOS ? 15 : 1;

const model = await startModelService();
const product = await startProduct({
  ...PARTIAL_CHECK,
  MODEL_BASE_URL: model.url,
  DEMO_API_KEY: DEMO_KEY,
  MESSAGE_LIMIT_DEMO: "0",
});
afterAll(() => Promise.all([product.dispose(), model.close()]));

test("every row that was acknowledged outlasts turns that migrate, fail, are stopped, undone and killed", {
  timeout: 2 * WAIT_TIMEOUT_MS * (KILLS + 1),
}, async () => {
  const user = await register(product);
  const session = await user.starterSession();
  const { preview_url } = await session.import(await zipOf(sqlApp("postgres")));
  const sql = (text) => fetchPreview(preview_url, `/sql?${encodeURIComponent(text)}`);
  const acknowledged = [];
  let isWriting = true;
  const writer = (async () => {
    for (let row = 0; isWriting; row++, await setTimeout(WRITE_EVERY_MS)) {
      const answer = await Promise.race([
        sql(`INSERT INTO notes (title) VALUES ('${row}')`).catch(() => {}),
        setTimeout(15_000),
      ]);
      if (answer?.status === 200 && answer.text === "") acknowledged.push(`${row}`);
    }
  })();
  const writesGoOn = async (before = acknowledged.length) =>
    vi.waitUntil(() => acknowledged.length > before + 2, RECOVERY);

  let columns = 1;
  const addColumn = (type = "text") =>
    addFile(`migrations/${++columns}.sql`, `ALTER TABLE notes ADD c${columns} ${type}`);

  model.script(addColumn(), useTool("server_log"), say("Done."));
  const kept = await session.ask("Add a column");
  await writesGoOn();
  model.script(addColumn("text NOT NULL"), say("Done."), say("No idea."));
  const failed = await session.ask("Add a required column");

  const thinking = held(say("Done."));
  model.script(addColumn(), useTool("server_log"), thinking);
  const message = await session.send("Add another");
  await thinking.reached;
  await writesGoOn();
  await user.call("POST", `/sessions/${session.id}/stop`);
  const stopped = await session.replyTo(message);
  thinking.release();
  const undone = await session.act(`versions/${kept.result.version_id}/undo`);
  expect([kept, failed, stopped, undone].map(({ result }) => result.kind)).toEqual([
    "changed",
    "failed",
    "stopped",
    "changed",
  ]);

  for (const [at, delay] of fc.sample(fc.noBias(fc.nat(SPREAD_MS)), { seed: 1, numRuns: KILLS }).entries()) {
    await writesGoOn();
    const [name, { victim, when }] = Object.entries(VICTIMS)[at % 5];
    const edit = addColumn();
    // The turn may be run again, from its start.
    model.script(
      ...Array(20).fill(({ body }) => (body.input.at(-1).type.endsWith("_call_output") ? say("Done.") : edit)),
    );
    const request = await session.send(`Add a column, and lose ${name}`);
    const find = (pattern, all = product.processes()) => all.find(({ command }) => pattern.test(command));
    const target = await vi.waitUntil((all = product.processes()) => find(when, all) && find(victim, all), {
      ...RECOVERY,
      interval: 50,
    });
    await setTimeout(delay / (victim === when ? 4 : 1));
    if (product.processes().some(({ pid }) => pid === target.pid)) process.kill(target.pid, "SIGKILL");
    await session.replyTo(request);
    if ((await session.settled()).status === "error") await user.call("POST", `/dev-servers/restart/${session.id}`);
  }

  await writesGoOn();
  isWriting = false;
  await writer;
  const rows = new Set((await sql("SELECT title FROM notes")).text.split("\n"));
  expect(acknowledged.filter((row) => !rows.has(row))).toEqual([]);
});
