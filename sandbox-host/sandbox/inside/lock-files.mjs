import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

/** Every npm registry lays out its archives as `<name>/-/<file>.tgz`, below whatever path it has itself. */
export const ARCHIVE = /https?:\/\/[^\s"]{1,500}?\/((?:@[\w.-]+(?:\/|%2f))?[\w.-]+\/-\/[^\s"]+?\.tgz)/gi;

/**
 * Points the lock files at the registry in use. The host puts the project's own back afterwards.
 * @param {string} folder
 * @param {import("./protocol.ts").InstallOptions} request
 */
export function redirectLockFiles(folder, { lockFiles, registry, reachableRegistries }) {
  const redirect = (/** @type {string} */ address, /** @type {string} */ archive) =>
    reachableRegistries.some((known) => address.startsWith(known)) ? address : registry + archive;
  for (const path of lockFiles.map((name) => join(folder, name)).filter(existsSync)) {
    writeFileSync(path, readFileSync(path, "utf8").replace(ARCHIVE, redirect));
  }
}
