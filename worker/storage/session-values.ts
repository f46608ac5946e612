import * as z from "zod";
import { KeptTest } from "../protocol/api/acceptance-tests.ts";
import { ImportSource } from "../protocol/api/projects.ts";
import { Template } from "../protocol/api/sessions.ts";
import { Conversation, type StoredData } from "../protocol/host/checkpoints.ts";
import { AppStart } from "../protocol/host/frames.ts";
import { Stored } from "./stored.ts";
import type { StoredVersion } from "./version-history.ts";

export const SessionInfo = z.object({ id: z.string(), template: Template });
export type SessionInfo = z.infer<typeof SessionInfo>;

const PendingStart = AppStart.extend({ source: ImportSource, whyNotLatest: z.string().optional() });
export type PendingStart = z.infer<typeof PendingStart>;

/** `removed` and `given` are the ids of the tests that someone has removed, and that the app has been given. */
const OwnTests = z.object({ recorded: z.array(KeptTest), removed: z.array(z.string()), given: z.array(z.string()) });
export type OwnTests = z.infer<typeof OwnTests>;

/** A session starts with these contents when it is forked from a version or created from an app. */
export type SessionContents = {
  versions?: StoredVersion[];
  start?: PendingStart;
  tests?: OwnTests;
  data?: StoredData | undefined;
};

/** Records what Codex knows: its conversation, and the last version that existed when it worked. */
const CodexMemory = z.object({ conversation: Conversation.optional(), seenVersionId: z.number() });
export type CodexMemory = z.infer<typeof CodexMemory>;

export const sessionValues = (kv: SyncKvStorage) => ({
  /** The info is undefined before creation and after deletion. */
  info: new Stored(kv, "info", SessionInfo.optional()),
  /** This is set from creation until the session is known to be listed in D1. */
  isUnlisted: new Stored(kv, "unlisted", z.literal(true).optional()),
  memory: new Stored(kv, "codex-memory", CodexMemory.default({ seenVersionId: 0 })),
  /** This names the app's object. Until an import, that object is private to the session and shares its id. */
  appId: new Stored(kv, "app-id", z.string()),
  /** This is set until a new change's first version is recorded. */
  start: new Stored(kv, "start", PendingStart.optional()),
  tests: new Stored(kv, "tests", OwnTests.default({ recorded: [], removed: [], given: [] })),
});
