import type { Logger } from "pino";
import { type MadeBy, PAGE_IS_SOUND } from "../../worker/protocol/api/messages.ts";
import type { Verdict } from "../../worker/protocol/api/verdicts.ts";
import type { HostEvent } from "../../worker/protocol/host/frames.ts";
import type { Question, TurnOutcome, TurnRequest } from "../../worker/protocol/host/turns.ts";
import type { App } from "../app/app.ts";
import { acceptFinding, shotsOf, whereItShows } from "../check/after-reply.ts";
import { Check, type CheckParts, type Finding } from "../check/check.ts";
import { Explorer } from "../check/explorer.ts";
import type { Judgement } from "../check/judge.ts";
import { type PageShots, storePictures } from "../check/pictures/store-pictures.ts";
import type { Whereabouts } from "../check/shared-views.ts";
import type { View } from "../check/views.ts";
import type { Progress } from "../codex/notifications.ts";
import type { StaleLock } from "../project-tools/packages/packages.ts";
import type { BlobStore } from "../source/blob-store.ts";
import type { Change, Tree } from "../source/files.ts";
import type { History } from "../source/history.ts";
import { ignoredNote, replacedNote, staleLockNotes } from "./notes.ts";

/** This bounds the size of a version's row and frames. */
const MAX_LISTED_FILES = 1_000;

const PART_IS_IGNORED = "Some files of this change are ignored, so the app was checked without them.";

export type Report = (progress: Progress) => void;

/** A proposal is a turn's whole source tree, the ignored files that it wrote, and the lock files that are stale. */
export type Proposal = { tree: Tree; ignored?: string[]; stale?: StaleLock[] };
/** A validate function may refuse a tree by throwing, before the app has seen any of it. */
export type Validate = (changes: Change[], tree: Tree) => unknown;
/** An attempt has no finding if it changes nothing. */
export type Attempt = Proposal & { files: string[]; finding?: Finding };

type Description = { madeBy: MadeBy; title: string; summary: string; questions?: Question[]; notes?: string[] };
type CommitOptions = Description & { repairs?: number; upstream?: string; evenIfBroken?: boolean };

type Deps = {
  history: History;
  app: App;
  checking: CheckParts;
  blobs: BlobStore;
  request: Whereabouts & Pick<TurnRequest, "task" | "trails">;
  emit(event: HostEvent): void;
  report: Report;
  signal: AbortSignal;
  log: Logger;
};

/** Takes every change into the running app as one batch, through the check, and then into a version or back out. */
export class ChangePipeline {
  /** The turn starts from this version. */
  readonly base: string;
  /** The app is running this tree right now. */
  shown: Tree;
  private readonly deps: Deps;
  private readonly replaced = new Set<string>();
  readonly view: Promise<View>;
  private check: Check | undefined;
  private codexTab: Explorer | undefined;

  constructor(deps: Deps) {
    this.deps = deps;
    this.base = deps.history.head;
    this.shown = this.base;
    deps.checking.scout.giveWay();
    this.view = deps.checking.preview.views.viewFor(deps.request);
  }

  /** Waits until the app runs exactly the turn's version, or has failed to. */
  async waitForApp() {
    const { app, report, signal } = this.deps;
    // An earlier turn may have failed to roll back, for example on a full disk.
    await this.rollBack();
    if (app.server.state.status === "starting") report({ status: "working", detail: "Waiting for the app to start" });
    await app.server.settled(signal);
    signal.throwIfAborted();
  }

  /** Starts the check. The first attempt would do so, but starting sooner leaves time for the "before" pictures. */
  async begin(): Promise<Check> {
    if (this.check) return this.check;
    this.check = await this.newCheck();
    this.check.lookAhead(this.deps.history.filesAt());
    return this.check;
  }

  /** Has the app run unfinished work. Unless that is later attempted, it is rolled back when the turn ends. */
  async tryOut(tree: Tree, validate?: Validate) {
    const { history, checking } = this.deps;
    if (tree === this.shown) return;
    const changes = await history.changesTo(tree);
    if (changes.length === 0 && this.shown === this.base) return;
    await validate?.(changes, tree);
    await this.closeExplorer();
    await (await this.begin()).tryOut(() => this.show(tree));
    await checking.preview.letGoFirst();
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
    const { history, report } = this.deps;
    const [check, changes] = await Promise.all([this.begin(), history.changesTo(proposal.tree)]);
    await validate?.(changes, proposal.tree);
    const files = changes.map(({ path }) => path);
    if (files.length === 0) {
      await this.rollBack();
      return { ...proposal, files };
    }
    const isShown = proposal.tree === this.shown;
    report({ status: isShown ? "checking" : "applying", detail: null });
    const show = async () => {
      await this.show(proposal.tree);
      report({ status: "checking", detail: null });
    };
    const candidate = {
      changes,
      files: history.filesAt(proposal.tree),
      earlierFiles: history.filesAt(),
      trails: this.codexTab?.trails ?? [],
      isShown,
      show,
      showEarlier: () => this.rollBack(),
    };
    return { ...proposal, files, finding: await check.judge(candidate) };
  }

  /** Checks the version against its parent, from where the user is now. Its files stay, whatever is found. */
  async checkAgain(): Promise<TurnOutcome> {
    const { history, app, checking, report } = this.deps;
    const [check, parent] = await Promise.all([this.newCheck(), history.parentOf(this.base)]);
    // Errors already known in this version are forgotten, or the check would treat them as pre-existing.
    checking.scout.forget();
    checking.preview.errors.forgetLaterErrors();
    report({ status: "checking", detail: null });
    const finding = await check.judge({
      changes: await history.changesTo(this.base, parent),
      files: history.filesAt(),
      earlierFiles: history.filesAt(parent),
      show: () => this.rollBack(),
      showEarlier: () => app.show(parent),
    });
    await this.rollBack();
    const pictures = await this.picturesOf(finding);
    checking.scout.forget();
    return { kind: "checked", verdict: { ...finding.verdict, repairs: 0 }, pictures };
  }

  async conclude(
    { tree, files, finding, ignored = [], stale = [] }: Attempt,
    ending: CommitOptions,
  ): Promise<TurnOutcome> {
    const { history, app, checking, emit, signal, log } = this.deps;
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
    if (finding?.faults.length && !evenIfBroken) {
      await this.rollBack();
      return { kind: "set_aside", ...change, checkpoint: await history.store(commit, this.base) };
    }
    await app.show(commit);
    const [checkpoint, pictures] = await Promise.all([
      history.store(commit, this.base),
      finding && this.picturesOf(finding),
    ]);
    history.head = commit;
    await app.copy.databases
      .commitMigrations()
      .catch((err) => log.error({ err }, "Could not note a migration as kept"));
    if (finding) {
      acceptFinding(checking, finding, await this.view, async (later, shots, stopped) => {
        const more = await this.storePictures(shots, 0);
        if (!stopped.aborted)
          emit({ type: "check_continued", commit, verdict: asVerdict(later), pictures: more ?? [] });
      });
    }
    notes.push(...replacedNote(files.filter((path) => this.replaced.has(path))));
    const view = finding && whereItShows(finding, await this.view, checking.redact);
    return { kind: "changed", ...change, summary, questions, pictures, view, checkpoint };
  }

  /** Makes an imported commit the version. The server is left paused. */
  async startOver(commit: string) {
    const { history, app, checking } = this.deps;
    const checkpoint = await history.store(commit);
    checking.scout.forget(true);
    checking.preview.views.clear();
    await app.startOver(commit);
    history.head = commit;
    return checkpoint;
  }

  async rollBack() {
    await this.deps.app.show(this.base);
    this.shown = this.base;
  }

  private async show(tree: Tree) {
    for (const path of await this.deps.app.show(tree)) this.replaced.add(path);
    this.shown = tree;
  }

  private async newCheck() {
    const { app, checking, request, report, signal } = this.deps;
    await this.waitForApp();
    return new Check({
      ...checking,
      server: app.server,
      view: await this.view,
      signal,
      earlierTrails: request.trails,
      hasBaseline: app.server.state.status === "running",
      isRestore: request.task?.type === "restore",
      onPageSound: () => report({ status: "checking", detail: PAGE_IS_SOUND }),
    });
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
