import * as z from "zod";
import type { Changes } from "../changes/changes.ts";
import type { Lineage } from "../changes/lineage.ts";
import { toAppError } from "../lib/errors.ts";
import { MINUTE_MS } from "../lib/time.ts";
import { PullRequest } from "../protocol/api/pull-request.ts";
import { type Clients, frameOf } from "../sockets/clients.ts";
import type { MessageLog } from "../storage/message-log.ts";
import { Stored } from "../storage/stored.ts";
import type { VersionHistory } from "../storage/version-history.ts";
import { explainPulls, GitHub, nameOnGitHub, Pull, split } from "./github.ts";
import { Pace } from "./github-pace.ts";
import { forgetAnswers, GitHubReader } from "./github-reader.ts";
import { gitHubTokenFor } from "./github-tokens.ts";
import type { Merges } from "./merges.ts";
import { BranchCommit, readActivity } from "./pull-activity.ts";
import type { PullDrafts } from "./pull-drafts.ts";
import { CachedItem } from "./pull-items.ts";
import type { ExportStore } from "./state.ts";

/** A cached answer may be this old: for a session list, for an open session, and after a click. */
const MAX_AGE_MS = { list: MINUTE_MS, watch: 20_000, now: 0 };

const NO_TOKEN = "Connect your GitHub token under Export to keep this up to date.";

/** This is the pull request as GitHub last reported it. */
const Seen = PullRequest.extend({
  checks: CachedItem.array(),
  comments: CachedItem.array(),
  commits: BranchCommit.array().default([]),
});
export type CachedPull = z.infer<typeof Seen>;

const Asked = z.object({ list: z.number(), watch: z.number(), paces: z.record(z.string(), Pace) });

export type PullStatus = "none" | "open" | "merged";

type Deps = {
  store: ExportStore;
  merges: Pick<Merges, "record">;
  drafts: Pick<PullDrafts, "outgoing">;
  changes: Pick<Changes, "lineage">;
  history: Pick<VersionHistory, "source">;
  log: Pick<MessageLog, "append">;
  clients: Pick<Clients, "toChat">;
  isExporting(): boolean;
  /** Returns false once the session is deleted. */
  exists(): boolean;
};

/** Tracks a session's pull request. It calls GitHub only on demand, with the requesting user's token. */
export class PullWatch {
  /** These two only spare calls to GitHub, and may be lost. */
  private readonly cache;
  private readonly asked;

  constructor(
    private readonly kv: SyncKvStorage,
    private readonly deps: Deps,
  ) {
    this.cache = new Stored(kv, "pull-seen", Seen.optional().catch(undefined));
    this.asked = new Stored(kv, "pull-asked", Asked.default({ list: 0, watch: 0, paces: {} }));
  }

  /** Returns the last pull request, even if it is merged or closed. */
  seen(): CachedPull | undefined {
    const state = this.deps.store.get();
    if (!("pull" in state) || !this.repositoryOf()) return undefined;
    const cached = this.cache.get();
    const seen = cached?.url === state.pull.url ? cached : undefined;
    const open = seen?.state === "draft" ? "draft" : "open";
    const ended = state.stage === "ended" && state.isMerged ? "merged" : "closed";
    const known = { title: "", checks: [], comments: [], commits: [], ...seen, ...state.pull };
    if (state.stage !== "open") return { ...known, state: ended, new_commits: undefined };
    const { team: inApp = [] } = this.deps.changes.lineage() ?? {};
    const pulled = state.team.filter(({ commit }) => inApp.includes(commit)).flatMap(({ commits }) => commits);
    const times = [...state.attempts, state.sent].map(({ at }) => at);
    // Commits that are known only by their time are those up to the last export.
    const lastOwn = known.commits.findLastIndex(({ at }) => times.includes(at));
    const isOurs = ({ sha, at }: BranchCommit, index: number) =>
      state.ownCommits
        ? state.ownCommits.includes(sha) || state.attempts.some((each) => each.at === at)
        : index <= lastOwn;
    const new_commits = known.commits.filter((each, index) => !isOurs(each, index) && !pulled.includes(each.sha));
    return { ...known, state: open, new_commits };
  }

  /** Returns the status and the unmerged versions. Work that continues after a merge counts as a draft again. */
  status(lineage: Lineage): { pull: PullStatus; unmerged: Lineage["versions"] } {
    const state = this.deps.store.get();
    const { offered } = this.deps.drafts.outgoing(lineage);
    const unmerged = offered.flatMap(({ versions, isRevert }) => (isRevert ? [] : versions));
    const isMerged = state.stage === "ended" && state.isMerged && offered.length === 0;
    return { pull: state.stage === "open" ? "open" : isMerged ? "merged" : "none", unmerged };
  }

  /** Remembers what GitHub says of this user's rate limits, from one piece of work to the next. */
  async withGitHub<Result>(userId: string, token: string, work: (github: GitHub) => Promise<Result>) {
    const pace = Pace.parse(this.asked.get().paces[userId] ?? {});
    try {
      return await work(new GitHub(token, pace));
    } finally {
      if (this.deps.exists()) this.asked.update({ paces: { ...this.asked.get().paces, [userId]: pace } });
    }
  }

  /** A GitHub failure does not throw. The cached answer is returned, and its `problem` says why. */
  async refresh(userId: string, purpose: keyof typeof MAX_AGE_MS): Promise<CachedPull | undefined> {
    const { store, history, exists, isExporting } = this.deps;
    const token = await gitHubTokenFor(userId, history.source()?.url ?? "");
    if (!exists()) return undefined;
    const known = this.seen();
    const asked = this.asked.get();
    const now = Date.now();
    if (!("sent" in store.get()) || isExporting()) return known;
    if (!token) return known && { ...known, problem: NO_TOKEN };
    if (now < (asked.paces[userId]?.pollAfter ?? 0))
      return known && { ...known, problem: known.problem ?? "GitHub has asked for a pause." };
    if (now - asked[purpose === "list" ? "list" : "watch"] < MAX_AGE_MS[purpose]) return known;

    this.asked.update(purpose === "list" ? { list: now } : { list: now, watch: now });
    await this.withGitHub(userId, token, async (github) => {
      const pull = await this.current(github, () => !isExporting());
      if (pull && purpose !== "list") await this.readActivity(github, pull);
    }).catch((error) => this.note({ problem: toAppError(error).message }));
    return exists() ? this.seen() : undefined;
  }

  /** Returns the branch's pull request if it is open, and records what has become of it. */
  async current(github: GitHub, mayNote = () => true): Promise<Pull | undefined> {
    const sentAt = (state = this.deps.store.get()) => "sent" in state && state.sent.at;
    const before = sentAt();
    const pull = await this.fetch(github);
    if (!pull || !this.deps.exists() || !mayNote() || sentAt() !== before) return undefined;
    await this.follow(pull);
    return pull.state === "open" ? pull : undefined;
  }

  async fetch(github: GitHub): Promise<Pull | undefined> {
    const repository = this.repositoryOf();
    const state = this.deps.store.get();
    if (!repository || !("sent" in state)) return undefined;
    if ("pull" in state) {
      const values = { ...split(repository), number: state.pull.number };
      return this.reader(github).one("GET /repos/{owner}/{repo}/pulls/{number}", values, Pull).catch(explainPulls);
    }
    const found = await github.findPull(repository, state.branch);
    // An older pull request may have had a branch of the same name.
    return found?.state === "open" || state.ownCommits?.includes(found?.head.sha ?? "") ? found : undefined;
  }

  /** Moves the state to where the pull request is, and tells the chat if that is news. */
  async follow({ number, html_url: url, title, state: status, draft, merged_at, base }: Pull) {
    const { store, merges } = this.deps;
    const before = store.get();
    if (!("sent" in before)) return;
    const stage = status === "open" ? "open" : "closed";
    const hasEnded = before.stage !== stage && stage === "closed";
    const lastRun = (hasEnded || merged_at) && before.lastRun?.status === "done" ? undefined : before.lastRun;
    store.set({ ...before, stage, pull: { number, url }, lastRun });
    this.note({ title, state: draft ? "draft" : "open", problem: undefined });
    const state = store.get();
    if (merged_at && state.stage === "closed") {
      forgetAnswers(this.kv);
      this.tell(
        `Pull request #${number} was merged. What you change from here goes into a new one, on top of it.`,
        true,
      );
      await merges.record(state, base.ref);
    } else if (hasEnded)
      this.tell(
        `Pull request #${number} was closed without being merged. Your work is still here, and can go into a new one.`,
      );
    else if (before.stage === "pushed")
      this.tell(`Pull request #${number} is open. Its checks and comments show under the preview.`);
    else if (before.stage === "closed" && stage === "open")
      this.tell(`Pull request #${number} was reopened, so your next export goes there.`);
  }

  /** Expires the cached answer after a push or a reply, so that the next refresh asks GitHub. */
  outdate() {
    this.asked.update({ watch: 0 });
  }

  async readActivity(github: GitHub, pull: Pull) {
    const activity = await readActivity(this.reader(github), this.repositoryOf() ?? "", pull);
    if (this.deps.exists() && this.seen()?.number === pull.number) this.note(activity);
    return activity;
  }

  repositoryOf() {
    return nameOnGitHub(this.deps.history.source());
  }

  private tell(content: string, offersUpdate = false) {
    const update = { label: "Bring in the latest commits", content: "Update from repository" };
    const notice = this.deps.log.append({
      role: "assistant",
      content,
      actions: offersUpdate ? [{ type: "send", ...update, intent: { type: "update", resolve: false } }] : undefined,
    });
    this.deps.clients.toChat(frameOf(notice));
  }

  private note(news: Partial<CachedPull>) {
    const known = this.deps.exists() && this.seen();
    if (known) this.cache.set({ ...known, ...news });
  }

  private reader(github: GitHub) {
    return new GitHubReader(github, this.kv, this.deps.exists);
  }
}
