import * as z from "zod";
import { Attachment } from "../api/attachments.ts";

export const CHECKPOINT_FORMAT = 1;

export const BlobRef = z.object({ id: z.uuid(), parts: z.int().positive(), sha256: z.hash("sha256") });
export type BlobRef = z.infer<typeof BlobRef>;

/** A checkpoint is a git bundle that holds `commit`, and depends only on the checkpoints before it. */
export const Checkpoint = z.object({ format: z.literal(CHECKPOINT_FORMAT), commit: z.hash("sha1"), bundle: BlobRef });
export type Checkpoint = z.infer<typeof Checkpoint>;

/** This points to Codex's own thread file, gzipped. `path` is relative to Codex's home. */
export const Conversation = z.object({
  format: z.literal(CHECKPOINT_FORMAT),
  threadId: z.string(),
  path: z.string(),
  file: BlobRef,
});
export type Conversation = z.infer<typeof Conversation>;

export const StoredAttachment = Attachment.extend({ file: BlobRef });
export type StoredAttachment = z.infer<typeof StoredAttachment>;

/** Records how far a project's databases are set up. `schema` identifies one state of its migration files. */
export const DatabaseProgress = z.object({
  schema: z.hex(),
  isMigrated: z.boolean(),
  isSeeded: z.boolean(),
  hasSeedFailed: z.boolean().optional(),
  /** A set-up has added these seeds, so they run even on data that has been seeded. */
  newSeeds: z.array(z.string()).optional(),
  /** These are fingerprints of the migration files of `schema`. */
  files: z.array(z.hex()).optional(),
  /** The databases have had these schemas before, the latest last. */
  earlier: z.array(z.hex()).optional(),
});
export type DatabaseProgress = z.infer<typeof DatabaseProgress>;

/** This points to a gzipped tar file of the data that the app had saved while it ran `commit`. */
export const StoredData = z.object({
  commit: z.hash("sha1"),
  file: BlobRef,
  /** The digest tells whether the data has changed since it was stored. */
  digest: z.hash("sha256"),
  /** The app has deleted these source files. */
  deleted: z.array(z.string()),
  databases: DatabaseProgress.optional(),
});
export type StoredData = z.infer<typeof StoredData>;

export const DataError = z.enum(["too_large", "not_stored", "unreadable"]);
export type DataError = z.infer<typeof DataError>;
