import { existsSync } from "node:fs";
import { rename, rm } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import fc from "fast-check";
import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { register } from "../support/api-user.ts";
import { addFile, DEMO_KEY, say, startModelService } from "../support/model-service.ts";
import { survivors } from "../support/processes.ts";
import { startProduct } from "../support/product.ts";

const KILLS = process.env.CHAOS ? 100 : 4;
/** About the length of a turn, so that kills fall from before the model's first answer to after the verdict. */
const SPREAD_MS = 2_500;
const MODEL_DELAY_MS = 250;
const RECOVERY = { timeout: 90_000, interval: 200 };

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

/** Writes the file that the request names, however often the request is run. */
async function writeNamedFile({ body }) {
  await setTimeout(MODEL_DELAY_MS);
  if (body.input.at(-1).type.endsWith("_call_output")) return say("Added it.");
  return addFile(
    JSON.stringify(body.input)
      .match(/note-\d+\.txt/g)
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
  model.script(...Array(20 * KILLS).fill(writeNamedFile));
  product = await startProduct({ MODEL_BASE_URL: model.url, DEMO_API_KEY: DEMO_KEY, MESSAGE_LIMIT_DEMO: "0" });
  user = await register(product);
  session = await (await user.starterSession()).running();
});

afterAll(async () => {
  await product?.dispose();
  model.close();
});

const kills = fc
  .sample(fc.noBias(fc.nat(SPREAD_MS)), { seed: 1, numRuns: KILLS })
  .map((delay, index) => [Object.keys(VICTIMS)[index % 4], delay]);

test.each(kills)("killing %s %i ms into a turn hangs nothing and orphans nothing", async (victim, delay) => {
  const message = await request();
  await setTimeout(delay);
  const candidates = () => product.processes().filter(({ command }) => VICTIMS[victim].test(command));
  await expect.poll(candidates).not.toEqual([]);
  const before = product.processes();
  const targets = candidates();
  process.kill(targets[delay % targets.length].pid, "SIGKILL");
  if (victim.includes("wiped")) await wipeHostDisk();

  const { result, actions } = await finish(message);
  // Only Codex's own death may cost the turn, and then the user can run it again.
  if (victim !== "Codex" || result.kind !== "failed") expect(result.files).toEqual([message.content.slice(4)]);
  else expect(actions).toMatchObject([{ type: "retry" }]);

  const orphans = () => {
    const ours = product.processes().map(({ pid }) => pid);
    return survivors(before).filter(({ pid }) => !ours.includes(pid));
  };
  await expect.poll(orphans).toEqual([]);
  model.calls.length = 0;
});

test("no accepted message and no reported version was lost", async () => {
  await finish(await request());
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
