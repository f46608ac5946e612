import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { mkdir, mkdtemp, rm, symlink, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { probeMachine } from "../../sandbox-host/probe.ts";
import { type Isolation, Service, shell } from "../../sandbox-host/sandbox/sandbox.ts";
import { diskUsage } from "../../sandbox-host/sandbox/watchdog/disk-usage.ts";
import { LogMeter } from "../../sandbox-host/sandbox/watchdog/log-meter.ts";
import { listFromPs, listProcesses, processTree } from "../../sandbox-host/sandbox/watchdog/processes.ts";
import { Watchdog } from "../../sandbox-host/sandbox/watchdog/watchdog.ts";

const MIB = 1024 ** 2;
const watchdog = new Watchdog({ memoryBytes: 200 * MIB, processes: 12, diskBytes: MIB, logBytesPerMinute: 65_536 }, 25);

let hostFolder: string;
let isolation: Isolation;

beforeAll(async () => {
  hostFolder = await mkdtemp(join(tmpdir(), "reshape-test-"));
  ({ isolation } = await probeMachine("auto", hostFolder));
});

afterAll(() => rm(hostFolder, { recursive: true, force: true }));

/** Runs the script in a watched sandbox, which then echoes its input. */
async function start(script) {
  const folder = await mkdtemp(join(hostFolder, "workspace-"));
  const cwd = { host: folder, inside: "/workspace", writable: true };
  const service = new Service(isolation, { command: shell(`${script}\nexec cat`), cwd }, "pipe");
  onTestFinished(() => service.stop());
  const { stdin, stdout, stderr } = service.child;
  for (const stream of [stdout, stderr]) stream.setEncoding("utf8").resume();
  const breaches = [];
  watchdog.watch(service.child, { folders: [folder], onViolation: (violation) => breaches.push(violation) });
  const echo = async (text) => (await Promise.all([once(stdout, "data"), stdin.write(text)]))[0][0];
  return { service, breaches, echo };
}

const HOLD_80_MIB = `node -e 'globalThis.held = Buffer.alloc(80 * 2 ** 20, 1); setTimeout(() => {}, 60_000)'`;

test.each([
  ["memoryBytes", "200 MB of memory", `for n in 1 2 3; do ${HOLD_80_MIB} & done`],
  ["processes", "12 programs", "for n in $(seq 15); do (sleep 60 &); done"],
  ["diskBytes", "1 MB", "sleep 0.2; mkdir -p a/b; head -c 2000000 /dev/urandom > a/b/large"],
  // 40,000 characters, which pass the budget only as bytes and only with both streams.
  [
    "logBytesPerMinute",
    "64 KB of logs",
    `node -e 'const text = "é".repeat(20_000); console.log(text); console.error(text)'`,
  ],
])("passing %s is reported once, and a neighbour keeps running", async (budget, words, script) => {
  const neighbour = await start("");
  const greedy = await start(script);
  await expect.poll(() => greedy.breaches).toEqual([{ budget, sentence: expect.stringContaining(words) }]);

  // A later violation of another sandbox shows that more rounds have passed.
  const later = await start("head -c 100000 /dev/zero");
  await expect.poll(() => later.breaches).toHaveLength(1);
  expect(greedy.breaches).toHaveLength(1);
  await greedy.service.stop();
  expect(await neighbour.echo("still here")).toBe("still here");
  expect(neighbour.breaches).toEqual([]);
});

test("orphans in sessions of their own still count, by /proc and by ps", async ({ skip }) => {
  skip(!isolation.isolated);
  const sizes = async ({ service, echo }) => {
    await echo("ready");
    return [await listProcesses(), await listFromPs()].map((all) => processTree(service.child.pid, all).length);
  };
  const [alone] = await sizes(await start(""));
  expect(await sizes(await start("(setsid sleep 60 &); (setsid sleep 60 &)"))).toEqual([alone + 2, alone + 2]);
});

test("links are not followed, and a missing folder is empty", async () => {
  const folder = join(hostFolder, "links");
  const outside = join(hostFolder, "outside");
  await Promise.all([mkdir(folder), mkdir(outside)]);
  await writeFile(join(outside, "large"), randomBytes(2 * MIB));
  await symlink(outside, join(folder, "link"));
  expect(await diskUsage([folder, join(folder, "link")])).toBeLessThan(MIB);
  expect(await diskUsage([outside, join(hostFolder, "absent")])).toBeGreaterThan(MIB);
});

test("output older than a minute is forgotten", async () => {
  const { service, echo } = await start("");
  const meter = new LogMeter(service.child);
  const now = performance.now();
  await echo("12345");
  expect(meter.bytesInLastMinute(now)).toBe(5);
  await echo("678");
  expect(meter.bytesInLastMinute(now + 30_000)).toBe(8);
  expect(meter.bytesInLastMinute(now + 61_000)).toBe(3);
});
