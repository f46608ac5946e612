import type { Logger } from "pino";
import type { KeptTest, TestDraft } from "../../worker/protocol/api/acceptance-tests.ts";
import type { Caption } from "../../worker/protocol/api/changes.ts";
import { type MadeBy, PAGE_IS_SOUND } from "../../worker/protocol/api/messages.ts";
import type { Pulled } from "../../worker/protocol/host/exports.ts";
import type { HostEvent } from "../../worker/protocol/host/frames.ts";
import type { Question, TurnOutcome, TurnRequest } from "../../worker/protocol/host/turns.ts";
import type { App } from "../app/app.ts";
import { type DataChange, dataChangeIn, type GeneratedFiles, NO_DATA_CHANGE } from "../app/twin-findings.ts";
import { acceptFinding, whereItShows } from "../check/after-reply.ts";
import { Check, type CheckContext, type Finding } from "../check/check.ts";
import { CodexTab } from "../check/codex-tab.ts";
import type { Purpose } from "../check/findings.ts";
import type { ViewRef } from "../check/shared-views.ts";
import { testChangesOf } from "../check/tests/turn-tests.ts";
import type { View } from "../check/views.ts";
import type { Progress } from "../codex/notifications.ts";
import type { StaleLock } from "../project-tools/packages/packages.ts";
import { unlessAborted } from "../sandbox/waiting.ts";
import type { BlobStore } from "../source/blob-store.ts";
import type { Change, Tree } from "../source/files.ts";
import type { History } from "../source/history.ts";
import { askAboutLoss } from "./data-loss.ts";
import { ignoredNote, migrationNotes, replacedNote, staleLockNotes, testNotes } from "./notes.ts";
import { storedPictures, storeResults } from "./results.ts";
import type { UserPrompts } from "./user-prompts.ts";

/** This bounds the size of a version's row and frames. */
const MAX_LISTED_FILES = 1_000;

/** These tasks bring migrations that are not Codex's to mend. */
const BRINGS_MIGRATIONS = ["restore", "undo", "adopt", "update", "check"];

/** These are by a task's type, or by what made the change. Anything else is a request. */
const PURPOSES: Partial<Record<string, Purpose>> = {
  direct_edit: "edit",
  undo: "merge",
  update: "merge",
  restore: "restore",
  adopt: "restore",
  specs: "restore",
};

export type Report = (progress: Progress) => void;

/** A proposal is a turn's whole source tree, the ignored files that it wrote, and the lock files that are stale. A rule adds its own tests. */
export type Proposal = { tree: Tree; ignored?: string[]; stale?: StaleLock[]; madeBy?: MadeBy; tests?: TestDraft[] };
/** A validate function may refuse a tree by throwing, before the app has seen any of it. */
export type Validate = (changes: Change[], tree: Tree) => unknown;
/** An attempt has no finding if it changes nothing. */
export type Attempt = Proposal & { files: string[]; finding?: Finding; data: DataChange };

type Description = { madeBy: MadeBy; title: string; summary: string; questions?: Question[]; notes?: string[] };
type CommitOptions = Description & {
  repairs?: number;
  upstream?: string;
  pulled?: Pulled | undefined;
  caption?: Caption;
  evenIfBroken?: boolean;
};

type Deps = {
  history: History;
  app: App;
  checking: CheckContext;
  generatedFiles: GeneratedFiles;
  asking: UserPrompts;
  blobs: BlobStore;
  request: ViewRef & Pick<TurnRequest, "task" | "text">;
  api: { tests(): Promise<KeptTest[]> };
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
  private tab: CodexTab | undefined;

  constructor(deps: Deps) {
    const { checking, request } = deps;
    this.deps = deps;
    this.base = deps.history.head;
    this.shown = this.base;
    checking.prefetcher.giveWay();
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
    const { history, checking, request, api, report, signal } = this.deps;
    const { task } = request;
    this.check ??= Promise.all([this.waitForApp(), this.view, api.tests()]).then(([wasRunning, view, tests]) => {
      const deps = {
        ...checking,
        view,
        signal,
        wasRunning,
        filesAt: (tree: Tree) => history.filesAt(tree),
        isOfVersion: task?.type === "check",
        showInPreview: (tree: Tree) => this.show(tree),
        onPageSound: () => report({ status: "checking", detail: PAGE_IS_SOUND }),
      };
      const check = new Check(deps, this.base);
      for (const test of tests)
        if (task?.type === "check" && test.version_id === task.versionId) check.tests.add(test);
        else check.tests.earlier.push(test);
      return check;
    });
    return this.check;
  }

  /** Has the twin run unfinished work, which nobody else sees. */
  async tryOut(tree: Tree, validate?: Validate) {
    const { history, checking } = this.deps;
    await (await this.begin()).leaveVersion();
    if ((await history.filesAt(tree).treeId()) === checking.twin.tree) return;
    await validate?.(await history.changesTo(tree), tree);
    await this.closeCodexTab();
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

  async codexTab(): Promise<CodexTab> {
    const { pages, redact } = this.deps.checking;
    this.tab ??= new CodexTab({ pages, redact, view: await this.view });
    return this.tab;
  }

  async closeCodexTab() {
    await this.tab?.close();
  }

  /** Runs a test on the version and on unfinished work. */
  async submitTest(tree: Tree, test: TestDraft, replaces: string[], validate?: Validate) {
    const changes = await this.deps.history.changesTo(tree);
    await validate?.(changes, tree);
    await this.closeCodexTab();
    return (await this.begin()).submit({ tree, earlierTree: this.base, changes }, test, replaces);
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

    for (const test of proposal.tests ?? []) check.tests.add(test);
    const purpose = PURPOSES[proposal.madeBy ?? request.task?.type ?? ""] ?? "request";
    const finding = await check.judge({ tree, earlierTree: this.base, changes }, purpose, request.text);
    const attempt = { ...proposal, files, finding, data };
    if (purpose === "restore") return attempt;
    if (finding.faults.length === 0) return this.withGeneratedFiles(attempt, validate);
    await this.rollBack();
    return attempt;
  }

  /** Checks the version against its parent, from where the user is now. Its files stay, whatever is found. */
  async checkAgain({ madeBy, title }: { madeBy?: MadeBy | null | undefined; title: string }): Promise<TurnOutcome> {
    const { history, checking, report } = this.deps;
    const [check, parent] = await Promise.all([this.begin(), history.parentOf(this.base)]);
    report({ status: "checking", detail: null });
    await check.leaveVersion();
    checking.preview.errors.forgetLaterErrors();
    checking.preview.errors.beginAttempt();
    const changes = await history.changesTo(this.base, parent);
    const purpose = PURPOSES[madeBy ?? ""] ?? "request";
    const finding = await check.judge({ tree: this.base, earlierTree: parent, changes }, purpose, title);
    await this.rollBack();
    const { verdictOf, pictures } = await storeResults(this.deps, finding, {});
    checking.prefetcher.forget();
    return { kind: "checked", verdict: verdictOf(finding.verdict), pictures };
  }

  async conclude(
    { tree, files, finding, data, ignored = [], stale = [] }: Attempt,
    ending: CommitOptions,
  ): Promise<TurnOutcome> {
    const { history, app, checking, emit, signal } = this.deps;
    const { madeBy, title, summary, questions, upstream, pulled, caption, repairs = 0, evenIfBroken } = ending;
    const notes = [...(ending.notes ?? []), ...ignoredNote(ignored), ...staleLockNotes(stale)];
    // An update makes a version even if no file changes, as when our pull request was merged: the base moves.
    if (!finding && !upstream) return { kind: "unchanged", madeBy, reply: summary, questions, notes };

    const commit = await history.commit(tree, title, upstream ? [upstream, ...(pulled?.team ?? [])] : []);
    signal.throwIfAborted();
    const isBroken = finding?.faults.length && !evenIfBroken;
    const refusal = isBroken ? undefined : await askAboutLoss(this.deps, data, madeBy);
    const isKept = !isBroken && !refusal;
    if (!isKept) await this.rollBack();
    const [checkpoint, results] = await Promise.all([
      history.store(commit, this.base),
      finding && storeResults(this.deps, finding, { repairs, isKept, isPartlyIgnored: ignored.length > 0 }),
    ]);
    const outcomes = finding?.findings?.tests ?? [];
    const change = {
      madeBy,
      title,
      upstream,
      pulled,
      caption,
      notes,
      checkpoint,
      verdict: refusal ? { ...refusal, repairs } : finding && results?.verdictOf(finding.verdict),
      files: files.slice(0, MAX_LISTED_FILES),
      tests: testChangesOf(outcomes),
      ...(stale.length > 0 && { staleLocks: stale.map(({ path }) => path) }),
    };
    if (!isKept) return { kind: "set_aside", ...change, ...(refusal && { losesData: true }) };
    signal.throwIfAborted();
    app.migration = undefined;
    app.allowLosses(data.losses, commit);
    await app.copy.disown(this.generated);
    await this.show(commit, { isKept: true });
    history.head = commit;
    await (data.altersSchema ? app.server.settled(signal) : app.server.settledOrOverdue(signal));
    notes.push(...migrationNotes(app.migration), ...testNotes(outcomes));
    if (finding && results) {
      acceptFinding(checking, finding, await this.view, async (later, shots, stopped) => {
        const more = await storedPictures(this.deps, shots);
        if (!stopped.aborted)
          emit({ type: "check_continued", commit, verdict: results.verdictOf(later), pictures: more ?? [] });
      });
    }
    notes.push(...replacedNote(files.filter((path) => this.replaced.has(path) && !this.generated.includes(path))));
    const view = finding && whereItShows(finding, await this.view, checking.redact);
    return { kind: "changed", ...change, summary, questions, pictures: results?.pictures, view };
  }

  /** Makes an imported commit the version. The server is left paused. */
  async startOver(commit: string) {
    const { history, app, checking } = this.deps;
    const checkpoint = await history.store(commit);
    checking.prefetcher.forget(true);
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
}
