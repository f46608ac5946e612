import { createHash } from "node:crypto";
import { existsSync, globSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { execa } from "execa";
import { refuse } from "./refusal.ts";
import { workerStateFolder } from "./worker-settings.ts";

type Step = { doing: string; inputs: string[]; stampFile: string; command: [string, ...string[]]; failure: string };

function fingerprint(patterns: string[]): string {
  const files = globSync(patterns, { withFileTypes: true }).filter((entry) => entry.isFile());
  const hash = createHash("sha256");
  for (const path of files.map((file) => join(file.parentPath, file.name)).sort())
    hash.update(path).update(readFileSync(path));
  return hash.digest("hex");
}

/** Runs the step unless it has already succeeded on these very inputs. */
async function runOnce({ doing, inputs, stampFile, command: [program, ...args], failure }: Step) {
  const stamp = fingerprint(inputs);
  if (existsSync(stampFile) && readFileSync(stampFile, "utf8") === stamp) return;
  console.log(doing);
  rmSync(stampFile, { force: true });
  const { failed, all } = await execa(program, args, { all: true, reject: false, stdin: "ignore" });
  if (failed) refuse(`${all}\n${failure}`);
  mkdirSync(dirname(stampFile), { recursive: true });
  writeFileSync(stampFile, stamp);
}

export const build = () =>
  runOnce({
    doing: "Building.",
    inputs: ["web/**", "worker/**", "vite.config.ts", "wrangler.toml", "package.json", "package-lock.json"],
    stampFile: "dist/.built",
    command: ["vite", "build"],
    failure: "The build failed: fix the error above, then run this again.",
  });

export const localDatabaseFlags = (dataDir: string) => ["--local", "--persist-to", workerStateFolder(dataDir)];

export const migrate = (dataDir: string) =>
  runOnce({
    doing: "Preparing the database.",
    inputs: ["migrations/*.sql"],
    stampFile: join(workerStateFolder(dataDir), ".migrated"),
    command: [
      "wrangler",
      "d1",
      "migrations",
      "apply",
      "DB",
      "--config",
      "wrangler.toml",
      ...localDatabaseFlags(dataDir),
    ],
    failure: "The database could not be brought up to date: fix the error above, then run this again.",
  });
