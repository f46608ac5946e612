import { posix } from "node:path";
import type { SetupStep } from "../../../worker/protocol/api/recipe.ts";
import type { ProjectTree } from "../project-tree.ts";
import { node } from "./node/index.ts";
import { python } from "./python/index.ts";
import type { MigrationTool, Toolchain } from "./toolchain.ts";

export const TOOLCHAINS: Toolchain[] = [node, python];

export const LOCK_FILES = TOOLCHAINS.flatMap(({ lockFiles }) => lockFiles);
export const INSTALL_INPUTS = TOOLCHAINS.flatMap(({ installInputs }) => installInputs);

const INPUT = RegExp(
  `(^|/)(${INSTALL_INPUTS.map((name) => name.split("*").map(RegExp.escape).join("[^/]*")).join("|")})$`,
);

export const affectsInstall = (path: string) => INPUT.test(path) || posix.extname(path) === ".patch";

export const migrationToolOf = (tree: ProjectTree, step: SetupStep): MigrationTool =>
  TOOLCHAINS.findLast((each) => each.isUsed(tree, step.folder, step.command))?.migrationToolOf(tree, step) ?? {};
