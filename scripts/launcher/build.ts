import { readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import * as z from "zod";
import { refuse } from "./refusal.ts";
import { runOnce } from "./run-once.ts";

export const BUILD = resolve("dist/reshape");

/** wrangler.toml in the runtime's own terms. Loading wrangler to translate it would double the Worker's start-up. */
const OPTIONS_FILE = resolve("dist/runtime-options.json");

// The runtime checks its options itself.
const RuntimeOptions = z.object({ main: z.string(), workerOptions: z.looseObject({}) });

export const runtimeOptions = () => RuntimeOptions.parse(JSON.parse(readFileSync(OPTIONS_FILE, "utf8")));

async function run() {
  const { execa } = await import("execa");
  const { failed, all } = await execa("vite", ["build"], { all: true, reject: false, stdin: "ignore" });
  if (failed) refuse(`${all}\nThe build failed: fix the error above, then run this again.`);
  const { unstable_getMiniflareWorkerOptions } = await import("wrangler");
  writeFileSync(OPTIONS_FILE, JSON.stringify(unstable_getMiniflareWorkerOptions(join(BUILD, "wrangler.json"))));
}

export const build = () =>
  runOnce({
    doing: "Building.",
    // This file is named by its full path, so a moved folder is built again: the options hold full paths too.
    inputs: ["web/**", "worker/**", "vite.config.ts", "wrangler.toml", "package*.json", import.meta.filename],
    stampFile: "dist/.built",
    run,
  });
