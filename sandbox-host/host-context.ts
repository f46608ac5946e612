import type { Machine } from "./isolation/probe.ts";
import type { OperatorNpm } from "./project/operator-npm.ts";
import type { HostSettings } from "./settings.ts";
import type { Watchdog } from "./watchdog/watchdog.ts";

/** What all sessions on a host share. */
export type HostContext = {
  settings: HostSettings;
  hostFolder: string;
  machine: Machine;
  /** The version of each package that the templates get from our own installation. */
  provided: Map<string, string | undefined>;
  browserPath: string | undefined;
  watchdog: Watchdog;
  operatorNpm: OperatorNpm;
};
