import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, globSync, realpathSync } from "node:fs";
import { cp, mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { HostSettings } from "../../sandbox-host/settings.ts";
import { freePort } from "../../scripts/launcher/ports.ts";
import { WORKER_SETTING_NAMES } from "../../scripts/launcher/worker-settings.ts";
import { descendantsOf, processTable } from "./processes.ts";

export const ROOT = join(import.meta.dirname, "../..");

/** What a user gets who sets nothing. Full journeys run on these. */
export const SHIPPED_DEFAULTS = { CHECK_PAGES: "", CHECK_PICTURES: "", PROJECT_CHECKS: "", READY_WORKSPACE: "" };

export const NO_INDEXES = {
  PIP_INDEX_URL: "http://127.0.0.1:9",
  GOPROXY: "http://127.0.0.1:9",
  CONDA_CHANNEL: "http://127.0.0.1:9/conda-forge",
};
/** The long suites and the benchmarks install from this machine's own indexes. */
export const OWN_INDEXES = Object.fromEntries(Object.keys(NO_INDEXES).map((name) => [name, process.env[name]]));

// Empty settings overrule a developer's own .env. The services default to a closed port, never to the internet.
export const BASE_SETTINGS = {
  ...Object.fromEntries([...WORKER_SETTING_NAMES, ...Object.keys(HostSettings.shape)].map((name) => [name, ""])),
  // Further pages and pictures multiply the cost of every change. The tests of those ask for them.
  CHECK_PAGES: "1",
  CHECK_PICTURES: "off",
  PROJECT_CHECKS: "off",
  READY_WORKSPACE: "off",
  MODEL_BASE_URL: "http://127.0.0.1:9/v1",
  CHATGPT_ISSUER: "http://127.0.0.1:9",
  GITHUB_API_URL: "http://127.0.0.1:9",
  ...NO_INDEXES,
};

/** For tests that are not about the check, whose browser would take most of their time. Verdicts are then partial. */
export const PARTIAL_CHECK = { CHROME_PATH: "/nonexistent" };

export const WITH_PICTURES = { CHECK_PICTURES: "on" };

/** Runs an npm script in a process group of its own, as a terminal does. */
export function npmRun(args, settings, cwd = ROOT) {
  const env = { ...process.env, ...BASE_SETTINGS, NODE_ENV: undefined, ...settings };
  const child = spawn("npm", ["run", "--silent", ...args], {
    cwd,
    env,
    detached: true,
    stdio: ["ignore", "pipe", "pipe"],
  });
  const command = { child, output: "", ended: once(child, "close").then(([code]) => code) };
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (chunk) => (command.output += chunk));
  return command;
}

/** `npm test` prepares one database for all. */
const copyEmptyData = async (dataDir) =>
  process.env.EMPTY_DATA_DIR && cp(process.env.EMPTY_DATA_DIR, dataDir, { recursive: true });

/** What a test can see of a running product without owning it. */
export function productAt(port, dataDir) {
  return {
    url: `http://localhost:${port}`,
    port,
    dataDir,
    /** Every process in the session's sandboxes, also in one that the product has lost hold of. */
    processesOf(sessionId) {
      const sessionFolder = join(dataDir, "host/sessions", sessionId);
      // A session that took the ready workspace runs under that one's name.
      const folder =
        globSync(join(dataDir, "host/ready/*")).find(
          (link) => existsSync(link) && realpathSync(link) === sessionFolder,
        ) ?? sessionFolder;
      const sandboxes = processTable().filter(({ command }) => command.includes(folder));
      const all = sandboxes.flatMap((sandbox) =>
        [sandbox, ...descendantsOf(sandbox.pid)].map((each) => [
          each.pid,
          { ...each, isChecker: sandbox.command.includes(`${folder}/browser`) },
        ]),
      );
      return [...new Map(all).values()];
    },
    workspace: (sessionId) => join(dataDir, "host/sessions", sessionId, "workspace"),
  };
}

export type Product = Awaited<ReturnType<typeof startProduct>>;

/** The whole product, through `npm start`, on a port and a data folder of its own. */
export async function startProduct(
  settings = {},
  { script = "start", checkout = ROOT, prepareData = copyEmptyData } = {},
) {
  const dataDir = await mkdtemp(join(tmpdir(), "reshape-test-"));
  const port = await freePort();
  const hostPort = await freePort();
  let running: ReturnType<typeof npmRun>;

  const product = {
    ...productAt(port, dataDir),
    hostUrl: `http://127.0.0.1:${hostPort}`,
    settings: { PORT: `${port}`, HOST_PORT: `${hostPort}`, DATA_DIR: dataDir, ...settings },
    output: () => running.output,
    processes: () => descendantsOf(running.child.pid),

    async start() {
      running = npmRun([script], product.settings, checkout);
      const { child, ended } = running;
      await new Promise((resolve, reject) => {
        child.stdout.on("data", () => running.output.includes("is running at") && resolve());
        ended.then(() => reject(new Error(`npm ${script} ended early:\n${running.output}`)));
      });
    },

    /** Presses Ctrl-C. */
    async stop() {
      if (running.child.exitCode === null && running.child.signalCode === null)
        process.kill(-running.child.pid, "SIGINT");
      await running.ended;
    },

    async dispose() {
      await product.stop();
      await rm(dataDir, { recursive: true, force: true });
    },
  };
  await prepareData(dataDir);
  await product.start();
  return product;
}
