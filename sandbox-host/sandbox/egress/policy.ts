import ipaddr from "ipaddr.js";
import type { BlockedHost } from "../../../worker/protocol/api/preview.ts";
import { lookUp } from "./look-up.ts";

export type Destination = { hostname: string; port: number };

/** Each entry is a host name, with or without a port, or `*.domain`. */
export type EgressRules = {
  /** These entries are the operator's, and may be on a private network. */
  trusted: string[];
  /** These entries are the user's, and are only ever reached at a public address. */
  publicOnly: string[];
};

/** This describes an app's way out. `caFile` holds the operator's certificate authorities. */
export type Egress = { rules: EgressRules; caFile: string | undefined; onBlocked(blocked: BlockedHost): void };

export type Decision = { address: string } | { refusal: "not_allowed" | "private" | "unknown_name" };

/** These serve only published fonts, styles and scripts, so any page may read from them. */
export const ASSET_HOSTS = [
  "ajax.googleapis.com",
  "cdn.jsdelivr.net",
  "cdn.tailwindcss.com",
  "cdnjs.cloudflare.com",
  "code.jquery.com",
  "esm.sh",
  "fonts.bunny.net",
  "fonts.googleapis.com",
  "fonts.gstatic.com",
  "maxcdn.bootstrapcdn.com",
  "stackpath.bootstrapcdn.com",
  "unpkg.com",
  "use.fontawesome.com",
];

export function destinationOf(url: URL): Destination {
  const port = Number(url.port || (url.protocol === "https:" ? 443 : 80));
  return { hostname: url.hostname.replace(/^\[|\]$|\.$/g, ""), port };
}

export const formatDestination = ({ hostname, port }: Destination) =>
  (hostname.includes(":") ? `[${hostname}]` : hostname) + ([80, 443].includes(port) ? "" : `:${port}`);

/** Makes an entry that admits exactly this address's host and port. */
export function ruleFor(address: string): string {
  const url = new URL(address);
  return `${url.hostname}:${destinationOf(url).port}`;
}

export function parseRule(rule: string): { hostname: string; port?: number } {
  const [, hostname = "", port] = /^(?:\w+:\/\/)?(\[.*\]|[^:/]*)(?::(\d+))?/.exec(rule.toLowerCase()) ?? [];
  return { hostname: hostname.replace(/^\[|\]$/g, ""), port: port === undefined ? undefined : Number(port) };
}

export const matchesRules = (rules: string[], destination: Destination) =>
  rules.map(parseRule).some(({ hostname, port = destination.port }) => {
    const isName = hostname.startsWith("*.")
      ? destination.hostname.endsWith(hostname.slice(1))
      : hostname === destination.hostname;
    return isName && port === destination.port;
  });

const isPublicAddress = (address: string) => ipaddr.process(address).range() === "unicast";

/** This goes by the name alone, without a look-up, since even a DNS query could carry data out of a sandbox. */
export const looksPrivate = (hostname: string) =>
  ipaddr.isValid(hostname)
    ? !isPublicAddress(hostname)
    : /^[^.]*$|\.(localhost|local|internal|lan|corp|home\.arpa)$/.test(hostname);

/** The caller connects to the address that is returned, never to the name, whose answer could change meanwhile. */
export async function checkDestination(
  rules: EgressRules,
  destination: Destination,
  resolve = lookUp,
): Promise<Decision> {
  const isTrusted = matchesRules(rules.trusted, destination);
  if (!isTrusted && looksPrivate(destination.hostname)) return { refusal: "private" };
  if (!isTrusted && !matchesRules(rules.publicOnly, destination)) return { refusal: "not_allowed" };
  const found = await resolve(destination.hostname).catch(() => []);
  if (!found[0]) return { refusal: "unknown_name" };
  return isTrusted || found.every(({ address }) => isPublicAddress(address))
    ? { address: found[0].address }
    : { refusal: "private" };
}
