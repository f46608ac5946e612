import * as z from "zod";
import { toAppError } from "../lib/errors.ts";
import { MINUTE_MS } from "../lib/time.ts";
import { PullRequest } from "../protocol/api/pull-request.ts";
import { type Clients, frameOf } from "../sockets/clients.ts";
import type { MessageLog } from "../storage/message-log.ts";
import { Stored } from "../storage/stored.ts";
import type { VersionHistory } from "../storage/version-history.ts";
import { branchOf, destinationOf } from "./destination.ts";
import { explainPulls, GitHub, nameOnGitHub, Pull, split } from "./github.ts";
import { forgetAnswers, GitHubReader } from "./github-reader.ts";
import { gitHubTokenFor } from "./github-tokens.ts";
import { type Lineage, sinceExport, traceLineage } from "./lineage.ts";
import { CachedItem, readActivity } from "./pull-activity.ts";

/** A cached answer may be this old: for a session list, for an open session, and after a click. */
const MAX_AGE_MS = { list: MINUTE_MS, watch: 20_000, now: 0 };

const NO_TOKEN = "Connect your GitHub token under Export to keep this up to date.";

/** This is the pull request as GitHub last reported it. */
const Seen = PullRequest.extend({ checks: CachedItem.array(), comments: CachedItem.array() });
export type CachedPull = z.infer<typeof Seen>;

const Asked = z.object({ list: z.number(), watch: z.number(), rests: z.record(z.string(), z.number()) });

export type PullStatus = "none" | "open" | "merged";

type Deps = {
  sessionId: string;
  history: Pick<VersionHistory, "startId" | "source" | "upTo" | "idOfCommit">;
  log: Pick<MessageLog, "append">;
  clients: Pick<Clients, "toChat">;
  isExporting(): boolean;
  onMerged(versionId: number): void;
  /** Returns false once the session is deleted. */
  exists(): boolean;
};

/** Tracks a session's pull request. It calls GitHub only on demand, with the requesting user's token. */
export class PullWatch {
  private readonly stored;
  private readonly asked;

  constructor(
    private readonly kv: SyncKvStorage,
    private readonly deps: Deps,
  ) {
    this.stored = new Stored(kv, "pull-seen", Seen.optional().catch(undefined));
    this.asked = new Stored(kv, "pull-asked", Asked.default({ list: 0, watch: 0, rests: {} }));
  }

  /** Returns the last pull request, even if it is merged or closed. */
  seen(): CachedPull | undefined {
    const { url, arrived, merged } = destinationOf(this.kv).get();
    const seen = this.stored.get();
    const number = Number(/\/pull\/(\d+)$/.exec(url ?? "")?.[1]);
    if (!url || !number || !this.repositoryOf()) return undefined;
    const ended = merged ? "merged" : "closed";
    return seen?.url === url
      ? seen
      : { number, url, title: "", state: arrived ? "open" : ended, checks: [], comments: [] };
  }

  /** Returns the status and the unmerged changes. Work that continues after a merge counts as a draft again. */
  status(lineage: Lineage): { pull: PullStatus; unmerged: Lineage["changes"] } {
    const { state } = this.seen() ?? {};
    const { added, reverted } = sinceExport(lineage, destinationOf(this.kv).get().merged);
    if (state === "open" || state === "draft") return { pull: "open", unmerged: added };
    return { pull: state === "merged" && added.length + reverted.length === 0 ? "merged" : "none", unmerged: added };
  }

  /** A GitHub failure does not throw. The cached answer is returned, and its `problem` says why. */
  async refresh(userId: string, purpose: keyof typeof MAX_AGE_MS): Promise<CachedPull | undefined> {
    const token = await gitHubTokenFor(userId, this.deps.history.source()?.url ?? "");
    if (!this.deps.exists()) return undefined;
    const known = this.seen();
    const asked = this.asked.get();
    const now = Date.now();
    if (!known || !destinationOf(this.kv).get().arrived || this.deps.isExporting()) return known;
    if (!token) return { ...known, problem: NO_TOKEN };
    const isFresh = now - asked[purpose === "list" ? "list" : "watch"] < MAX_AGE_MS[purpose];
    if (now < (asked.rests[userId] ?? 0))
      return { ...known, problem: known.problem ?? "GitHub has asked for a pause." };
    if (isFresh) return known;

    this.asked.update(purpose === "list" ? { list: now } : { list: now, watch: now });
    const github = new GitHub(token);
    try {
      const pull = await this.current(github, () => !this.deps.isExporting());
      if (pull && purpose !== "list") await this.readActivity(github, pull);
    } catch (error) {
      this.note({ problem: toAppError(error).message });
    }
    if (!this.deps.exists()) return undefined;
    if (github.backoffUntil > now) this.asked.update({ rests: { ...asked.rests, [userId]: github.backoffUntil } });
    return this.seen();
  }

  /** Returns this round's pull request if it is open. A merged or closed pull request ends the round. */
  async current(github: GitHub, mayNote = () => true): Promise<Pull | undefined> {
    const destination = destinationOf(this.kv);
    const before = destination.get();
    const pull = await this.fetch(github);
    const { round, arrived } = destination.get();
    if (!pull || !this.deps.exists() || !mayNote() || round !== before.round || arrived?.at !== before.arrived?.at)
      return undefined;
    this.opened(pull);
    if (pull.state === "open") return pull;
    this.endRound(pull);
    return undefined;
  }

  async fetch(github: GitHub): Promise<Pull | undefined> {
    const repository = this.repositoryOf();
    const destination = destinationOf(this.kv).get();
    if (!repository || !destination.arrived) return undefined;
    if (destination.pull) {
      const values = { ...split(repository), number: destination.pull };
      return this.reader(github).one("GET /repos/{owner}/{repo}/pulls/{number}", values, Pull).catch(explainPulls);
    }
    const found = await github.findPull(
      repository,
      branchOf(this.deps.sessionId, this.deps.history.startId(), destination),
    );
    // A branch name that the user chose may have been used by an older pull request.
    return found?.state === "open" || !destination.branch ? found : undefined;
  }

  opened({ number, html_url: url, title, state, draft, merged_at }: Pull) {
    destinationOf(this.kv).update({ pull: number, url });
    const open = draft ? "draft" : "open";
    const ended = merged_at ? "merged" : "closed";
    this.note({ title, state: state === "open" ? open : ended, problem: undefined });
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

  private endRound({ number, merged_at, base }: Pull) {
    const { history, log, clients } = this.deps;
    const destination = destinationOf(this.kv);
    const { round, arrived, merged, url } = destination.get();
    const nowMerged = merged_at &&
      arrived && { ...arrived, into: base.ref, baseThen: traceLineage(history.upTo())?.base };
    destination.set({ url, round: round + 1, attempts: [], merged: nowMerged || merged });
    forgetAnswers(this.kv);
    const mergedId = nowMerged && history.idOfCommit(nowMerged.head);
    if (mergedId) this.deps.onMerged(mergedId);
    const update = { label: "Bring in the latest commits", content: "Update from repository" };
    const notice = log.append({
      role: "assistant",
      content: merged_at
        ? `Pull request #${number} was merged. What you change from here goes into a new one, on top of it.`
        : `Pull request #${number} was closed without being merged. Your work is still here, and can go into a new one.`,
      actions: merged_at ? [{ type: "send", ...update, intent: { type: "update", resolve: false } }] : undefined,
    });
    clients.toChat(frameOf(notice));
  }

  private note(news: Partial<CachedPull>) {
    const known = this.deps.exists() && this.seen();
    if (known) this.stored.set({ ...known, ...news });
  }

  private reader(github: GitHub) {
    return new GitHubReader(github, this.kv, this.deps.exists);
  }
}
