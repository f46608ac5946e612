import http from "node:http";
import https from "node:https";
import { setTimeout } from "node:timers/promises";

const POLL_MS = 100;
/** A compiler may open a port of its own, which has no page, well before it starts the app on the expected one. */
const HELPER_PORT_WAIT_MS = 15_000;

/** A `Way` says how a server wants to be asked. @typedef {{ hostName: string | null, isSecure: boolean }} Way */
/** @typedef {Way & { port: number, entry: string, status: number }} Found */

/**
 * Waits as long as it takes, since a first page may compile for a minute. The status is 0 if the server hung up.
 * @param {Way} way @param {number} port @param {string} path
 * @returns {Promise<{ status: number, isPage: boolean } | undefined>}
 */
function requestPage({ hostName, isSecure }, port, path) {
  return new Promise((resolve) => {
    const headers = { accept: "text/html", host: `${hostName ?? "localhost"}:${port}` };
    const options = { host: "127.0.0.1", port, path, headers, agent: false, rejectUnauthorized: false };
    (isSecure ? https : http)
      .get(options, (response) => {
        const { statusCode: status = 0, headers } = response.destroy();
        const isHtml = headers["content-type"]?.includes("html") ?? false;
        // An error page counts: the app is up, and the next edit may mend it. 503 is how some say "still starting".
        const isRedirectOrSignIn = headers.location !== undefined || /^basic/i.test(headers["www-authenticate"] ?? "");
        resolve({ status, isPage: isRedirectOrSignIn || (isHtml && status !== 404 && status !== 503) });
      })
      .on("error", (error) =>
        resolve(Object(error).code === "ECONNREFUSED" ? undefined : { status: 0, isPage: false }),
      );
  });
}

/**
 * Django calls a request a bad one if its settings list only 127.0.0.1. A server that speaks only HTTPS does too, or
 * hangs up.
 * @param {string | null} hostName @param {number} port
 */
async function requestRoot(hostName, port) {
  const plain = { hostName, isSecure: false };
  const first = await requestPage(plain, port, "/");
  // A server that has only just come up may have hung up for no such reason.
  const byAddress = first?.status === 400 ? [{ hostName: hostName ?? "127.0.0.1", isSecure: false }] : [];
  const others = [...byAddress, { hostName, isSecure: true }];
  for (const way of first && [0, 400].includes(first.status) ? others : []) {
    const answer = await requestPage(way, port, "/");
    if (answer && ![0, 400].includes(answer.status)) return { ...answer, way };
  }
  return first?.status ? { ...first, way: plain } : undefined;
}

/** @param {string | null} hostName @param {number} port @param {string[]} basePaths */
async function probe(hostName, port, basePaths) {
  const root = await requestRoot(hostName, port);
  if (!root) return undefined;
  const { way, status, isPage } = root;
  for (const entry of status === 404 ? basePaths : []) {
    if ((await requestPage(way, port, entry))?.isPage) return { ...way, port, entry, isPage: true, status: 200 };
  }
  return { ...way, port, entry: "/", isPage, status };
}

/**
 * Finds the port that serves the app. One that answers with something other than a page, such as an API beside the app,
 * is taken only when no better one has come up for `fallbackAfterMs`.
 * @param {{ reportedPorts(): number[][], expectedPort: number | undefined, basePaths: string[], hostName: string | null, fallbackAfterMs: number, seenPorts(): number[][] }} search
 * @returns {Promise<Found>}
 */
export async function findPage({ reportedPorts, expectedPort, basePaths, hostName, fallbackAfterMs, seenPorts }) {
  /** @type {Set<number>} */
  const probing = new Set();
  /** @type {Found | undefined} */
  let best;
  /** @type {(Found & { since: number }) | undefined} */
  let fallback;
  for (;;) {
    const reported = reportedPorts();
    // Turbopack waits on an ephemeral port for its own worker, and hangs for good if another gets there first.
    const seen = seenPorts().filter(([, asked]) => asked !== 0);
    for (const [port = 0, asked] of [...(expectedPort ? [[expectedPort, expectedPort]] : []), ...reported, ...seen]) {
      if (probing.has(port)) continue;
      probing.add(port);
      void probe(hostName, port, basePaths).then((found) => {
        probing.delete(port);
        // An ephemeral port usually belongs to a tool's own helper.
        if (found?.isPage && asked !== 0) best ??= found;
        else if (found)
          fallback = found.isPage || !fallback ? { ...found, since: fallback?.since ?? Date.now() } : fallback;
      });
    }
    await setTimeout(POLL_MS);
    if (best) return best;
    const isOtherCompiling = [...probing].some(
      (port) => port !== fallback?.port && reported.some(([other]) => other === port),
    );
    const mayBeHelper = fallback?.status === 404 && expectedPort !== undefined && fallback.port !== expectedPort;
    const waitMs = mayBeHelper ? HELPER_PORT_WAIT_MS : fallbackAfterMs;
    if (fallback && !isOtherCompiling && Date.now() - fallback.since > waitMs) return fallback;
  }
}
