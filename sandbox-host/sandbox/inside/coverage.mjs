// Tells the check which of the project's code has run in this process, over the process's own HTTP servers.
import { appendFileSync, readFileSync } from "node:fs";
import http from "node:http";
import https from "node:https";
import { createRequire } from "node:module";
import { json } from "node:stream/consumers";

/** @typedef {import("node:inspector").Profiler.ScriptCoverage} ScriptCoverage */

/** @type {import("./protocol.ts").CheckHeader} */
const HEADER = "x-reshape-check";
const PEER_MS = 5_000;
/** Vite loads its settings, with all that they import, from `.vite-temp`. */
const FOREIGN_SCRIPT = /^$|^(node|about|rsc|evalmachine)[:.]|node_modules(?!\/\.vite-temp)|\[(turbopack|externals)/;

/** @type {import("node:inspector").Session | undefined} */
let session;
/**
 * This records what each script ran as it loaded. `isStartUp` is set if the check had opened no page yet.
 * @type {Map<string, ScriptCoverage & { isStartUp: boolean }>}
 */
const firstRuns = new Map();
/** @type {Map<string, string | undefined>} */
const mapAddresses = new Map();
let hasBeenAsked = false;

/** An inspector session within its own process answers at once. @param {string} method @param {object} [values] @returns {any} */
function callInspector(method, values) {
  let answer;
  session?.post(method, values, (_error, result) => (answer = result));
  return answer;
}

export function startCoverage() {
  if (session) return;
  const { Session } = createRequire(import.meta.url)("node:inspector");
  session = new Session();
  session?.connect();
  callInspector("Profiler.enable");
  callInspector("Profiler.startPreciseCoverage", { callCount: true, detailed: true });
}

/** Gives what has run since the last call. @returns {ScriptCoverage[]} */
function takeCoverage() {
  // Much of a start, such as opening a database, ends only after the server listens.
  const isStartUp = !hasBeenAsked;
  hasBeenAsked = true;
  /** @type {ScriptCoverage[]} */
  const all = callInspector("Profiler.takePreciseCoverage")?.result ?? [];
  const ours = new URL(".", import.meta.url).href;
  const scripts = all.filter(({ url }) => !FOREIGN_SCRIPT.test(url) && !url.startsWith(ours));
  for (const script of scripts)
    if (!firstRuns.has(script.scriptId)) firstRuns.set(script.scriptId, { ...script, isStartUp });
  return scripts;
}

/** @param {string} scriptId */
function readScript(scriptId) {
  if (session?.listenerCount("Debugger.scriptParsed") === 0) {
    session.on("Debugger.scriptParsed", ({ params }) => {
      if (!FOREIGN_SCRIPT.test(params.url)) mapAddresses.set(params.scriptId, params.sourceMapURL);
    });
    callInspector("Debugger.enable");
    callInspector("Debugger.setSkipAllPauses", { skip: true });
  }
  const source = callInspector("Debugger.getScriptSource", { scriptId })?.scriptSource ?? "";
  const address = mapAddresses.get(scriptId);
  if (!address || address.startsWith("data:")) return { source, map: address || undefined };
  try {
    return { source, map: readFileSync(new URL(address, new URL(`${firstRuns.get(scriptId)?.url}`, "file:")), "utf8") };
  } catch {
    return { source };
  }
}

/** @typedef {{ peersFile?: string, isPeer?: boolean, startsWhenAsked?: boolean, mapOf?(path: string): string | undefined }} Options */

/** @param {import("./protocol.ts").CheckQuestion | string} question @param {string} subject @param {Options} options */
function ownAnswers(question, subject, { startsWhenAsked, mapOf }) {
  const named = (/** @type {ScriptCoverage} */ script) => ({
    ...script,
    scriptId: `${process.pid}.${script.scriptId}`,
  });
  if (question === "map") return [mapOf?.(subject) ?? []].flat();
  if (question === "script")
    return subject.startsWith(`${process.pid}.`) ? [readScript(subject.slice(subject.indexOf(".") + 1))] : [];
  if (question === "ping") return [];
  if (startsWhenAsked) startCoverage();
  const scripts = takeCoverage();
  return (question === "start-up" ? [...firstRuns.values()] : scripts).map(named);
}

/** A script may start a front end and a back end, each in a process of its own. @param {string} peersFile @param {string} path @param {string} question */
function askPeers(peersFile, path, question) {
  const lines = readFileSync(peersFile, "utf8").split("\n").filter(Boolean);
  const addresses = new Map(lines.map((line) => [line.split(" ")[0], line.split(" ")[1]]));
  addresses.delete(`${process.pid}`);
  const headers = { [HEADER]: question, "x-reshape-peer": "1" };
  return [...new Set(addresses.values())].map(
    (address = "") =>
      new Promise((resolve) => {
        // A ping is meant to find a peer that hangs, so it has no timeout.
        const signal = question === "ping" ? undefined : AbortSignal.timeout(PEER_MS);
        // Python answers on a socket, which nothing takes for the app's own port.
        const [scheme, port] = address.split(":");
        const place = port ? { host: "127.0.0.1", port, rejectUnauthorized: false } : { socketPath: address };
        const options = { ...place, path, headers, agent: false, signal };
        (scheme === "https" ? https : http)
          .get(options, (answer) => resolve(json(answer).catch(() => [])))
          .on("error", () => resolve([]));
      }),
  );
}

/** @param {Options} options */
export function serveCheckRequests(options) {
  const { peersFile, isPeer = true } = options;
  const { emit } = http.Server.prototype;
  /** @this {http.Server} @param {string} event @param {any[]} values */
  function answering(event, ...values) {
    const address = event === "listening" && this.address();
    if (peersFile && isPeer && address && typeof address === "object")
      appendFileSync(peersFile, `${process.pid} ${this instanceof https.Server ? "https" : "http"}:${address.port}\n`);
    const [request, response] = values;
    const question = event === "request" && request.headers[HEADER];
    if (!question) return Reflect.apply(emit, this, [event, ...values]);
    const subject = new URL(request.url, "http://localhost").searchParams.get("of") ?? "";
    const peers = peersFile && !request.headers["x-reshape-peer"] ? askPeers(peersFile, request.url, question) : [];
    void Promise.all([ownAnswers(question, subject, options), ...peers]).then((answers) =>
      response.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify(answers.flat())),
    );
    return true;
  }
  for (const { prototype } of [http.Server, https.Server]) Object.assign(prototype, { emit: answering });
}
