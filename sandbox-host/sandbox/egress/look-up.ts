import type { LookupAddress } from "node:dns";
import { lookup } from "node:dns/promises";
import PQueue from "p-queue";

const KEPT_MS = 30_000;

/** Node looks up two names at a time, and the host needs one of those places to reach its Worker. */
const queue = new PQueue({ concurrency: 1 });
const recent = new Map<string, Promise<LookupAddress[]>>();

/**
 * Older package managers open a connection for each package, and resolvers drop queries that come in such bursts. So a
 * name is looked up once for all of them. A failure is not kept.
 */
export function lookUp(hostname: string): Promise<LookupAddress[]> {
  const known = recent.get(hostname);
  if (known) return known;
  const found = queue.add(() => lookup(hostname, { all: true, order: "ipv4first" }));
  const forget = () => recent.delete(hostname);
  recent.set(hostname, found);
  found.then(() => setTimeout(forget, KEPT_MS).unref(), forget);
  return found;
}
