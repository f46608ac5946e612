import * as z from "zod";
import { logInfo } from "../lib/log.ts";
import { CloseCode } from "../protocol/api/frames.ts";
import { AppError } from "../protocol/common/errors.ts";
import { type Attach, HOST_LOST_MS } from "../protocol/host/calls.ts";
import type { HostCommand } from "../protocol/host/frames.ts";
import { HostAdmission } from "../sockets/admission.ts";
import { Stored } from "../storage/stored.ts";
import { callHost } from "./client.ts";
import { signLease } from "./lease.ts";

const State = z.object({
  issuedLease: z.number(),
  /** Lower leases are fenced off. This rises only when a newer lease connects, so a failed attach is harmless. */
  activeLease: z.number(),
  /** Leases up to this one were issued before the current run began, so they may try to resume an earlier run. */
  outdatedLease: z.number().default(0),
  runId: z.string().nullable(),
  lastEventSeq: z.number(),
  connectedAt: z.number(),
});
const NEVER_ATTACHED = {
  issuedLease: 0,
  activeLease: 0,
  outdatedLease: 0,
  runId: null,
  lastEventSeq: 0,
  connectedAt: 0,
};

export const staleLease = () => new AppError("conflict", "Another host has taken over this session.");

/** Manages the session's side of its one socket to a sandbox host. */
export class HostLink {
  private readonly state;
  private attaching: Promise<void> | undefined;

  constructor(
    private readonly ctx: DurableObjectState,
    private readonly sessionId: string,
    private readonly needs: () => Pick<Attach, "isNewDemo" | "isOverdue">,
  ) {
    this.state = new Stored(ctx.storage.kv, "host-link", State.default(NEVER_ATTACHED));
  }

  get isConnected(): boolean {
    return this.socket() !== undefined;
  }

  get runId() {
    return this.state.get().runId;
  }

  /** Resolves once a host has connected, and throws if none does. */
  async attach(): Promise<void> {
    if (!this.isConnected) await this.attachAgain();
  }

  /** Moves the session to the host that the call reaches. If that is the current host, its run continues. */
  attachAgain(): Promise<void> {
    this.attaching ??= this.sendAttach().finally(() => {
      this.attaching = undefined;
    });
    return this.attaching;
  }

  holdsLease(lease: number): boolean {
    return lease >= this.state.get().activeLease;
  }

  /** Makes the connecting host the current one, and returns whether it begins a new run. */
  admit({ lease, runId }: HostAdmission): boolean {
    const state = this.state.get();
    const isNewRun = runId !== state.runId;
    const fields = { sessionId: this.sessionId, runId, lease };
    // A frozen host may wake up and answer an attach that the load balancer has since given to another host.
    if (!this.holdsLease(lease) || (isNewRun && lease <= state.outdatedLease)) {
      logInfo("Stale host refused", fields);
      throw staleLease();
    }
    if (isNewRun && state.runId) logInfo("Host fenced off", { sessionId: this.sessionId, runId: state.runId });
    logInfo("Host attached", { ...fields, isNewRun });
    this.closeSockets();
    const lastEventSeq = isNewRun ? 0 : state.lastEventSeq;
    const outdatedLease = isNewRun ? state.issuedLease : state.outdatedLease;
    this.state.update({ activeLease: lease, outdatedLease, runId, lastEventSeq, connectedAt: Date.now() });
    return isNewRun;
  }

  /** Fences off the current run and any attach under way. The next host rebuilds from the checkpoints. */
  abandonRun() {
    const { issuedLease, runId } = this.state.get();
    if (runId) logInfo("Host fenced off", { sessionId: this.sessionId, runId });
    this.state.update({ activeLease: issuedLease + 1, runId: null });
    this.closeSockets();
  }

  /** Hosts may hold leases that were issued after a backup was made. None has counted as fast as the clock. */
  outbidEarlierLeases() {
    this.state.update({ issuedLease: Date.now() });
  }

  isCurrent({ lease, runId }: HostAdmission): boolean {
    const state = this.state.get();
    return lease === state.activeLease && runId === state.runId;
  }

  /** Handles each numbered event once, although the host resends until it is acknowledged. */
  receive(seq: number, handle: () => void) {
    if (seq === this.state.get().lastEventSeq + 1) {
      this.state.update({ lastEventSeq: seq });
      handle();
    }
    this.send({ type: "ack", seq: this.state.get().lastEventSeq });
  }

  /** Without a host the command is dropped, because all that a host must know is sent again when it connects. */
  send(command: HostCommand) {
    this.socket()?.send(JSON.stringify(command));
  }

  private async sendAttach() {
    const { issuedLease, runId } = this.state.get();
    const lease = issuedLease + 1;
    this.state.update({ issuedLease: lease });
    const input: Attach = {
      token: await signLease({ sessionId: this.sessionId, lease }),
      runId,
      ...this.needs(),
    };
    await callHost({ method: "POST", path: "/attach", sessionId: this.sessionId, input }, z.unknown());
  }

  private socket(): WebSocket | undefined {
    return this.ctx.getWebSockets("host").find((socket) => {
      const lastPing = this.ctx.getWebSocketAutoResponseTimestamp(socket)?.getTime() ?? 0;
      const isAlive = Date.now() - Math.max(lastPing, this.state.get().connectedAt) < HOST_LOST_MS;
      const isOpen = socket.readyState === WebSocket.OPEN;
      return isOpen && isAlive && this.isCurrent(HostAdmission.parse(socket.deserializeAttachment()));
    });
  }

  private closeSockets() {
    for (const socket of this.ctx.getWebSockets("host")) {
      if (socket.readyState === WebSocket.OPEN) socket.close(CloseCode.replaced, "replaced");
    }
  }
}
