import * as z from "zod";
import { toAppError } from "../lib/errors.ts";
import { split } from "./github.ts";
import { explainGitHub, statusOf } from "./github-failures.ts";
import type { GitHubReader } from "./github-reader.ts";
import { AnyLink, type CachedItem, Text } from "./pull-items.ts";

/** Each workflow costs a call, and a Worker may make only so many. */
const MAX_WORKFLOWS_OPENED = 15;

const REPOSITORY = "GET /repos/{owner}/{repo}";

const Run = z.object({ id: z.number(), name: Text, conclusion: z.string().nullable(), html_url: AnyLink });
const CheckRuns = z.object({
  check_runs: Run.extend({
    app: z.object({ slug: z.string().optional() }).nullish(),
    output: z.object({ title: Text, summary: Text }),
  }).array(),
});
const WorkflowRuns = z.object({ workflow_runs: Run.extend({ workflow_id: z.number(), event: z.string() }).array() });
const Jobs = z.object({ jobs: Run.array() });
const Statuses = z.object({
  statuses: z
    .object({ id: z.number(), context: Text, state: z.string(), description: Text, target_url: AnyLink })
    .array(),
});

/** A required check lets a merge through only if it has passed or is skipped. Whatever is not listed has failed. */
const STATES: Record<string, CachedItem["state"]> = {
  pending: "running",
  success: "passed",
  neutral: "skipped",
  skipped: "skipped",
  cancelled: "cancelled",
  stale: "cancelled",
};

const asCheck = (kind: string, { id, name, conclusion, html_url }: z.infer<typeof Run>): CachedItem => ({
  id: `${kind}-${id}`,
  kind: "check",
  name,
  url: html_url,
  text: "",
  state: STATES[conclusion ?? "pending"] ?? "failed",
});

async function readCheckRuns(reader: GitHubReader, repository: string, ref: string): Promise<CachedItem[]> {
  const route = `${REPOSITORY}/commits/{ref}/check-runs`;
  const runs = await reader.all(route, { ...split(repository), ref }, CheckRuns, (page) => page.check_runs);
  return runs.map(({ app, output, ...run }) => ({
    ...asCheck("check", run),
    text: `${output.title}\n${output.summary}`.trim(),
    job: app?.slug === "github-actions" ? run.id : undefined,
  }));
}

/** A workflow that has no jobs, as when it waits for approval, stands for itself. */
async function readActions(reader: GitHubReader, repository: string, head_sha: string): Promise<CachedItem[]> {
  const names = split(repository);
  const all = await reader.all(
    `${REPOSITORY}/actions/runs`,
    { ...names, head_sha },
    WorkflowRuns,
    (page) => page.workflow_runs,
  );
  const latest = new Map(all.sort((a, b) => a.id - b.id).map((run) => [`${run.workflow_id} ${run.event}`, run]));
  const checks: CachedItem[] = [];
  for (const [slot, run] of [...latest.values()].entries()) {
    const values = { ...names, run_id: run.id, per_page: 100 };
    const { jobs = [] } =
      slot < MAX_WORKFLOWS_OPENED
        ? await reader.one(`${REPOSITORY}/actions/runs/{run_id}/jobs`, values, Jobs, slot)
        : {};
    checks.push(...jobs.map((job) => ({ ...asCheck("check", job), job: job.id })));
    if (jobs.length === 0) checks.push(asCheck("run", run));
  }
  return checks;
}

async function readStatuses(reader: GitHubReader, repository: string, ref: string): Promise<CachedItem[]> {
  const route = `${REPOSITORY}/commits/{ref}/status`;
  const statuses = await reader.all(route, { ...split(repository), ref }, Statuses, (page) => page.statuses);
  return statuses.map(({ id, context, state, description, target_url }) => ({
    ...asCheck("status", { id, name: context, conclusion: state, html_url: target_url }),
    text: description,
  }));
}

/** Actions and apps report check runs, and other services report statuses. A token may be denied either. */
export async function readChecks(reader: GitHubReader, repository: string, commit: string) {
  let problem: string | undefined;
  async function unlessDenied(error: unknown) {
    const why = await Promise.reject(error).catch(explainGitHub("read CI results")).catch(toAppError);
    if (why.code !== "forbidden" || statusOf(error) === undefined) throw why;
    problem = why.message;
    return [];
  }
  const runs = await readCheckRuns(reader, repository, commit)
    // No fine-grained token may read a private repository's check runs.
    .catch((error) => (statusOf(error) === 403 ? readActions(reader, repository, commit) : Promise.reject(error)))
    .catch(unlessDenied);
  const checks = [...runs, ...(await readStatuses(reader, repository, commit).catch(unlessDenied))];
  const blocks = ({ state }: CachedItem) => Number(state === "failed") * 2 + Number(state === "cancelled");
  return { checks: checks.sort((a, b) => blocks(b) - blocks(a)), problem };
}
