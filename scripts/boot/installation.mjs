import { existsSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { refuse } from "./refusal.mjs";

/** The checkout, or the installed package. */
export const ROOT = resolve(fileURLToPath(import.meta.url), "../../..");

/** npm never packs the lock file. */
export const IS_CHECKOUT = existsSync(join(ROOT, "package-lock.json"));

/** @returns {{ version: string, dependencies: Record<string, string> }} */
export const manifest = () => JSON.parse(readFileSync(join(ROOT, "package.json"), "utf8"));

/** Where npm put one of our packages, which may be above ROOT. @param {string} name */
export function packageFolder(name) {
  const searched = createRequire(import.meta.url).resolve.paths(`${name}/package.json`) ?? [];
  const folder = searched.map((modules) => join(modules, name)).find(existsSync);
  return folder ?? refuse(`${name} is not installed: install reshape again, with its optional packages.`);
}
