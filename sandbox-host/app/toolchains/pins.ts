import { ancestry, inFolder, type ProjectTree } from "../project-tree.ts";

/** Returns the version that the nearest version manager's file gives. `tools` are its names in .tool-versions. */
export function pinnedVersion(tree: ProjectTree, folder: string, files: string[], tools: string[]): string | undefined {
  const lines = (level: string, name: string) =>
    (tree.setUpTexts.get(inFolder(level, name)) ?? "")
      .split("\n")
      .map((line) => line.replace(/#.*/, "").trim())
      .filter(Boolean);
  const pinsAt = (level: string) => [
    ...files.flatMap((name) => lines(level, name)),
    ...lines(level, ".tool-versions").flatMap((line) => {
      const [tool = "", version = ""] = line.split(/\s+/);
      return tools.includes(tool) ? version : [];
    }),
  ];
  return ancestry(folder).flatMap(pinsAt)[0];
}
