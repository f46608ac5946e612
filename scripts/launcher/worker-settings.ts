import { resolve } from "node:path";
import { WorkerSettings } from "../../worker/protocol/common/settings.ts";

export const WORKER_SETTING_NAMES = Object.keys(WorkerSettings.shape);

/** The Worker gets its own settings, and nothing else of the environment. */
export function workerSettingsIn(env: NodeJS.ProcessEnv): Record<string, string> {
  return Object.fromEntries(WORKER_SETTING_NAMES.flatMap((name) => (env[name] ? [[name, env[name]]] : [])));
}

/** D1, R2 and the Durable Objects, laid out as wrangler's --persist-to does. */
export const workerStateFolder = (dataDir: string) => resolve(dataDir, "worker");
