import * as z from "zod";
import { Conversation, type StoredData } from "../protocol/checkpoints.ts";
import { AppStart } from "../protocol/host-frames.ts";
import { ImportSource } from "../protocol/projects.ts";
import { Template } from "../protocol/sessions.ts";
import { Stored } from "./stored.ts";
import type { StoredVersion } from "./version-history.ts";

const SessionInfo = z.object({ id: z.string(), template: Template });
export type SessionInfo = z.infer<typeof SessionInfo>;

const PendingStart = AppStart.extend({ source: ImportSource, whyNotLatest: z.string().optional() });
export type PendingStart = z.infer<typeof PendingStart>;

/** What a session begins with, when it comes from another's version or from an app. */
export type SessionContents = {
  versions?: StoredVersion[];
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
  appId: z.string(),
  start: PendingStart.optional(),
};

export const sessionValues = (kv: SyncKvStorage) => ({
  /** Undefined before creation and after deletion. */
  info: new Stored(kv, "info", SCHEMAS.info),
  /** From creation until the session is known to be in its owner's list. */
  isUnlisted: new Stored(kv, "unlisted", SCHEMAS.isUnlisted),
  memory: new Stored(kv, "codex-memory", SCHEMAS.memory),
  /** Names the app's object. Until an import, that is the session's alone, and has the session's own id. */
  appId: new Stored(kv, "app-id", SCHEMAS.appId),
  /** Until a new change's first version is recorded. */
  start: new Stored(kv, "start", SCHEMAS.start),
});
