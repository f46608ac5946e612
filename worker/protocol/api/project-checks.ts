import * as z from "zod";
import { Folder } from "./recipe.ts";

export const MAX_PROJECT_CHECKS = 30;

/** A project check is one of the project's own commands, which fails if something is wrong with its code. */
export const ProjectCheck = z.object({
  name: z.string().trim().min(1, "Give each check a name").max(60),
  command: z.string().trim().min(1, "Give each check a command").max(2_000),
  folder: Folder.optional().describe('Where it runs, if not in the app\'s folder. `""` is the top folder'),
});
export type ProjectCheck = z.infer<typeof ProjectCheck>;

export const CheckRun = ProjectCheck.extend({
  status: z
    .enum(["passed", "failed", "failed_before", "running", "not_run"])
    .describe("`failed_before` has no failure that the project did not have before the session's changes"),
  note: z.string().optional().describe("In plain words: what fails, or why it was not run"),
  output: z.string().optional().describe("Of a new failure"),
  since_version: z.number().optional().describe("The earlier version with which it began to fail"),
}).meta({ id: "CheckRun" });
export type CheckRun = z.infer<typeof CheckRun>;

export type ShownRuns = readonly Readonly<CheckRun>[];

const LEADS = {
  failed_before: "Failing before your changes too",
  passed: "Passed",
  running: "Not finished yet",
};

export const newFailures = (runs: ShownRuns = []) => runs.filter(({ status }) => status === "failed");

const namesOf = (runs: ShownRuns) => new Intl.ListFormat("en-GB").format(runs.map(({ name }) => name));

/** Words a version's project checks for every reader, as plain sentences that may quote the project. */
export function checksText(runs: ShownRuns): string[] {
  const having = (wanted: string) => runs.filter(({ status }) => status === wanted);
  const failures = newFailures(runs).map(({ name, note, since_version }) => {
    const since = since_version === undefined ? "" : ` since version ${since_version}`;
    return `${name} failed${since}${note ? `: ${note}` : ""}.`;
  });
  const others = Object.entries(LEADS).flatMap(([status, lead]) =>
    having(status).length > 0 ? `${lead}: ${namesOf(having(status))}.` : [],
  );
  const skipped = [...Map.groupBy(having("not_run"), ({ note }) => note)].map(
    ([why, some]) => `Not run: ${namesOf(some)}${why ? `, as ${why}` : ""}.`,
  );
  return [...failures, ...others, ...skipped];
}

export function checksFixRequest(runs: ShownRuns) {
  const failures = newFailures(runs);
  const outputs = failures.map(
    ({ command, folder, output = "" }) => `${folder === undefined ? "" : `${folder || "."} `}$ ${command}\n${output}`,
  );
  return {
    content: `Fix what fails in the project's checks: ${namesOf(failures)}. Do not weaken them.`,
    evidence: outputs.join("\n\n").slice(0, 30_000).toWellFormed(),
  };
}
