import { type ChildProcess, fork } from "node:child_process";
import { once } from "node:events";
import { setTimeout } from "node:timers/promises";

const STOP_GRACE_MS = 5_000;
const RESTART_DELAY_MS = 1_000;

/** One part of the product in a process group of its own. Once it has been ready, it is restarted if it ends. */
export class Supervised {
  private readonly name: string;
  private readonly script: string;
  private readonly env: NodeJS.ProcessEnv;
  private current: { child: ChildProcess; ended: Promise<void> } | undefined;
  private isStopping = false;

  constructor(name: string, script: string, env: NodeJS.ProcessEnv) {
    this.name = name;
    this.script = script;
    this.env = env;
  }

  /** False when it ended before it was ready, having printed why. */
  async start(): Promise<boolean> {
    const child = fork(this.script, { env: this.env, detached: true, stdio: ["ignore", "inherit", "inherit", "ipc"] });
    const ended = once(child, "exit").then(() => signalGroup(child, "SIGKILL"));
    this.current = { child, ended };
    const isReady = await Promise.race([once(child, "message").then(() => true), ended.then(() => false)]);
    if (isReady) void ended.then(() => this.restart());
    return isReady;
  }

  /** `extraMs` is time that the part needs for its last work. */
  async stop(extraMs = 0) {
    this.isStopping = true;
    if (!this.current) return;
    const { child, ended } = this.current;
    child.kill("SIGTERM");
    void setTimeout(STOP_GRACE_MS + extraMs, undefined, { ref: false }).then(() => signalGroup(child, "SIGKILL"));
    await ended;
  }

  private async restart() {
    for (let delay = RESTART_DELAY_MS; !this.isStopping; delay *= 2) {
      console.error(`The ${this.name} stopped unexpectedly, and is starting again.`);
      await setTimeout(delay);
      if (this.isStopping || (await this.start())) return;
    }
  }
}

function signalGroup({ pid }: ChildProcess, signal: NodeJS.Signals) {
  try {
    if (pid) process.kill(-pid, signal);
  } catch {
    // Nothing of the group is left.
  }
}
