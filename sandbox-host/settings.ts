import { totalmem } from "node:os";
import { resolve } from "node:path";
import * as z from "zod";
import { Address, Count, LogLevel, Port, Secret, setting } from "../worker/protocol/common/settings.ts";

const Amount = Count.min(1, "must be a whole number, 1 or more");
const Switch = setting(z.stringbool("must be on or off").default(true));
const HostList = setting(z.string().default("")).transform((list) => list.split(/[\s,]+/).filter(Boolean));

/** A framework's dev server with Codex and a browser takes about this much. */
const SESSION_BYTES = 1024 ** 3;
const MAX_TIMER_SECONDS = 2_000_000;

const timerSeconds = (byDefault: number) =>
  setting(Amount.default(byDefault)).transform((seconds) => Math.min(seconds, MAX_TIMER_SECONDS));

export const PUBLIC_INDEXES = {
  PIP_INDEX_URL: "https://pypi.org/simple",
  GOPROXY: "https://proxy.golang.org",
  CONDA_CHANNEL: "https://conda.anaconda.org/conda-forge",
};

export const HostSettings = z.object({
  DATA_DIR: setting(z.string().default(".data")).transform((path) => resolve(path)),
  PUBLIC_URL: setting(Address),
  HOST_SECRET: setting(Secret),
  HOST_ADDRESS: setting(z.string().default("127.0.0.1")),
  /** Unset, the system picks a free one. */
  HOST_PORT: setting(Port.optional()),
  LOG_LEVEL: setting(LogLevel.optional()),
  EGRESS_ALLOW: HostList,
  GIT_ALLOW: HostList,
  PIP_INDEX_URL: setting(Address.optional()),
  /** Go's own variable is a list, in which words such as "direct" stand among the addresses. */
  GOPROXY: setting(z.string().optional()).transform((list) => /https?:\/\/[^\s,|]+/.exec(list ?? "")?.[0]),
  CONDA_CHANNEL: setting(Address.optional()),
  IDLE_SLEEP_SECONDS: timerSeconds(600),
  STORE_DATA_SECONDS: timerSeconds(180),
  KEEP_PACKAGES_HOURS: setting(Amount.default(72)),
  PACKAGES_DISK_MB: setting(Count.default(10_240)),
  MAX_LIVE_SESSIONS: setting(Amount.default(Math.max(2, Math.floor(totalmem() / SESSION_BYTES)))),
  CHECK_PAGES: setting(Amount.max(10, "must be 10 at most").default(3)),
  CHECK_PICTURES: Switch,
  PROJECT_CHECKS: Switch,
  READY_WORKSPACE: Switch,
  MIN_FREE_DISK_MB: setting(Count.default(500)),
  SANDBOX_MEMORY_MB: setting(Amount.default(4_096)),
  SANDBOX_PROCESSES: setting(Amount.default(200)),
  SANDBOX_DISK_MB: setting(Amount.default(8_192)),
  SANDBOX_LOG_MB: setting(Amount.default(50)),
  SANDBOX: setting(
    z
      .string()
      .toLowerCase()
      .pipe(z.enum(["auto", "on", "off"], "must be auto, on or off"))
      .default("auto"),
  ),
});
export type HostSettings = z.infer<typeof HostSettings>;

/** Stops start-up with one sentence that says what to do. */
export class StartupError extends Error {}
