import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";
import { IS_CHECKOUT, packageFolder, ROOT } from "../boot/installation.mjs";
import { refuse } from "../boot/refusal.mjs";
import { buildInCopy } from "./build-in-copy.ts";
import { runOnce } from "./run-once.ts";

const SOURCES = [
  "web/**",
  "worker/**",
  "scripts/launcher/**",
  "vite.config.ts",
  "wrangler.toml",
  "{package*,tsconfig.base}.json",
];

/** An installed package may be read-only. */
const buildFolder = (dataDir: string) => (IS_CHECKOUT ? join(ROOT, "dist") : join(dataDir, "build"));

/** wrangler.toml in the runtime's own terms. Loading wrangler to translate it would double the Worker's start-up. */
const optionsFile = (dataDir: string) => join(buildFolder(dataDir), "runtime-options.json");

// The runtime checks its options itself.
const RuntimeOptions = z.object({ main: z.string(), workerOptions: z.looseObject({}) });

export const runtimeOptions = (dataDir: string) =>
  RuntimeOptions.parse(JSON.parse(readFileSync(optionsFile(dataDir), "utf8")));

async function viteBuild(cwd: string) {
  const { execa } = await import("execa");
  const vite = join(packageFolder("vite"), "bin/vite.js");
  const options = { cwd, all: true, reject: false, stdin: "ignore" } as const;
  const { failed, all } = await execa(process.execPath, [vite, "build"], options);
  if (failed) refuse(`${all}\nThe build failed: fix the error above, then run this again.`);
}

export function build(dataDir: string) {
  const folder = buildFolder(dataDir);
  return runOnce({
    doing: "Building.",
    inputs: SOURCES,
    // The options hold full paths, so a moved folder is built again.
    variant: folder,
    stampFile: join(folder, ".built"),
    async run() {
      await (IS_CHECKOUT ? viteBuild(ROOT) : buildInCopy(SOURCES, viteBuild, folder));
      const { unstable_getMiniflareWorkerOptions } = await import("wrangler");
      const options = unstable_getMiniflareWorkerOptions(join(folder, "reshape/wrangler.json"));
      writeFileSync(optionsFile(dataDir), JSON.stringify(options));
    },
  });
}
