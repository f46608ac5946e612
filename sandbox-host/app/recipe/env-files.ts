import { parse } from "dotenv";
import { ancestry, inFolder, type ProjectTree } from "../project-tree.ts";

export type Variables = Record<string, string>;

const EXAMPLES = [
  ...["example", "sample", "template", "dist", "local.example", "development.example", "local.sample"].map(
    (kind) => `.env.${kind}`,
  ),
  ...[".env-example", ".env-sample", "env.example", "example.env", ".example.env", "sample.env"],
];
export const isEnvExample = (path: string) => EXAMPLES.includes(path.split("/").at(-1) ?? "");

const LOADED_IN_DEVELOPMENT = [".env", ".env.development"];

/** What the project's files say for a folder, the nearest winning: in its example, and in files that the app loads itself. */
export function envFilesOf(
  { settingsTexts }: ProjectTree,
  folder: string,
  loadedNames = LOADED_IN_DEVELOPMENT,
): { example: Variables; loaded: Variables } {
  const texts = (level: string, names: string[]) =>
    names.flatMap((name) => settingsTexts.get(inFolder(level, name)) ?? []);
  const levels = ancestry(folder).reverse();
  const merged = (all: string[]): Variables => Object.assign({}, ...all.map((text) => parse(text)));
  return {
    example: merged(levels.flatMap((level) => texts(level, EXAMPLES).slice(0, 1))),
    loaded: merged(levels.flatMap((level) => texts(level, loadedNames))),
  };
}
