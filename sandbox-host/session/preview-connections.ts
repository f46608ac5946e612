import type { Writable } from "node:stream";
import type { SignedRequest } from "../../worker/protocol/host/calls.ts";
import type { HostCommand } from "../../worker/protocol/host/frames.ts";

type Grants = Extract<HostCommand, { type: "set_review" }>;
type Ticket = Pick<SignedRequest, "reviewGrant" | "memberGrant">;

/** Tracks the open responses and sockets of a session's preview addresses, so that revoking one closes them. */
export class PreviewConnections {
  private grants: Pick<Grants, "grant" | "ended"> = { grant: null, ended: [] };
  private readonly open = new Map<Writable, Ticket>();

  allow(grants: Grants) {
    this.grants = grants;
    for (const [connection, ticket] of this.open) if (!this.isGood(ticket)) connection.destroy();
  }

  /** Refuses a request that the Worker signed just before its address was revoked. */
  admit(ticket: Ticket, connection: Writable): boolean {
    if (!this.isGood(ticket) || connection.destroyed) return false;
    this.open.set(connection, ticket);
    connection.once("close", () => this.open.delete(connection));
    return true;
  }

  private isGood({ reviewGrant, memberGrant = "" }: Ticket) {
    return reviewGrant ? reviewGrant === this.grants.grant : !this.grants.ended.includes(memberGrant);
  }
}
