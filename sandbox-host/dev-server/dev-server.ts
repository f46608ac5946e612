import { once } from "node:events";
import { setTimeout } from "node:timers/promises";
import PQueue from "p-queue";
import type { HostEvent } from "../../worker/protocol/host.ts";
import type { ServerState } from "../../worker/protocol/preview.ts";
import { Port } from "../../worker/protocol/settings.ts";
import { type Isolation, Service } from "../isolation/sandbox.ts";
import { NODE, SCRIPTS } from "../isolation/tools.ts";
import type { SessionFolders } from "../session/folders.ts";
import { LogTail } from "./log-tail.ts";
import { type PrivateSocket, withPrivateSocket } from "./private-socket.ts";

const START_TIMEOUT_MS = 90_000;

type Wish = { run: boolean; generation: number };
export type PreviewTarget = { socketPath: string; port: number };

/** Keeps a session's dev server as the session's object last wished it. */
export class DevServer {
  readonly logs = new LogTail();
  private readonly isolation: Isolation;
  private readonly folders: SessionFolders;
  private readonly whenOpen: Promise<void>;
  private readonly emit: (event: HostEvent) => void;
  private readonly steps = new PQueue({ concurrency: 1 });
  private wish: Wish | undefined;
  private state: ServerState = { status: "stopped", port: null, error: null };
  private running: [Service, PrivateSocket] | undefined;
  private settled = Promise.withResolvers<void>();

  constructor(
    isolation: Isolation,
    folders: SessionFolders,
    whenOpen: Promise<void>,
    emit: (event: HostEvent) => void,
  ) {
    this.isolation = isolation;
    this.folders = folders;
    this.whenOpen = whenOpen;
    this.emit = emit;
  }

  set(wish: Wish) {
    if (wish.generation === this.wish?.generation) return this.report(this.wish, this.state);
    this.wish = wish;
    this.report(wish, { status: wish.run ? "starting" : "stopped", port: null, error: null });
    this.steps
      .add(() => this.apply(wish))
      .catch((error) => this.fail(wish, `The preview could not start: ${error.message}`));
  }

  /** Waits for a server that is starting, so that a page requested early simply loads. */
  async target(): Promise<PreviewTarget | undefined> {
    if (this.state.status === "starting") await this.settled.promise;
    const { port } = this.state;
    return this.running && port !== null ? { socketPath: this.running[1].path, port } : undefined;
  }

  async close() {
    this.set({ run: false, generation: -1 });
    await this.steps.onIdle();
  }

  private async apply(wish: Wish) {
    const [service, socket] = this.running ?? [];
    this.running = undefined;
    await service?.stop();
    await socket?.remove();
    if (!wish.run) return;
    await this.whenOpen;
    if (wish !== this.wish) return;
    this.running = await withPrivateSocket((listener) => {
      const { isolation, folders } = this;
      const command = [
        isolation.pathOf(NODE),
        `${isolation.pathOf(SCRIPTS)}/serve-vite.mjs`,
        isolation.pathOf(folders.modules),
      ];
      const job = { command, cwd: folders.workspace, mounts: [folders.modules] };
      return new Service(isolation, job, ["pipe", "pipe", "pipe", listener, "pipe"]);
    });
    void this.watch(wish, this.running[0]);
  }

  private async watch(wish: Wish, service: Service) {
    const [, stdout, stderr, , portPipe] = service.child.stdio;
    this.logs.follow(stdout);
    this.logs.follow(stderr);
    const announced = portPipe ? once(portPipe, "data").catch(() => []) : [];
    const first = await Promise.race([announced, service.ended, setTimeout(START_TIMEOUT_MS, "slow", { ref: false })]);
    portPipe?.destroy();
    const port = Array.isArray(first) ? Port.safeParse(String(first[0])).data : undefined;
    if (port) this.report(wish, { status: "running", port, error: null });
    else await service.stop();
    const how = await service.ended;
    const what = first === "slow" ? `did not start within ${START_TIMEOUT_MS / 1_000} seconds` : `stopped (${how})`;
    this.fail(wish, `The development server ${what}. Its log is under Details.`);
  }

  private fail(wish: Wish, error: string) {
    this.report(wish, { status: "error", port: null, error });
  }

  private report(wish: Wish, state: ServerState) {
    if (wish !== this.wish) return;
    this.state = state;
    this.emit({ type: "server_state", state, generation: wish.generation });
    if (state.status === "starting") return;
    this.settled.resolve();
    this.settled = Promise.withResolvers();
  }
}
