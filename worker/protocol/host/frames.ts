import * as z from "zod";
import { Answer, Ask } from "../api/asks.ts";
import { ProgressStatus, Usage } from "../api/messages.ts";
import { BrowserView, PagePictures } from "../api/pictures.ts";
import { FileChange, ServerState } from "../api/preview.ts";
import { CheckRun } from "../api/project-checks.ts";
import { Template } from "../api/sessions.ts";
import { Verdict } from "../api/verdicts.ts";
import { ErrorBody } from "../common/errors.ts";
import { Checkpoint, Conversation, DataError, StoredData } from "./checkpoints.ts";
import { Upstream } from "./exports.ts";
import { TurnAssignment, TurnOutcome } from "./turns.ts";

/** A new session of an app starts from this checkpoint. `upstream` is set if the repository has newer commits. */
export const AppStart = z.object({ checkpoint: Checkpoint, upstream: Upstream.optional() });
export type AppStart = z.infer<typeof AppStart>;

export const OpenCommand = z.object({
  type: z.literal("open"),
  template: Template,
  checkpoints: z.array(Checkpoint),
  /** This is the id of the session's import, or else of its starting point. */
  startId: z.int().positive(),
  /** This is the current version's commit. It is absent until the starting point is stored. */
  head: z.hash("sha1").optional(),
  start: AppStart.optional(),
  conversation: Conversation.optional(),
  data: StoredData.optional(),
});
export type OpenCommand = z.infer<typeof OpenCommand>;

/** Every command may arrive more than once. */
export const HostCommand = z.discriminatedUnion("type", [
  OpenCommand,
  /** The dev server restarts whenever `generation` changes. */
  z.object({ type: z.literal("set_server"), run: z.boolean(), generation: z.number() }),
  z.object({ type: z.literal("run_turn"), turn: TurnAssignment }),
  /** The job is decoded separately, so that a bad job does not fail the whole frame. */
  z.object({ type: z.literal("run_job"), id: z.string(), job: z.unknown() }),
  z.object({ type: z.literal("stop_turn"), turnId: z.string() }),
  Answer.extend({ type: z.literal("answer") }),
  /** This starts the project's own checks in the background, if `commit` is still the current version. */
  z.object({ type: z.literal("run_checks"), commit: z.hash("sha1") }),
  /** This names the valid review link and the revoked member addresses. The host closes revoked connections. */
  z.object({
    type: z.literal("set_review"),
    grant: z.string().nullable(),
    ended: z.array(z.string()),
    /** These files are never served to a reviewer. */
    keptBack: z.array(z.string()),
  }),
  z.object({ type: z.literal("keep_awake") }),
  TurnAssignment.pick({ visitor: true, pagePath: true, viewId: true, viewport: true }).extend({
    type: z.literal("prepare"),
  }),
  z.object({ type: z.literal("page_error"), message: z.string() }),
  z.object({ type: z.literal("ack"), seq: z.number() }),
]);
export type HostCommand = z.infer<typeof HostCommand>;

export const HostEvent = z.discriminatedUnion("type", [
  z.object({ type: z.literal("base_saved"), checkpoint: Checkpoint, whyNotLatest: z.string().optional() }),
  z.object({ type: z.literal("open_failed"), detail: z.string() }),
  z.object({ type: z.literal("server_state"), state: ServerState, generation: z.number() }),
  /** The host asks to be released. The session object ignores this if a turn has just begun. */
  z.object({ type: z.literal("sleepy") }),
  z.object({
    type: z.literal("job_ended"),
    id: z.string(),
    result: z.unknown().optional(),
    error: ErrorBody.optional(),
  }),
  z.object({ type: z.literal("data_stored"), data: StoredData }),
  z.object({ type: z.literal("data_trouble"), trouble: DataError }),
  z.object({ type: z.literal("file_change"), change: FileChange }),
  /** More pages were checked after a version's reply. The verdict replaces the old one, and the pictures are added. */
  z.object({
    type: z.literal("check_continued"),
    commit: z.hash("sha1"),
    verdict: Verdict,
    pictures: z.array(PagePictures),
  }),
  /** The owner's preview hit an error that was not seen in any earlier version. */
  z.object({ type: z.literal("error_seen"), commit: z.hash("sha1"), message: z.string() }),
  z.object({ type: z.literal("checks_run"), commit: z.hash("sha1"), runs: z.array(CheckRun) }),
  z.object({ type: z.literal("turn_step"), turnId: z.string(), text: z.string() }),
  BrowserView.extend({ type: z.literal("browser_view"), turnId: z.string() }),
  z.object({ type: z.literal("asked"), turnId: z.string(), askId: z.uuid(), text: z.string(), ask: Ask }),
  z.object({
    type: z.literal("turn_progress"),
    turnId: z.string(),
    status: ProgressStatus,
    detail: z.string().nullable(),
    /** This is reported at once, since a host that is lost never sends `turn_ended`. */
    modelAnswered: z.boolean().optional(),
  }),
  z.object({
    type: z.literal("turn_ended"),
    turnId: z.string(),
    outcome: TurnOutcome,
    modelAnswered: z.boolean(),
    usage: Usage.optional(),
    /** These are the ids of the questions whose answers reached the model. */
    heard: z.array(z.string()).optional(),
    conversation: Conversation.optional(),
  }),
]);
export type HostEvent = z.infer<typeof HostEvent>;

export const NumberedEvent = z.object({ seq: z.int().positive(), event: HostEvent });
export type NumberedEvent = z.infer<typeof NumberedEvent>;
