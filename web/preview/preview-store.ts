import { proxy } from "valtio/vanilla";
import type * as z from "zod";
import { type PreviewClientFrame, PreviewServerFrame } from "../../worker/protocol/api/frames.ts";
import type {
  BridgeMessage,
  FileChange,
  ServerAction,
  ServerStatus,
  StartPhase,
} from "../../worker/protocol/api/preview.ts";
import type { UpdateProjectSettings } from "../../worker/protocol/api/projects.ts";
import { errorText } from "../lib/api-error.ts";
import { Channel, type LinkState, type Socket, type SocketEvents } from "../lib/channel.ts";
import { type Clock, Timer } from "../lib/clock.ts";
import { ErrorReporter } from "./error-reporter.ts";
import type { FrameStore } from "./frame-store.ts";
import { showsApp } from "./preview-rules.ts";
import { withPhase } from "./start-steps.ts";

const STATUS_POLL_MS = 3_000;
const MAX_RETRY_DELAY_MS = 10_000;
const KEPT_CHANGES = 5;

export const FAILURE_TEXT: Record<ServerAction, string> = {
  start: "Failed to start development server",
  stop: "Failed to stop development server",
  restart: "Failed to restart development server",
};

export interface PreviewDeps {
  clock: Clock;
  /** Tells whether the user can see this tab. */
  isVisible(): boolean;
  connect(events: SocketEvents): Socket;
  /** This is also called for each new socket, since changes may have been missed. */
  onCommentsChanged(): void;
  http: {
    status(): Promise<ServerStatus>;
    act(action: ServerAction): Promise<ServerStatus & { success: boolean }>;
  };
}

interface PreviewState {
  server: ServerStatus | null;
  /** These are the phases of the start that is under way, oldest first. */
  phases: StartPhase[];
  /** This is true if the start that is under way wakes a sleeping session. */
  waking: boolean;
  busy: ServerAction | null;
  error: string | null;
  link: LinkState;
  /** The newest change comes first. */
  changes: (FileChange & { id: number })[];
}

/** Holds the state of one session's development server, as the socket and the poll report it. */
export class PreviewStore {
  readonly state = proxy<PreviewState>({
    server: null,
    phases: [],
    waking: false,
    busy: null,
    error: null,
    link: "connecting",
    changes: [],
  });
  readonly frame: FrameStore;
  readonly #deps: PreviewDeps;
  readonly #channel: Channel<PreviewServerFrame>;
  readonly #poll: Timer;
  readonly #errors: ErrorReporter;
  /** This counts reports, so that a slow answer cannot overwrite a newer one and look like a restart. */
  #revision = 0;
  #mayAutoStart = true;

  constructor(deps: PreviewDeps, frame: FrameStore) {
    this.frame = frame;
    this.#deps = deps;
    this.#poll = new Timer(deps.clock);
    this.#errors = new ErrorReporter(deps.clock, (message) => this.#send({ type: "page_error", data: { message } }));
    this.#channel = new Channel({
      clock: deps.clock,
      schema: PreviewServerFrame,
      maxRetryDelayMs: MAX_RETRY_DELAY_MS,
      isWatched: deps.isVisible,
      connect: deps.connect,
      onFrame: (received) => this.#onFrame(received),
      onState: (link) => {
        this.state.link = link;
      },
    });
  }

  start() {
    this.#channel.open();
    this.#poll.repeat(STATUS_POLL_MS, () => this.#pollStatus());
    void this.refresh();
  }

  stop() {
    this.#revision++;
    this.#channel.close();
    this.#poll.clear();
    this.#errors.clear();
    this.frame.dispose();
  }

  wake() {
    this.#channel.wake();
    this.#pollStatus();
  }

  onBridgeMessage(message: BridgeMessage) {
    this.frame.onBridgeMessage(message);
    if (message.type === "reshape:error") this.#errors.report(message.message);
    if (message.type === "reshape:loaded") this.#errors.clear();
  }

  async refresh() {
    const revision = this.#revision;
    const server = await this.#deps.http.status().catch(() => null);
    if (revision !== this.#revision) return;
    // A failed poll says nothing about the app, so the last known status stands.
    if (server) this.#onStatus(server);
    else if (this.#mayAutoStart) await this.act("start");
  }

  refreshAfterTurn() {
    if (showsApp(this.state.server)) this.frame.reloadIfBroken();
    return this.refresh();
  }

  onSettingsSaved(changes: UpdateProjectSettings) {
    if (changes.root !== undefined) this.frame.goHome();
    return this.refresh();
  }

  async act(action: ServerAction) {
    this.#mayAutoStart = false;
    this.state.busy = action;
    this.state.error = null;
    const revision = ++this.#revision;
    try {
      const { success, ...server } = await this.#deps.http.act(action);
      if (revision === this.#revision) this.#onStatus(server);
      // A status of "error" has a screen of its own.
      if (!success) this.#fail(server.status === "error" ? null : (server.error ?? FAILURE_TEXT[action]));
    } catch (error) {
      this.#fail(errorText(error, FAILURE_TEXT[action]));
    }
  }

  dismissError() {
    this.state.error = null;
  }

  #fail(text: string | null) {
    this.state.busy = null;
    this.state.error = text;
  }

  #send(frame: z.input<typeof PreviewClientFrame>) {
    this.#channel.send(JSON.stringify(frame));
  }

  #pollStatus() {
    if (this.#deps.isVisible()) void this.refresh();
  }

  #onStatus(server: ServerStatus) {
    this.#revision++;
    const cameUp = showsApp(server) && !showsApp(this.state.server);
    // A change of role revokes the address that the page was loaded from.
    const hasMoved = showsApp(server) && server.preview_url !== this.state.server?.preview_url;
    this.state.server = server;
    this.state.phases = withPhase(this.state.phases, server.phase);
    this.state.waking = server.asleep === true || (this.state.waking && server.status === "starting");
    if (!showsApp(server)) this.frame.unload();
    if (server.status !== "starting") this.state.busy = null;
    if (cameUp || hasMoved) {
      this.state.error = null;
      this.frame.followProject(server.is_imported === true);
      this.frame.reload();
    }
    if (this.#mayAutoStart && server.status === "stopped") void this.act("start");
    this.#mayAutoStart = false;
  }

  #onFrame(frame: PreviewServerFrame) {
    if (frame.type === "server_status") this.#onStatus(frame.data);
    if (["comments_changed", "connection_established"].includes(frame.type)) this.#deps.onCommentsChanged();
    if (frame.type !== "file_change") return;
    this.#errors.clear();
    const { changes, server } = this.state;
    this.state.changes = [{ ...frame.data, id: (changes[0]?.id ?? 0) + 1 }, ...changes].slice(0, KEPT_CHANGES);
    if (frame.data.should_reload && showsApp(server)) this.frame.reloadSoon();
  }
}
