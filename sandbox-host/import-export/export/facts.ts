import { MAX_PULL_TEXT_CHARS } from "../../../worker/protocol/api/pull-request.ts";
import type { ChangeFacts, Staged } from "../../../worker/protocol/host/exports.ts";
import { dependenciesOf, parseManifest } from "../../app/manifest.ts";
import { LOCK_FILES } from "../../app/toolchains/index.ts";
import { playwrightConfigIn } from "../../source/file-roles.ts";
import { type Change, changesBetween, Files } from "../../source/files.ts";
import type { Git } from "../../source/git.ts";
import { conventionsOf } from "./conventions.ts";

const MAX_LISTED = 200;
const MAX_VARIABLES = 40;
const MAX_DIFF_BYTES = 300_000;

/** GitHub looks for the template in these folders, in this order, ignoring case. */
const TEMPLATES = [".github/", "", "docs/"].map(
  (folder) => new RegExp(`^${folder}pull_request_template(\\.md|\\.txt)?$`, "i"),
);
const MIGRATION = /(^|\/)(migrations?|migrate|drizzle)\/(?!meta\/|migration_lock)/i;
const SCHEMA_STATEMENT = "\\b(alter +table|(create|drop) +(unique +)?(table|index))\\b";
const VARIABLE = /(?:process\.env|import\.meta\.env|\benv)(?:\.|\[["'`])([A-Z][A-Z\d_]{2,})|^\+([A-Z][A-Z\d_]{2,})=/gm;
const BUILT_IN = ["NODE_ENV", "DEV", "PROD", "MODE", "SSR", "BASE_URL"];

const isWorkflow = (path: string) => path.startsWith(".github/workflows/");

async function rangesIn(files: Files, path: string): Promise<Record<string, string>> {
  const [file] = await files.read([path]);
  return dependenciesOf(file && parseManifest(file.content));
}

async function changedPackages(before: Files, after: Files, changes: Change[]) {
  const packages: ChangeFacts["packages"] = [];
  for (const { path } of changes.filter(({ path }) => /(^|\/)package\.json$/.test(path)).slice(0, MAX_LISTED)) {
    const from = await rangesIn(before, path);
    const to = await rangesIn(after, path);
    for (const name of Object.keys({ ...from, ...to }))
      if (from[name] !== to[name]) packages.push({ name, from: from[name], to: to[name] });
  }
  return packages.slice(0, MAX_LISTED);
}

async function newVariables(git: Git, from: string, to: string) {
  const script = `git diff-tree -p -U0 "$1" "$2" | grep -aE '^[+](.*env[.[]|[A-Z0-9_]+=)' | head -c ${MAX_DIFF_BYTES}`;
  const added = await git.text(script, { values: [from, to] });
  const read = new Set(added.matchAll(VARIABLE).map(([, inCode, inExample]) => inCode ?? inExample ?? ""));
  const names = [...read.difference(new Set(BUILT_IN))].slice(0, MAX_VARIABLES);
  if (names.length === 0) return [];
  const values = [from, ...names.flatMap((name) => ["-e", name])];
  const known = await git.text('tree=$1; shift; git grep -IFwoh "$@" "$tree" | sort -u', { values });
  return names.filter((name) => !known.split("\n").includes(name));
}

/** Finds the files whose added lines change a database's schema, as an app does that has no migration files. */
async function schemaChanges(git: Git, from: string, to: string): Promise<string[]> {
  const script = `git -c core.quotePath=false diff-tree -p -U0 "$1" "$2" | grep -aiE "^[+]{3} b/|^[+].*$3" | head -c ${MAX_DIFF_BYTES}`;
  const lines = (await git.text(script, { values: [from, to, SCHEMA_STATEMENT] })).split("\n");
  const isHeading = (line = "") => !line || line.startsWith("+++ b/");
  return lines.flatMap((line, at) =>
    line && isHeading(line) && !isHeading(lines[at + 1]) ? line.slice(6).trim() : [],
  );
}

/** Collects what an engineer needs to know about a change, from its files alone. */
export async function factsOf(git: Git, { base, from, to }: Staged): Promise<ChangeFacts & { examples: object }> {
  const before = new Files(git, from);
  const after = new Files(git, to);
  const changes = await changesBetween(git, from, to);
  // Lock files come last, so that they do not use up the size limit.
  const script = `from=$1 to=$2
    { git diff-tree -p -M "$from" "$to" -- ${LOCK_FILES.map((name) => `':(exclude,glob)**/${name}'`).join(" ")}
      git diff-tree -p "$from" "$to" -- ${LOCK_FILES.map((name) => `':(glob)**/${name}'`).join(" ")}
    } | head -c ${MAX_DIFF_BYTES + 1}`;
  const diff = await git.bytes(script, { values: [from, to] });
  const earlierPaths = await before.paths();
  const [template] = await before.read(
    TEMPLATES.flatMap((pattern) => earlierPaths.filter((path) => pattern.test(path))),
  );
  const kept = changes.filter(({ kind }) => kind !== "deleted").map(({ path }) => path);
  const paths = await after.paths();
  const altering = await schemaChanges(git, from, to);
  return {
    ...(await conventionsOf(git, base)),
    hasPlaywright: playwrightConfigIn(paths) !== undefined,
    files: changes.slice(0, MAX_LISTED).map(({ path, kind }) => ({ path, kind })),
    fileCount: changes.length,
    diff: diff.subarray(0, MAX_DIFF_BYTES).toString(),
    isDiffCut: diff.length > MAX_DIFF_BYTES,
    packages: await changedPackages(before, after, changes),
    variables: await newVariables(git, from, to),
    migrations: kept.filter((path) => MIGRATION.test(path) || altering.includes(path)).slice(0, MAX_LISTED),
    hasWorkflows: paths.some(isWorkflow),
    changesWorkflows: kept.some(isWorkflow),
    template:
      template?.content
        .replace(/^\uFEFF/, "")
        .slice(0, MAX_PULL_TEXT_CHARS)
        .toWellFormed() ?? "",
  };
}
