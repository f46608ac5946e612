import { randomUUID } from "node:crypto";
import { existsSync, renameSync, symlinkSync } from "node:fs";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import { foldersAt, sessionFolders } from "./folders.ts";
import { HostSession } from "./host-session.ts";
import type { HostContext } from "./workspace.ts";

/** The delay leaves the cores to the visitor who has just taken a copy. */
const REPLACE_AFTER_MS = 8_000;

/** With two copies, a visitor who comes right after another finds one too. */
const COPIES = 2;

/** Keeps copies of the demo running, which belong to nobody until a new session takes one. */
export class ReadyWorkspace {
  private readonly host: HostContext;
  private readonly folder: string;
  private waiting: HostSession[] = [];
  private timer: NodeJS.Timeout | undefined;

  constructor(host: HostContext) {
    this.host = host;
    this.folder = join(host.hostFolder, "ready");
  }

  async start() {
    await rm(this.folder, { recursive: true, force: true });
    // Taking a copy renames its folder, which running processes tolerate only inside a sandbox.
    if (this.host.settings.READY_WORKSPACE && this.host.machine.isolation.isolated) this.prepare();
  }

  /** Returns undefined if no copy is running, or if the session already has files here. */
  take(id: string): HostSession | undefined {
    const session = this.waiting.find(({ workspace }) => workspace.app.server.app);
    const { root } = sessionFolders(this.host.hostFolder, id);
    if (!session || existsSync(root)) return undefined;
    // The link lets the session's components keep using the old path for this run.
    renameSync(session.folders.root, root);
    symlinkSync(root, session.folders.root);
    this.waiting = this.waiting.filter((other) => other !== session);
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.prepare(), REPLACE_AFTER_MS);
    return session;
  }

  async close() {
    clearTimeout(this.timer);
    await Promise.all(this.waiting.map((session) => session.close()));
  }

  private prepare() {
    while (this.waiting.length < COPIES) {
      const session = new HostSession(this.host, foldersAt(join(this.folder, randomUUID()), this.host.hostFolder));
      this.waiting.push(session);
      session.startAhead("airbnb-clone");
    }
  }
}
