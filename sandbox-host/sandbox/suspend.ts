import type { Service } from "./sandbox.ts";
import { listProcesses, processTree } from "./watchdog/processes.ts";

/** A process that waits in the kernel, as for a child after `vfork`, never shows as stopped, but runs no more code. */
const SETTLE_MS = 2_000;
const CAN_RUN = /^[RSDIU]/;

function signal(pid: number, name: NodeJS.Signals) {
  try {
    process.kill(pid, name);
  } catch {
    // The process has ended since it was listed.
  }
}

/** Runs `work` while no process of the service runs. Their connections stay open, and requests wait. */
export async function whileSuspended<Result>({ child }: Service, work: () => Promise<Result>): Promise<Result> {
  const suspended = new Set<number>();
  try {
    // Each pass catches the processes that were forked during the last one.
    for (const deadline = Date.now() + SETTLE_MS; child.pid; ) {
      const running = processTree(child.pid, await listProcesses()).filter(({ state }) => CAN_RUN.test(state));
      if (running.length === 0 || (Date.now() > deadline && running.every(({ pid }) => suspended.has(pid)))) break;
      for (const { pid } of running) {
        suspended.add(pid);
        signal(pid, "SIGSTOP");
      }
    }
    return await work();
  } finally {
    for (const pid of suspended) signal(pid, "SIGCONT");
  }
}
