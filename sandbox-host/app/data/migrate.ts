import { Readable } from "node:stream";
import { text } from "node:stream/consumers";
import * as z from "zod";
import { DataAmount, describeAmounts } from "../../../worker/protocol/api/data-loss.ts";
import { linesOfPart } from "../../../worker/protocol/api/recipe.ts";
import { decodeJson } from "../../../worker/protocol/common/errors.ts";
import type { DatabaseProgress } from "../../../worker/protocol/host/checkpoints.ts";
import type { MigrateRequest } from "../../sandbox/inside/protocol.ts";
import type { ProjectCommands } from "../commands.ts";
import { describeLog, explainFailure } from "../explain-failure.ts";
import { providedServices, serviceParts, stepParts } from "../parts.ts";
import { LaunchFailure, type Plan } from "../plan.ts";
import type { ProjectTree } from "../project-tree.ts";
import { SERVICES_FOLDER } from "../services/service.ts";
import { migrationToolOf } from "../toolchains/index.ts";
import type { Databases } from "./databases.ts";
import { isGoingBack, type Schema } from "./schema.ts";

const MAX_EARLIER_SCHEMAS = 50;
const MAX_FACTS_NAMED = 10;

const NOT_TAKEN_BACK =
  "The database still has a later version's structure, since this version's migrations do not run on an empty one.";

const NOT_ON_MONGODB =
  "This version's migrations have not run on the preview's data, since reshape cannot tell what they would remove from MongoDB. Reset data runs them on fresh data.";

const Report = z.object({
  failed: z.string().optional(),
  losses: z.array(DataAmount),
  returned: z.array(DataAmount),
  rewritten: z.array(DataAmount),
  missing: z.array(z.string()),
  hasEffect: z.boolean(),
});

/** `losses` and the earlier `rewritten` values are set aside, and `returned` had been. With `whyNot`, nothing was done. */
export type Migration = Omit<z.infer<typeof Report>, "failed" | "missing"> & { isBack: boolean; whyNot?: string };

export type MigrationRules = {
  /** Migrations that fail on the present rows may then run on empty databases, into which the rows are copied. */
  mayRebuild: boolean;
  /** This is set where the data is only a copy. */
  isDisposable?: boolean;
  /** Going back needs no consent, since going forward again undoes it. */
  mayLose(losses: DataAmount[]): boolean;
};

type Deps = {
  databases: Databases;
  commands: ProjectCommands;
  tree: ProjectTree;
  plan: Plan;
  rules: MigrationRules;
  signal: AbortSignal;
};

export const isDue = ({ schema, isMigrated, files }: DatabaseProgress, wanted: Schema) =>
  schema !== wanted.id || !isMigrated || !files;

/** Brings a stopped app's databases to a schema, wholly or not at all. Throws a LaunchFailure if the migrations fail. */
export async function migrate(deps: Deps, from: DatabaseProgress, wanted: Schema): Promise<Migration> {
  const { databases, rules } = deps;
  const isBack = from.schema !== wanted.id && isGoingBack(from, wanted);
  const earlier = [...new Set([...(from.earlier ?? []), from.schema])].slice(-MAX_EARLIER_SCHEMAS);
  const to = { ...from, schema: wanted.id, files: wanted.files, isMigrated: true, earlier };
  const cause = isBack ? [] : wanted.files.filter((file) => !from.files?.includes(file));
  const undone = { isBack, losses: [], returned: [], rewritten: [], hasEffect: false };
  const isUnwatched = deps.plan.recipe.services.includes("mongodb") && from.files && from.schema !== wanted.id;
  if (isUnwatched && !rules.isDisposable) return { ...undone, whyNot: NOT_ON_MONGODB };
  let result: Migration = undone;

  const attempt = (rebuilds: boolean) =>
    databases.transaction(from, async () => {
      const report = await run(deps, wanted, { rebuilds, cause, isFirst: !from.files });
      const { losses } = report;
      const isAllowed = isBack || losses.length === 0 || rules.mayLose(losses);
      const whyNot = `This version's change to the database would remove ${describeAmounts(losses)}, so it has not been made.`;
      result = isAllowed ? { ...report, isBack } : { ...undone, losses, whyNot };
      return isAllowed ? to : undefined;
    });

  try {
    await attempt(isBack);
  } catch (error) {
    if (!(error instanceof LaunchFailure)) throw error;
    const isAdopted = from.schema === "0" && from.isSeeded;
    const mayRebuild = from.schema !== "0" && (rules.mayRebuild || earlier.includes(wanted.id));
    // The tool may refuse tables that it has no record of making.
    if (isAdopted) await databases.setProgress(to);
    else if (isBack && rules.mayRebuild) return { ...result, whyNot: NOT_TAKEN_BACK };
    else if (mayRebuild && !isBack) await attempt(true);
    else throw error;
  }
  return result;
}

type Manner = { rebuilds: boolean; cause: string[]; isFirst: boolean };

async function run({ databases, commands, tree, plan, signal }: Deps, wanted: Schema, manner: Manner) {
  const { rebuilds, cause, isFirst } = manner;
  const { logs } = commands.context;
  const setup = plan.recipe.setup.filter(({ kind }) => kind === "migrate");
  const declared = setup.map((step) => ({
    ...step,
    command: migrationToolOf(tree, step).schemaBuilder ?? step.command,
  }));
  const isDeclared = declared.some(({ command }, at) => command !== setup[at]?.command);
  const services = serviceParts(commands, tree, plan);
  const reference = { steps: stepParts(commands, declared, "migrate"), namesOnly: isDeclared, isBaseline: isFirst };
  const request: MigrateRequest = {
    ...databases.places(providedServices(commands.context, plan)),
    services,
    rebuilds,
    cause,
    files: wanted.files,
    stems: wanted.stems,
    steps: stepParts(commands, setup, "migrate"),
    reference: rebuilds || (isFirst && !isDeclared) ? undefined : reference,
    setAsideFile: `${commands.cache}/${SERVICES_FOLDER}/set-aside`,
  };

  const mark = logs.announce(setup.map(({ command }) => command).join(" && "));
  const service = commands.start("migrate.mjs", ["pipe"]);
  const answer = text(z.instanceof(Readable).parse(service.child.stdio[3])).catch(() => "");
  const hasEnded = await service.runToEnd(() => ({ ...request, env: commands.envFor("") }), signal);
  const lines = logs.since(mark);
  if (!hasEnded) throw explainFailure("build", lines, { part: "migrate" });
  const report = decodeJson(Report, await answer);
  if (report.failed) {
    const own = [...lines.filter((line) => line.startsWith("Blocked: ")), ...linesOfPart(lines, report.failed)];
    const step = setup[request.steps.findIndex(({ name }) => name === report.failed)];
    throw explainFailure("build", own, { part: report.failed, ...(step && commands.variableNames(step.folder)) });
  }
  if (report.missing.length > 0) throw incomplete(report.missing, isDeclared, lines);
  return report;
}

function incomplete(missing: string[], isDeclared: boolean, log: string[]) {
  const facts = missing.slice(0, MAX_FACTS_NAMED);
  const advice = isDeclared
    ? "The schema files may have changed without a migration. Write one with generate_migration."
    : "A migration that has already run may have been edited, where a new one is needed. Or the tool may have skipped a change that it would ask about, such as a rename.";
  return new LaunchFailure(
    `The migrations did not make the whole change to the database. It is not yet so that ${facts[0]}.`,
    {
      kind: "start",
      fix_request: `The migrations ended without an error, but these facts about the database do not hold: ${JSON.stringify(facts)}. ${advice} ${describeLog(log)}`,
    },
  );
}
