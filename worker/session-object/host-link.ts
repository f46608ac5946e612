import * as z from "zod";
import { callHost } from "../host/client.ts";
import { signLease } from "../host/lease.ts";
import { CloseCode } from "../protocol/frames.ts";
import { type Attach, HOST_PING_MS, type HostCommand } from "../protocol/host.ts";
import { HostAdmission } from "./admission.ts";
import { Stored } from "./storage.ts";

const State = z.object({
  issuedLease: z.number(),
  /** Leases below this are fenced off. It rises only when a newer one connects, so a failed attach costs nothing. */
  activeLease: z.number(),
  runId: z.string().nullable(),
  lastEventSeq: z.number(),
  connectedAt: z.number(),
});
const NEVER_ATTACHED = { issuedLease: 0, activeLease: 0, runId: null, lastEventSeq: 0, connectedAt: 0 };

/** The session's side of its one socket to a sandbox host. */
export class HostLink {
  private readonly state;
  private attaching: Promise<void> | undefined;

  constructor(
    private readonly ctx: DurableObjectState,
    private readonly sessionId: string,
  ) {
    this.state = new Stored(ctx.storage.kv, "host-link", State.default(NEVER_ATTACHED));
  }

  get isConnected(): boolean {
    return this.socket() !== undefined;
  }

  /** Resolves once a host has dialled in, and throws when none does. */
  async attach(): Promise<void> {
    if (this.isConnected) return;
    this.attaching ??= this.sendAttach().finally(() => {
      this.attaching = undefined;
    });
    return this.attaching;
  }

  holdsLease(lease: number): boolean {
    return lease >= this.state.get().activeLease;
  }

  /** Makes this the current host, and says whether it begins a new run. */
  admit({ lease, runId }: HostAdmission): boolean {
    const state = this.state.get();
    const isNewRun = runId !== state.runId;
    this.closeSockets();
    const lastEventSeq = isNewRun ? 0 : state.lastEventSeq;
    this.state.update({ activeLease: lease, runId, lastEventSeq, connectedAt: Date.now() });
    return isNewRun;
  }

  /** Fences off the current run and any attach under way. Whoever attaches next rebuilds from the checkpoints. */
  abandonRun() {
    const nextLease = this.state.get().issuedLease + 1;
    this.state.update({ activeLease: nextLease, runId: null });
    this.closeSockets();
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

  /** With no host this does nothing: all that a host must know is sent again when one connects. */
  send(command: HostCommand) {
    this.socket()?.send(JSON.stringify(command));
  }

  private async sendAttach() {
    const { issuedLease, runId } = this.state.get();
    const lease = issuedLease + 1;
    this.state.update({ issuedLease: lease });
    const input: Attach = { token: await signLease({ sessionId: this.sessionId, lease }), runId };
    await callHost({ method: "POST", path: "/attach", sessionId: this.sessionId, input }, z.unknown());
  }

  private socket(): WebSocket | undefined {
    return this.ctx.getWebSockets("host").find((socket) => {
      const lastPing = this.ctx.getWebSocketAutoResponseTimestamp(socket)?.getTime() ?? 0;
      const isAlive = Date.now() - Math.max(lastPing, this.state.get().connectedAt) < 3 * HOST_PING_MS;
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
