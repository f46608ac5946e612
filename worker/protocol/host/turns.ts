import * as z from "zod";
import { AcceptanceTest, TestChanges } from "../api/acceptance-tests.ts";
import { Caption, Commit, Origin } from "../api/changes.ts";
import { ElementEdit, PickedElement, Viewport } from "../api/elements.ts";
import type { Guidance } from "../api/guidance.ts";
import { Effort, Intent, MadeBy, Mode } from "../api/messages.ts";
import { PagePictures } from "../api/pictures.ts";
import { ImportSource } from "../api/projects.ts";
import { Finding, PullProse } from "../api/pull-request.ts";
import { Author } from "../api/team.ts";
import { Verdict } from "../api/verdicts.ts";
import { ChangeView, Step, ViewId } from "../page/views.ts";
import { BlobRef, Checkpoint, StoredAttachment } from "./checkpoints.ts";
import { Pulled, Selection, Upstream } from "./exports.ts";
import { AccessDenial, Payer } from "./model-access.ts";

export const ImportRequest = z.discriminatedUnion("kind", [
  z.object({ kind: z.literal("zip"), file: BlobRef, fileName: z.string().optional() }),
  z.object({
    kind: z.literal("git"),
    url: z.url(),
    treePath: z.array(z.string()),
    branch: z.string().optional(),
    root: z.string().optional(),
  }),
]);
export type ImportRequest = z.infer<typeof ImportRequest>;

/** A version of another direction travels in this form. */
export const ForeignVersion = z.object({
  commit: Commit,
  created_at: z.number(),
  title: z.string(),
  files: z.array(z.string()),
  made_by: MadeBy.nullable(),
  origin: Origin.pick({ stale_locks: true }),
  verdict: Verdict.optional(),
  tests: TestChanges.optional(),
  author: Author.optional(),
  view: ChangeView.optional(),
  caption: Caption.optional(),
});
export type ForeignVersion = z.infer<typeof ForeignVersion>;

/** A task states what a turn does, so that its text needs no interpreting. */
export const Task = z.discriminatedUnion("type", [
  ...Intent.options,
  /** `appId` names an app that the import may be a newer copy of. With `needsApp`, files that hold no app are refused. */
  z.object({
    type: z.literal("import"),
    request: ImportRequest,
    appId: z.string().optional(),
    needsApp: z.boolean().optional(),
  }),
  /** This adopts another session's version, which builds on the repository's commit `base`. */
  z.object({
    type: z.literal("adopt"),
    checkpoint: Checkpoint,
    title: z.string(),
    base: z.hash("sha1").optional(),
    team: z.array(Commit).optional(),
    versions: z.array(ForeignVersion).optional(),
    /** These are the titles of the changes that the app loses by it. */
    dropped: z.array(z.string()).optional(),
  }),
  /** This has Codex draft a pull request. */
  z.object({
    type: z.literal("describe"),
    selection: Selection,
    changes: z.array(z.object({ title: z.string(), asked: z.string(), answered: z.string() })),
    commits: z.array(z.object({ key: z.string(), does: z.string() })),
  }),
  /** This has Codex read the whole diff as an engineer would. */
  z.object({ type: z.literal("review"), selection: Selection, titles: z.array(z.string()) }),
  /** This writes a change's acceptance tests as Playwright specs. `corrects` is that change's first commit. */
  z.object({ type: z.literal("specs"), title: z.string(), corrects: Commit, tests: z.array(AcceptanceTest) }),
  z.object({
    type: z.enum(["restore", "undo", "check"]),
    versionId: z.number(),
    commit: z.hash("sha1"),
    title: z.string(),
    madeBy: MadeBy.nullish(),
    /** An undo takes these versions out too. With `isUndone`, it has nothing left to do. */
    corrections: z.array(z.object({ id: z.number(), commit: Commit })).optional(),
    isUndone: z.boolean().optional(),
  }),
]);
export type Task = z.infer<typeof Task>;
export type AdoptTask = Extract<Task, { type: "adopt" }>;
export type ImportTask = Extract<Task, { type: "import" }>;

/** A host receives a turn in this form. */
export const TurnAssignment = z.object({
  id: z.string(),
  text: z.string(),
  task: Task.optional(),
  /** This is the id of the turn's author, whose view the check opens. */
  visitor: z.string().optional(),
  pagePath: z.string().optional(),
  viewId: ViewId.optional(),
  /** These are the titles of the versions made without Codex since it last worked. */
  changedMeanwhile: z.array(z.string()),
  /** These are the latest changes that the app has, which the turn may turn out to correct. */
  changes: z
    .array(
      z.object({
        id: z.number(),
        title: z.string(),
        commits: z.array(Commit),
        files: z.array(z.string()),
        isByCodex: z.boolean(),
      }),
    )
    .optional(),
  /** These steps lead to what a comment is about. */
  steps: z.array(Step).optional(),
  mode: Mode.optional(),
  effort: Effort.optional(),
  evidence: z.string().optional(),
  elements: z.array(PickedElement),
  /** The app was at this commit when the request was written, so the elements' line numbers refer to it. */
  askedAt: z.hash("sha1").optional(),
  /** This is the current version's verdict, in words. */
  lastVerdict: z.string().optional(),
  viewport: Viewport.optional(),
  attachments: z.array(StoredAttachment),
  earlierAttachments: z.array(StoredAttachment),
  /** This is set only for an update of a project that came from git. */
  upstream: Upstream.optional(),
});
export type TurnAssignment = z.infer<typeof TurnAssignment>;

/** The host adds the app's guidance as the turn starts. */
export type TurnRequest = TurnAssignment & { guidance: Guidance };

export const FailureReason = z.enum([
  ...AccessDenial.options,
  "bad_credential",
  "not_eligible",
  "usage_limit",
  "no_credit",
  "not_in_plan",
  "rate_limited",
  "model_refused",
  "against_policy",
  "conversation_refused",
  "conversation_too_long",
  "turn_too_long",
  "host_lost",
  "import_refused",
  "over_budget",
  "no_room",
  "disk_full",
  "protected_path",
  "unresolved",
  "internal",
]);
export type FailureReason = z.infer<typeof FailureReason>;

/** A miss says why a request that usually needs no model needed one this time. */
export const FallbackReason = z.discriminatedUnion("type", [
  z.object({ type: z.literal("text_not_found"), text: z.string() }),
  z.object({ type: z.literal("scenario_does_not_fit") }),
  z.object({ type: z.literal("search_too_slow") }),
  /** `why` is a sentence for the user. */
  z.object({ type: z.literal("not_safe_in_place"), why: z.string() }),
]);
export type FallbackReason = z.infer<typeof FallbackReason>;

/** Codex asked the user this question. */
export const Question = z.object({ id: z.string().optional(), title: z.string(), options: z.array(z.string()) });
export type Question = z.infer<typeof Question>;

/** Notes are Markdown sentences that tell the user what else to know about a turn besides its outcome. */
const Notes = z.array(z.string()).optional();

const StoredChange = z.object({
  notes: Notes,
  madeBy: MadeBy,
  title: z.string(),
  files: z.array(z.string()),
  checkpoint: Checkpoint,
  verdict: Verdict.optional(),
  /** This is the commit that an update merged. */
  upstream: z.hash("sha1").optional(),
  pulled: Pulled.optional(),
  caption: Caption.optional(),
  staleLocks: z.array(z.string()).optional(),
  tests: TestChanges.optional(),
  view: ChangeView.optional(),
});

/** `name` is the name that a zip's project gives itself. */
export const ImportedProject = z.object({
  source: ImportSource,
  root: z.string().nullable(),
  name: z.string().optional(),
});

export const TurnOutcome = z.discriminatedUnion("kind", [
  StoredChange.extend({
    kind: z.literal("changed"),
    summary: z.string(),
    pictures: z.array(PagePictures).optional(),
    questions: z.array(Question).optional(),
    imported: ImportedProject.optional(),
  }),
  /** The change broke the app, or would lose data that nobody agreed to lose. It is rolled back, but still stored. */
  StoredChange.extend({ kind: z.literal("set_aside"), losesData: z.boolean().optional() }),
  /** The current version was checked again. This verdict, and any pictures, replace the earlier ones. */
  z.object({ kind: z.literal("checked"), verdict: Verdict, pictures: z.array(PagePictures).optional() }),
  /** `draft` is absent if Codex's answer was not a valid draft. */
  z.object({ kind: z.literal("described"), draft: PullProse.optional() }),
  /** `findings` is absent if Codex's answer was not a valid review. */
  z.object({ kind: z.literal("reviewed"), findings: z.array(Finding).optional() }),
  z.object({ kind: z.literal("undo_conflict") }),
  /** The turn never reached a host. `why` is a sentence for the user. */
  z.object({ kind: z.literal("refused"), why: z.string() }),
  z.object({ kind: z.literal("update_conflict"), files: z.array(z.string()) }),
  z.object({
    kind: z.literal("unchanged"),
    madeBy: MadeBy,
    reply: z.string(),
    notes: Notes,
    questions: z.array(Question).optional(),
  }),
  z.object({
    kind: z.literal("which_place"),
    from: z.string(),
    to: z.string(),
    total: z.number(),
    places: z.array(z.object({ id: z.string(), label: z.string() })),
    isOutsideSelection: z.boolean().optional(),
  }),
  /** `edit` would change other places too. `warning` says which, in a sentence for the user. */
  z.object({ kind: z.literal("changes_more"), warning: z.string(), edit: ElementEdit }),
  z.object({
    kind: z.literal("failed"),
    reason: FailureReason,
    payer: Payer.optional(),
    miss: FallbackReason.optional(),
    /** This quotes the model service's own words, where they help. */
    detail: z.string().optional(),
  }),
  z.object({ kind: z.literal("stopped") }),
]);
export type TurnOutcome = z.infer<typeof TurnOutcome>;
