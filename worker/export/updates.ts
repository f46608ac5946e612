import * as z from "zod";
import type { Changes } from "../changes/changes.ts";
import { AppError } from "../protocol/common/errors.ts";
import { type Pulled, Upstream } from "../protocol/host/exports.ts";
import { Sealed } from "../storage/vault.ts";
import type { VersionHistory } from "../storage/version-history.ts";
import { gitHubTokenFor } from "./github-tokens.ts";
import { lackingIn, mergedSince } from "./outgoing.ts";
import { type ExportStore, liveBranch } from "./state.ts";

type Deps = { history: Pick<VersionHistory, "source">; changes: Pick<Changes, "lineage">; store: ExportStore };

/** Knows where a project's updates come from, and holds the token that fetches them. */
export class Updates {
  private readonly typedToken;

  constructor(
    kv: SyncKvStorage,
    private readonly deps: Deps,
  ) {
    this.typedToken = new Sealed(
      kv,
      "update-token",
      z.object({ url: z.string(), token: z.string(), typedBy: z.string().optional() }),
    );
  }

  upstream(): Upstream | undefined {
    const { history, changes, store } = this.deps;
    const { url, branch } = history.source() ?? {};
    const lineage = changes.lineage();
    if (!url || !lineage) return undefined;
    const state = store.get();
    const live = liveBranch(state);
    const pull = live?.repository ? undefined : live;
    const exported = [
      // A pull request may have been merged into a branch other than the imported one.
      ...mergedSince(lineage, state).map((delta) => ({ ...delta, isMerged: (delta.into ?? branch) === branch })),
      ...(pull ? [{ ...pull.sent, isMerged: false }] : []),
    ];
    return Upstream.parse({
      url,
      branch,
      base: lineage.base.commit,
      exported,
      pull: pull && { name: pull.branch, synced: pull.synced, attempts: pull.attempts },
      lacking: lackingIn(lineage, state, pull),
    });
  }

  /** The app now has all that the pull request's branch has. */
  notePulled({ synced, commits }: Pulled) {
    const { store } = this.deps;
    const state = store.get();
    if (!synced || !("synced" in state)) return;
    const known = state.team.flatMap((each) => each.commits);
    const news = { commit: synced.to, commits: commits.filter((commit) => !known.includes(commit)), isLater: true };
    store.set({ ...state, synced, attempts: [], team: [...state.team, news] });
  }

  async prepare(userId: string, token: string | undefined) {
    const url = this.deps.history.source()?.url;
    if (!url) throw new AppError("conflict", "This project did not come from a git repository.");
    if (token) await this.typedToken.set({ url, token, typedBy: userId });
  }

  /** A typed token is used only for the user who typed it, and only for the URL that it was typed for. */
  async tokenFor(userId: string, url: string): Promise<string | undefined> {
    const typed = await this.typedToken.get();
    return typed?.url === url && (typed.typedBy ?? userId) === userId ? typed.token : gitHubTokenFor(userId, url);
  }

  forgetToken() {
    this.typedToken.clear();
  }
}
