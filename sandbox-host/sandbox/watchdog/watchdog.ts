import type { ChildProcess } from "node:child_process";
import { log } from "../../log.ts";
import { diskUsage } from "./disk-usage.ts";
import { LogMeter } from "./log-meter.ts";
import { listProcesses, processTree, usesMoreMemoryThan } from "./processes.ts";

const INTERVAL_MS = 2_000;
/** Folders are measured at most once in this many rounds. */
const DISK_ROUNDS = 5;
/** The pause is this many times as long as the measuring took, which keeps any project's cost near 2% of a core. */
const DISK_PAUSE_FACTOR = 50;
const MAX_DISK_PAUSE_MS = 5 * 60_000;

export type Budgets = { memoryBytes: number; processes: number; diskBytes: number; logBytesPerMinute: number };
export type Violation = { budget: keyof Budgets; sentence: string };

type WatchOptions = { folders: string[]; onViolation(violation: Violation): void };
type WatchedProcess = WatchOptions & { pid: number; logs: LogMeter; diskDueAt: number };

function size(bytes: number) {
  const power = Math.min(3, Math.max(1, Math.floor(Math.log2(bytes) / 10)));
  return `${Number((bytes / 1024 ** power).toFixed(1))} ${["KB", "MB", "GB"][power - 1]}`;
}

const BREACH_MESSAGES: Record<keyof Budgets, (limit: number) => string> = {
  memoryBytes: (limit) => `This project was stopped because it used more than ${size(limit)} of memory.`,
  processes: (limit) => `This project was stopped because it ran more than ${limit} programs at once.`,
  diskBytes: (limit) => `This project was stopped because its files take up more than ${size(limit)}.`,
  logBytesPerMinute: (limit) => `This project was stopped because it wrote over ${size(limit)} of logs in a minute.`,
};

/** Samples what each watched child uses. It is best effort: a burst between two rounds goes unseen. */
export class Watchdog {
  private readonly budgets: Budgets;
  private readonly intervalMs: number;
  private readonly watched = new Set<WatchedProcess>();
  private isRunning = false;
  private isMeasuringDisk = false;

  constructor(budgets: Budgets, intervalMs = INTERVAL_MS) {
    this.budgets = budgets;
    this.intervalMs = intervalMs;
  }

  /**
   * Watches the child until it exits or passes a budget. `onViolation` is called at most once, and should stop the child.
   */
  watch(child: ChildProcess, options: WatchOptions): void {
    if (child.pid === undefined || child.exitCode !== null || child.signalCode !== null) return;
    const entry = { ...options, pid: child.pid, logs: new LogMeter(child), diskDueAt: performance.now() };
    this.watched.add(entry);
    child.once("exit", () => this.watched.delete(entry));
    if (!this.isRunning) this.scheduleRound();
  }

  private scheduleRound() {
    this.isRunning = this.watched.size > 0;
    if (!this.isRunning) return;
    setTimeout(async () => {
      await this.round().catch((error) => log.warn({ err: error }, "The watchdog missed a round"));
      this.scheduleRound();
    }, this.intervalMs).unref();
  }

  private async round() {
    const { memoryBytes, processes, logBytesPerMinute } = this.budgets;
    // The disk is not awaited, so that a large folder delays no other measure.
    if (!this.isMeasuringDisk) void this.measureDisks();
    const all = await listProcesses();
    for (const entry of this.watched) {
      const tree = processTree(entry.pid, all);
      if (entry.logs.bytesInLastMinute() > logBytesPerMinute) this.report(entry, "logBytesPerMinute");
      else if (tree.length > processes) this.report(entry, "processes");
      else if (await usesMoreMemoryThan(memoryBytes, tree)) this.report(entry, "memoryBytes");
    }
  }

  private async measureDisks() {
    this.isMeasuringDisk = true;
    for (const entry of this.watched) {
      const start = performance.now();
      if (start < entry.diskDueAt) continue;
      if ((await diskUsage(entry.folders)) > this.budgets.diskBytes) this.report(entry, "diskBytes");
      const end = performance.now();
      const pauseMs = Math.min((end - start) * DISK_PAUSE_FACTOR, MAX_DISK_PAUSE_MS);
      entry.diskDueAt = end + Math.max(pauseMs, DISK_ROUNDS * this.intervalMs);
    }
    this.isMeasuringDisk = false;
  }

  private report(entry: WatchedProcess, budget: keyof Budgets) {
    if (!this.watched.delete(entry)) return;
    try {
      entry.onViolation({ budget, sentence: BREACH_MESSAGES[budget](this.budgets[budget]) });
    } catch (error) {
      log.error({ err: error, budget }, "Could not act on a passed budget");
    }
  }
}
