import type { SetupStep } from "../../../worker/protocol/api/recipe.ts";
import type { Framework } from "../../../worker/protocol/common/frameworks.ts";
import type { Manifest } from "../manifest.ts";
import type { ProjectTree } from "../project-tree.ts";

export type App = {
  root: string;
  framework: Framework;
  manifest?: Manifest;
  /** This script starts the app, if it has a suitable one. */
  script?: string;
  mainFile?: string;
  /** This starts an app that has no package.json to say how. */
  command?: string;
};

export type Retry = { when: RegExp; flag: string; isAboutScripts?: true };

export type PackageManager = {
  name: string;
  install: string;
  /** This command runs before any other of the manager's. */
  prepare?: string;
  /** This package provides the manager, unless reshape or a runtime brings it. */
  tool?: string;
  /** When a failed install's output matches one of these, the install is tried again with its flag. */
  retries: Retry[];
  /** The file that lists a folder's packages. */
  manifest: string;
  /** The lock file that the manager prefers comes first. */
  lockFiles: string[];
  /** These commands write the manifest and the lock file, and run none of the packages' scripts. */
  change: Record<"add" | "addDev" | "remove" | "lock", string>;
};

/** `isNeeded` is false for a folder that has no packages to install. */
export type Install = { folder: string; manager: PackageManager; isNeeded: boolean };

export type Steps = Partial<Record<SetupStep["kind"], string | undefined | false>>;

/** `schemaBuilder` builds what the schema files declare. `generator` writes a new migration, with the name "$1". */
export type MigrationTool = { schemaBuilder?: string | undefined; generator?: string | undefined };

export type CheckKind = "Type check" | "Lint" | "Tests" | "Build";
/** `delegates` is set for a command that does nothing but run the checks of other folders. */
export type FoundCheck = { command: string; delegates?: boolean };

export type Environment = { programs: string[]; variables: Record<string, string> };

/** A toolchain holds all that reshape knows of one language's projects. */
export interface Toolchain {
  /** An install runs again when a file with one of these names changes. A name may hold a `*`. */
  installInputs: string[];
  lockFiles: string[];
  /** Lists the folders that are marked as a project. */
  folders(tree: ProjectTree): string[];
  appAt(tree: ProjectTree, folder: string): App | undefined;
  /** Says whether a command in this folder needs the toolchain. */
  isUsed(tree: ProjectTree, folder: string, command: string): boolean;
  dependenciesIn(tree: ProjectTree, folder: string): string[];
  /** Names the runtimes as a recipe does, such as "python=3.12". */
  runtimesFor(tree: ProjectTree, folder: string): string[];
  installFor(tree: ProjectTree, folder: string, ownCommand: string | null): Install;
  setupIn(tree: ProjectTree, folder: string): Steps;
  migrationToolOf(tree: ProjectTree, step: SetupStep): MigrationTool;
  checkIn(tree: ProjectTree, folder: string, kind: CheckKind): FoundCheck | undefined;
  /** `folders` are the absolute paths of a command's folder and of those above it in the project. */
  environment(folders: string[]): Environment;
}
