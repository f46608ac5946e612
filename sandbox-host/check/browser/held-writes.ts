import { parse } from "graphql/language/parser.js";
import * as z from "zod";
import { appUrl } from "./report.ts";

const READING = /^(GET|HEAD|OPTIONS)$/;
/** Some apps do these on a plain GET. */
const UNSAFE_PATH = /(log|sign)[-_]?(out|off)|delete|destroy|remove|unsubscribe|revoke/i;
/** The tab has the user's cookies, so this would end their own sign-in. */
const SIGN_OUT = /(log|sign)[-_ ]?(out|off)/i;
/** Behind a service worker these look like any other fetch, and one may well be called delete-order.tsx. */
const CODE_PATH = /\.([cm]?[jt]sx?|vue|svelte|s?css|svg)$/;
const DEV_SERVERS_OWN = /^\/__(nextjs|vite|nuxt)/;
const DRASTIC_LABEL =
  /\b(delete|remove|destroy|archive|discard|pay|buy|purchase|checkout|send|submit|save|publish|approve|reject|revoke|unsubscribe|(log|sign) ?(out|off))\b/i;
const MAX_QUERY_CHARS = 100_000;

const Operation = z.object({ query: z.string().max(MAX_QUERY_CHARS) });
const Operations = z.union([Operation.transform((one) => [one]), z.array(Operation).min(1)]);

export type Outgoing = { method: string; url: string; body: string | undefined };

/** False for what cannot be read, such as a stored query that is sent as its hash. */
function isGraphQlQuery(body = ""): boolean {
  try {
    return Operations.parse(JSON.parse(body)).every(({ query }) =>
      parse(query).definitions.every((part) => !("operation" in part) || part.operation === "query"),
    );
  } catch {
    return false;
  }
}

export const mayOpen = (path: string, maySave: boolean) => !(maySave ? SIGN_OUT : UNSAFE_PATH).test(path);

/** Decides which of one tab's requests never reach the app or an allowed host, so that the check saves nothing. Codex's tab may be let save. */
export class HeldWrites {
  /** As "POST /api/orders". */
  readonly held = new Set<string>();
  /** Rises with each write that is let through. */
  saved = 0;
  private readonly origin: string;
  private readonly ports: ReadonlySet<number> | undefined;
  private readonly maySave: boolean;
  private readonly isAllowedHost: (url: URL) => boolean;
  private isSigningOut = false;
  private holds: "writes" | "unsafe reads too" | "everything" = "writes";

  constructor(origin: string, maySave = false, ports?: ReadonlySet<number>, isAllowedHost = (_url: URL) => false) {
    this.isAllowedHost = isAllowedHost;
    this.ports = ports;
    this.maySave = maySave;
    this.origin = origin;
  }

  /** After a control that says it deletes, pays or sends, even a plain GET may do so. */
  beforeStep(label: string, isLink: boolean) {
    const isDrastic = isLink ? UNSAFE_PATH.test(label.replaceAll(" ", "")) : DRASTIC_LABEL.test(label);
    this.isSigningOut = SIGN_OUT.test(label);
    this.holds = isDrastic ? "everything" : "unsafe reads too";
  }

  /** A host that is neither the app nor allowed can only be read from, if at all. */
  holdsBack({ method, url: address, body }: Outgoing): boolean {
    const url = URL.parse(address, this.origin);
    const isOwn = appUrl(address, this.origin, this.ports) !== undefined;
    if (!url || (isOwn ? DEV_SERVERS_OWN.test(url.pathname) : !this.isAllowedHost(url))) return false;
    if (method === "GET" && CODE_PATH.test(url.pathname)) return false;
    const isUnsafe = this.holds !== "writes" && UNSAFE_PATH.test(url.pathname + url.search);
    const isRead = READING.test(method) ? !isUnsafe : method === "POST" && isGraphQlQuery(body);
    if (isRead && this.holds !== "everything") return false;
    if (this.maySave && !this.isSigningOut && !SIGN_OUT.test(url.pathname + url.search)) {
      this.saved++;
      return false;
    }
    if (this.held.size < 20) this.held.add(`${method} ${isOwn ? "" : url.host}${url.pathname.slice(0, 100)}`);
    return true;
  }
}
