import { setTimeout } from "node:timers/promises";
import { isInMigrationsFolder } from "../app/data/schema.ts";
import type { Twin } from "../app/twin.ts";
import { surveyVersion } from "../app/twin-findings.ts";
import { unlessAborted, withTimeout } from "../sandbox/waiting.ts";
import { guessRole } from "../source/file-roles.ts";
import type { Change, Files, Tree } from "../source/files.ts";
import type { Seen } from "./atlas.ts";
import { newProblems } from "./browser/compare.ts";
import type { PageReport } from "./browser/report.ts";
import { readChange } from "./changes/read-change.ts";
import { Coverage } from "./coverage/coverage.ts";
import { ProjectPaths } from "./coverage/project-paths.ts";
import { type Fault, type Findings, type Judgement, judge, judgeFailedTwin, judgeStoppedServer } from "./judge.ts";
import type { OpenPreview } from "./open-preview.ts";
import { type Errand, type Pages, WATCHER_DELAY_MS } from "./pages.ts";
import { isTelling } from "./preview-errors.ts";
import { Proof } from "./proof.ts";
import { nameOfPage, routesAmong } from "./routes.ts";
import type { Scout } from "./scout.ts";
import { findHints } from "./search/hints.ts";
import { Leads } from "./search/leads.ts";
import { type Stop, Tour } from "./search/tour.ts";
import { type Place, placeKey, type View } from "./views.ts";
import type { Visitors } from "./visitors.ts";
import { describeSteps } from "./wording.ts";

/** A page that hangs may be the very thing that the change mends. */
const MAX_WAIT_FOR_PICTURE_MS = 20_000;
/** By then Codex only waits for its model, and the cores are free for further pages. */
const CODEX_STARTS_MS = 2_000;
/** How far the check looks for a change: a page costs 4, and a control 1. Words cannot break much. */
const EFFORT = { code: 80, words: 28, restore: 16 };
/** Of earlier changes. Each costs a page and its steps. */
const MAX_EARLIER_TRAILS = 5;

export type Finding = {
  faults: Fault[];
  verdict: Judgement;
  tour?: Omit<Findings, "stops"> & { stops: Stop[]; coverage: Coverage };
};

export type Candidate = {
  tree: Tree;
  earlierTree: Tree;
  changes: Change[];
  /** How Codex has tried it. */
  trails?: Place[];
  /** This is needed only for a page that could be opened nowhere but in the preview. */
  showInPreview(tree: Tree): Promise<unknown>;
};

/** A session's own, which outlast a turn. */
export type CheckParts = {
  twin: Twin;
  pages: Pages;
  scout: Scout;
  visitors: Visitors;
  preview: OpenPreview;
  redact(text: string): string;
};

type Needs = CheckParts & {
  filesAt(tree: Tree): Files;
  view: View;
  /** How Codex tried earlier changes, newest first. */
  earlierTrails: Place[];
  /** Whether the preview ran before the change. */
  wasRunning: boolean;
  /** The user has seen these files before, and gets them whatever the check finds. */
  isRestore: boolean;
  /** The version itself is checked, so what is known of it must not count as older. */
  isOfVersion: boolean;
  signal: AbortSignal;
  /** Called when the user's page is found sound, while others are still to be checked. */
  onPageSound(): void;
};

/** One turn's check. It decides whether a change broke the app, blaming it only for what was not wrong before. */
export class Check {
  private readonly needs: Needs;
  /** This resolves once the twin has the version's files and the preview's data. */
  readonly hasCopied: Promise<unknown>;
  private readonly pictureFromBefore: Promise<unknown>;
  private leaving: Promise<void> | undefined;
  /** Whether the twin ran the version, so that there is something to compare a change with. */
  private hasBaseline = false;
  private whyNoTwin: string | undefined;
  /** What this turn has itself seen of the earlier files. */
  private earlier: PageReport[] = [];
  /** These views have saved something since the twin was last reset, in this order. */
  private saves: View[] = [];

  /** Starts the twin on the version, and takes the pictures from before. */
  constructor(needs: Needs, version: Tree) {
    const { twin, scout, visitors, view, wasRunning, isOfVersion, filesAt } = needs;
    this.needs = needs;
    scout.stopFollowing();
    if (!wasRunning || isOfVersion) scout.forget();
    this.hasCopied = Promise.all([twin.follow(version), visitors.refresh()]);
    this.pictureFromBefore = this.hasCopied
      .then(
        () =>
          wasRunning &&
          !isOfVersion &&
          !needs.signal.aborted &&
          scout.lookAhead(view, filesAt(version), CODEX_STARTS_MS),
      )
      .catch(() => {});
  }

  /** Resolves when all that is needed of the version has been seen, so that the twin may be changed. */
  leaveVersion(): Promise<void> {
    const { twin, scout, preview, wasRunning, signal } = this.needs;
    const leave = async () => {
      await unlessAborted(this.hasCopied, signal);
      this.hasBaseline = wasRunning && (await twin.ready(signal)) !== undefined;
      if (wasRunning && !this.hasBaseline) this.whyNoTwin = twin.server.state.error ?? undefined;
      const picture = withTimeout(MAX_WAIT_FOR_PICTURE_MS, this.pictureFromBefore, signal);
      await Promise.all([picture.catch(() => signal.throwIfAborted()), this.hasBaseline && surveyVersion(twin)]);
      scout.stop();
      preview.errors.excuse(scout.atlas.reports.flatMap(({ problems }) => problems.map(({ message }) => message)));
    };
    this.leaving ??= leave();
    return this.leaving;
  }

  /** Has the twin run these files on the data as it was copied. */
  async reset(tree: Tree) {
    const { twin, pages } = this.needs;
    await this.leaveVersion();
    const earlier = twin.tree;
    await twin.reset(tree);
    if (twin.tree !== earlier) pages.noteFilesChanged();
    this.saves = [];
  }

  /** The twin must have been reset to the candidate. */
  async judge(candidate: Candidate): Promise<Finding> {
    const { twin, scout, filesAt, signal } = this.needs;
    const [files, earlierFiles] = [filesAt(candidate.tree), filesAt(candidate.earlierTree)];
    scout.atlas.noteRequest(this.needs.view);
    const isLoaded = (path: string) => this.isLoaded(path);
    const [changed, paths] = await Promise.all([
      readChange(candidate.changes, earlierFiles, files, { isLoaded, signal }),
      files.paths(),
    ]);
    if (twin.server.app?.mayBeWrittenTo)
      for (const point of changed.flatMap(({ points }) => points)) point.needsWrite = false;
    // Migrations run before the app does, so their effect on the database is their evidence.
    if (twin.app.migration?.hasEffect) for (const file of changed) file.seemsUnused ||= isInMigrationsFolder(file.path);
    const coverage = new Coverage(new ProjectPaths(paths), scout.bundles, changed);
    const proof = new Proof(changed);
    const changedFiles = proof.files.filter(({ kind }) => kind !== "deleted").map(({ path }) => path);
    const errand = { signal, coverage, changedFiles };
    return this.tour(candidate, proof, errand);
  }

  /** Whether a page was seen to load it, or only a folder that the app runs in makes it look like no part of the app. */
  private isLoaded(path: string): boolean {
    const { scout } = this.needs;
    const { server } = this.needs.twin;
    const folders = server.app ? [server.app.root, ...server.app.processes.map(({ folder }) => folder)] : [];
    return (
      scout.atlas.places.some(({ functions }) => functions.has(path)) ||
      folders.some((folder) => path.startsWith(`${folder}/`) && !guessRole(path.slice(folder.length + 1)))
    );
  }

  private async tour(candidate: Candidate, proof: Proof, errand: Errand): Promise<Finding> {
    const { pages, scout, preview, view, isRestore, signal, filesAt, redact, onPageSound } = this.needs;
    const { hasBaseline } = this;
    const { atlas, pageCount } = scout;
    const effort = isRestore ? EFFORT.restore : proof.isCode ? EFFORT.code : EFFORT.words;
    const leads = new Leads({
      proof,
      atlas,
      pageCount,
      effort,
      trails: [...(candidate.trails ?? []), ...this.trailsReachedBy(proof)],
      findHints: () => findHints(proof.unproven, filesAt(candidate.tree)),
    });
    const isSuspect = (seen: Seen) => hasBaseline && this.newIn(seen).length > 0;
    const onFirstViewSound = () => pageCount > 1 && onPageSound();
    const tour = new Tour({ pages, atlas, proof, leads, view, errand, isSuspect, onFirstViewSound });

    let faults: Fault[] = [];
    let mayRepeat = true;
    while (faults.length === 0) {
      const stop = await tour.nextStop();
      if (stop === "over") break;
      if (stop === "server is down") return this.judgeStoppedServer(candidate);
      if (mayRepeat && (isSuspect(stop) || !hasBaseline) && (await pages.wasCutOff(stop, signal))) {
        mayRepeat = false;
        tour.repeatLastStop();
        continue;
      }
      // One of the check's own clicks may have signed it out.
      if (stop.isTurnedAway && !stop.isGuess && this.saves.length > 0) {
        await this.reset(candidate.tree);
        tour.repeatLastStop();
        continue;
      }
      if (stop.hasSaved) this.saves.push(stop.view);
      if (isSuspect(stop)) faults = await this.blame(stop, candidate, errand);
      if (!stop.isFull) break;
    }

    const isFull = tour.stops.every((stop) => stop.isFull);
    if (faults.length === 0 && !isFull) await setTimeout(WATCHER_DELAY_MS, undefined, { signal });
    const previewErrors = preview.errors.duringAttempt.filter((message) => !isFull || isTelling(message)).map(redact);
    // Where the check has not run the code itself, the user's own page is the only witness.
    const isBlind = !isFull || proof.unproven.length > 0 || tour.stops.some(({ lacksScript }) => lacksScript);
    if (faults.length === 0 && hasBaseline && isBlind)
      faults = previewErrors.map((message) => ({ kind: "exception", message, path: view.path }));
    const routeOf = routesAmong([view.path, ...atlas.links]);
    const name = (path: string) => nameOfPage(path, routeOf(path));
    const findings = {
      stops: tour.stops,
      faults,
      proof,
      previewErrors,
      wasRunning: hasBaseline,
      name,
      coverage: errand.coverage,
    };
    return { faults, verdict: redactWords(judge(findings), redact), tour: findings };
  }

  private trailsReachedBy(proof: Proof): Place[] {
    const { earlierTrails, scout, isRestore } = this.needs;
    const isReached = (trail: Place, functions = scout.atlas.functionsAt(trail)) =>
      !scout.atlas.lostTrails.has(placeKey(trail)) && (!functions || proof.reaches(functions));
    return isRestore ? [] : earlierTrails.filter((trail) => isReached(trail)).slice(0, MAX_EARLIER_TRAILS);
  }

  private newIn(seen: Seen): Fault[] {
    return newProblems([...this.earlier, ...this.needs.scout.atlas.reports], [seen]);
  }

  /**
   * Takes the same steps in the earlier files on the same data, and only when there is something to explain. An earlier
   * look can clear a change but not convict it: a back end or a sign-in may have failed since.
   */
  private async blame(stop: Stop, candidate: Candidate, errand: Errand): Promise<Fault[]> {
    const { pages, preview, redact } = this.needs;
    const { saves } = this;
    const replay = async (tree: Tree, views: View[]) => {
      if (stop.isInPreview) await candidate.showInPreview(tree);
      await this.reset(tree);
      for (const view of views) await pages.look(view, errand);
      this.saves = views;
    };
    await replay(
      candidate.earlierTree,
      saves.filter((view) => view !== stop.view),
    );
    const before = await pages.look(stop.view, errand, stop.shot !== undefined);
    if (before) this.earlier = [{ ...before, path: stop.path }, ...this.earlier];
    preview.errors.excuse(before?.problems.map(({ message }) => message) ?? []);
    const after = redact(describeSteps(stop.told.length > 0 ? stop.told : stop.view.steps));
    const faults = this.newIn(stop).map((fault) => ({
      ...fault,
      path: stop.view.steps.at(-1)?.path ?? fault.path,
      ...(after && { after }),
    }));
    if (faults.length === 0) await replay(candidate.tree, saves);
    return faults;
  }

  private async judgeStoppedServer(candidate: Candidate): Promise<Finding> {
    const { twin, view, signal, redact } = this.needs;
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

/** Labels and paths come from the app, which may have put anything into them. */
export function redactWords(verdict: Judgement, redact: (text: string) => string): Judgement {
  const { shown, note, not_tried } = verdict;
  return { ...verdict, shown: shown && redact(shown), note: note && redact(note), not_tried: not_tried?.map(redact) };
}
