import { setTimeout } from "node:timers/promises";
import type { DevServer } from "../app/dev-server.ts";
import type { RunningApp } from "../app/launch.ts";
import type { Files } from "../source/files.ts";
import type { Seen } from "./atlas.ts";
import type { Visit } from "./browser/app-client.ts";
import type { Checker } from "./browser/checker.ts";
import { isEndless } from "./browser/page-problems.ts";
import { WHY_NOT } from "./browser/reach.ts";
import { notReached, ownUrl, type PageReport } from "./browser/report.ts";
import { fetchPage } from "./browser/without-browser.ts";
import type { Coverage } from "./coverage/coverage.ts";
import { serverRuns } from "./coverage/server-coverage.ts";
import { Look } from "./look.ts";
import { withSourceLines } from "./source-lines.ts";
import { storageBefore, type View, withoutTheWay } from "./views.ts";

/** For a dev server whose watcher we cannot hurry, and for the open preview to report back. */
export const WATCHER_DELAY_MS = 700;
const CRASH_NOTICE_MS = 200;
/** How a page fares when its server restarts under it. */
const LOST_CONNECTION = /could not be loaded \(|Failed to fetch|answered 50[23]\b/;

type Needs = { checker: Checker; server: DevServer; takesPictures: boolean; redact(text: string): string };

/** `changedFiles` are used only without a browser, to ask the server for them. */
export type Errand = { signal: AbortSignal; coverage: Coverage; changedFiles?: string[]; maySave?: boolean };

/** `isFull` if a browser showed it. */
export type Opened = Seen & { isFull: boolean; app: RunningApp };

/** Opens a view of a session's running app. Every look at the app goes through here. */
export class Pages {
  readonly takesPictures: boolean;
  private readonly needs: Needs;
  private changedAt = 0;

  constructor(needs: Needs) {
    this.needs = needs;
    this.takesPictures = needs.takesPictures;
  }

  /** Asking starts the browser, which the check needs in any case. */
  hasBrowser(): Promise<boolean> {
    return this.needs.checker.isFull();
  }

  noteFilesChanged() {
    this.changedAt = performance.now();
  }

  /** Some servers count only from their first question on, and only in code that they load after it. */
  async startCounting(signal: AbortSignal) {
    const { app } = this.needs.server;
    if (app) await serverRuns(this.visitOf(app, signal), "coverage");
  }

  /** Loads a view and repeats its steps, then hands it to `use`. Undefined when the server is not running. */
  async open(view: View, errand: Errand, use: (look: Look) => Promise<unknown>): Promise<Opened | undefined> {
    const { server, checker, takesPictures, redact } = this.needs;
    const { signal, coverage, changedFiles = [], maySave } = errand;
    const app = await this.ready(signal);
    if (!app) return undefined;
    const { cookie, width, steps } = view;
    const visit = { ...this.visitOf(app, signal), cookie, width, maySave, storage: storageBefore(steps, view.storage) };
    const start = steps[0]?.path ?? view.path;
    const url = ownUrl(start === "/" ? app.entry : start, `http://localhost:${app.port}`);
    const unseen = (report: PageReport): Seen => ({
      ...report,
      path: view.path,
      place: { path: view.path, steps },
      view,
      skipped: [],
      lost: [],
      held: [],
      functions: new Map(),
      problems: report.problems.map((problem) => ({ ...problem, message: redact(problem.message) })),
    });
    if (!url) return { ...unseen(notReached(view.path, WHY_NOT.elsewhere)), isFull: true, app };

    // What the server ran for others is not this view's doing.
    await serverRuns(visit, "coverage");
    const seen = await checker.inTab(visit, url, async (tab) => {
      const look = new Look({ tab, view, visit, coverage, takesPictures, redact });
      await look.repeatSteps();
      const isAstray = start !== view.path && tab.path !== view.path && tab.report.problems.length === 0;
      if (isAstray) return "astray";
      await use(look);
      await tab.updateReport();
      if (tab.hasHungServer) server.relaunch();
      return look.seen;
    });
    if (seen === "astray") {
      const direct = await this.open(withoutTheWay(view), errand, use);
      return direct && { ...direct, place: { path: view.path, steps } };
    }
    if (seen) return { ...seen, isFull: true, app };
    const prefix = app.root && `${app.root}/`;
    const ownFiles = changedFiles.filter((path) => path.startsWith(prefix)).map((path) => path.slice(prefix.length));
    const page = ownUrl(view.path === "/" ? app.entry : view.path, url.href) ?? url;
    return { ...unseen(await fetchPage(visit, view.path, page, ownFiles)), isFull: false, app };
  }

  /** Opens a view only to see how it is. */
  async look(view: View, errand: Errand, withPicture = false): Promise<Opened | undefined> {
    const open = () =>
      this.open(view, errand, async (look) => {
        await (withPicture ? look.takePicture() : look.tab.scrollThrough());
        await look.evidence();
      });
    const seen = await open();
    return seen && (await this.wasCutOff(seen, errand.signal)) ? open() : seen;
  }

  /** `files` are those that the app runs. Without the app, a stack stays as it is. */
  async withSourceLines(files: Files, stack: string, signal: AbortSignal): Promise<string> {
    const { app } = this.needs.server;
    return app ? withSourceLines(this.visitOf(app, signal), files, stack) : stack;
  }

  /** A server that restarted under the check says nothing about the change, unless it does so again. */
  async wasCutOff({ problems, app }: Opened, signal: AbortSignal): Promise<boolean> {
    if (problems.length === 0 || problems.some(isEndless)) return false;
    const isLost = problems.some(({ message }) => LOST_CONNECTION.test(message));
    await setTimeout(isLost ? WATCHER_DELAY_MS : CRASH_NOTICE_MS, undefined, { signal });
    return isLost || this.needs.server.app !== app;
  }

  close() {
    return this.needs.checker.close();
  }

  private visitOf(target: RunningApp, signal: AbortSignal): Visit {
    return { target, signal, patience: this.needs.checker.patience };
  }

  private async ready(signal: AbortSignal) {
    const { server } = this.needs;
    await server.settledOrOverdue(signal);
    signal.throwIfAborted();
    const wait = this.changedAt + WATCHER_DELAY_MS - performance.now();
    if (server.app?.seesEditsAtOnce === false && wait > 0) await setTimeout(wait, undefined, { signal });
    return server.app;
  }
}
