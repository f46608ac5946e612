import { type ChildProcess, type StdioOptions, spawn } from "node:child_process";
import { dirname } from "node:path";
import type { Readable } from "node:stream";
import { setTimeout } from "node:timers/promises";
import { execa } from "execa";
import type { Overlay } from "./overlays.ts";

/** A file or folder of the host, and where a sandbox sees it. */
export type Mount = { host: string; inside: string; writable?: boolean; overlays?: Overlay[] };

/** A process sees its mounts and this environment, and nothing else of the host's. */
export type Job = { command: string[]; cwd: Mount; mounts?: Mount[]; env?: Record<string, string> };

export type Launch = { command: string[]; cwd: string; env: Record<string, string> };

export interface Isolation {
  readonly isolated: boolean;
  /** The path by which a job reaches a mount. */
  pathOf(mount: Mount): string;
  prepare(job: Job): Launch;
}

/** What this machine was found to be able to do. */
export type Machine = {
  isolation: Isolation;
  /** Whether Codex's own sandbox works for its commands. */
  codexConfinesCommands: boolean;
  /** Whether a mount can have overlays. */
  canLayer?: boolean;
  whyNotIsolated?: string;
};

export const QUIET_TOOLS = { LANG: "C.UTF-8", NO_COLOR: "1", DO_NOT_TRACK: "1", BROWSER: "none" };

/** Runs jobs as they are, with only the environment cleaned. */
export const noIsolation = (home: string): Isolation => ({
  isolated: false,
  pathOf: (mount) => mount.host,
  prepare: ({ command, cwd, env }) => ({
    command,
    cwd: cwd.host,
    env: { ...QUIET_TOOLS, HOME: home, PATH: `${dirname(process.execPath)}:${process.env.PATH}`, ...env },
  }),
});

/** No file or git operation on a project within the limits takes nearly this long. */
export const JOB_TIMEOUT_MS = 5 * 60_000;

const DRAIN_MS = 500;

type Streams = { input?: string | Uint8Array | Readable; buffer?: boolean; signal?: AbortSignal | undefined };

/** A short job. Await it for its output as bytes, or set `buffer` to false and read `stdout`. */
export function runJob(isolation: Isolation, job: Job, { input = "", buffer = true, signal }: Streams = {}) {
  const { command, cwd, env } = isolation.prepare(job);
  const [file = "", ...args] = command;
  return execa(file, args, {
    cwd,
    env,
    extendEnv: false,
    input,
    buffer: { stdout: buffer },
    encoding: "buffer",
    stripFinalNewline: false,
    cancelSignal: signal,
    timeout: JOB_TIMEOUT_MS,
  });
}

/** A shell script whose values arrive as "$1", "$2" and so on, never as part of its text. */
export const shell = (script: string, ...values: string[]) => ["sh", "-euc", script, "sh", ...values];

/** As one word of a shell's. */
export const quote = (text: string) => `'${text.replaceAll("'", `'\\''`)}'`;

/** Puts a process under the watchdog, which calls `onBreach` once. The caller stops the process. */
export type Guard = (service: Service, onBreach: (sentence: string) => void) => void;

/** A long-lived job, with everything that it starts. */
export class Service {
  readonly child: ChildProcess;
  /** Says how it ended. */
  readonly ended: Promise<string>;
  /** It has ended, and its last output has been read. */
  readonly drained: Promise<unknown>;

  constructor(isolation: Isolation, job: Job, stdio: StdioOptions) {
    const { command, cwd, env } = isolation.prepare(job);
    const [file = "", ...args] = command;
    // A process group of its own is what lets it be stopped whole when there is no sandbox.
    this.child = spawn(file, args, { cwd, env, stdio, detached: true });
    this.child.stdin?.on("error", () => {});
    this.ended = new Promise((resolve) => {
      this.child.on("error", (error) => resolve(error.message));
      this.child.once("exit", (code, signal) => {
        this.killGroup();
        resolve(signal ?? `exit code ${code}`);
      });
    });
    // Without a sandbox, a process that left the group can hold the pipes open for ever.
    const closed = new Promise((resolve) => this.child.once("close", resolve));
    this.drained = this.ended.then(() => Promise.race([closed, setTimeout(DRAIN_MS)]));
  }

  async stop() {
    if (this.child.exitCode === null && this.child.signalCode === null) this.killGroup();
    await this.ended;
  }

  private killGroup() {
    try {
      if (this.child.pid) process.kill(-this.child.pid, "SIGKILL");
    } catch {
      // Nothing of the group is left.
    }
  }
}
