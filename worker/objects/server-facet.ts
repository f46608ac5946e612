import type { ServerAction } from "../host/server-control.ts";
import { inBackground } from "../lib/log.ts";
import { SessionFacet } from "./session-facet.ts";

/** A session's dev server, and the host that runs it. */
export class ServerFacet extends SessionFacet {
  /** A list leaves the session be, a poll brings back a lost host, and a visit also ends a sleep. */
  status(purpose: "list" | "poll" | "visit") {
    const { server } = this.parts;
    if (purpose === "visit") server.watched();
    if (purpose === "poll") void server.wake({ evenIfAsleep: false });
    return server.status();
  }

  control(action: ServerAction) {
    return this.parts.controlServer(action);
  }

  /** Follows a change of the app's settings. A server that was stopped on purpose stays so. */
  async restartIfLive() {
    const { link, server } = this.parts;
    if (link.isConnected && server.status().status !== "stopped") await this.control("restart");
  }

  /** For a question that only a host with the workspace open can answer. */
  attachHost() {
    return this.parts.link.attach();
  }

  attachIdleHost() {
    this.parts.turns.requireIdle();
    return this.attachHost();
  }

  /** For a load balancer that does not find the host that holds the session. Moving a turn would run it again. */
  followBalancer() {
    const { turns, server, link, info } = this.parts;
    if (!turns.runningTurnId && server.status().running) inBackground(info.id, link.attachAgain());
  }
}
