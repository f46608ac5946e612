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

/** A session starts with these contents when it is forked from a version or created from an app. */
export type SessionContents = {
  versions?: StoredVersion[];
  start?: PendingStart;
  data?: StoredData | undefined;
};

/** Records what Codex knows: its conversation, and the last version that existed when it worked. */
const CodexMemory = z.object({ conversation: Conversation.optional(), seenVersionId: z.number() });
export type CodexMemory = z.infer<typeof CodexMemory>;

// The schemas are built once, or a waking object would spend longer on them than on its message.
const SCHEMAS = {
  info: SessionInfo.optional(),
  isUnlisted: z.literal(true).optional(),
  memory: CodexMemory.default({ seenVersionId: 0 }),
  appId: z.string(),
  start: PendingStart.optional(),
};

export const sessionValues = (kv: SyncKvStorage) => ({
  /** The info is undefined before creation and after deletion. */
  info: new Stored(kv, "info", SCHEMAS.info),
  /** This is set from creation until the session is known to be listed in D1. */
  isUnlisted: new Stored(kv, "unlisted", SCHEMAS.isUnlisted),
  memory: new Stored(kv, "codex-memory", SCHEMAS.memory),
  /** This names the app's object. Until an import, that object is private to the session and shares its id. */
  appId: new Stored(kv, "app-id", SCHEMAS.appId),
  /** This is set until a new change's first version is recorded. */
  start: new Stored(kv, "start", SCHEMAS.start),
});
