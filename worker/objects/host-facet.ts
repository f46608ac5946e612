import { requireMaker } from "../db/sessions.ts";
import { staleLease } from "../host/host-link.ts";
import { SessionFacet } from "./session-facet.ts";

/** Answers a host's calls about the session that it runs. */
export class HostFacet extends SessionFacet {
  /** Throws for a stale lease. Otherwise it returns the running turn's id, if any. */
  checkLease(lease: number) {
    if (!this.parts.link.holdsLease(lease)) throw staleLease();
    return this.parts.turns.runningTurnId;
  }

  /** Returns the user whose credentials a turn uses, and its run, or undefined unless that turn is running. */
  actingUser(turnId: string) {
    const running = this.parts.queue.running();
    return running?.id === turnId ? { userId: running.author.id, runId: this.parts.link.runId ?? "" } : undefined;
  }

  /** Returns the git token for an import, for a new change's first version, or for the running update. */
  async upstreamToken(url: string) {
    const { firstVersion, importing, queue, updates, info } = this.parts;
    if (firstVersion.isFetching(url)) return updates.tokenFor((await requireMaker(info.id)).maker.id, url);
    const author = queue.runningTask()?.type === "update" ? queue.running()?.author : undefined;
    return author ? updates.tokenFor(author.id, url) : importing.tokenFor(url);
  }

  /** Returns the tests that the running turn's result must pass. */
  tests() {
    const task = this.parts.queue.runningTask();
    return this.parts.tests.list(task?.type === "undo" ? task.versionId : undefined);
  }

  adoptVariables(found: Record<string, string>) {
    return this.parts.importing.keepVariables(found);
  }
}
