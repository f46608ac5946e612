import { dependenciesOf, type Manifest } from "./manifest.ts";
import { ancestry, inFolder, type ProjectTree } from "./project-tree.ts";

export type Retry = { when: RegExp; flag: string; isAboutScripts?: true };

export type PackageManager = {
  name: string;
  install: string;
  /** This package provides the manager. npm needs none, because it ships with reshape. */
  tool?: string;
  /** When a failed install's output matches one of these, the install is tried again with its flag. */
  retries: Retry[];
  /** The lock file that the manager prefers comes first. */
  lockFiles: string[];
  /** These commands write the manifest and the lock file, and run none of the packages' scripts. */
  change: Record<"add" | "addDev" | "remove" | "lock", string>;
};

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
  lockFiles: ["yarn.lock"],
  change: changeWith("yarn", "--ignore-scripts --ignore-engines --non-interactive --ignore-workspace-root-check"),
  retries: [WITHOUT_HOOKS],
};

const yarnModern = (version: string): PackageManager => ({
  name: "yarn",
  tool: `@yarnpkg/cli-dist@${version}`,
  install: "yarn install",
  lockFiles: ["yarn.lock"],
  change: changeWith("yarn", "--mode=update-lockfile"),
  retries: [{ when: /YN0009/, flag: "--mode=skip-build", isAboutScripts: true }],
});

export const LOCK_FILES = ["package-lock.json", "npm-shrinkwrap.json", "pnpm-lock.yaml", "yarn.lock"];

/** Returns where packages are installed: the root of the monorepo around the app, or else the app's own folder. */
export const installFolder = (tree: ProjectTree, appRoot: string) =>
  ancestry(appRoot).find((folder) => tree.isWorkspaceRoot(folder)) ?? appRoot;

function yarnFor(tree: ProjectTree, folder: string) {
  const format = tree.lockFormats.get(inFolder(folder, "yarn.lock"));
  if (format !== undefined) return yarnModern(format <= 6 ? "3" : "4");
  return tree.has(folder, ".yarnrc.yml") ? yarnModern("4") : YARN_CLASSIC;
}

function namedBy({ packageManager, devEngines }: Partial<Manifest> = {}): PackageManager | undefined {
  const word = packageManager ?? `${devEngines?.packageManager.name}@${devEngines?.packageManager.version}`;
  const [, name, major = "", rest = ""] = /^(npm|pnpm|yarn)@[\^~>= ]*(\d+)(\.\d+\.\d+)?/.exec(word) ?? [];
  // pnpm before 7.33 cannot fetch on a current Node.
  if (name === "pnpm") return pnpm(Number(major) < 8 ? "7" : major + rest);
  if (name === "yarn") return major === "1" ? YARN_CLASSIC : yarnModern(major);
  return name === "npm" ? NPM : undefined;
}

/** A project with Bun's lock file, or with none, uses npm. */
function impliedByLockFile(tree: ProjectTree, folder: string): PackageManager {
  if (tree.has(folder, "pnpm-lock.yaml") || tree.has(folder, "pnpm-workspace.yaml")) return pnpmFor(tree, folder);
  return tree.has(folder, "yarn.lock") ? yarnFor(tree, folder) : NPM;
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
export function choosePackageManager(tree: ProjectTree, folder: string, ownCommand: string | null): PackageManager {
  const detected = namedBy(tree.manifests.get(folder)) ?? impliedByLockFile(tree, folder);
  const typed = /(?:^|[\s;&])(pnpm|yarn)(?=\s|$)/.exec(ownCommand ?? "")?.[1] ?? detected.name;
  if (typed === detected.name) return withNativeBuilds(detected, tree, folder);
  return typed === "pnpm" ? pnpmFor(tree, folder) : yarnFor(tree, folder);
}
