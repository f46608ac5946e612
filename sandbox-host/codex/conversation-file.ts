import { mkdir, rm } from "node:fs/promises";
import { relative } from "node:path";
import { Readable } from "node:stream";
import { createGunzip, createGzip } from "node:zlib";
import { CHECKPOINT_FORMAT, type Conversation } from "../../worker/protocol/host/checkpoints.ts";
import { type Isolation, type Mount, runCommand, shell } from "../sandbox/sandbox.ts";
import type { BlobStore } from "../source/blob-store.ts";

export type Thread = { id: string; path: string };

/** Carries Codex's record of its thread between its home folder and R2. */
export class ConversationFile {
  private readonly isolation: Isolation;
  private readonly home: Mount;
  private readonly blobs: BlobStore;

  constructor(isolation: Isolation, home: Mount, blobs: BlobStore) {
    this.isolation = isolation;
    this.home = home;
    this.blobs = blobs;
  }

  async store(thread: Thread): Promise<Conversation> {
    const path = relative(this.isolation.pathOf(this.home), thread.path);
    const reading = runCommand(this.isolation, { command: ["cat", `./${path}`], cwd: this.home }, { buffer: false });
    const [file] = await Promise.all([this.blobs.upload(reading.stdout.compose(createGzip())), reading]);
    return { format: CHECKPOINT_FORMAT, threadId: thread.id, path, file };
  }

  /** Empties the home first, so that Codex remembers what was stored and nothing of a turn that was taken back. */
  async restore(conversation: Conversation | undefined) {
    await rm(this.home.host, { recursive: true, force: true });
    await mkdir(this.home.host);
    if (!conversation) return;
    const input = Readable.from(this.blobs.download(conversation.file), { objectMode: false }).compose(createGunzip());
    const command = shell(`mkdir -p "$(dirname "./$1")"; cat > "./$1"`, conversation.path);
    await runCommand(this.isolation, { command, cwd: this.home }, { input });
  }
}
