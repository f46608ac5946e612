import { setTimeout } from "node:timers/promises";
import type { RunningApp } from "../app/launch.ts";
import type { Twin } from "../app/twin.ts";
import type { Files } from "../source/files.ts";
import type { Visit } from "./browser/app-client.ts";
import type { Checker } from "./browser/checker.ts";
import { isEndless } from "./browser/page-problems.ts";
import { WHY_NOT } from "./browser/reach.ts";
import { notReached, type PageReport, problem } from "./browser/report.ts";
import { addressIn } from "./browser/sign-in.ts";
import { fetchPage } from "./browser/without-browser.ts";
import { serverRuns } from "./coverage/server-coverage.ts";
import { PageVisit, type VisitOptions, type VisitResult } from "./page-visit.ts";
import { withSourceLines } from "./source-lines.ts";
import { storageBefore, type View, withoutTheWay } from "./views.ts";
import type { Pass, Visitors } from "./visitors.ts";

/** For a dev server whose watcher we cannot hurry, and for the open preview to report back. */
export const WATCHER_DELAY_MS = 700;
const CRASH_NOTICE_MS = 200;
/** How a page fares when its server restarts under it. */
const LOST_CONNECTION = /could not be loaded \(|Failed to fetch|answered 50[23]\b/;

type Deps = { checker: Checker; twin: Twin; visitors: Visitors; takesPictures: boolean; redact(text: string): string };

type Likeness = Partial<Pick<VisitResult, "tried" | "isAudited">> & { withPicture: boolean };
type Use = (visit: PageVisit) => Promise<unknown>;

/** Opens a view of a session's twin. Every look at the app goes through here. */
export class Pages {
  readonly takesPictures: boolean;
  private readonly deps: Deps;
  private changedAt = 0;

  constructor(deps: Deps) {
    this.deps = deps;
    this.takesPictures = deps.takesPictures;
  }

  /** This does not start it. */
  get mayHaveBrowser(): boolean {
    return this.deps.checker.launch !== undefined;
  }

  /** Asking starts the browser, which the check needs in any case. */
  hasBrowser(): Promise<boolean> {
    return this.deps.checker.isFull();
  }

  noteFilesChanged() {
    this.changedAt = performance.now();
  }

  /** Some servers count only from their first question on, and only in code that they load after it. */
  async startCounting(signal: AbortSignal) {
    const app = await this.deps.twin.ready(signal);
    if (app) await serverRuns(this.visitOf(app, signal), "coverage");
  }

  /** Loads a view and repeats its steps, then hands it to `use`. Undefined when the server is not running. */
  async open(view: View, options: VisitOptions, use: Use): Promise<VisitResult | undefined> {
    const { twin, visitors } = this.deps;
    using _ = twin.use();
    const app = await this.ready(options.signal);
    if (!app) return undefined;
    const pass = await visitors.passFor(view, app, options.signal);
    const mayRenew = pass.app === app && visitors.canSignIn(view);
    const opened = await this.openWith(pass, app, view, options, use, mayRenew);
    return (
      opened ?? this.openWith((await visitors.renew(view, app, options.signal)) ?? pass, app, view, options, use, false)
    );
  }

  /** Opens a view only to see how it is, or to do there what an earlier visit did. */
  async look(view: View, options: VisitOptions, like: Likeness): Promise<VisitResult | undefined> {
    const open = () =>
      this.open(view, options, async (visit) => {
        await (like.withPicture ? visit.takePicture() : visit.tab.scrollThrough());
        await visit.gather();
        if (like.isAudited) await visit.audit();
        for (const step of like.tried ?? []) await visit.try(step).then(() => visit.traces());
      });
    const result = await open();
    return result && (await this.wasCutOff(result, options.signal)) ? open() : result;
  }

  /** `files` are those that `app` runs. Without the app, a stack stays as it is. */
  async withSourceLines(app: RunningApp | undefined, files: Files, stack: string, signal: AbortSignal) {
    return app ? withSourceLines(this.visitOf(app, signal), files, stack) : stack;
  }

  /** A server that restarted under the check says nothing about the change, unless it does so again. */
  async wasCutOff(result: VisitResult, signal: AbortSignal): Promise<boolean> {
    const { problems, app, isInPreview } = result;
    if (problems.length === 0 || problems.some(isEndless)) return false;
    if (await this.hasLostConnection(result, signal)) return true;
    await setTimeout(CRASH_NOTICE_MS, undefined, { signal });
    return !isInPreview && this.deps.twin.server.app !== app;
  }

  async hasLostConnection({ problems }: Pick<PageReport, "problems">, signal: AbortSignal): Promise<boolean> {
    const isLost = problems.some(({ message }) => LOST_CONNECTION.test(message));
    if (isLost) await setTimeout(WATCHER_DELAY_MS, undefined, { signal });
    return isLost;
  }

  close() {
    return this.deps.checker.close();
  }

  private visitOf(target: RunningApp, signal: AbortSignal): Visit {
    return { target, signal, timeouts: this.deps.checker.timeouts };
  }

  /** With `mayRenew`, the result is undefined if the app turns the visitor away. */
  private async openWith(
    pass: Pass,
    twinsApp: RunningApp,
    view: View,
    options: VisitOptions,
    use: Use,
    mayRenew: boolean,
  ): Promise<VisitResult | undefined> {
    const { twin, checker, takesPictures, redact } = this.deps;
    const { signal } = options;
    const { app, cookie, storage } = pass;
    const { path, width, steps, as } = view;
    const isInPreview = app !== twinsApp;
    const maySave = !isInPreview && app.mayBeWrittenTo;
    const visit = { ...this.visitOf(app, signal), cookie, width, maySave, storage: storageBefore(steps, storage) };
    const start = steps[0]?.path ?? path;
    const url = addressIn(app, start);
    const resultOf = (report: PageReport): VisitResult => ({
      ...report,
      path,
      view,
      place: { path, steps, as },
      app,
      isInPreview,
      followsSave: twin.hasSaved,
      isFull: true,
      tried: [],
      skipped: [],
      flaws: [],
      exchanges: [],
      held: [],
      files: new Map(),
      hasSaved: false,
      isTurnedAway: pass.hasFailed === true,
      isAudited: false,
      problems: report.problems.map((found) => ({ ...found, message: redact(found.message) })),
    });
    const blank = resultOf(notReached(path, WHY_NOT.elsewhere));
    if (!url) return blank;

    // What the server ran for others is not this view's doing.
    await serverRuns(visit, "coverage");
    const result = await checker.inTab(visit, url, async (tab) => {
      if (mayRenew && tab.isTurnedAway) return "turned away";
      const open = new PageVisit({ tab, visit, options, blank, takesPictures, redact });
      try {
        await open.repeatSteps();
        const isAstray = start !== path && tab.path !== path && tab.report.problems.length === 0;
        if (isAstray && !open.result.hasSaved) return "astray";
        await use(open);
        await tab.updateReport();
        // A save that ends the server leaves the page with nothing but a lost connection, which it may keep quiet about.
        const crash = tab.hasLostServer && (await Promise.race([app.crashed, setTimeout(WATCHER_DELAY_MS)]));
        if (crash) tab.report.problems.unshift(problem("server_error", crash.message));
        if (tab.hasHungServer && !isInPreview) twin.server.relaunch();
        return open.result;
      } finally {
        twin.hasSaved ||= open.result.hasSaved;
      }
    });
    if (result === "turned away") return undefined;
    if (result === "astray") {
      const direct = await this.openWith(pass, twinsApp, withoutTheWay(view), options, use, false);
      return direct && { ...direct, place: { path, steps, as } };
    }
    return result ?? { ...resultOf(await this.fetch(visit, app, path, options)), isFull: false };
  }

  private async fetch(
    visit: Visit,
    app: RunningApp,
    path: string,
    { changedFiles = [] }: VisitOptions,
  ): Promise<PageReport> {
    const prefix = app.root && `${app.root}/`;
    const ownFiles = changedFiles.filter((file) => file.startsWith(prefix)).map((file) => file.slice(prefix.length));
    const fetchFrom = async (target: RunningApp) => {
      const url = addressIn(target, path);
      return url ? fetchPage({ ...visit, target }, path, url, ownFiles) : notReached(path, WHY_NOT.elsewhere);
    };
    const report = await fetchFrom(app);
    const preview = report.whyNot === WHY_NOT.signIn && visit.cookie && (await this.deps.visitors.likePreview());
    return preview ? fetchFrom(preview) : report;
  }

  private async ready(signal: AbortSignal) {
    const { twin } = this.deps;
    const app = await twin.ready(signal);
    const wait = this.changedAt + WATCHER_DELAY_MS - performance.now();
    if (app?.seesEditsAtOnce === false && wait > 0) await setTimeout(wait, undefined, { signal });
    return twin.server.app;
  }
}
