import { dependenciesOf, type Manifest } from "../../manifest.ts";
import { ancestry, inFolder, type ProjectTree } from "../../project-tree.ts";
import type { Install, PackageManager, Retry } from "../toolchain.ts";

/** Git hook installers fail here, because the running copy is not a repository. */
const HOOK_INSTALLER = /husky|lefthook|simple-git-hooks|core\.hooksPath|not a git repository/i;

const WITHOUT_HOOKS: Retry = { when: HOOK_INSTALLER, flag: "--ignore-scripts", isAboutScripts: true };

const changeWith = (program: string, flags: string, { add = "add", lock = "install" } = {}) => ({
  add: `${program} ${add} ${flags}`,
  addDev: `${program} ${add} -D ${flags}`,
  remove: `${program} remove ${flags}`,
  lock: `${program} ${lock} ${flags}`,
});

const NPM: PackageManager = {
  name: "npm",
  install: "npm install --include=dev",
  manifest: "package.json",
  lockFiles: ["npm-shrinkwrap.json", "package-lock.json"],
  change: changeWith("npm", "--package-lock-only --ignore-scripts"),
  retries: [
    { when: /ERESOLVE/, flag: "--legacy-peer-deps" },
    { when: /EBADDEVENGINES|EBADPLATFORM/, flag: "--force" },
    WITHOUT_HOOKS,
  ],
};

const PNPM_LENIENCY = ["strict-peer-dependencies", "engine-strict", "strict-dep-builds", "confirm-modules-purge"]
  .map((name) => `--config.${name}=false`)
  .join(" ");

const pnpm = (version: string): PackageManager => ({
  name: "pnpm",
  tool: `pnpm@${version}`,
  install: `pnpm install --no-frozen-lockfile ${PNPM_LENIENCY}`,
  manifest: "package.json",
  lockFiles: ["pnpm-lock.yaml"],
  change: changeWith(
    "pnpm",
    `--lockfile-only --config.ignore-scripts=true --config.ignore-workspace-root-check=true ${PNPM_LENIENCY}`,
    {
      lock: "install --no-frozen-lockfile",
    },
  ),
  retries: [{ when: /ERR_PNPM_(UNSUPPORTED_ENGINE|LOCKFILE_BREAKING_CHANGE)/, flag: "--force" }, WITHOUT_HOOKS],
});

const PNPM_BY_FORMAT: Record<number, string> = { 5: "7", 6: "8" };

const pnpmFor = (tree: ProjectTree, folder: string) =>
  pnpm(PNPM_BY_FORMAT[tree.lockFormats.get(inFolder(folder, "pnpm-lock.yaml")) ?? 0] ?? "10");

const YARN_CLASSIC: PackageManager = {
  name: "yarn",
  tool: "yarn@1",
  install: "yarn install --ignore-engines --non-interactive",
  manifest: "package.json",
  lockFiles: ["yarn.lock"],
  change: changeWith("yarn", "--ignore-scripts --ignore-engines --non-interactive --ignore-workspace-root-check"),
  retries: [WITHOUT_HOOKS],
};

const yarnModern = (version: string): PackageManager => ({
  name: "yarn",
  tool: `@yarnpkg/cli-dist@${version}`,
  install: "yarn install",
  manifest: "package.json",
  lockFiles: ["yarn.lock"],
  change: changeWith("yarn", "--mode=update-lockfile"),
  retries: [{ when: /YN0009/, flag: "--mode=skip-build", isAboutScripts: true }],
});

const BUN: PackageManager = {
  name: "bun",
  install: "bun install",
  manifest: "package.json",
  lockFiles: ["bun.lock"],
  change: changeWith("bun", "--lockfile-only --ignore-scripts"),
  retries: [WITHOUT_HOOKS],
};

/** These are text, and may name the registry of whoever wrote them. */
export const LOCK_FILES = ["package-lock.json", "npm-shrinkwrap.json", "pnpm-lock.yaml", "yarn.lock", "bun.lock"];
export const CONFIG_FILES = [".npmrc", ".yarnrc", ".yarnrc.yml", "bunfig.toml"];

/** A later release of Yarn 4 would rewrite a lock file of format 8 in its own. */
const YARN_BY_FORMAT: Record<number, string> = { 4: "3", 5: "3", 6: "3", 8: "4.9" };
const OWN_NPM_MAJOR = "11";

/** Returns where packages are installed: the root of the monorepo around the app, or else the app's own folder. */
export const installFolder = (tree: ProjectTree, appRoot: string) =>
  ancestry(appRoot).find((folder) => tree.isWorkspaceRoot(folder)) ?? appRoot;

function yarnFor(tree: ProjectTree, folder: string) {
  const format = tree.lockFormats.get(inFolder(folder, "yarn.lock"));
  if (format !== undefined) return yarnModern(YARN_BY_FORMAT[format] ?? "4");
  return tree.has(folder, ".yarnrc.yml") ? yarnModern("4") : YARN_CLASSIC;
}

function namedBy({ packageManager, devEngines }: Partial<Manifest> = {}): PackageManager | undefined {
  const word = packageManager ?? `${devEngines?.packageManager.name}@${devEngines?.packageManager.version}`;
  const [, name, major = "", rest = ""] = /^(npm|pnpm|yarn|bun)@[\^~>= ]*(\d+)(\.\d+\.\d+)?/.exec(word) ?? [];
  // pnpm before 7.33 cannot fetch on a current Node.
  if (name === "pnpm") return pnpm(Number(major) < 8 ? "7" : major + rest);
  if (name === "yarn") return major === "1" ? YARN_CLASSIC : yarnModern(major + rest);
  if (name === "npm") return major === OWN_NPM_MAJOR ? NPM : { ...NPM, tool: `npm@${major}${rest}` };
  return name === "bun" ? BUN : undefined;
}

/** Some app builders leave Bun's lock file beside npm's, and their projects need no Bun. */
function impliedByLockFile(tree: ProjectTree, folder: string): PackageManager {
  if (tree.has(folder, "pnpm-lock.yaml") || tree.has(folder, "pnpm-workspace.yaml")) return pnpmFor(tree, folder);
  if (tree.has(folder, "yarn.lock")) return yarnFor(tree, folder);
  const hasOnlyBuns =
    !tree.has(folder, "package-lock.json") && ["bun.lock", "bun.lockb"].some((name) => tree.has(folder, name));
  return hasOnlyBuns ? BUN : NPM;
}

const NATIVE_PACKAGE = /^(better-sqlite3|sqlite3|bcrypt|argon2|canvas)$/;

/** pnpm 10 builds only the packages that a project lists, and a project written for pnpm 9 lists none. */
function withNativeBuilds(manager: PackageManager, tree: ProjectTree, folder: string): PackageManager {
  const own = JSON.stringify([
    tree.manifests.get(folder)?.pnpm,
    tree.settingsTexts.get(inFolder(folder, "pnpm-workspace.yaml")),
  ]);
  const names = [...tree.manifests.values()].flatMap((manifest) => Object.keys(dependenciesOf(manifest)));
  const needsFlag =
    manager.tool === "pnpm@10" &&
    !/BuiltDependencies|allowBuilds/.test(own) &&
    names.some((name) => NATIVE_PACKAGE.test(name));
  return needsFlag ? { ...manager, install: `${manager.install} --config.dangerously-allow-all-builds=true` } : manager;
}

/** The owner's install command wins over the manager that package.json names, which wins over the lock files. */
function choosePackageManager(tree: ProjectTree, folder: string, ownCommand: string | null): PackageManager {
  const detected = namedBy(tree.manifests.get(folder)) ?? impliedByLockFile(tree, folder);
  const typed = /(?:^|[\s;&])(pnpm|yarn|bun)(?=\s|$)/.exec(ownCommand ?? "")?.[1] ?? detected.name;
  if (typed === detected.name) return withNativeBuilds(detected, tree, folder);
  if (typed === "bun") return BUN;
  return typed === "pnpm" ? pnpmFor(tree, folder) : yarnFor(tree, folder);
}

export function installFor(tree: ProjectTree, appRoot: string, ownCommand: string | null): Install {
  const folder = installFolder(tree, appRoot);
  const manifest = tree.manifests.get(appRoot);
  const isNeeded = !!manifest && (tree.isWorkspaceRoot(folder) || Object.keys(dependenciesOf(manifest)).length > 0);
  return { folder, manager: choosePackageManager(tree, folder, ownCommand), isNeeded };
}
