import type { Logger } from "pino";
import { type MadeBy, PAGE_IS_SOUND } from "../../worker/protocol/api/messages.ts";
import type { Verdict } from "../../worker/protocol/api/verdicts.ts";
import type { HostEvent } from "../../worker/protocol/host/frames.ts";
import type { Question, TurnOutcome, TurnRequest } from "../../worker/protocol/host/turns.ts";
import type { App } from "../app/app.ts";
import { type DataChange, dataChangeIn, type GeneratedFiles, NO_DATA_CHANGE } from "../app/twin-findings.ts";
import { acceptFinding, shotsOf, whereItShows } from "../check/after-reply.ts";
import { Check, type CheckParts, type Finding } from "../check/check.ts";
import { Explorer } from "../check/explorer.ts";
import type { Judgement } from "../check/judge.ts";
import { type PageShots, storePictures } from "../check/pictures/store-pictures.ts";
import type { Whereabouts } from "../check/shared-views.ts";
import type { View } from "../check/views.ts";
import type { Progress } from "../codex/notifications.ts";
import type { StaleLock } from "../project-tools/packages/packages.ts";
import { unlessAborted } from "../sandbox/waiting.ts";
import type { BlobStore } from "../source/blob-store.ts";
import type { Change, Tree } from "../source/files.ts";
import type { History } from "../source/history.ts";
import { askAboutLoss } from "./data-loss.ts";
import { ignoredNote, migrationNotes, replacedNote, staleLockNotes } from "./notes.ts";
import type { UserPrompts } from "./user-prompts.ts";

/** This bounds the size of a version's row and frames. */
const MAX_LISTED_FILES = 1_000;

const PART_IS_IGNORED = "Some files of this change are ignored, so the app was checked without them.";

/** These tasks bring migrations that are not Codex's to mend. */
const BRINGS_MIGRATIONS = ["restore", "undo", "adopt", "update", "check"];

export type Report = (progress: Progress) => void;

/** A proposal is a turn's whole source tree, the ignored files that it wrote, and the lock files that are stale. */
export type Proposal = { tree: Tree; ignored?: string[]; stale?: StaleLock[] };
/** A validate function may refuse a tree by throwing, before the app has seen any of it. */
export type Validate = (changes: Change[], tree: Tree) => unknown;
/** An attempt has no finding if it changes nothing. */
export type Attempt = Proposal & { files: string[]; finding?: Finding; data: DataChange };

type Description = { madeBy: MadeBy; title: string; summary: string; questions?: Question[]; notes?: string[] };
type CommitOptions = Description & { repairs?: number; upstream?: string; evenIfBroken?: boolean };

type Deps = {
  history: History;
  app: App;
  checking: CheckParts;
  generatedFiles: GeneratedFiles;
  asking: UserPrompts;
  blobs: BlobStore;
  request: Whereabouts & Pick<TurnRequest, "task" | "trails">;
  emit(event: HostEvent): void;
  report: Report;
  signal: AbortSignal;
  log: Logger;
};

/** Takes every change through the twin and the check, and then into a version or back out. */
export class ChangePipeline {
  /** The turn starts from this version. */
  readonly base: string;
  readonly view: Promise<View>;
  private readonly deps: Deps;
  /** The preview is running this tree right now. */
  private shown: Tree;
  private readonly replaced = new Set<string>();
  private generated: string[] = [];
  private waiting: Promise<boolean> | undefined;
  private check: Promise<Check> | undefined;
  private codexTab: Explorer | undefined;

  constructor(deps: Deps) {
    const { checking, request } = deps;
    this.deps = deps;
    this.base = deps.history.head;
    this.shown = this.base;
    checking.scout.giveWay();
    checking.twin.mayRebuild = BRINGS_MIGRATIONS.includes(request.task?.type ?? "");
    this.view = checking.preview.views.viewFor(request);
  }

  /** Waits until the preview runs exactly the turn's version, or has failed to. Returns whether it runs. */
  waitForApp(): Promise<boolean> {
    const { app, report, signal } = this.deps;
    const wait = async () => {
      // An earlier turn may have failed to roll back, for example on a full disk.
      await this.rollBack();
      if (app.server.state.status === "starting") report({ status: "working", detail: "Waiting for the app to start" });
      await app.server.settled(signal);
      signal.throwIfAborted();
      return app.server.state.status === "running";
    };
    this.waiting ??= wait();
    return this.waiting;
  }

  /** Starts the twin and the check. The first attempt would do so, but starting sooner uses the model's thinking time. */
  begin(): Promise<Check> {
    const { history, checking, request, report, signal } = this.deps;
    this.check ??= Promise.all([this.waitForApp(), this.view]).then(([wasRunning, view]) => {
      const needs = {
        ...{ ...checking, view, signal, wasRunning },
        filesAt: (tree: Tree) => history.filesAt(tree),
        earlierTrails: request.trails,
        isRestore: request.task?.type === "restore",
        isOfVersion: request.task?.type === "check",
        onPageSound: () => report({ status: "checking", detail: PAGE_IS_SOUND }),
      };
      return new Check(needs, this.base);
    });
    return this.check;
  }

  /** Has the twin run unfinished work, which nobody else sees. */
  async tryOut(tree: Tree, validate?: Validate) {
    const { history, checking } = this.deps;
    await (await this.begin()).leaveVersion();
    if ((await history.filesAt(tree).treeId()) === checking.twin.tree) return;
    await validate?.(await history.changesTo(tree), tree);
    await this.closeExplorer();
    await checking.twin.show(tree);
    checking.pages.noteFilesChanged();
  }

  /** Shows finished work in the preview at once, unless a server would start with it on the user's databases. */
  async showIfSafe(tree: Tree, validate?: Validate) {
    const { history, app, signal } = this.deps;
    const [changes] = await Promise.all([history.changesTo(tree), this.waitForApp()]);
    await validate?.(changes, tree);
    const files = changes.map(({ path }) => path);
    const { restartsAny } = await app.effectOf(files, tree);
    // The data cannot be copied while its server restarts.
    if (restartsAny && files.length > 0) await unlessAborted((await this.begin()).hasCopied, signal);
    if (files.length > 0 && !(restartsAny && (await app.copy.databases.exist()))) await this.show(tree);
    return changes;
  }

  async explorer(): Promise<Explorer> {
    const { pages, redact } = this.deps.checking;
    this.codexTab ??= new Explorer({ pages, redact, view: await this.view });
    return this.codexTab;
  }

  async closeExplorer() {
    await this.codexTab?.close();
  }

  async attempt(proposal: Proposal, validate?: Validate): Promise<Attempt> {
    const { checking, request, report, signal } = this.deps;
    const { tree } = proposal;
    const changes = await this.showIfSafe(tree, validate);
    const files = changes.map(({ path }) => path);
    if (files.length === 0) {
      await this.rollBack();
      return { ...proposal, files, data: NO_DATA_CHANGE };
    }
    if (this.shown !== tree) report({ status: "checking", detail: null });
    await checking.preview.letGoFirst();
    const check = await this.begin();
    await check.reset(tree);
    const isRunning = await checking.twin.ready(signal);
    const data = await dataChangeIn(checking.twin);
    if (isRunning && !data.altersSchema) await this.show(tree);

    const trails = this.codexTab?.trails ?? [];
    const showInPreview = (other: Tree) => this.show(other);
    const finding = await check.judge({ tree, earlierTree: this.base, changes, trails, showInPreview });
    const attempt = { ...proposal, files, finding, data };
    if (["restore", "adopt"].includes(request.task?.type ?? "")) return attempt;
    if (finding.faults.length === 0) return this.withGeneratedFiles(attempt, validate);
    await this.rollBack();
    return attempt;
  }

  /** Checks the version against its parent, from where the user is now. Its files stay, whatever is found. */
  async checkAgain(): Promise<TurnOutcome> {
    const { history, checking, report } = this.deps;
    const [check, parent] = await Promise.all([this.begin(), history.parentOf(this.base)]);
    report({ status: "checking", detail: null });
    await check.leaveVersion();
    checking.preview.errors.forgetLaterErrors();
    checking.preview.errors.beginAttempt();
    const changes = await history.changesTo(this.base, parent);
    const showInPreview = (tree: Tree) => this.show(tree);
    const finding = await check.judge({ tree: this.base, earlierTree: parent, changes, showInPreview });
    await this.rollBack();
    const pictures = await this.picturesOf(finding);
    checking.scout.forget();
    return { kind: "checked", verdict: { ...finding.verdict, repairs: 0 }, pictures };
  }

  async conclude(
    { tree, files, finding, data, ignored = [], stale = [] }: Attempt,
    ending: CommitOptions,
  ): Promise<TurnOutcome> {
    const { history, app, checking, emit, signal } = this.deps;
    const { madeBy, title, summary, questions, upstream, repairs = 0, evenIfBroken } = ending;
    const notes = [...(ending.notes ?? []), ...ignoredNote(ignored), ...staleLockNotes(stale)];
    // An update makes a version even if no file changes, as when our pull request was merged: the base moves.
    if (!finding && !upstream) return { kind: "unchanged", madeBy, reply: summary, questions, notes };

    const commit = await history.commit(tree, title, upstream);
    signal.throwIfAborted();
    const asVerdict = (found: Judgement): Verdict =>
      found.status === "passed" && ignored.length > 0
        ? { ...found, status: "partial", note: PART_IS_IGNORED, repairs }
        : { ...found, repairs };
    const verdict = finding && asVerdict(finding.verdict);
    const staleLocks = stale.map(({ path }) => path);
    const trails = this.codexTab?.trails ?? [];
    const change = {
      madeBy,
      title,
      verdict,
      upstream,
      notes,
      files: files.slice(0, MAX_LISTED_FILES),
      ...(staleLocks.length > 0 && { staleLocks }),
      ...(trails.length > 0 && { trails }),
    };
    const isBroken = finding?.faults.length && !evenIfBroken;
    const refusal = isBroken ? undefined : await askAboutLoss(this.deps, data, madeBy);
    if (isBroken || refusal) {
      await this.rollBack();
      const why = refusal && { losesData: true, verdict: { ...refusal, repairs } };
      return { kind: "set_aside", ...change, ...why, checkpoint: await history.store(commit, this.base) };
    }
    const [checkpoint, pictures] = await Promise.all([
      history.store(commit, this.base),
      finding && this.picturesOf(finding),
    ]);
    signal.throwIfAborted();
    app.migration = undefined;
    app.allowLosses(data.losses, commit);
    await app.copy.disown(this.generated);
    await this.show(commit, { isKept: true });
    history.head = commit;
    await (data.altersSchema ? app.server.settled(signal) : app.server.settledOrOverdue(signal));
    notes.push(...migrationNotes(app.migration));
    if (finding) {
      acceptFinding(checking, finding, await this.view, async (later, shots, stopped) => {
        const more = await this.storePictures(shots, 0);
        if (!stopped.aborted)
          emit({ type: "check_continued", commit, verdict: asVerdict(later), pictures: more ?? [] });
      });
    }
    notes.push(...replacedNote(files.filter((path) => this.replaced.has(path) && !this.generated.includes(path))));
    const view = finding && whereItShows(finding, await this.view, checking.redact);
    return { kind: "changed", ...change, summary, questions, pictures, view, checkpoint };
  }

  /** Makes an imported commit the version. The server is left paused. */
  async startOver(commit: string) {
    const { history, app, checking } = this.deps;
    const checkpoint = await history.store(commit);
    checking.scout.forget(true);
    checking.preview.views.clear();
    await checking.twin.forget();
    await app.startOver(commit);
    history.head = commit;
    return checkpoint;
  }

  async rollBack() {
    await this.deps.app.show(this.base);
    this.shown = this.base;
  }

  private async show(tree: Tree, { isKept = false } = {}) {
    const { app, checking, report } = this.deps;
    if (tree === this.shown) return;
    if (!isKept) report({ status: "applying", detail: null });
    if (!isKept || this.shown === this.base) checking.preview.errors.beginAttempt();
    for (const path of await app.show(tree)) this.replaced.add(path);
    this.shown = tree;
    if (!isKept) report({ status: "checking", detail: null });
  }

  /** The twin has run with these files as they were generated, so the finding holds for them. */
  private async withGeneratedFiles(attempt: Attempt, validate?: Validate): Promise<Attempt> {
    const { history, generatedFiles, signal } = this.deps;
    const generated = await generatedFiles.find(signal);
    this.generated = generated.map(({ path }) => path);
    if (generated.length === 0) return attempt;
    const tree = await history.filesAt(attempt.tree).with(generated);
    const changes = await history.changesTo(tree);
    await validate?.(changes, tree);
    return { ...attempt, tree, files: changes.map(({ path }) => path) };
  }

  private async picturesOf(finding: Finding) {
    return this.storePictures(shotsOf(finding, this.deps.checking.scout.atlas, await this.view), 1);
  }

  /** A failure is only logged, because a change is still valid without its pictures. */
  private async storePictures(shots: PageShots[], always: number) {
    const { blobs, log } = this.deps;
    const pictures = await storePictures(blobs, shots, always).catch((err) =>
      log.error({ err }, "Could not store pictures"),
    );
    return pictures?.length ? pictures : undefined;
  }
}
