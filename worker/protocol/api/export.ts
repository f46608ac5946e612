import * as z from "zod";
import { Checkpoint } from "../host/checkpoints.ts";
import { CheckRun } from "./project-checks.ts";
import { ImportSource, Token } from "./projects.ts";
import { Link, PullReply, PullText } from "./pull-request.ts";

export const MAX_CHECK_MS = 5 * 60_000;
/** A longer series becomes one patch, because the request travels in an HTTP header. */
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

export const singleSignOnText = (url: string | undefined) =>
  `Your organisation uses single sign-on. Authorise the token for it on GitHub, then try again${url ? `: ${url}` : "."}`;

export const GitHubRepositories = z
  .object({
    repositories: z.array(z.object({ name: z.string(), url: z.url(), private: z.boolean() })),
    has_more: z.boolean(),
    some_need_sso: z.boolean().describe("Some are left out until the token is authorised for single sign-on"),
  })
  .meta({ id: "GitHubRepositories" });
export type GitHubRepositories = z.infer<typeof GitHubRepositories>;

export const GitHubExportRequest = z.object({
  repository: z
    .string()
    .trim()
    .regex(/^([\w-]{1,39}\/)?(?!\.+$)[\w.-]{1,100}$/, "Use only letters, digits, dots and dashes in the name")
    .transform((name) => name.replace(/(?<=[^/])\.git$/, ""))
    .optional()
    .describe("A new repository, as `name` or `organisation/name`. Not for a project that came from GitHub"),
  private: z.boolean().default(true),
  ...PullText.partial().shape,
  version_id: z.number().optional().describe("That of the draft. If the app has moved on, the answer is a 409"),
  replies: z.array(PullReply).max(20).optional(),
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
    is_outdated: z.boolean().optional().describe("The session has moved on since"),
  }),
  z.object({
    status: z.literal("failed"),
    detail: z.string(),
    output: z.string().optional().describe("Of the check command"),
    fix_request: z.string().optional().describe("A message that asks Codex to fix it"),
    needs_other_branch: z.boolean().optional(),
  }),
]);
export type ExportRun = z.infer<typeof ExportRun>;

export const ExportStatus = z
  .object({
    source: ImportSource.nullable().describe("Where the current version came from"),
    kind: z.enum(["pull_request", "repository"]),
    repository: z.string().nullable(),
    url: Link.nullable(),
    changes: z.number().describe("How many changes the repository has not merged"),
    check_command: z.string().nullable(),
    project_checks: z.array(CheckRun).optional().describe("Of the current version"),
    report: z.array(z.string()).describe("Sentences: what passed, failed or has not run, and lock files out of date"),
    run: ExportRun.nullable(),
  })
  .meta({ id: "ExportStatus" });
export type ExportStatus = z.infer<typeof ExportStatus>;

/** Records what a version was made from, besides the version before it. */
export const Origin = z.object({
  /** This is the version that a restore or an undo targeted. */
  target: z.number().optional(),
  source: ImportSource.optional(),
  /** This is the commit that an update merged. */
  upstream: Commit.optional(),
  /** These lock files could not be updated for the version's change of dependencies. */
  stale_locks: z.array(z.string()).optional(),
  /** The version's commit builds on these checkpoints, whose versions belong to another session. */
  ancestors: z.array(Checkpoint).optional(),
});
export type Origin = z.infer<typeof Origin>;

/** Identifies an exported version, and the commit of the user's repository that it was built on. */
export const Exported = z.object({ head: Commit, base: Commit });
export type Exported = z.infer<typeof Exported>;

export const Upstream = z.object({
  url: z.url(),
  branch: z.string().optional(),
  base: Commit,
  /** These are our exports that the branch may have gained since `base`, oldest first. */
  exported: z.array(Exported.extend({ isMerged: z.boolean() })).optional(),
});
export type Upstream = z.infer<typeof Upstream>;
export const UpstreamToken = z.object({ token: z.string().optional() });

export const HeadRequest = Upstream.pick({ url: true, branch: true }).extend(UpstreamToken.shape);
export type HeadRequest = z.infer<typeof HeadRequest>;
export const Head = Commit.nullable();

const CommitAuthor = z.object({ name: z.string(), email: z.string() });
export type CommitAuthor = z.infer<typeof CommitAuthor>;

/** `at` is in seconds, as in git. */
const Stamp = z.object({ message: z.string(), at: z.int() });
export type Stamp = z.infer<typeof Stamp>;

/** This is true if `base` is a commit of the user's own repository, and false if we made it. */
const HasAncestry = z.boolean();

/** The net change is the diff from `base` to `head`, minus what an earlier pull request has `merged`. */
export const NetChange = Exported.extend({ merged: Exported.optional(), hasAncestry: HasAncestry });
export type NetChange = z.infer<typeof NetChange>;

export const ChangeFacts = z.object({
  files: z.array(z.object({ path: z.string(), kind: z.enum(["created", "modified", "deleted"]) })),
  fileCount: z.number(),
  diff: z.string(),
  isDiffCut: z.boolean(),
  packages: z.array(z.object({ name: z.string(), from: z.string().optional(), to: z.string().optional() })),
  variables: z.array(z.string()),
  migrations: z.array(z.string()),
  hasWorkflows: z.boolean(),
  changesWorkflows: z.boolean(),
  template: z.string(),
});
export type ChangeFacts = z.infer<typeof ChangeFacts>;

export const DownloadRequest = NetChange.extend({
  format: ExportFormat,
  author: CommitAuthor,
  changes: z.array(Stamp.extend({ commit: Commit, author: CommitAuthor.optional() })),
  whole: Stamp,
  /** The report becomes the zip's comment, or the signature under each patch. */
  report: z.string(),
  /** The description goes under the first patch's message. */
  description: z.string().optional(),
});
export type DownloadRequest = z.infer<typeof DownloadRequest>;

export const BaseCommit = z.object({ commit: Commit });

export const CheckRequest = z.object({ head: Commit, command: z.string() });
export type CheckRequest = z.infer<typeof CheckRequest>;
export const CheckResult = z.object({ passed: z.boolean(), output: z.string() });
export type CheckResult = z.infer<typeof CheckResult>;

/** An attempt is saved before a push. Its author time identifies the commit, even after a lost answer or a rebase. */
export const Attempt = Exported.extend({ at: z.int() });
export type Attempt = z.infer<typeof Attempt>;

export const PushRequest = Attempt.extend({
  url: z.url(),
  token: z.string(),
  branch: z.string(),
  /** This is the pull request's target branch. */
  into: z.string().optional(),
  /** This is true if no push of ours is known to have arrived, so an existing branch may be somebody else's. */
  isNewBranch: z.boolean().optional(),
  hasAncestry: HasAncestry,
  author: CommitAuthor,
  message: z.string(),
  earlier: z.array(Attempt),
  /** An earlier pull request merged this into `into`, and no update has brought it back yet. */
  merged: Attempt.optional(),
});
export type PushRequest = z.infer<typeof PushRequest>;

export const PushResult = z.union([
  z.object({
    pushed: z.boolean(),
    commit: Commit.optional(),
    /** This is false if there were no changes to make a branch for. */
    hasBranch: z.boolean(),
    keptOthersWork: z.boolean(),
    upstreamMoved: z.boolean(),
  }),
  /** `refusedName` is a sentence that says why the branch needs another name. */
  z.object({ refusedName: z.string() }),
]);
export type PushResult = z.infer<typeof PushResult>;
