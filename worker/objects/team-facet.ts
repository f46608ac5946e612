import { RpcTarget } from "cloudflare:workers";
import { sessionNotFound } from "../db/sessions.ts";
import type { Actor, Role } from "../protocol/api/team.ts";
import { frameOf, signedOut } from "../sockets/clients.ts";
import type { SessionParts } from "./session-parts.ts";

/** Tells a session of changes to its app and members. These calls are broadcast, so a deleted session ignores them. */
export class TeamFacet extends RpcTarget {
  constructor(private readonly parts: SessionParts | undefined) {
    super();
  }

  /** Makes open tabs fetch the session and its app again. */
  announceChange() {
    this.parts?.clients.toChat({ type: "session_changed", data: {} });
  }

  /** A null role means that the user is no longer a member. */
  async enforceRole(userId: string, role: Role | null, endedLabel?: string) {
    if (!this.parts) return;
    const { clients, inbox, sharing, builds } = this.parts;
    const isOutdated = ({ id, role: admitted }: Actor) =>
      id === userId && (admitted !== role || endedLabel !== undefined);
    clients.disconnect(role ? undefined : sessionNotFound(), ({ actor }) => isOutdated(actor));
    inbox.enforceRole(userId, role);
    if (endedLabel) sharing.end(endedLabel);
    if (!role) await builds.closeAddresses();
  }

  /** Replaces the review link, which a departing member may have copied. Returns false if none was replaced. */
  async replaceReviewLink(leaver: string, leftAt = Infinity) {
    if (!this.parts) return false;
    const { sharing, offers, log, clients } = this.parts;
    if (Date.parse(sharing.replacedAt ?? "") >= leftAt) return false;
    if (!(await sharing.replace())) return false;
    await offers.replaceAddresses();
    const content = `The review link was replaced, because ${leaver} has lost access and may have had it. Reviewers need the new one, which is under Share.`;
    clients.toChat(frameOf(log.append({ role: "system", content })));
    return true;
  }

  /** `endedLabel` is the user's preview address, if that was revoked too. Their other tabs then fetch the new one. */
  signOut(userId: string, onlySignInId: string | undefined, endedLabel: string | undefined) {
    if (!this.parts) return;
    const { clients, sharing } = this.parts;
    clients.disconnect(
      signedOut(),
      ({ actor, signInId }) => actor.id === userId && signInId === (onlySignInId ?? signInId),
    );
    if (!endedLabel) return;
    clients.disconnect(undefined, ({ actor, channel }) => actor.id === userId && channel === "preview");
    sharing.end(endedLabel);
  }
}
