import { stripVTControlCharacters } from "node:util";
import { LOCAL_NAME } from "../../../worker/protocol/api/preview.ts";
import type { Egress } from "../../sandbox/egress/policy.ts";

/** HTTP and WebSockets over this Unix socket reach a dev server that believes it is http://localhost:<port>. */
export type AppTarget = {
  socketPath: string;
  port: number;
  /** Those of the app's other processes, which the same socket leads to. */
  ports?: ReadonlySet<number>;
  /** Without this, a page may read only from the public font and script hosts. */
  egress?: Egress;
};

/** The message comes from the app, so it is untrusted. A `logged_error` is one that the app caught and wrote down. */
export type Problem = {
  kind: "compile_error" | "exception" | "server_error" | "logged_error" | "blank_page";
  message: string;
};

/** A page that was not reached has no links, and no problems but those of the sign-in that showed in its place. */
export type PageReport = {
  path: string;
  reached: boolean;
  whyNot?: string | undefined;
  /** This is true if the page failed in a way that a script from an unreachable host would explain. */
  lacksScript?: boolean;
  problems: Problem[];
  links: string[];
};

/** How long a page is waited for. A healthy one meets none of these limits. */
export const TIMEOUTS = {
  /** For the page and its code. A first Next.js compile of a large app takes tens of seconds. */
  loadMs: 60_000,
  /** For a page whose script does not yield, in the time of its own thread. */
  frozenMs: 5_000,
  /** For a server that answers nothing at all. */
  serverMs: 8_000,
  /** For data, when the page shows something. A long poll never answers. */
  dataMs: 3_000,
  /** For data, when the page shows nothing yet. */
  firstDataMs: 20_000,
  /** For a page that shows nothing and asks for nothing, but may have a timer running. */
  blankMs: 1_500,
};
export type Timeouts = typeof TIMEOUTS;

export const MAX_PROBLEMS = 10;
const MAX_MESSAGE_CHARS = 1_500;

/** The address, if it is one of the app's own. */
export function ownUrl(address: string, base: string): URL | undefined {
  const url = URL.parse(address, base);
  return url?.protocol === "http:" && url.origin === URL.parse(base)?.origin ? url : undefined;
}

const WHOLE_LOCAL_NAME = new RegExp(`^(?:${LOCAL_NAME.source})$`);
export const isLocalName = (name: string) => WHOLE_LOCAL_NAME.test(name);

/** The address, if one of the app's processes answers there. */
export function appUrl(address: string, base: string, ports?: ReadonlySet<number>): URL | undefined {
  const url = URL.parse(address, base);
  const isOthers = url?.protocol === "http:" && isLocalName(url.hostname) && ports?.has(Number(url.port));
  return isOthers ? url : ownUrl(address, base);
}

export function problem(kind: Problem["kind"], text: string): Problem {
  const message = stripVTControlCharacters(text.slice(0, 2 * MAX_MESSAGE_CHARS))
    .replaceAll(/http:\/\/localhost:\d+/g, "")
    .replaceAll(/\?[tv]=\w+/g, "")
    .trim();
  return { kind, message: message.slice(0, MAX_MESSAGE_CHARS).toWellFormed() };
}

export const notReached = (path: string, whyNot: string): PageReport => ({
  path,
  reached: false,
  whyNot,
  problems: [],
  links: [],
});
