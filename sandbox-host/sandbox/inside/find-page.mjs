import { get } from "node:http";
import { setTimeout } from "node:timers/promises";

const POLL_MS = 100;

/** @typedef {{ port: number, entry: string }} Found */

/**
 * Waits as long as it takes, since a first page may compile for a minute.
 * @param {string} hostName @param {number} port @param {string} path
 */
function requestPage(hostName, port, path) {
  /** @type {Promise<import("node:http").IncomingMessage | undefined>} */
  const answer = new Promise((resolve) => {
    const headers = { accept: "text/html", host: `${hostName}:${port}` };
    get({ host: "127.0.0.1", port, path, headers, agent: false }, resolve).on("error", () => resolve(undefined));
  });
  return answer.then((response) => {
    response?.destroy();
    const { statusCode: status = 0, headers } = response ?? {};
    const isHtml = headers?.["content-type"]?.includes("html") ?? false;
    // An error page counts: the app is up, and the next edit may mend it. 503 is how some say "still starting".
    const isRedirectOrSignIn =
      (headers?.location ?? headers?.["www-authenticate"]?.match(/^basic/i)?.[0]) !== undefined;
    return response && { status, isPage: isRedirectOrSignIn || (isHtml && status !== 404 && status !== 503) };
  });
}

/** @param {string} hostName @param {number} port @param {string[]} basePaths */
async function probe(hostName, port, basePaths) {
  const root = await requestPage(hostName, port, "/");
  if (!root) return undefined;
  for (const entry of root.status === 404 ? basePaths : []) {
    if ((await requestPage(hostName, port, entry))?.isPage) return { port, entry, isPage: true };
  }
  return { port, entry: "/", isPage: root.isPage };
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
      void probe(hostName ?? "localhost", port, basePaths).then((found) => {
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
    if (fallback && !isOtherCompiling && Date.now() - fallback.since > fallbackAfterMs) return fallback;
  }
}
