import ignore from "ignore";
import { ancestry, folderOf } from "../../app/project-tree.ts";
import type { TextFile } from "../../source/files.ts";

/** Returns the paths that these .gitignore files exclude. It runs in a worker thread. */
export default function findIgnored({ rules, paths }: { rules: TextFile[]; paths: string[] }): string[] {
  const options = { ignorecase: false, allowRelativePaths: true };
  const byFolder = new Map(rules.map(({ path, content }) => [folderOf(path), ignore(options).add(content)]));
  // The nearest .gitignore with a matching rule decides.
  return paths.filter(
    (path) =>
      ancestry(folderOf(path))
        .map((folder) => byFolder.get(folder)?.test(path.slice(folder ? folder.length + 1 : 0)))
        .find((result) => result?.ignored || result?.unignored)?.ignored,
  );
}
