import { type ChildProcess, type StdioOptions, spawn } from "node:child_process";
import { dirname } from "node:path";
import type { Readable } from "node:stream";
import { setTimeout } from "node:timers/promises";
import { execa } from "execa";
import type { Overlay } from "./overlays.ts";

/** A mount is a file or folder of the host, with the path at which a sandbox sees it. */
export type Mount = { host: string; inside: string; writable?: boolean; overlays?: Overlay[] };

/** A process sees its mounts and this environment, and nothing else of the host's. */
export type SpawnOptions = { command: string[]; cwd: Mount; mounts?: Mount[]; env?: Record<string, string> };

export type Launch = { command: string[]; cwd: string; env: Record<string, string> };

export interface Isolation {
  readonly isolated: boolean;
  /** Gives the path by which a job reaches a mount. */
  pathOf(mount: Mount): string;
  prepare(job: SpawnOptions): Launch;
}

/** Start-up found this machine able to do these things. */
export type Machine = {
  isolation: Isolation;
  /** This is true if Codex's own sandbox works for its commands. */
  codexConfinesCommands: boolean;
  /** This is true if a mount can have overlays. */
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
export const COMMAND_TIMEOUT_MS = 5 * 60_000;

const DRAIN_MS = 500;

type Streams = { input?: string | Uint8Array | Readable; buffer?: boolean; signal?: AbortSignal | undefined };

/** Runs a short job. Await it for its output as bytes, or set `buffer` to false and read `stdout`. */
export function runCommand(
  isolation: Isolation,
  job: SpawnOptions,
  { input = "", buffer = true, signal }: Streams = {},
) {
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
    timeout: COMMAND_TIMEOUT_MS,
  });
}

/** Builds the command for a shell script whose values arrive as "$1", "$2" and so on, never as part of its text. */
export const shell = (script: string, ...values: string[]) => ["sh", "-euc", script, "sh", ...values];

/** Quotes a text as one word for a shell. */
export const quote = (text: string) => `'${text.replaceAll("'", `'\\''`)}'`;

/** A guard puts a process under the watchdog, which calls `onViolation` once. The caller stops the process. */
export type Guard = (service: Service, onViolation: (sentence: string) => void) => void;

/** A service is a long-lived job, with everything that it starts. */
export class Service {
  readonly child: ChildProcess;
  /** This promise resolves with how the process ended. */
  readonly ended: Promise<string>;
  /** This promise resolves once the process has ended and its last output has been read. */
  readonly drained: Promise<unknown>;

  constructor(isolation: Isolation, job: SpawnOptions, stdio: StdioOptions) {
    const { command, cwd, env } = isolation.prepare(job);
    const [file = "", ...args] = command;
    // Without a sandbox, only a process group of its own lets the job be stopped whole.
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
