import { randomUUID } from "node:crypto";
import { mkdir, writeFile } from "node:fs/promises";
import PQueue from "p-queue";
import type { HostEvent, OpenCommand, TurnRequest } from "../../worker/protocol/host.ts";
import { Agent } from "../codex/agent.ts";
import { DevServer } from "../dev-server/dev-server.ts";
import type { Machine } from "../isolation/probe.ts";
import { log } from "../log.ts";
import { runTurn } from "../turns/run-turn.ts";
import { Files } from "../workspace/files.ts";
import { Git } from "../workspace/git.ts";
import { History } from "../workspace/history.ts";
import { BlobStore } from "./blob-store.ts";
import { prepareFolders, type SessionFolders } from "./folders.ts";
import { WorkerApi } from "./worker-api.ts";
import { type Command, WorkerLink } from "./worker-link.ts";

export type SessionOptions = {
  id: string;
  token: string;
  publicUrl: string;
  machine: Machine;
  folders: SessionFolders;
  onDismissed(reason: "deleted" | "released"): void;
};

/** One run of a session on this host: its workspace, dev server and Codex. */
export class HostSession {
  readonly runId = randomUUID();
  readonly log;
  readonly api;
  readonly files;
  readonly history;
  readonly agent;
  readonly devServer;
  private readonly folders;
  private readonly link;
  private readonly closed = new AbortController();
  /** Opening and turns all change the workspace, so they take turns. */
  private readonly work = new PQueue({ concurrency: 1 });
  private readonly turns = new Map<string, AbortController>();
  private readonly filesInPlace = Promise.withResolvers<void>();
  private openState: "new" | "opened" | "failed" = "new";

  constructor({ id, token, publicUrl, machine, folders, onDismissed }: SessionOptions) {
    this.log = log.child({ sessionId: id });
    this.folders = folders;
    this.api = new WorkerApi(publicUrl, token, this.closed.signal);
    const blobs = new BlobStore(this.api);
    const git = new Git(machine.isolation, folders);
    this.files = new Files(git);
    this.history = new History(git, blobs);
    this.agent = new Agent(machine, folders, blobs);
    this.devServer = new DevServer(machine.isolation, folders, this.whenOpen, (event) => this.emit(event));
    this.link = new WorkerLink(this.api, this.runId, { onCommand: (command) => this.obey(command), onDismissed });
    this.whenOpen.catch(() => {});
  }

  get whenOpen(): Promise<void> {
    return this.filesInPlace.promise;
  }

  /** Resolves once the session's object has answered. */
  async connect(token: string) {
    this.api.token = token;
    await this.link.connect();
  }

  async rememberLease() {
    await mkdir(this.folders.root, { recursive: true });
    await writeFile(this.folders.leaseFile, this.api.token);
  }

  emit(event: HostEvent) {
    this.link.emit(event);
  }

  async close() {
    this.link.close();
    this.closed.abort();
    this.filesInPlace.reject(new Error("The session was closed"));
    await this.devServer.close();
    await this.work.onIdle();
    await this.agent.stop();
  }

  private obey(command: Command) {
    switch (command.type) {
      case "open":
        if (this.openState === "new") void this.work.add(() => this.open(command));
        return;
      case "set_server":
        return this.devServer.set(command);
      case "run_turn":
        return this.startTurn(command.turn);
      case "stop_turn":
        return this.turns.get(command.turnId)?.abort();
    }
  }

  private async open({ template, checkpoints, conversation }: OpenCommand) {
    if (this.openState !== "new") return;
    this.openState = "opened";
    this.agent.remember(conversation);
    try {
      await prepareFolders(this.folders);
      if (checkpoints.length > 0) await this.history.restore(checkpoints);
      const base = checkpoints.length > 0 ? undefined : await this.history.createFrom(template);
      // The dev server starts while the first commit is being stored.
      this.filesInPlace.resolve();
      if (base) this.emit({ type: "base_saved", checkpoint: await this.history.store(base) });
    } catch (error) {
      this.openState = "failed";
      this.filesInPlace.reject(error);
      if (!this.closed.signal.aborted) this.log.error({ err: error }, "Could not open a workspace");
      this.emit({
        type: "open_failed",
        detail: "The project's files could not be loaded. The host's log has the cause.",
      });
    }
  }

  private startTurn(turn: TurnRequest) {
    if (this.turns.has(turn.id)) return;
    const stop = new AbortController();
    this.turns.set(turn.id, stop);
    void this.work.add(async () => {
      if (this.openState === "failed" || this.closed.signal.aborted) return;
      this.emit(await runTurn(this, turn, AbortSignal.any([stop.signal, this.closed.signal])));
    });
  }
}
