import { existsSync, readdirSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { StartupError } from "../settings.ts";
import type { Mount } from "./sandbox.ts";

function findCodexFolder(): string {
  const name = `@openai/codex-${process.platform}-${process.arch}`;
  try {
    const fromCodex = createRequire(import.meta.resolve("@openai/codex/package.json"));
    const vendor = join(dirname(fromCodex.resolve(`${name}/package.json`)), "vendor");
    return join(vendor, ...readdirSync(vendor).slice(0, 1));
  } catch {
    throw new StartupError(`Codex (${name}) is not installed: install reshape again, with its optional packages.`);
  }
}

/** npm may have hoisted a package, and not every one exports its package.json, so the folders are searched. */
function packageFolder(name: string): string {
  const searched = createRequire(import.meta.url).resolve.paths(name) ?? [];
  const folder = searched.map((modules) => join(modules, name)).find(existsSync);
  if (!folder) throw new StartupError(`${name} is not installed: install reshape again.`);
  return folder;
}

export const NODE: Mount = { host: process.execPath, inside: "/opt/reshape/bin/node" };

const headers = join(process.execPath, "../../include");
export const NODE_HEADERS: Mount | undefined = existsSync(join(headers, "node/node.h"))
  ? { host: headers, inside: "/opt/reshape/include" }
  : undefined;

/** These scripts of ours run in a sandbox. They are plain JavaScript, which starts faster and smaller. */
export const SCRIPTS: Mount = { host: join(import.meta.dirname, "inside"), inside: "/opt/reshape/scripts" };

export const npmFolder = (): Mount => ({
  host: packageFolder("npm"),
  inside: "/opt/reshape/npm",
});

const MARK_LIBRARIES = ["@babel/parser", "parse5", "entities", "magic-string", "@jridgewell/sourcemap-codec"];

const MAIL_LIBRARIES = ["smtp-server", "nodemailer", "punycode.js", "postal-mime"];

/** The scripts import these, to mark elements, read databases and catch mail. Node looks for packages in this place. */
export const LIBRARIES: Mount[] = [...MARK_LIBRARIES, ...MAIL_LIBRARIES, "postgres"].map((name) => ({
  host: packageFolder(name),
  inside: `/opt/reshape/node_modules/${name}`,
}));

/** This folder holds Codex's binary with its helpers, bubblewrap among them. */
export const codexFolder = (): Mount => ({ host: findCodexFolder(), inside: "/opt/reshape/codex" });
