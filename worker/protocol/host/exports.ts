import * as z from "zod";
import { Commit } from "../api/changes.ts";
import { CheckRun } from "../api/project-checks.ts";
import { BlobRef, Checkpoint } from "./checkpoints.ts";

/** A longer series becomes one commit, because a download's request travels in an HTTP header. */
export const MAX_COMMITS = 100;

/** This is a commit or its parent. */
const Revision = z.string().regex(/^[\da-f]{40}\^?$/);

/** A delta is the difference between two trees. `file` holds its commits, if they are not those of versions. */
export const Delta = z.object({ from: Revision, to: Revision, file: Checkpoint.optional() });
export type Delta = z.infer<typeof Delta>;

export const deltaOf = (commit: string): Delta => ({ from: `${commit}^`, to: commit });

/** This is what a branch is to hold. `from` is the repository's commit `base`, with our merged work. */
export const Staged = Delta.extend({ base: Commit });
export type Staged = z.infer<typeof Staged>;

/** Says how to get from a version's files to those that an export sends. */
export const Selection = z.object({
  head: Commit,
  base: Commit,
  /** This is true if `base` is a commit of the user's own repository, and false if we made it. */
  hasAncestry: z.boolean(),
  /** Pull requests have merged this work, and `base` is from before that. */
  merged: z.array(Delta),
  /** These hold changes back, or put back engineers' commits that the app lacks. `whyNot` is said if one conflicts. */
  edits: z.array(Delta.extend({ whyNot: z.string(), isTeams: z.boolean().optional() })),
  /** The branch has this already. If it is on a later base, an export stays on that. */
  synced: Staged.optional(),
});
export type Selection = z.infer<typeof Selection>;

/** An attempt is saved before a push. Its authors and their time, or its last tree, identify it after a lost answer. */
export const Attempt = Staged.extend({ at: z.int(), authors: z.array(z.string()).optional(), tree: Commit.optional() });
export type Attempt = z.infer<typeof Attempt>;

/** `synced` is what the branch and the session last had in common, at `tip`. Each attempt may have arrived since. */
export const BranchState = z.object({
  name: z.string(),
  synced: Staged.extend({ tip: Commit.optional() }).optional(),
  attempts: z.array(Attempt),
});
export type BranchState = z.infer<typeof BranchState>;

export const Upstream = z.object({
  url: z.url(),
  branch: z.string().optional(),
  base: Commit,
  /** This is our work that the branch may have gained since `base`, oldest first. */
  exported: z.array(Delta.extend({ isMerged: z.boolean() })).optional(),
  /** This is the open pull request's branch. */
  pull: BranchState.optional(),
  /** Each of these holds engineers' commits that the app has had, and lost by going back. */
  lacking: z.array(Commit).optional(),
});
export type Upstream = z.infer<typeof Upstream>;

/** `team` lists the work of engineers that an update brought. If some is new, it is `synced.to`, made of `commits`. */
export const Pulled = z.object({
  team: z.array(Commit),
  synced: BranchState.shape.synced,
  commits: z.array(Commit),
});
export type Pulled = z.infer<typeof Pulled>;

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
  hasPlaywright: z.boolean(),
  template: z.string(),
  /** The repository writes Conventional Commits, or begins the names of its branches like this. */
  conventions: z.object({ isConventional: z.boolean(), branchPrefix: z.string().optional() }),
});
export type ChangeFacts = z.infer<typeof ChangeFacts>;

export const NO_FACTS: ChangeFacts = {
  files: [],
  fileCount: 0,
  diff: "",
  isDiffCut: false,
  packages: [],
  variables: [],
  migrations: [],
  hasWorkflows: false,
  changesWorkflows: false,
  hasPlaywright: false,
  template: "",
  conventions: { isConventional: false },
};

const CommitAuthor = z.object({ name: z.string(), email: z.string() });
export type CommitAuthor = z.infer<typeof CommitAuthor>;

/** `at` is in seconds, as in git. */
const Stamp = z.object({ subject: z.string(), body: z.string(), author: CommitAuthor, at: z.int() });
export type Stamp = z.infer<typeof Stamp>;

/**
 * A series has a commit for each change. `whole` serves for changes that cannot be told apart, and `rest` for what
 * belongs to none, such as the resolution of a conflict.
 */
export const Series = z.object({
  commits: z.array(Stamp.extend({ deltas: z.array(Delta) })),
  whole: Stamp,
  rest: z.string(),
});
export type Series = z.infer<typeof Series>;

export const DownloadRequest = z.object({
  selection: Selection,
  /** The report becomes the zip's comment, or the signature under each patch. */
  report: z.string(),
  /** Without this it is a zip. The description goes under the first patch's message. */
  patch: z.object({ series: Series, description: z.string() }).optional(),
});
export type DownloadRequest = z.infer<typeof DownloadRequest>;

export const CheckRequest = z.object({ head: Commit, staged: Staged.optional(), command: z.string() });
export type CheckRequest = z.infer<typeof CheckRequest>;
export const CheckResult = z.object({ passed: z.boolean(), output: z.string() });
export type CheckResult = z.infer<typeof CheckResult>;

/** The chosen changes show on these pages, and the tests with these ids belong to the others. */
export const TrialRequest = z.object({
  head: Commit,
  staged: Staged,
  visitor: z.string(),
  paths: z.array(z.string()),
  heldTests: z.array(z.string()),
});
export type TrialRequest = z.infer<typeof TrialRequest>;

/** `faults` are sentences about what works in the whole app, and not with the chosen changes alone. */
export const TrialResult = z.object({
  faults: z.array(z.string()),
  pages: z.array(z.string()),
  passedTests: z.number(),
  runs: z.array(CheckRun).optional(),
});
export type TrialResult = z.infer<typeof TrialResult>;

export const PushRequest = z.object({
  url: z.url(),
  token: z.string(),
  branch: BranchState,
  attempt: Attempt,
  series: Series,
  hasAncestry: z.boolean(),
  /** This is the pull request's target branch. A new branch starts there if that has merged work of ours. */
  into: z.string().optional(),
  startsAtTarget: z.boolean(),
  needsSignature: z.boolean(),
});
export type PushRequest = z.infer<typeof PushRequest>;

/** These are the steps by which GitHub's API makes a series itself. A file's contents are in base64. */
export const ApiSteps = z.array(
  z.union([
    z.object({ merge: Commit, subject: z.string() }),
    Stamp.extend({
      additions: z.array(z.object({ path: z.string(), contents: z.string() })),
      deletions: z.array(z.object({ path: z.string() })),
    }),
  ]),
);
export type ApiSteps = z.infer<typeof ApiSteps>;

const Delivered = z.object({
  /** The branch was at this commit, or starts there. */
  tip: Commit,
  hasBranch: z.boolean(),
  /** Earlier attempts had left these commits on it. */
  ownCommits: z.array(Commit),
  /** The branch holds others' work that the session lacks. */
  keptOthersWork: z.boolean(),
  upstreamMoved: z.boolean(),
});

export const PushResult = z.discriminatedUnion("kind", [
  Delivered.extend({ kind: z.literal("pushed"), commits: z.array(Commit) }),
  /** Nothing was pushed, as the commits must be signed. `steps` is a file of `ApiSteps`, which end at `tree`. */
  Delivered.extend({ kind: z.literal("unsigned"), steps: BlobRef, tree: Commit }),
  z.object({ kind: z.literal("conflict"), files: z.array(z.string()) }),
  /** `why` is a sentence that says why the branch needs another name. */
  z.object({ kind: z.literal("refused_name"), why: z.string() }),
]);
export type PushResult = z.infer<typeof PushResult>;
