import { createHash } from "node:crypto";
import { existsSync, globSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { ROOT } from "../boot/installation.mjs";

type Step = { doing: string; inputs: string[]; variant?: string; stampFile: string; run(): Promise<void> };

function fingerprint(patterns: string[], variant: string): string {
  const files = globSync(patterns, { cwd: ROOT, withFileTypes: true }).filter((entry) => entry.isFile());
  const hash = createHash("sha256").update(variant);
  for (const path of files.map((file) => join(file.parentPath, file.name)).sort())
    hash.update(path).update(readFileSync(path));
  return hash.digest("hex");
}

/** Runs the step unless it has already succeeded on these very inputs, which are patterns within ROOT. */
export async function runOnce({ doing, inputs, variant = "", stampFile, run }: Step) {
  const stamp = fingerprint(inputs, variant);
  if (existsSync(stampFile) && readFileSync(stampFile, "utf8") === stamp) return;
  console.log(doing);
  rmSync(stampFile, { force: true });
  await run();
  mkdirSync(dirname(stampFile), { recursive: true });
  writeFileSync(stampFile, stamp);
}
