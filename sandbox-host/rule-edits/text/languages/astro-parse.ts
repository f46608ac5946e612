import { once } from "node:events";
import { Worker } from "node:worker_threads";
import type { ParseResult } from "@astrojs/compiler/types";

/** An ordinary page takes a fraction of a second. */
const PARSE_DEADLINE_MS = 4_000;
/** Twice as many tags and braces can take over a gigabyte before the deadline. */
const MAX_TAGS_AND_BRACES = 1_500;

/**
 * Astro's compiler needs quadratic time and memory for thousands of sibling elements, never gives memory
 * back, and stays broken once it has run out. So each file gets a thread that is thrown away.
 */
export async function parseAstro(source: string): Promise<ParseResult> {
  if ((source.match(/[<{]/g)?.length ?? 0) > MAX_TAGS_AND_BRACES) throw new RangeError("The page is too large.");
  const worker = new Worker(new URL("./astro-thread.ts", import.meta.url), { workerData: source, execArgv: [] });
  try {
    const [result] = await once(worker, "message", { signal: AbortSignal.timeout(PARSE_DEADLINE_MS) });
    return result;
  } finally {
    await worker.terminate();
  }
}
