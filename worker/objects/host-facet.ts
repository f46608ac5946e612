import { requireMaker } from "../db/sessions.ts";
import { staleLease } from "../host/host-link.ts";
import { SessionFacet } from "./session-facet.ts";

/** What a host asks of the session that it runs. */
export class HostFacet extends SessionFacet {
  /** Returns the running turn's id. */
  checkLease(lease: number) {
    if (!this.parts.link.holdsLease(lease)) throw staleLease();
    return this.parts.turns.runningTurnId;
  }

  /** Whose credentials a turn uses. Undefined unless it is running. */
  actingUserId(turnId: string) {
    const running = this.parts.queue.running();
    return running?.id === turnId ? running.author.id : undefined;
  }

  /** The token for an import, for the first version of a new change, or for the update that is running. */
  async upstreamToken(url: string) {
    const { firstVersion, importing, queue, updates, info } = this.parts;
    if (firstVersion.isFetching(url)) return updates.tokenFor((await requireMaker(info.id)).maker.id, url);
    const author = queue.runningTask()?.type === "update" ? queue.running()?.author : undefined;
    return author ? updates.tokenFor(author.id, url) : importing.tokenFor(url);
  }

  adoptVariables(found: Record<string, string>) {
    return this.parts.importing.keepVariables(found);
  }
}
