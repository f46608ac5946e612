import * as z from "zod";
import { CheckRun } from "./project-checks.ts";
import { ImportSource, Token } from "./projects.ts";

export const MAX_CHECK_MS = 5 * 60_000;
/** A longer series becomes one patch, as the order travels in a header. */
export const MAX_PATCHES = 100;

const Commit = z.hash("sha1");

export const ExportFormat = z.enum(["zip", "patch"]);
export type ExportFormat = z.infer<typeof ExportFormat>;

export const ConnectGitHub = z.object({ token: Token.min(1, "Paste a token first") });
export const GitHubAccount = z
  .object({
    available: z.boolean().describe("False for guests and demo accounts"),
    login: z.string().nullable().describe("Null until a token is connected"),
    site: z.url(),
  })
  .meta({ id: "GitHubAccount" });
export type GitHubAccount = z.infer<typeof GitHubAccount>;

export const GitHubExportRequest = z.object({
  repository: z
    .string()
    .trim()
    .regex(/^([\w-]{1,39}\/)?(?!\.+$)[\w.-]{1,100}$/, "Use only letters, digits, dots and dashes in the name")
    .transform((name) => name.replace(/(?<=[^/])\.git$/, ""))
    .optional()
    .describe("A new repository, as `name` or `organisation/name`. Not for a project that came from GitHub"),
  private: z.boolean().default(true),
});
export type GitHubExportRequest = z.infer<typeof GitHubExportRequest>;

export const UpdateRequest = z.object({ token: Token.optional().describe("For a private repository") });

export const ExportStep = z.enum(["preparing", "checking", "pushing", "describing"]);
export type ExportStep = z.infer<typeof ExportStep>;

export const ExportRun = z.discriminatedUnion("status", [
  z.object({ status: z.literal("running"), step: ExportStep }),
  z.object({
    status: z.literal("done"),
    detail: z.string(),
    notes: z.array(z.string()),
    report: z.array(z.string()).optional().describe("As it was at that export"),
  }),
  z.object({
    status: z.literal("failed"),
    detail: z.string(),
    output: z.string().optional().describe("Of the check command"),
    fix_request: z.string().optional().describe("A message that asks Codex to fix it"),
  }),
]);
export type ExportRun = z.infer<typeof ExportRun>;

export const ExportStatus = z
  .object({
    source: ImportSource.nullable().describe("Where the current version came from"),
    kind: z.enum(["pull_request", "repository"]),
    repository: z.string().nullable(),
    url: z.url({ protocol: /^https?$/ }).nullable(),
    changes: z.number().describe("How many changes are still in the app"),
    check_command: z.string().nullable(),
    project_checks: z.array(CheckRun).optional().describe("Of the current version"),
    report: z.array(z.string()).describe("Sentences: what passed, failed or has not run, and lock files out of date"),
    run: ExportRun.nullable(),
  })
  .meta({ id: "ExportStatus" });
export type ExportStatus = z.infer<typeof ExportStatus>;

/** What a version was made from, beyond the one before it. */
export const Origin = z.object({
  /** The version that a restore or an undo named. */
  target: z.number().optional(),
  source: ImportSource.optional(),
  /** The commit that an update merged. */
  upstream: Commit.optional(),
  /** Lock files that its change of dependencies could not be written to. */
  stale_locks: z.array(z.string()).optional(),
});
export type Origin = z.infer<typeof Origin>;

export const Upstream = z.object({ url: z.url(), branch: z.string().optional(), base: Commit });
export type Upstream = z.infer<typeof Upstream>;
export const UpstreamToken = z.object({ token: z.string().optional() });

export const HeadOrder = Upstream.omit({ base: true }).extend(UpstreamToken.shape);
export type HeadOrder = z.infer<typeof HeadOrder>;
export const Head = Commit.nullable();

const CommitAuthor = z.object({ name: z.string(), email: z.string() });
export type CommitAuthor = z.infer<typeof CommitAuthor>;

/** `at` counts seconds, as git does. */
const Stamp = z.object({ message: z.string(), at: z.int() });
export type Stamp = z.infer<typeof Stamp>;

/** Whether `base` is a commit of the user's own repository, and not one that we made. */
const HasAncestry = z.boolean();

export const DownloadOrder = z.object({
  format: ExportFormat,
  base: Commit,
  head: Commit,
  hasAncestry: HasAncestry,
  author: CommitAuthor,
  changes: z.array(Stamp.extend({ commit: Commit, author: CommitAuthor.optional() })),
  whole: Stamp,
  /** Becomes the zip's comment, or the signature under each patch. */
  report: z.string(),
});
export type DownloadOrder = z.infer<typeof DownloadOrder>;

export const BaseCommit = z.object({ commit: Commit });

export const CheckOrder = z.object({ head: Commit, command: z.string() });
export type CheckOrder = z.infer<typeof CheckOrder>;
export const CheckResult = z.object({ passed: z.boolean(), output: z.string() });
export type CheckResult = z.infer<typeof CheckResult>;

/** Noted before a push. Its commit is known by its author time, which outlives a lost answer and a rebase. */
export const Attempt = z.object({ head: Commit, base: Commit, at: z.int() });
export type Attempt = z.infer<typeof Attempt>;

export const PushOrder = Attempt.extend({
  url: z.url(),
  token: z.string(),
  branch: z.string(),
  /** The branch that a pull request aims at. */
  into: z.string().optional(),
  hasAncestry: HasAncestry,
  author: CommitAuthor,
  message: z.string(),
  earlier: z.array(Attempt),
  /** What an earlier pull request has already brought into `into`. */
  merged: Attempt.optional(),
});
export type PushOrder = z.infer<typeof PushOrder>;

export const PushResult = z.object({
  pushed: z.boolean(),
  /** False when there was nothing to make a branch for. */
  hasBranch: z.boolean(),
  files: z.array(z.object({ path: z.string(), kind: z.enum(["created", "modified", "deleted"]) })),
  fileCount: z.number(),
  keptOthersWork: z.boolean(),
  upstreamMoved: z.boolean(),
});
export type PushResult = z.infer<typeof PushResult>;
