import * as z from "zod";
import { Conversation, ProjectId, type StoredData } from "../protocol/checkpoints.ts";
import { Guidance, NO_GUIDANCE } from "../protocol/guidance.ts";
import { AppStart } from "../protocol/host-frames.ts";
import { ImportSource } from "../protocol/projects.ts";
import { Template } from "../protocol/sessions.ts";
import type { ProjectCopy } from "./project-values.ts";
import { Stored } from "./stored.ts";
import type { StoredVersion } from "./version-history.ts";

const SessionInfo = z.object({ id: z.string(), template: Template });
export type SessionInfo = z.infer<typeof SessionInfo>;

/** The session's app, and which of its projects that is. */
const AppLink = z.object({ id: z.string(), project: ProjectId });
export type AppLink = z.infer<typeof AppLink>;

const PendingStart = AppStart.extend({ source: ImportSource, whyNotLatest: z.string().optional() });
export type PendingStart = z.infer<typeof PendingStart>;

/** What a session begins with, when it comes from another's version or from an app. */
export type SessionContents = {
  versions?: StoredVersion[];
  projects?: ProjectCopy[];
  guidance?: Guidance;
  app?: AppLink | undefined;
  start?: PendingStart;
  data?: StoredData | undefined;
};

/** What Codex knows: its conversation, and the last version that existed when it worked. */
const CodexMemory = z.object({ conversation: Conversation.optional(), seenVersionId: z.number() });
export type CodexMemory = z.infer<typeof CodexMemory>;

// Made once: an object that wakes would spend longer on these than on its message.
const SCHEMAS = {
  info: SessionInfo.optional(),
  isUnlisted: z.literal(true).optional(),
  memory: CodexMemory.default({ seenVersionId: 0 }),
  guidance: Guidance.default(NO_GUIDANCE),
  app: AppLink.optional(),
  newAppId: z.string().optional(),
  start: PendingStart.optional(),
};

export const sessionValues = (kv: SyncKvStorage) => ({
  /** Undefined before creation and after deletion. */
  info: new Stored(kv, "info", SCHEMAS.info),
  /** From creation until the session is known to be in its owner's list. */
  isUnlisted: new Stored(kv, "unlisted", SCHEMAS.isUnlisted),
  memory: new Stored(kv, "codex-memory", SCHEMAS.memory),
  /** Counts only while the session has no app. */
  guidance: new Stored(kv, "guidance", SCHEMAS.guidance),
  app: new Stored(kv, "app", SCHEMAS.app),
  /** While an app is being made, so that a second attempt finishes the same one. */
  newAppId: new Stored(kv, "new-app-id", SCHEMAS.newAppId),
  /** Until a new change's first version is recorded. */
  start: new Stored(kv, "start", SCHEMAS.start),
});
