import * as z from "zod";
import { Attachment } from "./attachments.ts";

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

/** How far a project's databases have been set up. A schema stands for one state of its migration files. */
export const DatabaseProgress = z.object({ schema: z.hex(), isMigrated: z.boolean(), isSeeded: z.boolean() });
export type DatabaseProgress = z.infer<typeof DatabaseProgress>;

/** What the app had saved while it ran `commit`, as a gzipped tar file. */
export const StoredData = z.object({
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
