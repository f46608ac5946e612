import * as z from "zod";

export const MAX_PULL_TITLE_CHARS = 200;
/** With the facts and a template, a description stays within GitHub's 65,536 characters. */
export const MAX_PULL_TEXT_CHARS = 15_000;
export const MAX_REPLY_CHARS = 2_000;

export const Link = z.url({ protocol: /^https?$/ });

/** Matches what `git check-ref-format --branch` refuses. */
const NOT_IN_A_BRANCH = /[\p{Cc} ~^:?*[\\]|\.\.|@\{|\/\/|^[-/.]|\/\.|\.lock(\/|$)|[/.]$|^(@|HEAD)$|^refs\//u;

export const BranchName = z
  .string()
  .trim()
  .min(1, "Give the branch a name")
  .max(200)
  .refine(
    (name) => !NOT_IN_A_BRANCH.test(name),
    "branch: Git does not allow that name. Use letters, digits and dashes, with a slash between parts.",
  );

/** The user may edit these parts of a pull request. */
export const PullText = z.object({
  title: z
    .string()
    .trim()
    .min(1, "Give it a title")
    .max(MAX_PULL_TITLE_CHARS)
    .regex(/^\P{Cc}*$/u, "A title is one line"),
  description: z.string().max(MAX_PULL_TEXT_CHARS).describe("Markdown. The facts follow it"),
  branch: BranchName.describe("Counts until the first push"),
  template: z.string().max(MAX_PULL_TEXT_CHARS).describe("The repository's own. Counts until the pull request is open"),
});
export type PullText = z.infer<typeof PullText>;

export const PullReply = z.object({
  item_id: z.string().max(100),
  text: z.string().trim().min(1).max(MAX_REPLY_CHARS),
});
export type PullReply = z.infer<typeof PullReply>;

export const Choice = z.object({
  changes: z.array(z.number()).max(1_000).describe("The ids of the changes that go. The others are held back"),
});

const OfferedChange = z.object({
  id: z.number(),
  title: z.string(),
  version_ids: z.array(z.number()),
  is_chosen: z.boolean(),
  is_sent: z.boolean().describe("The pull request has it, or a part of it"),
});

export const PullDraft = z
  .object({
    version_id: z.number(),
    changes: z.array(OfferedChange).describe("Those that the repository has not merged"),
    problem: z.string().optional().describe("Why this choice cannot be sent"),
    commits: z.array(z.string()).describe("The messages of the commits that an export adds"),
    specs_to_add: z.number().describe("How many tests can be added as specs. None without Playwright"),
    with_review_link: z.boolean(),
    title: z.string(),
    description: z.string(),
    earlier_description: z.string().optional().describe("As the user wrote it for an earlier version"),
    branch: z.string(),
    is_branch_fixed: z.boolean(),
    template: z.string(),
    facts: z.string().describe("Markdown, from our records. It cannot be edited"),
    drafted_by: z.enum(["codex", "versions"]),
    is_drafting: z.boolean().describe("Codex is at it. Ask again"),
    diff: z.string(),
    is_diff_cut: z.boolean(),
    file_count: z.number(),
    replies: z.array(PullReply.extend({ to: z.string() })).describe("To what Codex has addressed"),
  })
  .meta({ id: "PullDraft" });
export type PullDraft = z.infer<typeof PullDraft>;

/** An item is a comment, review or check that Codex can be asked to address. Its text is untrusted. */
export const PullItem = z.object({
  id: z.string(),
  kind: z.enum(["comment", "review", "line_comment", "check"]),
  name: z.string().describe("Of its author, or of the check"),
  text: z.string(),
  state: z.enum(["running", "passed", "failed", "cancelled", "skipped", "approved", "changes_requested"]).optional(),
  path: z.string().optional(),
  line: z.number().optional(),
  url: Link.optional(),
  created_at: z.string().optional(),
  is_ours: z.boolean().optional().describe("A reply that was sent from here"),
  progress: z.enum(["working", "ready", "replied"]).optional().describe("Of “Have Codex address it”"),
});
export type PullItem = z.infer<typeof PullItem>;

export const PullRequest = z
  .object({
    number: z.number(),
    url: Link,
    title: z.string(),
    state: z.enum(["draft", "open", "merged", "closed"]),
    checks: z.array(PullItem),
    comments: z.array(PullItem).describe("Oldest first"),
    new_commits: z
      .array(z.object({ sha: z.string(), name: z.string(), subject: z.string() }))
      .optional()
      .describe("What engineers have pushed, and the app does not have. An update brings it in"),
    problem: z.string().optional().describe("Why this may be out of date or incomplete"),
  })
  .meta({ id: "PullRequest" });
export type PullRequest = z.infer<typeof PullRequest>;

const line = (maxChars: number) => z.string().transform((text) => text.slice(0, maxChars).toWellFormed());

/** Codex drafts a pull request in this form, as plain text. */
export const PullProse = z.object({
  title: line(MAX_PULL_TITLE_CHARS).pipe(z.string().trim().min(1)),
  why: line(2_000),
  what: z.array(line(500)).max(30),
  steps: z.array(line(500)).max(30),
  branch: BranchName.optional().catch(undefined),
  commits: z.record(z.string(), z.object({ subject: line(200), body: line(2_000).default("") })).catch({}),
});
export type PullProse = z.infer<typeof PullProse>;

export const Finding = z.object({ title: z.string(), detail: z.string(), path: z.string().optional() });
export type Finding = z.infer<typeof Finding>;

/** Codex writes a review in this form, as plain text. */
export const ReviewAnswer = z.object({
  findings: z.array(z.object({ title: line(200), detail: line(1_500), path: line(300).optional().catch(undefined) })),
});

export const CodeReview = z
  .object({
    status: z.enum(["running", "done"]),
    findings: z.array(Finding),
    is_outdated: z.boolean().describe("The changes are no longer those that it read"),
  })
  .describe("Codex's advice on the whole diff. It is never part of a verdict");
export type CodeReview = z.infer<typeof CodeReview>;
