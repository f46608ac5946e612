import type { Transferable } from "node:worker_threads";
import { Tinypool } from "tinypool";

const MIB = 1024 ** 2;

let pool: Tinypool | undefined;

const startPool = () =>
  new Tinypool({
    minThreads: 1,
    // There are far more threads than cores, so that a short job shares the cores with long ones and does not wait.
    maxThreads: 16,
    idleTimeout: 10_000,
    maxMemoryLimitBeforeRecycle: 200 * MIB,
    resourceLimits: { maxOldGenerationSizeMb: 2_048 },
    execArgv: [],
  });

type Options = { signal?: AbortSignal; transferList?: Transferable[] };

/**
 * Runs a module's default export in a thread. All sessions share the host's event loop, so nothing whose cost depends
 * on a project may run on it. An abort ends the thread.
 */
export function runInWorker<Work extends (input: never) => unknown>(
  module: string,
  input: Parameters<Work>[0],
  options: Options = {},
): Promise<Awaited<ReturnType<Work>>> {
  pool ??= startPool();
  return pool.run(input, { filename: module, ...options });
}
