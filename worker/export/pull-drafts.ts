import type { Lineage } from "../changes/lineage.ts";
import type { GitHubExportRequest } from "../protocol/api/export.ts";
import { withoutMarks } from "../protocol/api/messages.ts";
import type { Finding, PullProse } from "../protocol/api/pull-request.ts";
import type { Author } from "../protocol/api/team.ts";
import { AppError } from "../protocol/common/errors.ts";
import type { ChangeFacts, Selection, TrialResult } from "../protocol/host/exports.ts";
import type { Task } from "../protocol/host/turns.ts";
import type { CommentStore } from "../storage/comment-store.ts";
import type { VersionHistory } from "../storage/version-history.ts";
import { branchFor, commitKey, inConvention, seriesOf, titleOf } from "./commit-series.ts";
import { factsText, proseFrom } from "./description.ts";
import { keyOf, type Outgoing, type OutgoingSources, outgoingOf, type Step } from "./outgoing.ts";
import { plainTitle } from "./plain-text.ts";
import { projectChecksOf } from "./report.ts";
import type { ExportStore } from "./state.ts";

const MAX_CHANGES_FOR_CODEX = 40;
const MAX_CHARS_FOR_CODEX = 1_000;

type Deps = OutgoingSources & {
  sessionId: string;
  store: ExportStore;
  history: Pick<VersionHistory, "startId" | "checkOf">;
  comments: Pick<CommentStore, "allForReviewers" | "decisionsForReviewers" | "settings">;
};

type Found = Pick<ChangeFacts, "conventions">;

/** `gate` is a sentence about the check command, and `trial` the run of the chosen changes without the others. */
type Evidence = {
  gate?: string | undefined;
  trial?: TrialResult | undefined;
  otherBranch?: string;
  reviewUrl?: string;
};

export const holdsBack = ({ offered, chosen }: Outgoing) => chosen.length < offered.length;

function describeTrial({ pages, passedTests }: TrialResult): string {
  const tests =
    passedTests === 1 ? "One test that they could break passed" : `${passedTests} tests that they could break passed`;
  return [
    "Other changes were held back, so these were also run without them. The app started.",
    pages.length > 0 && `No new fault showed on ${pages.join(", ")}.`,
    passedTests > 0 && `${tests}.`,
  ]
    .filter(Boolean)
    .join(" ");
}

/** Drafts the text that describes a session's work in a pull request, a commit or a patch. */
export class PullDrafts {
  constructor(private readonly deps: Deps) {}

  outgoing(lineage: Lineage, options?: { isWhole: boolean }): Outgoing {
    return outgoingOf(this.deps, lineage, this.deps.store.get(), options);
  }

  /** A change that is made later goes too, until it is held back. */
  choose(lineage: Lineage, ids: number[]) {
    const offered = this.outgoing(lineage).offered.map(({ id }) => id);
    const unknown = ids.find((id) => !offered.includes(id));
    if (unknown !== undefined)
      throw new AppError("conflict", `changes: No change that is still to be merged has the id ${unknown}.`);
    this.deps.store.updateDraft({ held: offered.filter((id) => !ids.includes(id)) });
  }

  /** Returns undefined if Codex was already asked about this selection, or if there are no changes. */
  taskForCodex({ chosen, steps, selection }: Outgoing): Task | undefined {
    const key = keyOf(selection);
    if (chosen.length === 0 || this.draft.prose?.key === key) return undefined;
    this.deps.store.updateDraft({ prose: { key } });
    const cut = (texts: string[]) => texts.join("\n").slice(0, MAX_CHARS_FOR_CODEX).trim().toWellFormed();
    const does = ({ title, versions, isRevert }: Step) =>
      isRevert ? title : cut(versions.map(({ summary, subject }) => withoutMarks(summary || subject)));
    return {
      type: "describe",
      selection,
      changes: chosen.slice(-MAX_CHANGES_FOR_CODEX).map((change) => ({
        title: change.title,
        asked: cut(change.isRevert ? [] : change.versions.map(({ request = "" }) => request)),
        answered: does(change),
      })),
      commits: steps.slice(-MAX_CHANGES_FOR_CODEX).map((step) => ({ key: commitKey(step), does: does(step) })),
    };
  }

  keepProse(selection: Selection, text: PullProse | undefined) {
    const messages = { ...this.draft.messages, ...text?.commits };
    this.deps.store.updateDraft({ prose: { key: keyOf(selection), text }, messages });
  }

  keepReview(selection: Selection, findings: Finding[] | undefined) {
    this.deps.store.updateDraft({ review: findings && { key: keyOf(selection), findings } });
  }

  /** Returns the editable texts, with the user's edits so far. */
  text(outgoing: Outgoing, { conventions }: Found) {
    const { sessionId, store, history, comments } = this.deps;
    const state = store.get();
    const prose = this.proseOf(outgoing);
    const { description } = state.draft;
    const isCurrent = description?.key === keyOf(outgoing.selection);
    const title =
      this.keptTitle(outgoing)?.text ??
      (prose ? plainTitle(prose.title) : inConvention(titleOf(outgoing.chosen), conventions));
    const ended = state.ended + Number(state.stage === "closed");
    const name =
      prose?.branch ?? branchFor(title, conventions) ?? `reshape/${sessionId.slice(0, 8)}-${history.startId()}`;
    const isNamed = "branch" in state && state.stage !== "closed";
    return {
      title,
      description: isCurrent
        ? description.text
        : proseFrom(outgoing.chosen, comments.settings.get().introduction, prose),
      earlier_description: isCurrent ? undefined : description?.text,
      branch: isNamed ? state.branch : `${name}${ended > 0 ? `-${ended + 1}` : ""}`,
      drafted_by: prose ? ("codex" as const) : ("versions" as const),
    };
  }

  /** Saves the user's edits before anything is sent, so that a failed export does not lose them. */
  keepEdits(outgoing: Outgoing, found: Found, { title, description, with_review_link }: GitHubExportRequest) {
    const { store } = this.deps;
    const drafted = this.text(outgoing, found);
    const changeIds = outgoing.chosen.map(({ id }) => id);
    // Only an unedited title that was generated from the changes keeps updating as more are made.
    if (title !== undefined && title !== drafted.title)
      store.updateDraft({ title: { text: title, changeIds, isTyped: true } });
    else if (drafted.drafted_by === "codex" && !this.keptTitle(outgoing))
      store.updateDraft({ title: { text: drafted.title, changeIds, isTyped: false } });
    if (description !== undefined && description !== drafted.description)
      store.updateDraft({ description: { key: keyOf(outgoing.selection), text: description } });
    if (with_review_link !== undefined) store.updateDraft({ hasReviewLink: with_review_link });
  }

  series(outgoing: Outgoing, found: Found, exporter: Author, at: number) {
    const { messages } = this.draft;
    const [first] = outgoing.steps;
    const hasOwnSubject = first && commitKey(first) in messages && !this.keptTitle(outgoing)?.isTyped;
    // The title tells of all the chosen changes, and so fits no commit that is added later.
    const title = outgoing.selection.synced || hasOwnSubject ? undefined : this.text(outgoing, found).title;
    return seriesOf(outgoing.steps, { exporter, conventions: found.conventions, messages, title, at });
  }

  /** The checks of the whole version say nothing of a part of it. */
  runsOf(outgoing: Outgoing, trial?: TrialResult) {
    return holdsBack(outgoing) ? trial?.runs : this.deps.history.checkOf(outgoing.lineage.versionId)?.project_checks;
  }

  facts(outgoing: Outgoing, found: ChangeFacts, { gate, trial, ...more }: Evidence = {}) {
    const { store, history, comments } = this.deps;
    const { lineage, chosen, hasEarlierTeamWork } = outgoing;
    const { passed, others } = projectChecksOf(this.runsOf(outgoing, trial), lineage.versions);
    const startId = history.startId();
    const { commits } = store.get().merged;
    const merged = history.upTo().findLast(({ checkpoint }) => commits.includes(checkpoint.commit));
    const since = merged ? merged.id + 1 : startId;
    const tried = trial
      ? describeTrial(trial)
      : holdsBack(outgoing) && "It is sent only if the chosen changes also work without the others.";
    return factsText({
      ...found,
      ...more,
      hasEarlierTeamWork,
      changes: chosen,
      versionId: lineage.versionId,
      comments: comments
        .allForReviewers()
        .filter(({ version_id, resolved }) => version_id >= (resolved ? since : startId)),
      decisions: comments.decisionsForReviewers(since),
      checks: { passed: [...[gate, tried].flatMap((line) => line || []), ...passed], others },
    });
  }

  /** A typed title lasts while one of its changes is chosen, and one of Codex's while they all are. */
  private keptTitle({ chosen }: Outgoing) {
    const { title } = this.draft;
    const isChosen = (id: number) => chosen.some((change) => change.id === id);
    const fits = title?.isTyped ? title.changeIds.some(isChosen) : title?.changeIds.every(isChosen);
    return fits || chosen.length + (title?.changeIds.length ?? 1) === 0 ? title : undefined;
  }

  private proseOf({ selection }: Outgoing) {
    const { prose } = this.draft;
    return prose?.key === keyOf(selection) ? prose.text : undefined;
  }

  private get draft() {
    return this.deps.store.get().draft;
  }
}
