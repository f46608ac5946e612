import semver from "semver";
import { dependenciesOf } from "../../manifest.ts";
import { ancestry, inFolder, type ProjectTree } from "../../project-tree.ts";
import { pinnedVersion } from "../pins.ts";
import { installFor } from "./package-managers.ts";

export const OWN_MAJOR = semver.major(process.version);
/** These are the long-term releases, by their code names. A range gets the first that it admits. */
const RELEASES = { krypton: 24, jod: 22, iron: 20, hydrogen: 18, gallium: 16, fermium: 14, erbium: 12, dubnium: 10 };
/** From this release on, Node loads our script into a server, which keeps Vite from handing out every file. */
export const FIRST_WITH_PRELOAD = 18;

/** Before this release of its own, each package fails on any Node that is later than `node`. */
const OLD_PACKAGES: Record<string, { before: number; node: number }> = {
  "node-sass": { before: 6, node: 14 },
  "react-scripts": { before: 5, node: 16 },
  webpack: { before: 5, node: 16 },
  "@vue/cli-service": { before: 5, node: 16 },
  "@angular/cli": { before: 13, node: 14 },
  next: { before: 12, node: 16 },
  nuxt: { before: 3, node: 16 },
  gatsby: { before: 4, node: 16 },
};

/** From each of these releases on, a package refuses any Node before the one given. */
const NEW_PACKAGES: Record<string, Record<number, number>> = {
  vite: { 5: 18, 7: 20 },
  next: { 14: 18, 16: 20 },
  astro: { 3: 18, 6: 22 },
  nuxt: { 4: 20 },
  "@angular/cli": { 17: 18, 20: 20 },
};

const lowest = (range: string | undefined) => (semver.validRange(range) ? semver.minVersion(range ?? "") : null);

function pinnedMajor(tree: ProjectTree, folder: string): number | undefined {
  const pin = pinnedVersion(tree, folder, [".nvmrc", ".node-version"], ["nodejs", "node"])?.toLowerCase();
  const named = Object.entries(RELEASES).find(([name]) => pin === `lts/${name}`)?.[1];
  return named ?? semver.coerce(pin)?.major;
}

/** Returns the latest release that a project's age allows. */
function majorByAge(tree: ProjectTree, folder: string): number {
  const packages = dependenciesOf(tree.manifests.get(folder));
  const limits = Object.entries(OLD_PACKAGES).flatMap(([name, { before, node }]) => {
    const major = lowest(packages[name])?.major;
    return major && major < before ? node : [];
  });
  // Node 22 and 23 removed functions that the packages of npm 6's time call.
  const isOfNpm6 = tree.lockFormats.get(inFolder(folder, "package-lock.json")) === 1;
  return Math.min(isOfNpm6 ? 20 : OWN_MAJOR, ...limits);
}

/** A team that has upgraded its packages often leaves the old pin behind. */
function isOutgrown(tree: ProjectTree, folder: string, major: number): boolean {
  const packages = dependenciesOf(tree.manifests.get(folder));
  return Object.entries(NEW_PACKAGES).some(([name, needs]) =>
    Object.entries(needs).some(([from, node]) => (lowest(packages[name])?.major ?? 0) >= Number(from) && major < node),
  );
}

function majorFor(tree: ProjectTree, folder: string): number {
  const range = ancestry(folder)
    .map((level) => semver.validRange(tree.manifests.get(level)?.engines?.node))
    .find(Boolean);
  const admitted = Object.values(RELEASES).filter((major) => semver.intersects(range ?? "*", `${major}.x`));
  const byAge = majorByAge(tree, folder);
  const major =
    pinnedMajor(tree, folder) ??
    admitted.find((major) => major <= byAge) ??
    admitted.at(-1) ??
    lowest(range ?? "")?.major ??
    byAge;
  return isOutgrown(tree, folder, major) ? OWN_MAJOR : major;
}

export function runtimesFor(tree: ProjectTree, folder: string): string[] {
  const manifests = ancestry(folder).flatMap((level) => tree.manifests.get(level) ?? []);
  const least = "vite" in dependenciesOf(tree.manifests.get(folder)) ? FIRST_WITH_PRELOAD : 0;
  const major = Math.max(least, majorFor(tree, folder));
  const usesBun =
    installFor(tree, folder, null).manager.name === "bun" ||
    Object.values(manifests[0]?.scripts ?? {}).some((line) => /(^|[\s;&"'])bunx? /.test(line));
  const bunPin =
    manifests.map(({ packageManager = "" }) => /^bun@([\d.]+)/.exec(packageManager)?.[1]).find(Boolean) ??
    semver.valid(pinnedVersion(tree, folder, [".bun-version"], ["bun"]));
  return [`node=${major}`, ...(usesBun ? [`bun=${bunPin ?? 1}`] : [])];
}
