import { dependenciesOf } from "../../manifest.ts";
import { ancestry, type ProjectTree } from "../../project-tree.ts";

/** `command` rewrites the files that it is given, and runs in `folder`. */
export type Formatter = { folder: string; command: string };

const FORMATTERS = [
  {
    name: "prettier",
    config: /^(\.prettierrc(\.\w+)?|prettier\.config\.\w+)$/,
    command: "prettier --write --ignore-unknown",
  },
  { name: "@biomejs/biome", config: /^\.?biome\.jsonc?$/, command: "biome format --write --no-errors-on-unmatched" },
];

/** A formatter must be configured as well as installed, since many projects carry one that they do not use. */
export function detectFormatters(tree: ProjectTree, appRoot: string): Formatter[] {
  const folders = ancestry(appRoot);
  return FORMATTERS.flatMap(({ name, config, command }) => {
    const isInstalled = folders.some((folder) => name in dependenciesOf(tree.manifests.get(folder)));
    const isUsedIn = (folder: string) => {
      const { scripts = {}, prettier } = tree.manifests.get(folder) ?? {};
      const isPrettiers = prettier !== undefined || Object.values(scripts).some((line) => /\bprettier /.test(line));
      return (name === "prettier" && isPrettiers) || tree.within(folder).some((path) => config.test(path));
    };
    const folder = isInstalled ? folders.find(isUsedIn) : undefined;
    return folder === undefined ? [] : { folder, command };
  });
}
