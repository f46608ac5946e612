import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"];

/** Lends a temporary folder, which is removed however the work or the command ends. */
export async function inScratchFolder<Result>(work: (folder: string) => Promise<Result>): Promise<Result> {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "reshape-")));
  const remove = () => rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
  const exit = () => process.exit(1);
  process.on("exit", remove);
  for (const signal of SIGNALS) process.on(signal, exit);
  try {
    return await work(folder);
  } finally {
    remove();
    process.off("exit", remove);
    for (const signal of SIGNALS) process.off(signal, exit);
  }
}
