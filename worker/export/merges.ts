import type { Lineage } from "../changes/lineage.ts";
import { inBackground } from "../lib/log.ts";
import { deltaOf } from "../protocol/host/exports.ts";
import type { VersionHistory } from "../storage/version-history.ts";
import type { ExportState, ExportStore } from "./state.ts";

type App = {
  mergedWork(): Promise<{ commit: string; seenAt: number }[]>;
  noteMerged(commits: string[], reverted: string[], seenAt: number): Promise<void>;
};

type Deps = {
  sessionId: string;
  store: ExportStore;
  history: Pick<VersionHistory, "idOfCommit" | "upTo">;
  app(): Promise<App>;
  /** Gives the app the tests of a version, except those that came with the `held` commits. */
  handOverTests(versionId: number, held: string[]): Promise<void>;
};

/** Records which versions the repository has merged. Directions share versions, so they learn of each other's. */
export class Merges {
  constructor(private readonly deps: Deps) {}

  async record(state: Extract<ExportState, { stage: "open" | "closed" }>, into: string) {
    const { sessionId, store, history, app, handOverTests } = this.deps;
    const { sent, team, merged, draft, ended } = state;
    const seenAt = Date.now();
    const later = team.filter(({ isLater }) => isLater).map(({ commit }) => deltaOf(commit));
    const commits = [
      ...new Set([...merged.commits.filter((commit) => !sent.reverts.includes(commit)), ...sent.commits]),
    ];
    const deltas = [sent, ...later].map((delta) => ({
      ...delta,
      seenAt,
      into,
      team: team.map(({ commit }) => commit),
    }));
    store.set({
      ...state,
      stage: "ended",
      isMerged: true,
      ended: ended + 1,
      merged: { commits, deltas: [...merged.deltas, ...deltas] },
      draft: { messages: draft.messages, hasReviewLink: draft.hasReviewLink },
    });
    const versionId = history.idOfCommit(sent.head);
    const held = history.upTo().flatMap(({ checkpoint: { commit } }) => (commits.includes(commit) ? [] : commit));
    if (versionId) inBackground(sessionId, handOverTests(versionId, held));
    await (await app()).noteMerged([...sent.commits, ...team.map(({ commit }) => commit)], sent.reverts, seenAt);
  }

  /** Takes note of those of the app's versions, and of its engineers' commits, that another session has had merged. */
  async learn({ versions, team }: Lineage) {
    const { store, history, app } = this.deps;
    const known = new Map((await (await app()).mergedWork()).map(({ commit, seenAt }) => [commit, seenAt]));
    const { merged } = store.get();
    const own = versions.map(({ checkpoint }) => checkpoint.commit);
    const noted = new Set([...merged.commits, ...merged.deltas.flatMap((delta) => delta.team)]);
    const inOrder = new Set(
      history.upTo().flatMap(({ checkpoint, origin }) => [...(origin.team ?? []), checkpoint.commit]),
    );
    const news = [...inOrder].flatMap((commit) => {
      const seenAt = known.get(commit);
      if (seenAt === undefined || noted.has(commit) || !(own.includes(commit) || team.includes(commit))) return [];
      return { ...deltaOf(commit), seenAt, team: team.includes(commit) ? [commit] : [] };
    });
    if (news.length === 0) return;
    const commits = news.flatMap(({ to }) => (own.includes(to) ? to : []));
    store.update({ merged: { commits: [...merged.commits, ...commits], deltas: [...merged.deltas, ...news] } });
  }
}
