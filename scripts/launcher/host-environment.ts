import { HostSettings } from "../../sandbox-host/settings.ts";
import { WORKER_SETTING_NAMES } from "./worker-settings.ts";

const isForHost = (name: string) => name in HostSettings.shape || !WORKER_SETTING_NAMES.includes(name);

/** The host runs untrusted code, so it does not even hold the Worker's secrets. */
export const hostEnvironment = (env: NodeJS.ProcessEnv): NodeJS.ProcessEnv =>
  Object.fromEntries(Object.entries(env).filter(([name]) => isForHost(name)));
