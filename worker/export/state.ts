import * as z from "zod";
import { Commit } from "../protocol/api/changes.ts";
import { ExportRun } from "../protocol/api/export.ts";
import { Finding, PullProse } from "../protocol/api/pull-request.ts";
import { Attempt, BranchState, Delta } from "../protocol/host/exports.ts";
import { Stored } from "../storage/stored.ts";

/** An export of the version `head` holds the versions with these `commits`, and takes out the merged `reverts`. */
const Sent = Attempt.extend({ head: Commit, commits: z.array(Commit), reverts: z.array(Commit) });
export type Sent = z.infer<typeof Sent>;

/** `commits` are the versions that the repository has. A base that was fetched before `seenAt` lacks that delta. */
const Merged = z.object({
  commits: z.array(Commit),
  deltas: z.array(Delta.extend({ seenAt: z.number(), into: z.string().optional(), team: z.array(Commit) })),
});

/** A `key` names the selection that a text was written for. */
const Draft = z.object({
  /** These are the ids of the changes that the user holds back. */
  held: z.array(z.number()).default([]),
  title: z.object({ text: z.string(), changeIds: z.array(z.number()), isTyped: z.boolean() }).optional(),
  description: z.object({ key: z.string(), text: z.string() }).optional(),
  hasReviewLink: z.boolean().default(false),
  /** Codex is asked once for each selection. Its commit messages are kept for later ones. */
  prose: z.object({ key: z.string(), text: PullProse.optional() }).optional(),
  messages: PullProse.shape.commits.default({}),
  review: z.object({ key: z.string(), findings: z.array(Finding) }).optional(),
});

const Always = z.object({
  /** This counts the pull requests that have ended, because each needs a branch of its own. */
  ended: z.number().default(0),
  merged: Merged.default({ commits: [], deltas: [] }),
  draft: Draft.prefault({}),
  lastRun: ExportRun.optional(),
  /** We asked GitHub to create this repository, and got no answer. */
  requested: z.string().optional(),
});

const Pushing = Always.extend({
  /** This is set if we made the repository. There is then no pull request. */
  repository: z.object({ name: z.string(), url: z.string().optional() }).optional(),
  branch: z.string(),
  /** Each is saved before it is pushed, and is not known to have arrived. */
  attempts: z.array(Sent),
});

const Pushed = Pushing.extend({
  sent: Sent,
  synced: BranchState.shape.synced.unwrap(),
  /** We made these commits of the branch. It is absent while they are known only by their time. */
  ownCommits: z.array(Commit).optional(),
  /** Each `commit` holds the work of the engineers' `commits`. One that `isLater` was brought in after `sent`. */
  team: z.array(z.object({ commit: Commit, commits: z.array(Commit), isLater: z.boolean() })).default([]),
});

const Pull = z.object({ number: z.number(), url: z.string() });

/** Says how far a session's work has got on GitHub. Each step is saved first, so that a retry finds what it made. */
const ExportState = z.discriminatedUnion("stage", [
  Always.extend({ stage: z.literal("unsent") }),
  Pushing.extend({ stage: z.literal("pushing") }),
  Pushed.extend({ stage: z.literal("pushed") }),
  // A closed pull request keeps its branch, since it may be reopened until the next export.
  Pushed.extend({
    stage: z.enum(["open", "closed"]),
    pull: Pull,
    written: z.object({ title: z.string(), reviewRevision: z.number() }).optional(),
    /** Each pair is a comment or a check, and the message that took it to Codex. */
    addressed: z.array(z.tuple([z.string(), z.string()])).default([]),
  }),
  Always.extend({ stage: z.literal("ended"), pull: Pull, isMerged: z.boolean() }),
]);
export type ExportState = z.infer<typeof ExportState>;

/** Returns the state if its branch takes the next export, and has something of ours. */
export const liveBranch = (state: ExportState) =>
  state.stage === "pushed" || state.stage === "open" ? state : undefined;

export const urlOf = (state: ExportState) =>
  "pull" in state ? state.pull.url : ("repository" in state && state.repository?.url) || null;

/** Stores the state of a session's export. */
export class ExportStore {
  private readonly stored;

  constructor(
    kv: SyncKvStorage,
    /** Returns false once the session is deleted, when its storage must stay empty. */
    private readonly exists: () => boolean,
  ) {
    this.stored = new Stored(kv, "export", ExportState.prefault({ stage: "unsent" }));
  }

  get(): ExportState {
    return this.stored.get();
  }

  /** Decoding drops what the new stage has no place for. */
  set(state: z.input<typeof ExportState>) {
    if (this.exists()) this.stored.set(ExportState.parse(state));
  }

  update(changes: Partial<z.infer<typeof Always>>) {
    this.set({ ...this.get(), ...changes });
  }

  updateDraft(changes: Partial<z.infer<typeof Draft>>) {
    this.update({ draft: { ...this.get().draft, ...changes } });
  }
}
