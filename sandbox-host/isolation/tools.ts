import { readdirSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { StartupError } from "../settings.ts";
import type { Mount } from "./sandbox.ts";

function findCodexFolder(): string {
  const name = `@openai/codex-${process.platform}-${process.arch}`;
  try {
    const fromCodex = createRequire(import.meta.resolve("@openai/codex/package.json"));
    const vendor = join(dirname(fromCodex.resolve(`${name}/package.json`)), "vendor");
    return join(vendor, ...readdirSync(vendor).slice(0, 1));
  } catch {
    throw new StartupError(`Codex (${name}) is not installed: delete node_modules and start again.`);
  }
}

export const NODE: Mount = { host: process.execPath, inside: "/opt/reshape/bin/node" };

/** Scripts of ours that run in a sandbox. They are plain JavaScript, which starts faster and smaller. */
export const SCRIPTS: Mount = { host: join(import.meta.dirname, "../inside"), inside: "/opt/reshape/scripts" };

export const npmFolder = (): Mount => ({
  host: dirname(fileURLToPath(import.meta.resolve("npm/package.json"))),
  inside: "/opt/reshape/npm",
});

/** What the scripts import to mark a page's elements, placed where Node looks for their packages. */
export const PARSERS: Mount[] = ["@babel/parser", "parse5", "entities"].map((name) => ({
  host: join(import.meta.dirname, "../../node_modules", name),
  inside: `/opt/reshape/node_modules/${name}`,
}));

/** Holds the binary with its helpers, bubblewrap among them. */
export const codexFolder = (): Mount => ({ host: findCodexFolder(), inside: "/opt/reshape/codex" });
