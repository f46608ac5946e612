// Runs an app. Descriptor 3 is the host's listening socket, 4 takes reports, and the input names parts to restart.
import { spawn } from "node:child_process";
import { mkdirSync, readFileSync, realpathSync, writeFileSync, writeSync } from "node:fs";
import http from "node:http";
import { createInterface } from "node:readline";
import { serveCheckRequests } from "./coverage.mjs";
import { findPage } from "./find-page.mjs";
import { forwardPorts } from "./forward-ports.mjs";
import { endWithHost, handOver } from "./handover.mjs";
import { watchPorts } from "./listening-ports.mjs";
import { followMovedPorts } from "./own-ports.mjs";
import { partsRunner } from "./parts.mjs";
import { serveFiles } from "./serve-files.mjs";
import { serveVite } from "./serve-vite.mjs";

/** @typedef {{ entry: string, restartsItself?: boolean, address(): { port: number } | string | null | undefined }} RunningServer */

const PORTS_EVERY_MS = 1_000;

/** @type {{ env: Record<string, string> } & import("./protocol.ts").ServeRequest} */
const request = await handOver(process.argv.slice(2).map(Number));
const { env, cwd, start, parts, workspace, sharedModules, basePaths, hostName, fallbackAfterMs, ownsNetwork } = request;
endWithHost();
mkdirSync(`${env.HOME}`, { recursive: true });

const portsFile = `${env.HOME}/.ports`;
const peersFile = `${env.HOME}/.ports.http`;
const movesFile = `${env.HOME}/.ports.moved`;
for (const file of [portsFile, peersFile, movesFile]) writeFileSync(file, "");
const { previewPorts } = request;
if (previewPorts) followMovedPorts(movesFile, previewPorts);
const report = (/** @type {import("./protocol.ts").ServeReport} */ message) =>
  void writeSync(4, `${JSON.stringify(message)}\n`);

/**
 * Next.js passes only the last --import to its server process, so ours is a single one, and comes last.
 * @param {Record<string, string>} own
 */
function withPreload(own) {
  const settings = new URLSearchParams({ portsFile, workspace: realpathSync(workspace) });
  if (previewPorts) settings.set("previewPorts", JSON.stringify(previewPorts));
  return {
    ...own,
    NODE_OPTIONS: `${own.NODE_OPTIONS ?? ""} --import=${import.meta.resolve("./preload.mjs")}?${settings}`,
  };
}

// Without a network of its own, only what the preload reports is known to be the app's.
const reportedPorts = () =>
  readFileSync(portsFile, "utf8")
    .split("\n")
    .filter(Boolean)
    .map((line) => line.split(" ").map(Number));
const seenPorts = ownsNetwork ? watchPorts() : reportedPorts;
const openPorts = () => seenPorts().map(([port = 0]) => port);

const proxying = Object.fromEntries(Object.entries(env).filter(([name]) => /_proxy$/i.test(name)));
const runner = partsRunner({ report, openPorts, ownGroups: ownsNetwork });
const prepared = parts.map((part) => {
  const own = { ...part.env, ...proxying };
  return { ...part, env: part.until === "port" || previewPorts ? withPreload(own) : own };
});
/** These ports are for the app's own processes, such as a database's, and are never forwarded. @type {Set<number>} */
const servicePorts = new Set();
let lastPorts = "";
for (const part of prepared) {
  await runner.start(part);
  if (typeof part.until === "object") for (const port of openPorts()) servicePorts.add(port);
}
createInterface({ input: process.stdin }).on("line", (name) => {
  for (const part of prepared.filter((each) => each.name === name)) void runner.restart(part).then(reportPorts);
});

const takenPorts = parts.length > 0 ? openPorts() : [];
let expectedPort = request.port;
while (expectedPort && takenPorts.includes(expectedPort)) expectedPort++;
Object.assign(process.env, env, expectedPort && { PORT: `${expectedPort}` });
process.chdir(cwd);

/** @param {string} command @returns {Promise<RunningServer>} */
async function serveByCommand(command) {
  // Some servers quit when their input ends, so it stays open.
  spawn("sh", ["-c", command], {
    env: { ...process.env, NODE_OPTIONS: withPreload(env).NODE_OPTIONS },
    stdio: ["pipe", "inherit", "inherit"],
  }).on("exit", (code) => process.exit(code ?? 137));
  const untaken = (/** @type {number[][]} */ ports) => ports.filter(([port = 0]) => !takenPorts.includes(port));
  const { port, entry } = await findPage({
    expectedPort,
    basePaths,
    hostName,
    fallbackAfterMs,
    reportedPorts: () => untaken(reportedPorts()),
    seenPorts: () => untaken(seenPorts()),
  });
  return { entry, address: () => ({ port }) };
}

/** @returns {Promise<RunningServer>} */
async function serve() {
  if (start.kind === "command") return serveByCommand(start.command);
  if (start.kind === "files") {
    serveCheckRequests({ peersFile });
    return { entry: "/", address: await serveFiles(cwd, sharedModules, workspace) };
  }
  http.setGlobalProxyFromEnv();
  return { entry: "/", ...(await serveVite(start.flags, workspace, sharedModules, peersFile)) };
}

const { address, ...served } = await serve();
const pagePort = () => Number(Object(address()).port) || 1;
// An ephemeral port belongs to a tool's own helper.
const appPorts = () =>
  seenPorts().flatMap(([port = 0, asked]) => (asked === 0 || servicePorts.has(port) ? [] : [port]));
const port = pagePort();
forwardPorts((asked = port) => (asked === port ? pagePort() : appPorts().find((open) => open === asked)), hostName);

function reportPorts() {
  const ports = appPorts();
  if (`${ports}` !== lastPorts) report({ type: "ports", ports });
  lastPorts = `${ports}`;
}
reportPorts();
if (start.kind === "command" || parts.length > 0) setInterval(reportPorts, PORTS_EVERY_MS);
report({ type: "page", port, ...served });
