import type { ToolSandbox } from "../app/tool-sandbox.ts";
import { LOCK_FILES } from "../app/toolchains/index.ts";
import type { Formatter } from "../app/toolchains/node/formatters.ts";
import type { Tree } from "../source/files.ts";
import type { History } from "../source/history.ts";

const MAX_FILES = 500;
const MAX_FORMAT_MS = 60_000;

type Deps = {
  trial: ToolSandbox;
  history: Pick<History, "changesTo" | "filesAt">;
  formatters: Formatter[];
  signal: AbortSignal;
};

/** Returns the formatted tree, and the paths that the formatters rewrote in it. */
async function run({ trial, history, formatters, signal }: Deps, tree: Tree, paths: string[]) {
  const formatted = await trial.use(tree, { packages: "link", mayCallOut: false, signal }, async (clone) => {
    for (const { folder, command } of formatters) {
      const prefix = folder && `${folder}/`;
      const values = paths.filter((path) => path.startsWith(prefix)).map((path) => `./${path.slice(prefix.length)}`);
      // Failure is ignored: a formatter fails on a file that it cannot parse, but still formats the others.
      if (values.length > 0)
        await clone.commands.run(folder, () => ({ command: `${command} "$@"`, values }), clone.signal);
    }
    return clone.take(paths);
  });
  return { formatted, rewritten: (await history.changesTo(formatted, tree)).map(({ path }) => path) };
}

/** Formats files that changed since `base`. One that was unformatted there is skipped, or it would bury the change. */
export async function formatChanges(given: Deps, base: Tree, tree: Tree): Promise<Tree> {
  const { history, formatters } = given;
  if (formatters.length === 0) return tree;
  const deps = { ...given, signal: AbortSignal.any([given.signal, AbortSignal.timeout(MAX_FORMAT_MS)]) };
  const changes = (await history.changesTo(tree, base))
    .filter(({ path, entry }) => entry.startsWith("100") && !LOCK_FILES.some((name) => path.endsWith(name)))
    .slice(0, MAX_FILES);
  if (changes.length === 0) return tree;
  const { formatted, rewritten } = await run(
    deps,
    tree,
    changes.map(({ path }) => path),
  );
  const older = changes
    .filter(({ path, kind }) => kind === "modified" && rewritten.includes(path))
    .map(({ path }) => path);
  const untidy = older.length > 0 ? (await run(deps, base, older)).rewritten : [];
  if (untidy.length === 0) return formatted;
  const wanted = await history.filesAt(formatted).read(rewritten.filter((path) => !untidy.includes(path)));
  return wanted.length > 0 ? history.filesAt(tree).with(wanted) : tree;
}
