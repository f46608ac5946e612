import { hash } from "node:crypto";
import { posix } from "node:path";
import type { SetupStep } from "../../../worker/protocol/api/recipe.ts";
import type { DatabaseProgress } from "../../../worker/protocol/host/checkpoints.ts";
import type { Files } from "../../source/files.ts";

const MIGRATION_FILE =
  /(^|\/)((migrations?|drizzle|alembic)\/|(db|database)\/(migrate\/|schemas?[./])|schema\.sql$)|\.prisma$/;
const DECLARES_DRIZZLE_TABLES = "drizzle-orm/(pg|mysql|sqlite)-core";
/** A fingerprint has this many digits for the file's path, and as many for its content. */
const DIGITS = 8;

export const isInMigrationsFolder = (path: string) =>
  /(^|\/)(migrations?|migrate|drizzle|alembic)\/|\.prisma$|(^|\/)schema\.sql$/.test(path);

/** A schema is one state of the files that migrations read. `stems` are their names without folders and endings. */
export type Schema = { id: string; files: string[]; stems: string[] };

/** Counts the files in the usual places, those that declare Drizzle's tables, and those that a migrate step names. */
export async function schemaOf(files: Files, setup: SetupStep[]): Promise<Schema> {
  const entries = (await files.versionsOf(["*"]))
    .split("\n")
    .map((line) => ({ line, path: line.split("\t")[1] ?? "" }));
  const usesDrizzle = entries.some(({ path }) => /(^|\/)drizzle\.config\./.test(path));
  const named = setup
    .filter(({ kind }) => kind === "migrate")
    .flatMap(({ folder, command }) => command.split(/[\s=<'"]+/).map((word) => posix.join(folder, word)));
  const declaring = usesDrizzle ? await files.pathsMatching(DECLARES_DRIZZLE_TABLES) : [];
  const others = new Set([...named, ...declaring.filter((path) => /\.[cm]?[jt]s$/.test(path))]);
  const inputs = entries.filter(({ path }) => MIGRATION_FILE.test(path) || others.has(path));
  const short = (text: string) => hash("sha256", text).slice(0, DIGITS);
  return {
    id: hash("sha256", inputs.map(({ line }) => line).join("\n")).slice(0, 16),
    files: inputs.map(({ line, path }) => short(path) + short(line)),
    stems: inputs.map(({ path }) => posix.parse(path).name),
  };
}

/** Tells whether the databases have run migrations that `wanted` lacks. No tool can be relied on to take those back. */
export function isGoingBack({ files = [], earlier = [] }: DatabaseProgress, wanted: Schema): boolean {
  const pathsOf = (all: string[]) => new Set(all.map((file) => file.slice(0, DIGITS)));
  const had = pathsOf(files);
  const has = pathsOf(wanted.files);
  return !had.isSubsetOf(has) || (has.isSubsetOf(had) && earlier.includes(wanted.id));
}
