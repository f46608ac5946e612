import * as z from "zod";
import { Answer, Ask } from "./asks.ts";
import { Attachment } from "./attachments.ts";
import { PickedElement, Viewport } from "./elements.ts";
import { NetChange, Upstream } from "./export.ts";
import { Guidance } from "./guidance.ts";
import { Effort, Intent, MadeBy, Mode, ProgressStatus, Usage } from "./messages.ts";
import { PagePictures } from "./pictures.ts";
import { FileChange, ServerState } from "./preview.ts";
import { CheckRun } from "./project-checks.ts";
import { ImportSource } from "./projects.ts";
import { CodexDraft } from "./pull-request.ts";
import { Template } from "./sessions.ts";
import { Verdict } from "./verdicts.ts";
import { ChangeView, PageStorage, Trail, ViewId } from "./views.ts";

/** A JWT under HOST_SECRET that covers one request from the Worker to the host. */
export const SIGNATURE_HEADER = "x-reshape-signature";
export const SIGNATURE_AUDIENCE = "reshape-host";
/** Repeats the signed session id in the clear, for a load balancer to hash on. */
export const SESSION_HEADER = "x-reshape-session";
export const PREVIEW_ORIGIN_HEADER = "x-reshape-preview-origin";
/** Marks an answer to a preview request that came from the host itself, not from the app. */
export const PREVIEW_DOWN_HEADER = "x-reshape-preview-down";
/** Has our script in the page fail a call as the browser would have: for want of CORS, or of anything on that port. */
export const CALL_FAILED_HEADER = "x-reshape-call-failed";
/** Holds an HTTP Basic sign-in, so that it goes wherever the visitor's cookies do. The app gets it as a header. */
export const BASIC_COOKIE = "__reshape_basic";
/**
 * A host that does not hold the session answers with this status, and a load balancer then asks the next one.
 * It is one of the two that nginx retries without counting the host as failed.
 */
export const ASK_NEXT_HOST = 403;
/** An answer's real status, where the one on the wire is chosen for the load balancer or for Cloudflare. */
export const STATUS_HEADER = "x-reshape-status";
/** Cloudflare's integrity check may refuse a call that has none, or a library's default. */
export const USER_AGENT = "reshape/1";
export const PreviewDown = {
  notRunning: "not-running",
  notHere: "not-here",
  silent: "silent",
  noSuchPort: "no-such-port",
} as const;

export const SignedRequest = z.object({
  target: z.enum(["control", "preview"]),
  sessionId: z.uuid().optional(),
  /** The preview label of the review link that a preview request came through. */
  reviewGrant: z.string().optional(),
  /** The same for a member's own address, with whose it is. */
  memberGrant: z.string().optional(),
  visitor: z.string().optional(),
  isViewer: z.boolean().optional(),
  method: z.string(),
  path: z.string(),
  /** A control request's input travels here, so that the signature covers it. */
  input: z.unknown().optional(),
});
export type SignedRequest = z.infer<typeof SignedRequest>;

/**
 * A run is one stretch of a session's life on one host, and event numbers count from its start.
 * A host that holds `runId` carries on. Any other starts a new run, which it names when it dials.
 */
export const Attach = z.object({
  token: z.string(),
  runId: z.uuid().nullable(),
  /** It has no version yet, so a demo that is already running will do. */
  isNewDemo: z.boolean().optional(),
  /** Its turn has waited for room for a while, so a session that is only being looked at must give way. */
  isOverdue: z.boolean().optional(),
});
export type Attach = z.infer<typeof Attach>;

export const HOST_PING_MS = 10_000;
/** A host that has not pinged for this long counts as lost, and its session may go to another. */
export const HOST_LOST_MS = 3 * HOST_PING_MS;

export const HostHealth = z.object({
  isolated: z.boolean(),
  version: z.string(),
  browser: z.boolean(),
  load: z.number(),
  disk_full: z.boolean(),
});
export type HostHealth = z.infer<typeof HostHealth>;

export const DISK_FULL =
  "The disk of the machine that runs reshape is almost full. Delete sessions that you no longer need, or free space there.";

export const CHECKPOINT_FORMAT = 1;

export const BlobRef = z.object({ id: z.uuid(), parts: z.int().positive(), sha256: z.hash("sha256") });
export type BlobRef = z.infer<typeof BlobRef>;

/** A git bundle that holds `commit`, and needs only the checkpoints before it. */
export const Checkpoint = z.object({ format: z.literal(CHECKPOINT_FORMAT), commit: z.hash("sha1"), bundle: BlobRef });
export type Checkpoint = z.infer<typeof Checkpoint>;

/** Codex's own record of the thread, gzipped. `path` is relative to Codex's home. */
export const Conversation = z.object({
  format: z.literal(CHECKPOINT_FORMAT),
  threadId: z.string(),
  path: z.string(),
  file: BlobRef,
});
export type Conversation = z.infer<typeof Conversation>;

export const StoredAttachment = Attachment.extend({ file: BlobRef });
export type StoredAttachment = z.infer<typeof StoredAttachment>;

export const ImportRequest = z.discriminatedUnion("kind", [
  z.object({ kind: z.literal("zip"), file: BlobRef }),
  z.object({
    kind: z.literal("git"),
    url: z.url(),
    treePath: z.array(z.string()),
    branch: z.string().optional(),
    root: z.string().optional(),
  }),
]);
export type ImportRequest = z.infer<typeof ImportRequest>;

/** What a turn does, where its text need not be interpreted. */
export const Task = z.discriminatedUnion("type", [
  ...Intent.options,
  z.object({ type: z.literal("import"), request: ImportRequest }),
  /** Makes the app what another session's version is. */
  z.object({ type: z.literal("adopt"), checkpoint: Checkpoint, title: z.string() }),
  /** Has Codex draft a pull request. */
  z.object({
    type: z.literal("describe"),
    net: NetChange,
    changes: z.array(z.object({ version: z.number(), asked: z.string(), answered: z.string() })),
  }),
  z.object({
    type: z.enum(["restore", "undo", "check"]),
    versionId: z.number(),
    commit: z.hash("sha1"),
    title: z.string(),
  }),
]);
export type Task = z.infer<typeof Task>;

/** The id of the starting point or import that a version goes back to. Each project has its own settings and data. */
export const ProjectId = z.int().positive();

/** How far a project's databases have been set up. A schema stands for one state of its migration files. */
export const DatabaseProgress = z.object({ schema: z.hex(), isMigrated: z.boolean(), isSeeded: z.boolean() });
export type DatabaseProgress = z.infer<typeof DatabaseProgress>;

/** What a project's app had saved while it ran `commit`, as a gzipped tar file. */
export const StoredData = z.object({
  project: ProjectId,
  commit: z.hash("sha1"),
  file: BlobRef,
  /** Tells whether it has changed since. */
  digest: z.hash("sha256"),
  /** The source's files that the app has removed. */
  deleted: z.array(z.string()),
  databases: DatabaseProgress.optional(),
});
export type StoredData = z.infer<typeof StoredData>;

export const DataTrouble = z.enum(["too_large", "not_stored", "unreadable"]);
export type DataTrouble = z.infer<typeof DataTrouble>;

export const TurnRequest = z.object({
  id: z.string(),
  /** The project that the app is if this turn makes a version. */
  project: ProjectId,
  text: z.string(),
  task: Task.optional(),
  /** The author, whose view the check opens. */
  visitor: z.string().optional(),
  pagePath: z.string().optional(),
  viewId: ViewId.optional(),
  /** Titles of the versions made without Codex since it last worked. */
  changedMeanwhile: z.array(z.string()),
  mode: Mode.optional(),
  effort: Effort.optional(),
  evidence: z.string().optional(),
  elements: z.array(PickedElement),
  /** The version that the app was at when the request was written, to which its elements' lines belong. */
  askedAt: z.hash("sha1").optional(),
  /** How Codex tried the changes that are still in the app, newest first. */
  trails: z.array(Trail).default([]),
  viewport: Viewport.optional(),
  attachments: z.array(StoredAttachment),
  earlierAttachments: z.array(StoredAttachment),
  guidance: Guidance,
  /** The guidance is then the app's, and has to be asked for. */
  hasApp: z.boolean().optional(),
  /** For an update of a project that came from git. */
  upstream: Upstream.optional(),
});
export type TurnRequest = z.infer<typeof TurnRequest>;

/** What a new session of an app begins with. With `upstream`, the repository has moved on from there. */
export const AppStart = z.object({ checkpoint: Checkpoint, upstream: Upstream.optional() });
export type AppStart = z.infer<typeof AppStart>;

export const SignInOrder = z.object({ visitor: z.string(), viewId: ViewId });
export type SignInOrder = z.infer<typeof SignInOrder>;
export const TakenSignIn = z.object({ cookie: z.string(), storage: PageStorage, data: StoredData.optional() });
export type TakenSignIn = z.infer<typeof TakenSignIn>;

export const OpenCommand = z.object({
  type: z.literal("open"),
  template: Template,
  project: ProjectId,
  checkpoints: z.array(Checkpoint),
  /** How many of the checkpoints lie before the last import. The current version needs none of those. */
  replaced: z.int().nonnegative(),
  /** The current version's commit. Absent until the starting point is stored. */
  head: z.hash("sha1").optional(),
  start: AppStart.optional(),
  conversation: Conversation.optional(),
  data: z.array(StoredData).optional(),
});
export type OpenCommand = z.infer<typeof OpenCommand>;

/** Every command may arrive more than once. */
export const HostCommand = z.discriminatedUnion("type", [
  OpenCommand,
  /** The dev server starts afresh whenever `generation` changes. */
  z.object({ type: z.literal("set_server"), run: z.boolean(), generation: z.number() }),
  z.object({ type: z.literal("run_turn"), turn: TurnRequest }),
  z.object({ type: z.literal("stop_turn"), turnId: z.string() }),
  Answer.extend({ type: z.literal("answer") }),
  /** Starts the project's own checks in the background, if this is still the current version. */
  z.object({ type: z.literal("run_checks"), commit: z.hash("sha1") }),
  /** Names the one review link that is good, and members' addresses that are not. Other connections are ended. */
  z.object({ type: z.literal("set_review"), grant: z.string().nullable(), ended: z.array(z.string()).optional() }),
  z.object({ type: z.literal("keep_awake") }),
  TurnRequest.pick({ visitor: true, pagePath: true, viewId: true, viewport: true }).extend({
    type: z.literal("prepare"),
  }),
  z.object({ type: z.literal("page_error"), message: z.string() }),
  z.object({ type: z.literal("ack"), seq: z.number() }),
]);
export type HostCommand = z.infer<typeof HostCommand>;

/** Why the Worker will not pay for a model call. */
export const AccessDenial = z.enum([
  "no_credential",
  "sign_in_expired",
  "message_limit",
  "demo_budget",
  "model_unavailable",
  "turn_over",
]);
export type AccessDenial = z.infer<typeof AccessDenial>;

export const Payer = z.enum(["chatgpt", "api_key", "app_key", "demo_key"]);
export type Payer = z.infer<typeof Payer>;

export const ModelAccessRequest = z.object({
  turnId: z.string(),
  /** The bearer token that the model service has just refused, if any. */
  rejected: z.string().optional(),
});

export const ModelGrant = z.object({
  granted: z.literal(true),
  payer: Payer,
  bearer: z.string(),
  baseUrl: z.url(),
  /** The operator's choice. Without one the host picks from what the account offers. */
  model: z.string().optional(),
});
export type ModelGrant = z.infer<typeof ModelGrant>;

export const ModelAccess = z.discriminatedUnion("granted", [
  ModelGrant,
  z.object({ granted: z.literal(false), reason: AccessDenial }),
]);
export type ModelAccess = z.infer<typeof ModelAccess>;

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

/** Why a request that usually needs no model needed one this time. */
export const Miss = z.discriminatedUnion("type", [
  z.object({ type: z.literal("text_not_found"), text: z.string() }),
  z.object({ type: z.literal("scenario_does_not_fit") }),
  z.object({ type: z.literal("search_too_slow") }),
  /** `why` is a sentence for the user. */
  z.object({ type: z.literal("not_safe_in_place"), why: z.string() }),
]);
export type Miss = z.infer<typeof Miss>;

/** One that Codex asked the user. */
export const Question = z.object({ id: z.string().optional(), title: z.string(), options: z.array(z.string()) });
export type Question = z.infer<typeof Question>;

/** What the user must know about a turn besides its outcome, as sentences in Markdown. */
const Notes = z.array(z.string()).optional();

const StoredChange = z.object({
  notes: Notes,
  madeBy: MadeBy,
  title: z.string(),
  files: z.array(z.string()),
  checkpoint: Checkpoint,
  verdict: Verdict.optional(),
  /** The commit that an update merged. */
  upstream: z.hash("sha1").optional(),
  staleLocks: z.array(z.string()).optional(),
  trails: z.array(Trail).optional(),
  view: ChangeView.optional(),
});

export const TurnOutcome = z.discriminatedUnion("kind", [
  StoredChange.extend({
    kind: z.literal("changed"),
    summary: z.string(),
    pictures: z.array(PagePictures).optional(),
    questions: z.array(Question).optional(),
    imported: z.object({ source: ImportSource, root: z.string().nullable() }).optional(),
  }),
  /** The change broke the app and was taken back, but is stored. */
  StoredChange.extend({ kind: z.literal("set_aside") }),
  /** The current version was checked again. This verdict, and these pictures if there are any, replace its own. */
  z.object({ kind: z.literal("checked"), verdict: Verdict, pictures: z.array(PagePictures).optional() }),
  /** No draft if Codex's answer was none. */
  z.object({ kind: z.literal("described"), draft: CodexDraft.optional() }),
  z.object({ kind: z.literal("undo_conflict") }),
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
  }),
  /** An edit in place would change other places too. `warning` says which, in a sentence for the user. */
  z.object({ kind: z.literal("changes_more"), warning: z.string() }),
  z.object({
    kind: z.literal("failed"),
    reason: FailureReason,
    payer: Payer.optional(),
    miss: Miss.optional(),
    /** The model service's own words, where they help. */
    detail: z.string().optional(),
  }),
  z.object({ kind: z.literal("stopped") }),
]);
export type TurnOutcome = z.infer<typeof TurnOutcome>;

export const HostEvent = z.discriminatedUnion("type", [
  z.object({ type: z.literal("base_saved"), checkpoint: Checkpoint, whyNotLatest: z.string().optional() }),
  z.object({ type: z.literal("open_failed"), detail: z.string() }),
  z.object({ type: z.literal("server_state"), state: ServerState, generation: z.number() }),
  /** Asks to be released. The session object refuses by saying nothing, if a turn has just begun. */
  z.object({ type: z.literal("sleepy") }),
  z.object({ type: z.literal("data_stored"), data: StoredData }),
  z.object({ type: z.literal("data_trouble"), trouble: DataTrouble }),
  z.object({ type: z.literal("file_change"), change: FileChange }),
  /** Further pages were opened after a version's reply. The verdict replaces its own, and the pictures join its own. */
  z.object({
    type: z.literal("check_continued"),
    commit: z.hash("sha1"),
    verdict: Verdict,
    pictures: z.array(PagePictures),
  }),
  /** The owner's preview met an error that no earlier version was seen to have. */
  z.object({ type: z.literal("error_seen"), commit: z.hash("sha1"), message: z.string() }),
  z.object({ type: z.literal("checks_run"), commit: z.hash("sha1"), runs: z.array(CheckRun) }),
  z.object({ type: z.literal("turn_step"), turnId: z.string(), text: z.string() }),
  z.object({ type: z.literal("asked"), turnId: z.string(), askId: z.uuid(), text: z.string(), ask: Ask }),
  z.object({
    type: z.literal("turn_progress"),
    turnId: z.string(),
    status: ProgressStatus,
    detail: z.string().nullable(),
    /** Said as soon as it is so, since a host that is lost never ends its turn. */
    modelAnswered: z.boolean().optional(),
  }),
  z.object({
    type: z.literal("turn_ended"),
    turnId: z.string(),
    outcome: TurnOutcome,
    modelAnswered: z.boolean(),
    usage: Usage.optional(),
    /** The questions whose answers reached the model. */
    heard: z.array(z.string()).optional(),
    conversation: Conversation.optional(),
  }),
]);
export type HostEvent = z.infer<typeof HostEvent>;

export const NumberedEvent = z.object({ seq: z.int().positive(), event: HostEvent });
export type NumberedEvent = z.infer<typeof NumberedEvent>;
