import { readFile } from "node:fs/promises";
import { getCACertificates } from "node:tls";
import {
  ASSET_HOSTS,
  destinationOf,
  type Egress,
  formatDestination,
  looksPrivate,
  matchesRules,
  parseRule,
} from "../../sandbox/egress/policy.ts";
import { EgressProxy } from "../../sandbox/egress/proxy.ts";
import { keepNewest } from "../../sandbox/keep-newest.ts";
import { withTimeout } from "../../sandbox/waiting.ts";

const ASSET_RULES = ASSET_HOSTS.flatMap((host) => [`${host}:443`, `${host}:80`]);

const TIMEOUT_MS = 10_000;
const MAX_BODY_BYTES = 20 * 1024 ** 2;
const MAX_CACHED = 40;
const MAX_CACHED_BYTES = 1024 ** 2;

const NO_EGRESS: Egress = { rules: { trusted: [], publicOnly: [] }, caFile: undefined, onBlocked() {} };

type OutsideRequest = { method: string; headers: Record<string, string>; body: Buffer | undefined };
type Reply = { status: number; headers: { name: string; value: string }[]; body: Buffer };

/** Each tab starts with an empty cache of its own, so assets, and failures to get them, are kept for the browser. */
export type AssetCache = Map<string, Promise<Reply>>;

/** Fetches from other hosts on behalf of one tab, which has no network of its own. */
export class OtherHosts {
  private readonly egress: Egress;
  private readonly cache: AssetCache;

  constructor(egress: Egress | undefined, cache: AssetCache) {
    this.egress = egress ?? NO_EGRESS;
    this.cache = cache;
  }

  /** The browser must hand over requests with these addresses. The app's own are plain HTTP, and most are left alone. */
  get urlPatterns(): string[] {
    const hostnames = [...this.allowed, ...ASSET_RULES].map((rule) => parseRule(rule).hostname);
    return ["https://*", ...new Set(hostnames.map((name) => `http://${name.includes(":") ? `[${name}]` : name}*`))];
  }

  /** Tells whether the owner or the operator has allowed this host, so that the page may also write to it. */
  isAllowed(url: URL): boolean {
    return /^https?:$/.test(url.protocol) && matchesRules(this.allowed, destinationOf(url));
  }

  mayReach(url: URL, method: string): boolean {
    const isAsset = /^(GET|HEAD|OPTIONS)$/.test(method) && matchesRules(ASSET_RULES, destinationOf(url));
    return isAsset || this.isAllowed(url);
  }

  /** Offers the owner to allow a host that the page was refused. */
  offer(url: URL) {
    const destination = destinationOf(url);
    if (!looksPrivate(destination.hostname))
      this.egress.onBlocked({ host: formatDestination(destination), can_allow: true, by_check: true });
  }

  fetch(url: URL, request: OutsideRequest): Promise<Reply> {
    if (request.method !== "GET" || this.isAllowed(url)) return this.send(url, request);
    // A reply's CORS headers depend on who asked.
    const key = `${request.headers.Origin} ${url.href}`;
    const reply = this.cache.get(key) ?? this.send(url, request);
    this.cache.set(key, reply);
    keepNewest(this.cache, MAX_CACHED);
    reply.then(
      ({ body }) => body.length > MAX_CACHED_BYTES && this.cache.delete(key),
      () => {},
    );
    return reply;
  }

  private get allowed() {
    const { trusted, publicOnly } = this.egress.rules;
    return [...trusted, ...publicOnly];
  }

  private async send(url: URL, request: OutsideRequest): Promise<Reply> {
    const { rules, caFile } = this.egress;
    const proxy = new EgressProxy({ ...rules, publicOnly: [...rules.publicOnly, ...ASSET_RULES] }, () => {});
    async function exchange() {
      const ca = caFile === undefined ? undefined : [...getCACertificates(), await readFile(caFile, "utf8")];
      // The browser takes a body that is handed to it as already decoded.
      const response = await proxy.send(url, {
        ...request,
        ca,
        headers: { ...request.headers, "accept-encoding": "identity" },
      });
      const chunks: Buffer[] = [];
      let bytes = 0;
      for await (const chunk of response) {
        bytes += chunk.length;
        if (bytes > MAX_BODY_BYTES) throw new Error(`${url.host} sent too much`);
        chunks.push(chunk);
      }
      const headers = Object.entries(response.headersDistinct).flatMap(([name, values = []]) =>
        values.map((value) => ({ name, value })),
      );
      return { status: response.statusCode ?? 502, headers, body: Buffer.concat(chunks) };
    }
    return withTimeout(TIMEOUT_MS, exchange()).finally(() => proxy.close());
  }
}
