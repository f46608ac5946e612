import { parse } from "graphql/language/parser.js";
import * as z from "zod";
import { actsOnGet } from "./reach.ts";
import { appUrl } from "./report.ts";

const READING = /^(GET|HEAD|OPTIONS)$/;
/** Behind a service worker these look like any other fetch, and one may well be called delete-order.tsx. */
const CODE_PATH = /\.([cm]?[jt]sx?|vue|svelte|s?css|svg)$/;
const DEV_SERVERS_OWN = /^\/__(nextjs|vite|nuxt)/;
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

/** Notes what one tab saves. Where saving could reach an outside system, it holds those requests back instead. */
export class HeldWrites {
  /** As "POST /api/orders". */
  readonly held = new Set<string>();
  /** Rises with each write that a step has caused. What a page sends as it loads is how it reads. */
  saved = 0;
  hasActed = false;
  private readonly origin: string;
  private readonly ports: ReadonlySet<number> | undefined;
  private readonly maySave: boolean;
  private readonly isAllowedHost: (url: URL) => boolean;

  constructor(origin: string, maySave = false, ports?: ReadonlySet<number>, isAllowedHost = (_url: URL) => false) {
    this.isAllowedHost = isAllowedHost;
    this.ports = ports;
    this.maySave = maySave;
    this.origin = origin;
  }

  /** A host that is neither the app nor allowed can only be read from, if at all. */
  holdsBack({ method, url: address, body }: Outgoing): boolean {
    const url = URL.parse(address, this.origin);
    const isOwn = appUrl(address, this.origin, this.ports) !== undefined;
    if (!url || (isOwn ? DEV_SERVERS_OWN.test(url.pathname) : !this.isAllowedHost(url))) return false;
    if (method === "GET" && CODE_PATH.test(url.pathname)) return false;
    const mayAct = this.hasActed && actsOnGet(url.pathname + url.search);
    if (READING.test(method) ? !mayAct : method === "POST" && isGraphQlQuery(body)) return false;
    if (this.maySave) this.saved += Number(this.hasActed);
    else if (this.held.size < 20) this.held.add(`${method} ${isOwn ? "" : url.host}${url.pathname.slice(0, 100)}`);
    return !this.maySave;
  }
}
