import { affectsInstall } from "../../app/toolchains/index.ts";
import { runInWorker } from "../../sandbox/threads.ts";
import { appSourceAmong } from "../../source/app-source.ts";
import { guessRole } from "../../source/file-roles.ts";
import type { Change, Files } from "../../source/files.ts";
import { referencesTo } from "../../source/references.ts";
import { type ChangedFile, changedFile } from "./changed-file.ts";
import type { default as describeChange, Rewrite } from "./describe.ts";

/** Of the rest it is only known that they changed. */
const MAX_READ_FILES = 200;

type Options = { isLoaded(path: string): boolean; signal: AbortSignal };

export const describeInWorker = (rewrites: Rewrite[], signal?: AbortSignal) =>
  runInWorker<typeof describeChange>(import.meta.resolve("./describe.ts"), rewrites, { signal });

/** The deleted files that the app's source still asks for. Nothing can show that they work. */
async function stillWanted(deleted: string[], files: Files, { isLoaded }: Options): Promise<ChangedFile[]> {
  const references = (await referencesTo(files, deleted)).filter(({ isPattern }) => !isPattern);
  const users = new Set(await appSourceAmong(files, [...new Set(references.map(({ from }) => from))], isLoaded));
  const paths = new Set(references.filter(({ from }) => users.has(from)).map(({ to }) => to));
  return [...paths].map((path) => changedFile(path, "deleted", { isLogic: true }));
}

/** What a change must run or show. The packages show that they work by being installed. */
export async function readChange(
  changes: Change[],
  earlier: Files,
  files: Files,
  options: Options,
): Promise<ChangedFile[]> {
  const own = changes.filter(({ path }) => !affectsInstall(path) || path.endsWith(".patch"));
  const written = own.filter(({ kind }) => kind !== "deleted").map(({ path }) => path);
  const deleted = own.filter(({ kind }) => kind === "deleted").map(({ path }) => path);
  const source = new Set(await appSourceAmong(files, written, options.isLoaded));
  const paths = [...source.union(new Set(written))];
  const textsOf = async (from: Files) =>
    new Map((await from.read(paths.slice(0, MAX_READ_FILES))).map(({ path, content }) => [path, content]));
  const before = await textsOf(earlier);
  const after = await textsOf(files);
  const rewrites = paths.map((path) => ({
    path,
    before: before.get(path) ?? "",
    after: after.get(path),
    role: source.has(path) ? undefined : guessRole(path),
  }));
  return [...(await describeInWorker(rewrites, options.signal)), ...(await stillWanted(deleted, files, options))];
}
