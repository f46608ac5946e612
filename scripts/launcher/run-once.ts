import { createHash } from "node:crypto";
import { existsSync, globSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

type Step = { doing: string; inputs: string[]; stampFile: string; run(): Promise<void> };

function fingerprint(patterns: string[]): string {
  const files = globSync(patterns, { withFileTypes: true }).filter((entry) => entry.isFile());
  const hash = createHash("sha256");
  for (const path of files.map((file) => join(file.parentPath, file.name)).sort())
    hash.update(path).update(readFileSync(path));
  return hash.digest("hex");
}

/** Runs the step unless it has already succeeded on these very inputs. */
export async function runOnce({ doing, inputs, stampFile, run }: Step) {
  const stamp = fingerprint(inputs);
  if (existsSync(stampFile) && readFileSync(stampFile, "utf8") === stamp) return;
  console.log(doing);
  rmSync(stampFile, { force: true });
  await run();
  mkdirSync(dirname(stampFile), { recursive: true });
  writeFileSync(stampFile, stamp);
}
