import { join } from "node:path";
import { parseArgs } from "node:util";
import { HostSettings } from "../sandbox-host/settings.ts";
import { WorkerSettings } from "../worker/protocol/common/settings.ts";
import { STORE_ON_STOP_MS } from "../worker/protocol/host/calls.ts";
import { build } from "./launcher/build.ts";
import { hostEnvironment } from "./launcher/host-environment.ts";
import { freePort, requireFreePort } from "./launcher/ports.ts";
import { claimDataDir, decodeSettings, loadSettings, withSecrets } from "./launcher/settings.ts";
import { Supervised } from "./launcher/supervised.ts";

const { dev } = parseArgs({ options: { dev: { type: "boolean" } } }).values;
const { port, dataDir, env: given } = loadSettings();

await requireFreePort(port);
claimDataDir(dataDir, "launcher");
if (!given.SANDBOX_HOST_URL) claimDataDir(dataDir, "host");

const hostPort = given.HOST_PORT || `${await freePort()}`;
const env = {
  ...withSecrets(given, dataDir),
  PORT: `${port}`,
  DATA_DIR: dataDir,
  HOST_PORT: hostPort,
  // Only Cloudflare can take an object back in time, so here a replaced file need only outlast a backup.
  KEEP_REPLACED_HOURS: given.KEEP_REPLACED_HOURS || "1",
  PUBLIC_URL: given.PUBLIC_URL || `http://localhost:${port}`,
  SANDBOX_HOST_URL: given.SANDBOX_HOST_URL || `http://127.0.0.1:${hostPort}`,
};
const { PUBLIC_URL } = decodeSettings(WorkerSettings, env);
decodeSettings(HostSettings, env);

const here = (path: string) => join(import.meta.dirname, path);
const worker = new Supervised("Worker", here(dev ? "launcher/serve-source.ts" : "launcher/serve-build.ts"), env);
const host = given.SANDBOX_HOST_URL
  ? undefined
  : new Supervised("sandbox host", here("../sandbox-host/main.ts"), hostEnvironment(env));

async function stop(exitCode: number) {
  // The host goes first, because it stores the apps' data through the Worker.
  await host?.stop(STORE_ON_STOP_MS);
  await worker.stop();
  process.exit(exitCode);
}

if (!dev) await build(dataDir);

for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => stop(0));
const started = await Promise.all([worker.start(), host?.start()]);
if (started.includes(false)) await stop(1);
console.log(`reshape is running at ${PUBLIC_URL}`);
