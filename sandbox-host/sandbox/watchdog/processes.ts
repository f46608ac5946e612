import { readdir, readFile } from "node:fs/promises";
import { execa } from "execa";

const KIB = 1024;
/** This many reads keep the thread pool busy, and are far below the limit on open files. */
const READS_AT_ONCE = 32;
const PS_TIMEOUT_MS = 10_000;

/** `state` is the letter that `ps` shows. It is empty for a process that has ended since it was listed. */
export type Process = { pid: number; parent: number; group: number; residentBytes: number; state: string };

/** Gives an empty text for a process that has ended since it was listed. */
const readProc = (pid: number, name: string) => readFile(`/proc/${pid}/${name}`, "utf8").catch(() => "");

function field(text: string, name: string): number | undefined {
  const digits = new RegExp(`^${name}:\\s+(\\d+)`, "m").exec(text)?.[1];
  return digits === undefined ? undefined : Number(digits);
}

async function inBatches<Item, Result>(items: Item[], read: (item: Item) => Promise<Result>): Promise<Result[]> {
  const results: Result[] = [];
  for (let start = 0; start < items.length; start += READS_AT_ONCE) {
    results.push(...(await Promise.all(items.slice(start, start + READS_AT_ONCE).map(read))));
  }
  return results;
}

async function listFromProc(): Promise<Process[]> {
  const pids = (await readdir("/proc")).map(Number).filter(Number.isInteger);
  return inBatches(pids, async (pid) => {
    const status = await readProc(pid, "status");
    const [parent = 0, group = 0, resident = 0] = ["PPid", "NSpgid", "VmRSS"].map((name) => field(status, name));
    return { pid, parent, group, residentBytes: resident * KIB, state: /^State:\s+(\w)/m.exec(status)?.[1] ?? "" };
  });
}

export async function listFromPs(): Promise<Process[]> {
  const { stdout } = await execa("ps", ["-A", "-o", "pid=,ppid=,pgid=,rss=,state="], { timeout: PS_TIMEOUT_MS });
  return stdout.split("\n").map((line) => {
    const columns = line.trim().split(/\s+/);
    const [pid = 0, parent = 0, group = 0, resident = 0] = columns.map(Number);
    return { pid, parent, group, residentBytes: resident * KIB, state: columns[4]?.[0] ?? "" };
  });
}

export const listProcesses = process.platform === "linux" ? listFromProc : listFromPs;

/**
 * Lists a process and its descendants. A sandbox adopts its own orphans, so none leaves the tree. Without one, an
 * orphan is still known by its process group.
 */
export function processTree(root: number, all: Process[]): Process[] {
  const children = Map.groupBy(all, ({ parent }) => parent);
  const tree = new Set(all.filter(({ pid, group }) => pid === root || group === root));
  for (const { pid } of tree) {
    for (const child of children.get(pid) ?? []) tree.add(child);
  }
  return [...tree];
}

const sum = (numbers: number[]) => numbers.reduce((total, number) => total + number, 0);

/** PSS shares out the pages that processes have in common. It is slow to read, so only a large RSS is checked by it. */
export async function usesMoreMemoryThan(bytes: number, tree: Process[]): Promise<boolean> {
  if (sum(tree.map(({ residentBytes }) => residentBytes)) <= bytes) return false;
  if (process.platform !== "linux") return true;
  const shares = await inBatches(tree, async ({ pid }) => {
    // A process can hide its PSS. Its RSS is read again, since it may instead have ended.
    return field(await readProc(pid, "smaps_rollup"), "Pss") ?? field(await readProc(pid, "status"), "VmRSS") ?? 0;
  });
  return sum(shares) * KIB > bytes;
}
