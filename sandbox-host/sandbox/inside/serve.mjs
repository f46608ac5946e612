// Runs an app. Descriptor 3 is the host's listening socket, 4 takes reports, and the input names parts to restart.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readFileSync, realpathSync, writeFileSync, writeSync } from "node:fs";
import http from "node:http";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout } from "node:timers/promises";
import { serveCheckRequests } from "./coverage.mjs";
import { findPage } from "./find-page.mjs";
import { forwardPorts } from "./forward-ports.mjs";
import { endWithHost, handOver } from "./handover.mjs";
import { watchPorts } from "./listening-ports.mjs";
import { followMovedPorts } from "./own-ports.mjs";
import { partsRunner, WATCHER_GAVE_UP } from "./parts.mjs";
import { serveFiles } from "./serve-files.mjs";
import { serveVite } from "./serve-vite.mjs";

/** @typedef {{ entry: string, restartsItself?: boolean, isMissing?: boolean, address(): { port: number } | string | null | undefined }} RunningServer */

const PORTS_EVERY_MS = 1_000;
const DRAIN_MS = 200;

/** @type {{ env: Record<string, string> } & import("./protocol.ts").ServeRequest} */
const request = await handOver(process.argv.slice(2).map(Number));
const { env, cwd, start, parts, workspace, sharedModules, basePaths, fallbackAfterMs, ownsNetwork } = request;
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
  if (request.mailPort) settings.set("mailPort", `${request.mailPort}`);
  const preload = request.canPreload ? ` --import=${import.meta.resolve("./preload.mjs")}?${settings}` : "";
  return {
    ...own,
    NODE_OPTIONS: `${own.NODE_OPTIONS ?? ""}${preload}`,
    // Python loads the sitecustomize.py that it finds first.
    PYTHONPATH: [join(import.meta.dirname, "python"), own.PYTHONPATH].filter(Boolean).join(":"),
    PYTHONDONTWRITEBYTECODE: "1",
    RESHAPE_PRELOAD: `${settings}`,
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
  return { ...part, env: part.until === "port" || part.until === "started" || previewPorts ? withPreload(own) : own };
});
/** These ports are for the app's own processes, such as a database's, and are never forwarded. @type {Set<number>} */
const servicePorts = new Set();
let lastPorts = "";
for (const part of prepared) {
  const before = openPorts();
  await runner.start(part);
  if (typeof part.until === "object" && !part.isReachable)
    for (const port of openPorts()) if (!before.includes(port)) servicePorts.add(port);
}
createInterface({ input: process.stdin }).on("line", (name) => {
  for (const part of prepared.filter((each) => each.name === name)) void runner.restart(part).then(reportPorts);
});

const takenPorts = parts.length > 0 ? openPorts() : [];
let expectedPort = request.port;
while (expectedPort && takenPorts.includes(expectedPort)) expectedPort++;
Object.assign(process.env, env, expectedPort && { PORT: `${expectedPort}` });
process.chdir(cwd);

/** These ports speak only HTTPS. @type {Set<number>} */
const securePorts = new Set();
/** @type {number | undefined} */
let checkPort;
let { hostName } = request;

/** @param {string} command @returns {Promise<RunningServer>} */
async function serveByCommand(command) {
  // Some servers quit when their input ends, so it stays open.
  const { NODE_OPTIONS = "", PYTHONPATH = "" } = env;
  const child = spawn("sh", ["-c", `exec 2>&1\n${command}`], {
    env: { ...process.env, ...withPreload({ NODE_OPTIONS, PYTHONPATH }) },
    stdio: ["pipe", "pipe", "inherit"],
  });
  const output = child.stdout ?? process.stdin;
  const end = (/** @type {number} */ code) => process.stdout.write("", () => process.exit(code));
  const drained = once(output, "end");
  output.pipe(process.stdout, { end: false });
  child.on("exit", (code) => Promise.race([drained, setTimeout(DRAIN_MS)]).then(() => end(code ?? 137)));
  // Without a watcher, the program that crashed may have been one that the command can do without.
  const isWatched = /watch|nodemon|node-dev/.test(command);
  const lines = createInterface({ input: output }).on("line", (line) => {
    if (WATCHER_GAVE_UP.test(line) && (isWatched || !line.startsWith("Node.js"))) end(1);
  });
  const untaken = (/** @type {number[][]} */ ports) => ports.filter(([port = 0]) => !takenPorts.includes(port));
  const { port, entry, isSecure, ...found } = await findPage({
    expectedPort,
    basePaths,
    hostName,
    fallbackAfterMs,
    reportedPorts: () => untaken(reportedPorts()),
    seenPorts: () => untaken(seenPorts()),
  });
  lines.close();
  output.resume();
  hostName = found.hostName;
  if (isSecure) securePorts.add(port);
  // A server that is not Node's cannot answer the check's questions, so this process asks its peers for it.
  if (!readFileSync(peersFile, "utf8").includes(`:${port}\n`)) {
    serveCheckRequests({ peersFile, isPeer: false });
    const server = http.createServer().listen(0, "127.0.0.1");
    await once(server, "listening");
    checkPort = Object(server.address()).port;
  }
  return { entry, isMissing: found.status === 404, address: () => ({ port }) };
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
forwardPorts({
  portFor: (asked = port) => (asked === port ? pagePort() : appPorts().find((open) => open === asked)),
  hostName,
  securePorts,
  checkPort,
});

function reportPorts() {
  const ports = appPorts();
  if (`${ports}` !== lastPorts) report({ type: "ports", ports });
  lastPorts = `${ports}`;
}
reportPorts();
if (start.kind === "command" || parts.length > 0) setInterval(reportPorts, PORTS_EVERY_MS);
report({ type: "page", port, ...served });
