import * as z from "zod";
import { toAppError } from "../http/errors.ts";
import { previewOrigin } from "../preview/addresses.ts";
import { ServerState, type ServerStatus } from "../protocol/preview.ts";
import type { Clients } from "./clients.ts";
import type { HostLink } from "./host-link.ts";
import type { SessionInfo } from "./session.ts";
import { Stored } from "./storage.ts";

export type ServerAction = "start" | "stop" | "restart";

const STOPPED: ServerState = { status: "stopped", port: null, error: null };
const STARTING: ServerState = { status: "starting", port: null, error: null };

const Wish = z.object({ run: z.boolean(), generation: z.number() });

/** Keeps what the user wants of the dev server apart from what the host last reported. */
export class ServerControl {
  private readonly wish;
  private readonly state;

  constructor(
    storage: SyncKvStorage,
    private readonly info: SessionInfo,
    private readonly link: HostLink,
    private readonly clients: Clients,
  ) {
    this.wish = new Stored(storage, "server-wish", Wish.default({ run: false, generation: 0 }));
    this.state = new Stored(storage, "server-state", ServerState.default(STOPPED));
  }

  status(): ServerStatus {
    const state = this.state.get();
    return {
      ...state,
      session_id: this.info.id,
      running: state.status === "running",
      server_info: state.port === null ? null : { port: state.port },
      preview_url: previewOrigin(this.info.previewLabel),
    };
  }

  control(action: ServerAction) {
    const { generation } = this.wish.get();
    const isUp = ["running", "starting"].includes(this.state.get().status);
    if (action === "start" && isUp) return;
    this.wish.set({ run: action !== "stop", generation: generation + 1 });
    this.publish(action === "stop" ? STOPPED : STARTING);
    this.tellHost();
  }

  /** Brings back a server that should be running but whose host went away. */
  async wake() {
    if (!this.wish.get().run || this.link.isConnected) return;
    if (this.state.get().status !== "error") this.publish(STARTING);
    await this.link.attach().catch((error) => {
      if (this.wish.get().run && !this.link.isConnected) this.fail(toAppError(error).message);
    });
  }

  hostConnected(isNewRun: boolean) {
    if (isNewRun && this.wish.get().run) this.publish(STARTING);
    this.tellHost();
  }

  hostLost() {
    if (this.state.get().status !== "error") this.publish(STOPPED);
  }

  /** A report about an earlier wish says nothing about the present one. */
  report(state: ServerState, generation: number) {
    if (generation === this.wish.get().generation) this.publish(state);
  }

  fail(error: string) {
    this.publish({ status: "error", port: null, error });
  }

  private tellHost() {
    this.link.send({ type: "set_server", ...this.wish.get() });
  }

  private publish(state: ServerState) {
    if (JSON.stringify(state) === JSON.stringify(this.state.get())) return;
    this.state.set(state);
    this.clients.toPreview({ type: "server_status", data: this.status() });
  }
}
