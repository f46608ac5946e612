import { once } from "node:events";
import { mkdtemp, rm } from "node:fs/promises";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { getMimeType } from "hono/utils/mime";
import type { FirstPage, SiteIndex } from "../../worker/protocol/api/sites.ts";
import { routeRequest } from "../../worker/protocol/common/site-routing.ts";
import type { Checker } from "./browser/checker.ts";
import type { Tab } from "./browser/tab.ts";

/** The browser's gateway leads any port to the socket, so this one is never opened. */
const PORT = 8080;

const NO_BROWSER = "The built copy was not opened, as this host has no browser.";
const NEEDS_OTHER_HOSTS = "The built copy needs other sites, which the check cannot reach. Open it once it is up.";

function judge({ report, activity }: Tab, missingCode: string[]): Omit<FirstPage, "loaded"> {
  const faults = [
    ...missingCode.map((path) => `${path} is not among the built files.`),
    ...report.problems.filter(({ kind }) => kind !== "logged_error").map(({ message }) => message),
  ];
  if (faults.length === 0)
    return report.whyNot
      ? { status: "not_checked", detail: `The built copy's first page was not checked: ${report.whyNot}.` }
      : { status: "works" };
  const mayNeedOthers = activity.load.lacksOtherHosts && missingCode.length === 0;
  return mayNeedOthers
    ? { status: "not_checked", detail: NEEDS_OTHER_HOSTS }
    : { status: "fails", detail: faults.join("\n") };
}

/** Serves a build as the Worker would, but with all of its files, and sees how its first page fares and what it loads. */
export async function openFirstPage(
  checker: Checker,
  index: SiteIndex,
  bytes: Buffer,
  signal: AbortSignal,
): Promise<FirstPage> {
  const files = new Map(index.files.map((file) => [file.path, file]));
  const site = { ...index, fileAt: (path: string) => files.get(path) };
  const home = routeRequest(site, index.base, "text/html");
  if (!home || !("file" in home) || home.status !== 200)
    return { status: "fails", detail: "The site has no index.html.", loaded: [] };

  const loaded = new Set([home.file.path]);
  const missingCode: string[] = [];
  const server = createServer(({ url = "/", headers }, response) => {
    const [pathname = "/"] = url.split("?");
    const found = routeRequest(site, pathname, headers.accept ?? "");
    if (!found) {
      if (headers["sec-fetch-dest"] === "script") missingCode.push(pathname);
      return response.writeHead(404).end();
    }
    if ("redirect" in found) return response.writeHead(302, { location: found.redirect }).end();
    const { path, offset, size } = found.file;
    loaded.add(path);
    response.writeHead(found.status, { "content-type": getMimeType(path.toLowerCase()) ?? "application/octet-stream" });
    response.end(bytes.subarray(offset, offset + size));
  });
  const folder = await mkdtemp(join(tmpdir(), "reshape-"));
  try {
    const target = { socketPath: join(folder, "site"), port: PORT };
    await once(server.listen(target.socketPath), "listening");
    const url = new URL(index.base, `http://localhost:${PORT}`);
    const result = await checker.inTab({ target, signal, timeouts: checker.timeouts }, url, async (tab) => {
      await tab.scrollThrough();
      return judge(tab, tab.report.problems.length > 0 ? missingCode : []);
    });
    return { ...(result ?? { status: "not_checked", detail: NO_BROWSER }), loaded: [...loaded] };
  } finally {
    await checker.close();
    server.close().closeAllConnections();
    await rm(folder, { recursive: true, force: true });
  }
}
