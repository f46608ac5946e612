import * as z from "zod";
import type { Step } from "../../worker/protocol/page/views.ts";
import type { RunningApp } from "../app/launch.ts";
import { countEffects } from "../sandbox/inside/browser-controls.mjs";
import type { Visit } from "./browser/app-client.ts";
import type { Exchange } from "./browser/page-activity.ts";
import { NO_SIGNS, type Signs, tracesIn } from "./browser/read-page.ts";
import type { PageReport } from "./browser/report.ts";
import type { Tab } from "./browser/tab.ts";
import type { Shot } from "./browser/take-shot.ts";
import type { Coverage, LoadedFiles } from "./coverage/coverage.ts";
import type { ScriptRun } from "./coverage/script-run.ts";
import { serverRuns } from "./coverage/server-coverage.ts";
import { audit, type Flaw, flaw, flawsIn } from "./flaws.ts";
import type { Evidence } from "./proof.ts";
import type { Place, View } from "./views.ts";

/** `signs` are looked for in each page. Without a browser, the server is asked for the `changedFiles`. */
export type VisitOptions = { signal: AbortSignal; coverage: Coverage; signs?: Signs; changedFiles?: string[] };

/** With `mustAct`, a click that does nothing is a flaw. */
export type TriedStep = Omit<Step, "path"> & { mustAct?: boolean };

/** What one visit to a place showed. */
export type VisitResult = PageReport & {
  /** As it was asked for. */
  place: Place;
  /** What opens the same again: every step that was taken, those that were only tried included. */
  view: View;
  tried: TriedStep[];
  /** The place's steps that no longer applied. */
  skipped: Step[];
  flaws: Flaw[];
  exchanges: Exchange[];
  held: string[];
  hasSaved: boolean;
  /** The app asked for a sign-in in place of the page, or a test user's sign-in failed. */
  isTurnedAway: boolean;
  isAudited: boolean;
  files: LoadedFiles;
  /** These three are from before anything was tried. The first two are hashes. */
  styles?: number | undefined;
  text?: number | undefined;
  shot?: Shot | undefined;
  /** A browser showed it. */
  isFull: boolean;
  app: RunningApp;
  isInPreview: boolean;
  /** The twin's data was no longer the copy by then. */
  followsSave: boolean;
};

type Deps = {
  tab: Tab;
  visit: Visit;
  options: VisitOptions;
  /** This is the result of a visit that has seen nothing. */
  blank: VisitResult;
  takesPictures: boolean;
  redact(text: string): string;
};

/** An open view, with the code that it has run in the page and on the server. */
export class PageVisit {
  readonly tab: Tab;
  private readonly deps: Deps;
  private readonly own: VisitResult;
  private readonly flaws = new Map<string, Flaw>();
  private readonly unread: ScriptRun[] = [];
  private requestsAtLastCount = -1;
  private hasSentMessages = false;

  constructor(deps: Deps) {
    this.deps = deps;
    this.tab = deps.tab;
    this.own = { ...deps.blank, tried: [], skipped: [], files: new Map() };
  }

  get result(): VisitResult {
    const { tab, visit, redact } = this.deps;
    const { report, steps, writes } = tab;
    const { view, isTurnedAway } = this.own;
    return {
      ...this.own,
      ...report,
      whyNot: report.whyNot,
      path: view.path,
      problems: report.problems.map((problem) => ({ ...problem, message: redact(problem.message) })),
      flaws: [...this.flaws.values()],
      exchanges: tab.activity.exchanges,
      view: { ...view, path: steps.length > 0 ? tab.path : view.path, steps: [...steps] },
      held: [...writes.held, ...(this.hasSentMessages && !visit.maySave ? ["a message to the server"] : [])].map(
        redact,
      ),
      hasSaved: writes.saved > 0 || (this.hasSentMessages && visit.maySave === true),
      isTurnedAway: isTurnedAway || tab.isTurnedAway,
    };
  }

  async repeatSteps() {
    const { tab, own } = this;
    // After a crash the rest could not apply, and that is no news.
    for (const step of own.view.steps) if (tab.isUsable && !(await tab.take(step))) own.skipped.push(step);
  }

  /** Takes a step beyond the view's own. */
  async try({ mustAct, ...step }: TriedStep) {
    const { tab } = this;
    if (!tab.isUsable) return;
    const effects = async () => {
      const runs = await tab.ran();
      this.unread.push(...runs);
      const count = await tab.read((page) => page.evaluate(countEffects), z.number());
      return { hasRun: runs.length > 0, state: `${count} ${tab.activity.requestCount} ${tab.path}` };
    };
    const before = mustAct && (await effects());
    if (!(await tab.take(step))) return;
    this.own.tried.push({ ...step, mustAct });
    const after = before && (await effects());
    const isDead =
      before && after && !after.hasRun && after.state === before.state && tab.activity.dialogs.length === 0;
    if (isDead && tab.isUsable) this.note([flaw("dead_control", tab.path, step.target.label)]);
  }

  /** Returns what has run since the last call, and what shows now. */
  async gather({ withStartUp = false } = {}): Promise<Evidence> {
    const { tab, visit, options } = this.deps;
    const { coverage } = options;
    const { requestCount, requested } = tab.activity;
    const hasAsked = requestCount !== this.requestsAtLastCount && !tab.hasHungServer;
    this.requestsAtLastCount = requestCount;
    const [inPage, onServer, traces] = await Promise.all([
      tab.ran(),
      hasAsked ? serverRuns(visit, "coverage") : [],
      this.traces(),
    ]);
    const ran = await coverage.read([...this.unread.splice(0), ...inPage, ...onServer], visit);
    for (const [file, hasRun] of ran.files) this.own.files.set(file, this.own.files.get(file) || hasRun);
    if (withStartUp && hasAsked) {
      const { points, located } = await coverage.read(await serverRuns(visit, "start-up"), visit);
      ran.points.push(...points);
      ran.located.push(...located);
    }
    return { ran, traces, requested: new Set(requested.values().map((path) => coverage.paths.find(path))) };
  }

  async traces() {
    const { tab, own } = this;
    const { signs = NO_SIGNS } = this.deps.options;
    const traces = await tracesIn(tab, signs);
    own.styles ??= traces?.styles;
    own.text ??= traces?.text;
    this.hasSentMessages ||= (traces?.messages ?? 0) > 0;
    if (traces) this.note(flawsIn(traces, tab.path, signs.words));
    return traces;
  }

  async audit() {
    this.own.isAudited = true;
    this.note(await audit(this.tab, this.deps.options.changedFiles ?? []));
  }

  async takePicture() {
    if (!this.deps.takesPictures || !this.tab.report.reached) return undefined;
    await this.tab.scrollThrough();
    const shot = await this.tab.shoot();
    if (this.own.tried.length === 0) this.own.shot = shot;
    return shot;
  }

  private note(flaws: Flaw[]) {
    for (const found of flaws)
      if (!this.flaws.has(found.key)) this.flaws.set(found.key, { ...found, message: this.deps.redact(found.message) });
  }
}
