import * as z from "zod";
import { MINUTE_MS } from "../lib/time.ts";
import { Stored } from "../storage/stored.ts";
import type { VersionHistory } from "../storage/version-history.ts";
import { branchOf, destinationOf } from "./destination.ts";
import { GitHub, nameOnGitHub } from "./github.ts";
import type { Lineage } from "./lineage.ts";
import { gitHubTokenFor } from "./updates.ts";

/** What GitHub last said of the pull request at `url`. */
const Seen = z.object({ url: z.string(), state: z.enum(["open", "merged", "closed"]), at: z.number() });

export type PullStanding = "none" | "open" | "merged";

/** Follows a session's pull request after its export. */
export class PullWatch {
  private readonly seen;

  constructor(
    private readonly kv: SyncKvStorage,
    private readonly sessionId: string,
    private readonly history: Pick<VersionHistory, "project" | "sourceOf">,
  ) {
    this.seen = new Stored(kv, "pull-seen", Seen.optional());
  }

  /** With the changes that the repository does not have yet. Work that goes on after a merge is a draft again. */
  standing({ changes }: Lineage): { pull: PullStanding; unmerged: Lineage["changes"] } {
    const { state, arrived, merged } = this.known() ?? {};
    const inRepository = (state === "merged" && arrived) || merged;
    const unmerged = changes.filter(({ id }) => !inRepository?.changeIds.includes(id));
    return { unmerged, pull: state === "open" || (state === "merged" && unmerged.length === 0) ? state : "none" };
  }

  /** At most once a minute, and only with the asker's own token. */
  async ask(userId: string) {
    const known = this.known();
    if (known?.state !== "open" || Date.now() - known.at < MINUTE_MS) return;
    const { url, repository, branch } = known;
    const token = await gitHubTokenFor(userId, known.sourceUrl);
    const pull = token && (await new GitHub(token).findPull({ full_name: repository }, branch));
    // The session may have been deleted, or exported again.
    if (!pull || this.kv.get("info") === undefined || this.known()?.url !== url) return;
    this.seen.set({
      url,
      state: pull.merged_at ? "merged" : pull.state === "open" ? "open" : "closed",
      at: Date.now(),
    });
  }

  private known() {
    const project = this.history.project();
    const { url: sourceUrl = "" } = this.history.sourceOf(project) ?? {};
    const [repository, seen] = [nameOnGitHub({ url: sourceUrl }), this.seen.get()];
    const { url, round, arrived, merged } = destinationOf(this.kv, project).get();
    if (!repository || !url) return undefined;
    // An export that found the pull request ended has begun a new round, in which nothing has arrived.
    const ended = merged ? "merged" : "closed";
    const { state, at } = seen?.url === url ? seen : { state: "open" as const, at: 0 };
    const branch = branchOf(this.sessionId, project, round);
    return { url, sourceUrl, repository, branch, arrived, merged, at, state: arrived ? state : ended } as const;
  }
}
