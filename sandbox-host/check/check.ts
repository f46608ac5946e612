import { setTimeout } from "node:timers/promises";
import type { TestDraft } from "../../worker/protocol/api/acceptance-tests.ts";
import { isInMigrationsFolder } from "../app/data/schema.ts";
import type { Twin } from "../app/twin.ts";
import { surveyVersion } from "../app/twin-findings.ts";
import { unlessAborted, withTimeout } from "../sandbox/waiting.ts";
import { guessRole } from "../source/file-roles.ts";
import type { Change, Files, Tree } from "../source/files.ts";
import { Baseline, type Fault, isWarning } from "./baseline.ts";
import type { ChangedFile } from "./changes/changed-file.ts";
import { readChange } from "./changes/read-change.ts";
import { Coverage } from "./coverage/coverage.ts";
import { ProjectPaths } from "./coverage/project-paths.ts";
import type { Findings, Purpose } from "./findings.ts";
import { type Judgement, judge, judgeFailedTwin, judgeStoppedServer } from "./judge.ts";
import type { OpenPreview } from "./open-preview.ts";
import type { VisitOptions } from "./page-visit.ts";
import { type Pages, WATCHER_DELAY_MS } from "./pages.ts";
import type { Prefetcher } from "./prefetcher.ts";
import { isTelling } from "./preview-errors.ts";
import { Proof, signsOf } from "./proof.ts";
import { subjectOf } from "./tests/actions.ts";
import { hasPassed, runTest } from "./tests/run-test.ts";
import { type Runner, showsChange, type TestOutcome, TurnTests } from "./tests/turn-tests.ts";
import { placeKey, type View } from "./views.ts";
import type { Visitors } from "./visitors.ts";
import { Walk } from "./walk.ts";
import { findFaults } from "./walk-faults.ts";

/** A page that hangs may be the very thing that the change mends. */
const MAX_WAIT_FOR_PICTURE_MS = 20_000;
/** By then Codex only waits for its model, and the cores are free for further pages. */
const CODEX_STARTS_MS = 2_000;
const MAX_TESTED_PLACES = 2;

/** `missing` tells Codex which evidence it could still supply. There are no findings if the app did not start. */
export type Finding = { faults: Fault[]; verdict: Judgement; missing: string[]; findings?: Findings };

export type Candidate = { tree: Tree; earlierTree: Tree; changes: Change[] };

/** These are a session's own, and outlast a turn. */
export type CheckContext = {
  twin: Twin;
  pages: Pages;
  prefetcher: Prefetcher;
  visitors: Visitors;
  preview: OpenPreview;
  redact(text: string): string;
};

type Deps = CheckContext & {
  filesAt(tree: Tree): Files;
  view: View;
  /** Whether the preview ran before the change. */
  wasRunning: boolean;
  /** The version itself is checked, so what is known of it must not count as older. */
  isOfVersion: boolean;
  signal: AbortSignal;
  /** This is needed only for a page that could be opened nowhere but in the preview. */
  showInPreview(tree: Tree): Promise<unknown>;
  /** Called when the user's page is found sound, while others are still to be checked. */
  onPageSound(): void;
};

/** One turn's check. It decides whether a change is shown to work, blaming it only for what was not wrong before. */
export class Check {
  readonly tests = new TurnTests();
  /** This resolves once the twin has the version's files and the preview's data. */
  readonly hasCopied: Promise<unknown>;
  private readonly deps: Deps;
  private readonly baseline: Baseline;
  private readonly pictureFromBefore: Promise<unknown>;
  private leaving: Promise<void> | undefined;
  /** Whether the twin ran the version, so that there is something to compare a change with. */
  private hasBaseline = false;
  private whyNoTwin: string | undefined;
  /** A test's evidence names the points of this reading, so the same files are read only once. */
  private read: { tree: Tree; changed: ChangedFile[]; options: VisitOptions } | undefined;

  /** Starts the twin on the version, and takes the pictures from before. */
  constructor(deps: Deps, version: Tree) {
    const { twin, prefetcher, visitors, view, wasRunning, isOfVersion, filesAt, signal } = deps;
    this.deps = deps;
    this.baseline = new Baseline(prefetcher.cache);
    prefetcher.stopFollowing();
    if (!wasRunning || isOfVersion) prefetcher.forget();
    this.hasCopied = Promise.all([twin.follow(version), visitors.refresh()]);
    this.pictureFromBefore = this.hasCopied
      .then(
        () =>
          wasRunning && !isOfVersion && !signal.aborted && prefetcher.prefetch(view, filesAt(version), CODEX_STARTS_MS),
      )
      .catch(() => {});
  }

  /** Resolves when all that is needed of the version has been seen, so that the twin may be changed. */
  leaveVersion(): Promise<void> {
    const { twin, prefetcher, preview, wasRunning, signal } = this.deps;
    const leave = async () => {
      await unlessAborted(this.hasCopied, signal);
      this.hasBaseline = wasRunning && (await twin.ready(signal)) !== undefined;
      if (wasRunning && !this.hasBaseline) this.whyNoTwin = twin.server.state.error ?? undefined;
      const picture = withTimeout(MAX_WAIT_FOR_PICTURE_MS, this.pictureFromBefore, signal);
      await Promise.all([picture.catch(() => signal.throwIfAborted()), this.hasBaseline && surveyVersion(twin)]);
      prefetcher.stop();
      preview.errors.excuse(
        prefetcher.cache.snapshots.flatMap(({ problems }) => problems.map(({ message }) => message)),
      );
    };
    this.leaving ??= leave();
    return this.leaving;
  }

  /** Has the twin run these files on the data as it was copied. */
  async reset(tree: Tree) {
    const { twin, pages } = this.deps;
    await this.leaveVersion();
    const earlier = twin.tree;
    await twin.reset(tree);
    if (twin.tree !== earlier) pages.noteFilesChanged();
  }

  /** Runs a test that Codex has written on both versions, and adds it to the turn's. */
  async submit(candidate: Candidate, draft: TestDraft, replaces: string[]): Promise<TestOutcome> {
    await this.leaveVersion();
    const { options } = await this.readChange(candidate);
    const outcome = await this.tests.submit(draft, replaces, this.runnerFor(candidate, options));
    // The model's thinking time is used to get the data back for whatever comes next.
    this.reset(candidate.tree).catch(() => {});
    return outcome;
  }

  /** The twin must have been reset to the candidate, and is left running it. */
  async judge(candidate: Candidate, purpose: Purpose, request: string): Promise<Finding> {
    const { twin, pages, prefetcher, preview, view, signal, redact, onPageSound } = this.deps;
    const { hasBaseline, baseline } = this;
    const { cache, pageCount } = prefetcher;
    const [{ changed, options }, app] = await Promise.all([this.readChange(candidate), twin.ready(signal)]);
    if (!app) return this.judgeStoppedServer(candidate);
    // Migrations run before the app does, so that they have run is their evidence.
    if (twin.app.migration)
      for (const file of changed)
        if (isInMigrationsFolder(file.path)) Object.assign(file, { kind: "migration", isLogic: true });
    const proof = new Proof(changed);
    proof.countsScripts = app.countsScripts;

    const mayReword = purpose === "edit" || !proof.isLogic;
    const hasTests = purpose !== "restore" && (await pages.hasBrowser());
    // An undo or an update may well take a feature away, or bring a rule back.
    const isFatal = (fault: Fault) =>
      !isWarning(fault) && !(purpose === "merge" && /^(failed_test|refused_)/.test(fault.kind));
    const runner = this.runnerFor(candidate, options);
    const tests = hasTests ? await this.tests.runAll(proof, runner, { mayReword, isFatal }) : [];
    const moments = tests.flatMap(({ run }) => run.moments);
    for (const { evidence } of moments) proof.add(evidence);
    proof.isTested = tests.some(showsChange);
    const found = tests.flatMap(({ faults }) => faults);

    const own = tests.filter(({ isNew, run }) => isNew && hasPassed(run));
    const places = own.flatMap(({ run }) =>
      run.moments.flatMap(({ evidence, place }) => (place && proof.isShownIn(evidence) ? place : [])),
    );
    // A control that a test has only seen refused is still to be tried.
    const labels = own
      .flatMap(({ test }) => test.steps)
      .flatMap((step) => ("refused" in step ? [] : (subjectOf(step)?.[0].toLowerCase() ?? [])));
    const isWide = proof.files.some((file) => file.isWide && file.isLogic);
    const walk = new Walk({
      pages,
      cache,
      proof,
      view,
      options,
      isBrief: purpose === "restore",
      tested: {
        places: [...new Map(places.map((place) => [placeKey(place), place])).values()].slice(0, MAX_TESTED_PLACES),
        labels: new Set(labels),
      },
      // Code that works in one place may fail with another's data, and a shared value anywhere.
      minPages: proof.isLogic && !proof.isTested ? (isWide ? 2 * pageCount - 1 : pageCount) : 1,
      hasNewError: (result) => hasBaseline && baseline.errorsIn(result).length > 0,
      onFirstViewSound: () => pageCount > 1 && onPageSound(),
    });
    if (!found.some(isFatal)) {
      if (tests.length > 0) await this.reset(candidate.tree);
      const reset = (tree: Tree) => this.reset(tree);
      const walked = await findFaults(walk, { ...this.deps, ...candidate, baseline, hasBaseline, options, reset });
      if (!walked) return this.judgeStoppedServer(candidate);
      found.push(...walked);
    }

    const { visits } = walk;
    const isFull = visits.every((visit) => visit.isFull);
    const faults = found.filter(isFatal);
    if (faults.length === 0 && !isFull) await setTimeout(WATCHER_DELAY_MS, undefined, { signal });
    const previewErrors = preview.errors.duringAttempt.filter((message) => !isFull || isTelling(message)).map(redact);
    // Where the check has not run the code itself, the user's own page is the only witness.
    const isBlind = !isFull || proof.unproven.length > 0 || visits.some(({ lacksScript }) => lacksScript);
    if (faults.length === 0 && hasBaseline && isBlind)
      faults.push(...previewErrors.map((message): Fault => ({ kind: "exception", message, path: view.path })));
    const findings = {
      visits,
      tests,
      faults,
      proof,
      previewErrors,
      purpose,
      request,
      options,
      wasRunning: hasBaseline,
      warnings: found.filter((fault) => !isFatal(fault)),
      links: cache.links,
      redact,
    };
    return {
      faults: faults.map((fault) => ({ ...fault, message: redact(fault.message) })),
      findings,
      ...judge(findings),
    };
  }

  private async readChange({ tree: given, earlierTree, changes }: Candidate) {
    const { prefetcher, filesAt, signal } = this.deps;
    const files = filesAt(given);
    const tree = await files.treeId();
    if (this.read?.tree === tree) return this.read;
    const isLoaded = (path: string) => this.isLoaded(path);
    const [changed, paths] = await Promise.all([
      readChange(changes, filesAt(earlierTree), files, { isLoaded, signal }),
      files.paths(),
    ]);
    const coverage = new Coverage(new ProjectPaths(paths), prefetcher.bundles, changed);
    const used = changed.filter(({ seemsUnused }) => !seemsUnused);
    const changedFiles = used.filter(({ kind }) => kind !== "deleted").map(({ path }) => path);
    this.read = { tree, changed, options: { signal, coverage, changedFiles, signs: signsOf(used) } };
    return this.read;
  }

  /** Whether a page was seen to load it, or only a folder that the app runs in makes it look like no part of the app. */
  private isLoaded(path: string): boolean {
    const { prefetcher, twin } = this.deps;
    const { app } = twin.server;
    const folders = app ? [app.root, ...app.processes.map(({ folder }) => folder)] : [];
    return (
      prefetcher.cache.places.some(({ files }) => files.has(path)) ||
      folders.some((folder) => path.startsWith(`${folder}/`) && !guessRole(path.slice(folder.length + 1)))
    );
  }

  private runnerFor({ tree, earlierTree }: Candidate, options: VisitOptions): Runner {
    const { pages, view, signal } = this.deps;
    const runOn = async (files: Tree, test: TestDraft, wantsPictures: boolean) => {
      const withPictures = wantsPictures && pages.takesPictures;
      const run = async () => {
        await this.reset(files);
        return runTest({ pages, view, options, isEarlier: files !== tree, withPictures }, test);
      };
      const first = await run();
      return (await pages.hasLostConnection(first.observed, signal)) ? run() : first;
    };
    return {
      tree: this.read?.tree ?? tree,
      baseline: this.baseline,
      onCandidate: (test, withPictures) => runOn(tree, test, withPictures),
      onEarlier: async (test, withPictures) => (this.hasBaseline ? runOn(earlierTree, test, withPictures) : undefined),
    };
  }

  private async judgeStoppedServer(candidate: Candidate): Promise<Finding> {
    const { twin, view, signal, redact } = this.deps;
    const { hasBaseline, whyNoTwin } = this;
    const { state, logs } = twin.server;
    const log = logs.lines;
    const isOverdue = state.status === "starting";
    if (whyNoTwin) return judgeFailedTwin(redact(whyNoTwin));
    if (!isOverdue || !hasBaseline) return judgeStoppedServer(state, log, hasBaseline, view.path, isOverdue);
    // It may be the machine that has become slow.
    await this.reset(candidate.earlierTree);
    return judgeStoppedServer(state, log, (await twin.ready(signal)) !== undefined, view.path, true);
  }
}
