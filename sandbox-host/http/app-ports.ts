import type { IncomingMessage } from "node:http";
import { LOCAL_NAME, PORT_PARAMETER } from "../../worker/protocol/api/preview.ts";

/** Port 0 stands for the page's own port, which the browser need not know. */
const PAGE_PORT = 0;

const MARK = new RegExp(`[?&]${PORT_PARAMETER}=(\\d{1,5})(?=$|#)`);
const LOCAL_ADDRESS = new RegExp(`^https?://(?:${LOCAL_NAME.source}):(\\d+)(?:/+|$|(?=[?#]))`, "i");

const markIn = (address = "") => MARK.exec(address)?.[1];
const marked = (path: string, port: number) =>
  path.replace(/(?=#)|$/, `${/^[^#]*\?/.test(path) ? "&" : "?"}${PORT_PARAMETER}=${port}`);

/** `port` is the app's port that a request is for, and `from` is the port of the page that sent it. */
export type Route = { port: number; from: number; path: string };

/**
 * A browser reaches all of an app's ports under the preview's one address, so they share cookies as on localhost. A
 * relative request from another port's page is first redirected to a URL that names that port.
 */
export function routeOf({ url = "/", headers }: IncomingMessage, pagePort: number): Route & { sendOnTo?: string } {
  const named = markIn(url);
  const from = Number(markIn(headers.referer)) || pagePort;
  const path = url.replace(MARK, "");
  if (named === undefined)
    return { port: from, from, path, sendOnTo: from === pagePort ? undefined : marked(path, from) };
  const isPagesOwn = Number(named) === pagePort && /^(iframe|document)$/.test(`${headers["sec-fetch-dest"]}`);
  return { port: Number(named) || pagePort, from, path, sendOnTo: isPagesOwn ? marked(path, PAGE_PORT) : undefined };
}

/** Rewrites a redirect so that it stays within the preview. A redirect to another host is unchanged. */
export function redirectWithin(location: string, { port, from }: Route, pagePort: number): string {
  const target = Number(LOCAL_ADDRESS.exec(location)?.[1] ?? port);
  const path = location.replace(LOCAL_ADDRESS, "/");
  if (/^(\w+:|\/\/)/.test(path) || (target === pagePort && from === pagePort)) return path;
  return marked(path, target === pagePort ? PAGE_PORT : target);
}

export const withoutMark = (address: string) => address.replace(MARK, "");

/** The browser treats these calls as same-origin, so the other port's own CORS rule is enforced here. */
export function isRefusedByCors(request: IncomingMessage, answer: IncomingMessage, { port, from }: Route): boolean {
  const isCall = request.headers["sec-fetch-dest"] === "empty" && request.headers["sec-fetch-mode"] !== "no-cors";
  const allowed = `${answer.headers["access-control-allow-origin"]}`;
  return isCall && port !== from && !["*", `http://localhost:${from}`].includes(allowed);
}
