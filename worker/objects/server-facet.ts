import { inBackground } from "../lib/log.ts";
import type { ServerAction } from "../protocol/api/preview.ts";
import { SessionFacet } from "./session-facet.ts";

/** Controls a session's dev server and the host that runs it. */
export class ServerFacet extends SessionFacet {
  /** "list" only reads the status, "poll" also replaces a lost host, and "visit" also wakes a sleeping session. */
  status(purpose: "list" | "poll" | "visit") {
    const { server } = this.parts;
    if (purpose === "visit") server.watched();
    if (purpose === "poll") void server.wake({ evenIfAsleep: false });
    return server.status();
  }

  control(action: ServerAction) {
    return this.parts.controlServer(action);
  }

  /** Restarts the server after a settings change, unless it was stopped on purpose. */
  async restartIfLive() {
    const { link, server } = this.parts;
    if (link.isConnected && server.status().status !== "stopped") await this.control("restart");
  }

  /** Call this before a request that only a host with the workspace open can answer. */
  attachHost() {
    return this.parts.link.attach();
  }

  attachIdleHost() {
    this.parts.turns.requireIdle();
    return this.attachHost();
  }

  /** Moves the session to the host that the load balancer now picks. A running turn stays, as it would run again. */
  followBalancer() {
    const { turns, server, link, info } = this.parts;
    if (!turns.runningTurnId && server.status().running) inBackground(info.id, link.attachAgain());
  }
}
