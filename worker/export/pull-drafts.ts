import * as z from "zod";
import type { HostJobs } from "../host/jobs.ts";
import type { ChangeFacts, GitHubExportRequest, NetChange } from "../protocol/api/export.ts";
import { PullProse } from "../protocol/api/pull-request.ts";
import type { Task } from "../protocol/host/turns.ts";
import type { CommentStore } from "../storage/comment-store.ts";
import { Stored } from "../storage/stored.ts";
import type { VersionHistory } from "../storage/version-history.ts";
import { type ChangeSources, describeChanges } from "./changes.ts";
import { factsText, proseFrom, titleOf } from "./description.ts";
import { destinationOf, mergedSince } from "./destination.ts";
import type { Lineage } from "./lineage.ts";
import { plainTitle } from "./plain-text.ts";
import { projectChecksOf } from "./report.ts";

const MAX_CHANGES_FOR_CODEX = 40;
const MAX_CHARS_FOR_CODEX = 1_000;

/** Codex is asked once for each version. The commit subjects that it wrote are kept for later versions. */
const ByCodex = z.object({
  head: z.string().optional(),
  draft: PullProse.optional(),
  subjects: z.record(z.string(), z.string()).default({}),
});

/** Holds the user's edits to the draft of one pull request. A description applies to one version only. */
const Edits = z.object({
  round: z.string(),
  title: z.string().optional(),
  description: z.object({ head: z.string(), text: z.string() }).optional(),
});

type Deps = ChangeSources & {
  sessionId: string;
  jobs: Pick<HostJobs, "run">;
  history: Pick<VersionHistory, "startId" | "source" | "checkOf">;
  comments: Pick<CommentStore, "allForReviewers" | "decisionsForReviewers" | "settings">;
};

/** Drafts the text that describes a session's work in a pull request, a commit or a patch. */
export class PullDrafts {
  private readonly byCodex;
  private readonly edits;

  constructor(
    private readonly kv: SyncKvStorage,
    private readonly deps: Deps,
  ) {
    this.byCodex = new Stored(kv, "pull-draft", ByCodex.prefault({}));
    this.edits = new Stored(kv, "pull-edits", Edits.optional());
  }

  netChange({ base, head }: Lineage): NetChange {
    const hasAncestry = this.deps.history.source()?.kind === "git";
    return { base, head, hasAncestry, merged: mergedSince(base, destinationOf(this.kv).get()) };
  }

  /** Describes the changes since `sent`, which defaults to the last merged pull request. */
  changes(lineage: Lineage, sent: { changeIds: number[] } | undefined = this.destination().merged) {
    return describeChanges(this.deps, this.byCodex.get().subjects, lineage, sent);
  }

  /** This needs a host that has the workspace open. */
  async inspect(lineage: Lineage): Promise<ChangeFacts> {
    return this.deps.jobs.run("facts", this.netChange(lineage));
  }

  /** Returns undefined if Codex was already asked about this version, or if there are no changes. */
  taskForCodex(lineage: Lineage): Task | undefined {
    const changes = this.changes(lineage).slice(-MAX_CHANGES_FOR_CODEX);
    if (changes.length === 0 || this.byCodex.get().head === lineage.head) return undefined;
    this.byCodex.update({ head: lineage.head, draft: undefined });
    const cut = (text: string) => text.slice(0, MAX_CHARS_FOR_CODEX).toWellFormed();
    const told = changes.map(({ id, title, request = "", summary = title }) => ({
      version: id,
      asked: cut(request),
      answered: cut(summary),
    }));
    return { type: "describe", net: this.netChange(lineage), changes: told };
  }

  keepProse(head: string, draft: PullProse | undefined) {
    this.byCodex.set({ head, draft, subjects: { ...this.byCodex.get().subjects, ...draft?.subjects } });
  }

  /** Returns the editable title and description, with the user's edits so far. */
  text(lineage: Lineage) {
    const { head, draft: last } = this.byCodex.get();
    const draft = head === lineage.head ? last : undefined;
    const changes = this.changes(lineage);
    const edits = this.currentEdits();
    const isCurrent = edits.description?.head === lineage.head;
    const { introduction } = this.deps.comments.settings.get();
    return {
      title: edits.title ?? (draft ? plainTitle(draft.title) : titleOf(changes)),
      description: (isCurrent ? edits.description?.text : undefined) ?? proseFrom(changes, introduction, draft),
      earlier_description: isCurrent ? undefined : edits.description?.text,
      drafted_by: draft ? ("codex" as const) : ("versions" as const),
    };
  }

  /** Saves the user's edits before anything is sent, so that a failed export does not lose them. */
  keepEdits(lineage: Lineage, { title, description }: GitHubExportRequest) {
    const drafted = this.text(lineage);
    const edits = this.currentEdits();
    // Only an unedited title that was generated from the changes keeps updating as more are made.
    if (drafted.drafted_by === "codex" || (title ?? drafted.title) !== drafted.title)
      edits.title = title ?? drafted.title;
    if (description !== undefined && description !== drafted.description)
      edits.description = { head: lineage.head, text: description };
    this.edits.set(edits);
  }

  /** `gate` is a sentence about the check command. */
  facts(lineage: Lineage, found: ChangeFacts, { gate, otherBranch }: { gate?: string; otherBranch?: string } = {}) {
    const { history, comments } = this.deps;
    const { passed, others } = projectChecksOf(history, lineage);
    const { merged } = this.destination();
    const startId = history.startId();
    const since = merged ? Math.max(startId, ...merged.changeIds) + 1 : startId;
    return factsText({
      ...found,
      changes: this.changes(lineage),
      versionId: lineage.versionId,
      comments: comments
        .allForReviewers()
        .filter(({ version_id, resolved }) => version_id >= (resolved ? since : startId)),
      decisions: comments.decisionsForReviewers(since),
      checks: { passed: gate ? [gate, ...passed] : passed, others },
      otherBranch,
    });
  }

  private currentEdits(): z.infer<typeof Edits> {
    const round = `${this.deps.history.startId()} ${this.destination().round}`;
    const edits = this.edits.get();
    return edits?.round === round ? edits : { round };
  }

  private destination() {
    return destinationOf(this.kv).get();
  }
}
