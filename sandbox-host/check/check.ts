import { setTimeout } from "node:timers/promises";
import type { DevServer } from "../app/dev-server.ts";
import { withTimeout } from "../sandbox/waiting.ts";
import { guessRole } from "../source/file-roles.ts";
import type { Change, Files } from "../source/files.ts";
import type { Seen } from "./atlas.ts";
import { newProblems } from "./browser/compare.ts";
import type { PageReport } from "./browser/report.ts";
import { readChange } from "./changes/read-change.ts";
import { Coverage } from "./coverage/coverage.ts";
import { ProjectPaths } from "./coverage/project-paths.ts";
import { type Fault, type Findings, type Judgement, judge, judgeStoppedServer } from "./judge.ts";
import { DRAWING_MS, type OpenPreview } from "./open-preview.ts";
import { type Errand, type Pages, WATCHER_DELAY_MS } from "./pages.ts";
import { isTelling } from "./preview-errors.ts";
import { Proof } from "./proof.ts";
import { nameOfPage, routesAmong } from "./routes.ts";
import type { Scout } from "./scout.ts";
import { findHints } from "./search/hints.ts";
import { Leads } from "./search/leads.ts";
import { type Stop, Tour } from "./search/tour.ts";
import { type Place, placeKey, type View } from "./views.ts";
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

/** A change, which the check itself puts into the running app. */
export type Candidate = {
  changes: Change[];
  files: Files;
  earlierFiles: Files;
  /** How Codex has tried it. */
  trails?: Place[];
  /** The app runs it already, since it was tried out. */
  isShown?: boolean;
  show(): Promise<unknown>;
  showEarlier(): Promise<unknown>;
};

/** A session's own, which outlast a turn. */
export type CheckParts = { pages: Pages; scout: Scout; preview: OpenPreview; redact(text: string): string };

type Needs = CheckParts & {
  server: DevServer;
  view: View;
  /** How Codex tried earlier changes, newest first. */
  earlierTrails: Place[];
  /** Whether the app ran before the change, so that there is something to compare it with. */
  hasBaseline: boolean;
  /** The user has seen these files before, and gets them whatever the check finds. */
  isRestore: boolean;
  signal: AbortSignal;
  /** Called when the user's page is found sound, while others are still to be checked. */
  onPageSound(): void;
};

/** One turn's check. It decides whether a change broke the app, blaming it only for what was not wrong before. */
export class Check {
  private readonly needs: Needs;
  private pictureFromBefore: Promise<unknown> = Promise.resolve();
  /** What this turn has itself seen of the earlier files. */
  private earlier: PageReport[] = [];

  constructor(needs: Needs) {
    this.needs = needs;
    needs.scout.stopFollowing();
    if (!needs.hasBaseline) needs.scout.forget();
  }

  /** Starts on the pictures from before, which can be taken only until the change shows. */
  lookAhead(files: Files) {
    const { scout, view, hasBaseline } = this.needs;
    if (hasBaseline) this.pictureFromBefore = scout.lookAhead(view, files, CODEX_STARTS_MS);
  }

  /** Puts files into the app, once the pictures from before are taken. What the preview then says is not yet the version's. */
  async tryOut(files: () => Promise<unknown>) {
    const { scout, preview, signal } = this.needs;
    await withTimeout(MAX_WAIT_FOR_PICTURE_MS, this.pictureFromBefore, signal).catch(() => signal.throwIfAborted());
    scout.stop();
    preview.errors.excuse(scout.atlas.reports.flatMap(({ problems }) => problems.map(({ message }) => message)));
    await this.show(files);
  }

  async judge(candidate: Candidate): Promise<Finding> {
    const { scout, preview, signal } = this.needs;
    const { changes, files, earlierFiles } = candidate;
    scout.atlas.noteRequest(this.needs.view);
    if (!candidate.isShown) await this.tryOut(candidate.show);
    const isLoaded = (path: string) => this.isLoaded(path);
    const read = async () => ({
      changed: await readChange(changes, earlierFiles, files, { isLoaded, signal }),
      paths: await files.paths(),
    });
    const [{ changed, paths }] = await Promise.all([preview.letGoFirst(DRAWING_MS).then(read), preview.letGoFirst()]);
    const coverage = new Coverage(new ProjectPaths(paths), scout.bundles, changed);
    const proof = new Proof(changed);
    const changedFiles = proof.files.filter(({ kind }) => kind !== "deleted").map(({ path }) => path);
    const errand = { signal, coverage, changedFiles };
    return this.tour(candidate, proof, errand);
  }

  /** Whether a page was seen to load it, or only a folder that the app runs in makes it look like no part of the app. */
  private isLoaded(path: string): boolean {
    const { scout, server } = this.needs;
    const folders = server.app ? [server.app.root, ...server.app.processes.map(({ folder }) => folder)] : [];
    return (
      scout.atlas.places.some(({ functions }) => functions.has(path)) ||
      folders.some((folder) => path.startsWith(`${folder}/`) && !guessRole(path.slice(folder.length + 1)))
    );
  }

  private async show(files: () => Promise<unknown>) {
    const { pages, preview } = this.needs;
    preview.errors.beginTrial();
    await files();
    pages.noteFilesChanged();
  }

  private async tour(candidate: Candidate, proof: Proof, errand: Errand): Promise<Finding> {
    const { pages, scout, preview, view, hasBaseline, isRestore, signal, redact, onPageSound } = this.needs;
    const { atlas, pageCount } = scout;
    const effort = isRestore ? EFFORT.restore : proof.isCode ? EFFORT.code : EFFORT.words;
    const leads = new Leads({
      proof,
      atlas,
      pageCount,
      effort,
      trails: [...(candidate.trails ?? []), ...this.trailsReachedBy(proof)],
      findHints: () => findHints(proof.unproven, candidate.files),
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
      if (isSuspect(stop)) faults = await this.blame(stop, candidate, errand);
      if (!stop.isFull) break;
    }

    const isFull = tour.stops.every((stop) => stop.isFull);
    if (faults.length === 0 && !isFull) await setTimeout(WATCHER_DELAY_MS, undefined, { signal });
    const previewErrors = preview.errors.duringTrial.filter((message) => !isFull || isTelling(message)).map(redact);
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
   * Takes the same steps in the earlier files, and only when there is something to explain, so a sound change costs
   * nothing extra. An earlier look can clear a change but not convict it: a back end or a sign-in may have failed since.
   */
  private async blame(stop: Stop, candidate: Candidate, errand: Errand): Promise<Fault[]> {
    const { pages, preview, redact } = this.needs;
    const reported = preview.errors.duringTrial;
    await this.show(candidate.showEarlier);
    const before = await pages.look(stop.view, errand, stop.shot !== undefined);
    if (before) this.earlier = [{ ...before, path: stop.path }, ...this.earlier];
    preview.errors.excuse(before?.problems.map(({ message }) => message) ?? []);
    const after = redact(describeSteps(stop.told.length > 0 ? stop.told : stop.view.steps));
    const faults = this.newIn(stop).map((fault) => ({
      ...fault,
      path: stop.view.steps.at(-1)?.path ?? fault.path,
      ...(after && { after }),
    }));
    // The user is spared a second sight of a broken app.
    if (faults.length > 0) return faults;
    await this.show(candidate.show);
    for (const message of reported) preview.errors.note(message);
    return [];
  }

  private async judgeStoppedServer(candidate: Candidate): Promise<Finding> {
    const { server, view, hasBaseline, signal } = this.needs;
    const { state } = server;
    const log = server.logs.lines;
    const isOverdue = state.status === "starting";
    if (!isOverdue || !hasBaseline) return judgeStoppedServer(state, log, hasBaseline, view.path, isOverdue);
    // It may be the machine that has become slow.
    await this.show(candidate.showEarlier);
    await server.settledOrOverdue(signal);
    return judgeStoppedServer(state, log, server.app !== undefined, view.path, true);
  }
}

/** Labels and paths come from the app, which may have put anything into them. */
export function redactWords(verdict: Judgement, redact: (text: string) => string): Judgement {
  const { shown, note, not_tried } = verdict;
  return { ...verdict, shown: shown && redact(shown), note: note && redact(note), not_tried: not_tried?.map(redact) };
}
