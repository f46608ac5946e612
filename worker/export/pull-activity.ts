import * as z from "zod";
import { toAppError } from "../lib/errors.ts";
import { Link, PullItem } from "../protocol/api/pull-request.ts";
import { type Pull, split } from "./github.ts";
import { explainGitHub, statusOf } from "./github-failures.ts";
import type { GitHubReader } from "./github-reader.ts";

const MAX_TEXT_CHARS = 4_000;
/** This many checks and this many comments still fit in one stored value. */
const MAX_ITEMS = 150;

const REPLY_MARK = /<!-- reshape:reply ([\w-]+) -->/;
export const replyMark = (messageId: string) => `<!-- reshape:reply ${messageId} -->`;

/** Adds internal fields: the diff hunk, the thread, the Actions job, and the request that our reply answers. */
export const CachedItem = PullItem.extend({
  hunk: z.string().optional(),
  thread: z.number().optional(),
  job: z.number().optional(),
  answers: z.string().optional(),
});
export type CachedItem = z.infer<typeof CachedItem>;

const Text = z
  .string()
  .nullish()
  .transform((text) => (text ?? "").slice(0, MAX_TEXT_CHARS).toWellFormed());
const AnyLink = Link.optional().catch(undefined);

const GitHubComment = z.object({
  id: z.number(),
  user: z.object({ login: z.string() }).nullable(),
  body: Text,
  html_url: AnyLink,
});
const Comments = GitHubComment.extend({ created_at: z.string() }).array();
const Reviews = GitHubComment.extend({ state: z.string(), submitted_at: z.string().nullish() }).array();
const LineComments = Comments.element
  .extend({
    path: z.string(),
    line: z.number().nullish(),
    in_reply_to_id: z.number().nullish(),
    diff_hunk: z.string().transform((hunk) => hunk.slice(-1_000).toWellFormed()),
  })
  .array();
const CheckRuns = z.object({
  check_runs: z
    .object({
      id: z.number(),
      name: Text,
      conclusion: z.string().nullable(),
      html_url: AnyLink,
      app: z.object({ slug: z.string().optional() }).nullish(),
      output: z.object({ title: Text, summary: Text }),
    })
    .array(),
});
const Statuses = z.object({
  statuses: z
    .object({ id: z.number(), context: Text, state: z.string(), description: Text, target_url: AnyLink })
    .array(),
});

const CHECK_STATES: Record<string, PullItem["state"]> = {
  pending: "running",
  success: "passed",
  ...Object.fromEntries(["neutral", "skipped", "cancelled", "stale"].map((name) => [name, "skipped"])),
};
const REVIEW_STATES: Record<string, PullItem["state"]> = {
  APPROVED: "approved",
  CHANGES_REQUESTED: "changes_requested",
};

function asItem(
  kind: PullItem["kind"],
  { id, user, body, html_url }: z.infer<typeof GitHubComment>,
  at: string,
): CachedItem {
  const answers = REPLY_MARK.exec(body)?.[1];
  const text = body.replace(REPLY_MARK, "").trim();
  return { id: `${kind}-${id}`, kind, name: user?.login ?? "ghost", text, url: html_url, created_at: at, answers };
}

async function readComments(reader: GitHubReader, repository: string, { number }: Pull): Promise<CachedItem[]> {
  const list = <Item>(path: string, schema: z.ZodType<Item[]>) =>
    reader.all(`GET /repos/{owner}/{repo}/${path}`, { ...split(repository), number }, schema, (page) => page);
  const comments = await list("issues/{number}/comments", Comments);
  const reviews = await list("pulls/{number}/reviews", Reviews);
  const onLines = await list("pulls/{number}/comments", LineComments);
  return [
    ...comments.map((comment) => asItem("comment", comment, comment.created_at)),
    // An unsubmitted review is its author's draft, and an empty review only groups line comments.
    ...reviews.flatMap(({ submitted_at, state, ...review }) =>
      submitted_at && (review.body || REVIEW_STATES[state])
        ? { ...asItem("review", review, submitted_at), state: REVIEW_STATES[state] }
        : [],
    ),
    ...onLines.map(({ path, line, diff_hunk, in_reply_to_id, ...comment }) => ({
      ...asItem("line_comment", comment, comment.created_at),
      path,
      line: line ?? undefined,
      hunk: diff_hunk,
      thread: in_reply_to_id ?? comment.id,
    })),
  ]
    .sort((a, b) => Date.parse(a.created_at ?? "") - Date.parse(b.created_at ?? ""))
    .slice(-MAX_ITEMS);
}

/** Actions and apps report check runs, and other services report statuses. A token may be denied either. */
export async function readActivity(reader: GitHubReader, repository: string, pull: Pull) {
  const commit = { ...split(repository), ref: pull.head.sha };
  const route = "GET /repos/{owner}/{repo}/commits/{ref}";
  let problem: string | undefined;
  async function unlessDenied(error: unknown) {
    const why = await Promise.reject(error).catch(explainGitHub("read CI results")).catch(toAppError);
    if (why.code !== "forbidden" || statusOf(error) === undefined) throw why;
    problem = why.message;
    return [];
  }
  const comments = await readComments(reader, repository, pull).catch(explainGitHub("read the comments"));
  const runs = await reader
    .all(`${route}/check-runs`, commit, CheckRuns, (page) => page.check_runs)
    .catch(unlessDenied);
  const statuses = await reader.all(`${route}/status`, commit, Statuses, (page) => page.statuses).catch(unlessDenied);
  const checks = [
    ...runs.map(
      ({ id, name, conclusion, html_url, app, output }): CachedItem => ({
        id: `check-${id}`,
        kind: "check",
        name,
        url: html_url,
        text: `${output.title}\n${output.summary}`.trim(),
        state: CHECK_STATES[conclusion ?? "pending"] ?? "failed",
        job: app?.slug === "github-actions" ? id : undefined,
      }),
    ),
    ...statuses.map(
      ({ id, context, state, description, target_url }): CachedItem => ({
        id: `status-${id}`,
        kind: "check",
        name: context,
        url: target_url,
        text: description,
        state: CHECK_STATES[state] ?? "failed",
      }),
    ),
  ].sort((a, b) => Number(b.state === "failed") - Number(a.state === "failed"));
  return { comments, checks: checks.slice(0, MAX_ITEMS), problem };
}
