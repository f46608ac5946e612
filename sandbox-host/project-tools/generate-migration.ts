import { disposableDatabases } from "../app/parts.ts";
import type { ToolSandbox } from "../app/tool-sandbox.ts";
import { migrationToolOf } from "../app/toolchains/index.ts";
import type { Tree } from "../source/files.ts";

const MAX_GENERATE_MS = 2 * 60_000;

/** Runs the project's own generator of migrations. The result is undefined if none is known, or its database is not ours. */
export function generateMigration(trial: ToolSandbox, tree: Tree, name: string, stopped: AbortSignal) {
  const signal = AbortSignal.any([stopped, AbortSignal.timeout(MAX_GENERATE_MS)]);
  return trial.use(tree, { packages: "copy", mayCallOut: false, signal }, async (clone) => {
    const { commands, plan, ownsData } = clone;
    const setup = plan.recipe.setup.filter(({ kind }) => kind === "migrate");
    const [generator] = setup.flatMap((step) => {
      const command = migrationToolOf(clone.tree, step).generator;
      return command ? { folder: step.folder, command } : [];
    });
    if (!generator || !ownsData) return undefined;
    const parts = disposableDatabases(commands, clone.tree, { ...plan, recipe: { ...plan.recipe, setup } }, true);
    await commands.forInstall.run(
      generator.folder,
      () => ({ command: generator.command, values: [name], parts }),
      clone.signal,
    );
    return { tree: await clone.take(), output: commands.context.logs.lines };
  });
}
