import * as z from "zod";
import type { PullItem } from "../protocol/api/pull-request.ts";
import { shorten } from "../protocol/common/shorten.ts";
import { type Pull, split } from "./github.ts";
import { explainGitHub } from "./github-failures.ts";
import type { GitHubReader } from "./github-reader.ts";
import { readChecks } from "./pull-checks.ts";
import { AnyLink, type CachedItem, Text } from "./pull-items.ts";

/** This many checks and this many comments still fit in one stored value. */
const MAX_ITEMS = 150;

const REPLY_MARK = /<!-- reshape:reply ([\w-]+) -->/;
export const replyMark = (messageId: string) => `<!-- reshape:reply ${messageId} -->`;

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
const Commits = z
  .object({
    sha: z.string(),
    commit: z.object({ message: Text, author: z.object({ name: Text, date: z.string().optional() }).nullable() }),
  })
  .array();

/** `at` is the author's time, in seconds. */
export const BranchCommit = z.object({ sha: z.string(), name: z.string(), subject: z.string(), at: z.number() });
export type BranchCommit = z.infer<typeof BranchCommit>;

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

async function readCommits(reader: GitHubReader, repository: string, { number }: Pull): Promise<BranchCommit[]> {
  const route = "GET /repos/{owner}/{repo}/pulls/{number}/commits";
  const commits = await reader.all(route, { ...split(repository), number }, Commits, (page) => page);
  return commits.map(({ sha, commit: { message, author } }) => ({
    sha,
    name: shorten(author?.name ?? ""),
    subject: shorten(message.split("\n")[0] ?? ""),
    at: Date.parse(author?.date ?? "") / 1_000 || 0,
  }));
}

export async function readActivity(reader: GitHubReader, repository: string, pull: Pull) {
  const comments = await readComments(reader, repository, pull).catch(explainGitHub("read the comments"));
  const commits = await readCommits(reader, repository, pull).catch(explainGitHub("read the commits"));
  const { checks, problem } = await readChecks(reader, repository, pull.head.sha);
  return { comments, commits, checks: checks.slice(0, MAX_ITEMS), problem };
}
