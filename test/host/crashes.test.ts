// @module-tag slow

import { existsSync } from "node:fs";
import { rename, rm } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import fc from "fast-check";
import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { register } from "../support/api-user.ts";
import { addFile, DEMO_KEY, held, say, startModelService } from "../support/model-service.ts";
import { survivors } from "../support/processes.ts";
import { startProduct } from "../support/product.ts";
import { WAIT_TIMEOUT_MS } from "../support/timeouts.ts";

const KILLS = process.env.CHAOS ? 100 : 4;
/** About the length of a check, so that the kills after the model's last answer fall all over it. */
const SPREAD_MS = 1_500;
const MOMENTS = ["the request", "the model's edit", "the model's answer"];
const RECOVERY = { timeout: WAIT_TIMEOUT_MS, interval: 200 };

const VICTIMS = {
  Codex: /bin\/codex app-server$/,
  "the dev server": /^\S*node \S*serve\.mjs/,
  "the host, with its disk wiped": /sandbox-host\/main\.ts$/,
  "the Worker": /workerd serve|serve-build\.ts$/,
};

const model = await startModelService();
let product: Awaited<ReturnType<typeof startProduct>>;
let user: Awaited<ReturnType<typeof register>>;
let session: Awaited<ReturnType<typeof user.starterSession>>;
const accepted = [];
const reported = new Map();
/** Hold back the model's edit and its answer, so that a turn cannot get past them before a kill. */
let gates = [];

/** Writes the file that the request names, however often the request is run. */
async function writeNamedFile({ body }) {
  const hasEdited = body.input.at(-1).type.endsWith("_call_output");
  await gates[hasEdited ? 1 : 0]?.();
  if (hasEdited) return say("Added it.");
  return addFile(
    JSON.stringify(body.input)
      .match(/(?<=Add )note-\d+\.txt/g)
      .at(-1),
    "kept",
  );
}

async function wipeHostDisk() {
  const gone = join(product.dataDir, `wiped-${crypto.randomUUID()}`);
  await rename(join(product.dataDir, "host"), gone);
  await rm(gone, { recursive: true, force: true, maxRetries: 5 });
}

async function finish(message) {
  const reply = await vi.waitFor(async () => {
    const replies = (await session.messages()).filter(({ result }) => result?.message_id === message.id);
    expect(replies).toHaveLength(1);
    return replies[0];
  }, RECOVERY);
  accepted.push(message.id);
  if (reply.result.kind === "changed") reported.set(reply.result.version_id, reply.result.files);
  await vi.waitFor(async () => expect((await session.status()).status).toBe("running"), RECOVERY);
  return reply;
}

const request = () => session.send(`Add note-${accepted.length}.txt`);

beforeAll(async () => {
  model.script(...Array(50 * KILLS).fill(writeNamedFile));
  product = await startProduct({ MODEL_BASE_URL: model.url, DEMO_API_KEY: DEMO_KEY, MESSAGE_LIMIT_DEMO: "0" });
  user = await register(product);
  session = await (await user.starterSession()).running();
});

afterAll(async () => {
  await product?.dispose();
  model.close();
});

/** Returns whether the turn was still running when the kill came. */
async function kill(victim, moment, delay) {
  gates = [held(), held()];
  const message = await request();
  for (const gate of gates.slice(0, MOMENTS.indexOf(moment))) {
    await gate.reached;
    gate.release();
  }
  await setTimeout(delay);
  const { before, target } = await vi.waitUntil(() => {
    const before = product.processes();
    const candidates = before.filter(({ command }) => VICTIMS[victim].test(command));
    return candidates.length > 0 && { before, target: candidates[delay % candidates.length] };
  }, RECOVERY);
  const killedAt = Date.now();
  process.kill(target.pid, "SIGKILL");
  if (victim.includes("wiped")) await wipeHostDisk();
  await expect.poll(() => survivors([target])).toEqual([]);
  for (const gate of gates) gate.release();

  const { result, actions, created_at } = await finish(message);
  // Only Codex's own death may cost the turn, and then the user can run it again.
  if (victim !== "Codex" || result.kind !== "failed") expect(result.files).toEqual([message.content.slice(4)]);
  else expect(actions).toMatchObject([{ type: "retry" }]);

  const orphans = () => {
    const ours = product.processes().map(({ pid }) => pid);
    return survivors(before).filter(({ pid }) => !ours.includes(pid));
  };
  await expect.poll(orphans).toEqual([]);
  model.calls.length = 0;
  return Date.parse(created_at) >= killedAt;
}

// Four victims and five moments, so that a long run pairs each with each.
const kills = fc
  .sample(fc.noBias(fc.nat(SPREAD_MS)), { seed: 1, numRuns: KILLS })
  .map((delay, index) => [Object.keys(VICTIMS)[index % 4], delay, MOMENTS[[1, 1, 2, 2, 0][index % 5]]]);

test.each(kills)("killing %s %i ms after %s hangs nothing and orphans nothing", async (victim, delay, moment) => {
  // Nothing holds a turn after the model's answer, so a kill that came too late is made again, earlier.
  if (moment === MOMENTS[2])
    for (const share of [1, 1 / 4, 0]) if (await kill(victim, moment, Math.floor(delay * share))) return;
  const heldMoment = moment === MOMENTS[2] ? MOMENTS[1] : moment;
  expect(await kill(victim, heldMoment, delay), "the kill came in mid-turn").toBe(true);
});

test("no accepted message and no reported version was lost", async () => {
  expect((await finish(await request())).result.kind).toBe("changed");
  const processes = product.processes();
  await product.stop();
  await expect.poll(() => survivors(processes)).toEqual([]);
  await wipeHostDisk();
  await product.start();
  await session.running();

  const messages = await session.messages();
  expect(messages.filter(({ role }) => role === "user").map(({ id }) => id)).toEqual(accepted);
  expect(messages.flatMap(({ result }) => result?.message_id ?? [])).toEqual(accepted);
  expect((await session.versions()).slice(1).map(({ id, files }) => [id, files])).toEqual([...reported]);
  expect(
    [...reported.values()].flat().filter((path) => !existsSync(join(product.workspace(session.id), path))),
  ).toEqual([]);
});
