import { setTimeout } from "node:timers/promises";
import type { RunningApp } from "../app/launch.ts";
import type { Twin } from "../app/twin.ts";
import type { Files } from "../source/files.ts";
import type { Seen } from "./atlas.ts";
import type { Visit } from "./browser/app-client.ts";
import type { Checker } from "./browser/checker.ts";
import { isEndless } from "./browser/page-problems.ts";
import { WHY_NOT } from "./browser/reach.ts";
import { notReached, type PageReport, problem } from "./browser/report.ts";
import { addressIn } from "./browser/sign-in.ts";
import { fetchPage } from "./browser/without-browser.ts";
import type { Coverage } from "./coverage/coverage.ts";
import { serverRuns } from "./coverage/server-coverage.ts";
import { Look } from "./look.ts";
import { withSourceLines } from "./source-lines.ts";
import { storageBefore, type View, withoutTheWay } from "./views.ts";
import type { Pass, Visitors } from "./visitors.ts";

/** For a dev server whose watcher we cannot hurry, and for the open preview to report back. */
export const WATCHER_DELAY_MS = 700;
const CRASH_NOTICE_MS = 200;
/** How a page fares when its server restarts under it. */
const LOST_CONNECTION = /could not be loaded \(|Failed to fetch|answered 50[23]\b/;

type Needs = { checker: Checker; twin: Twin; visitors: Visitors; takesPictures: boolean; redact(text: string): string };

/** `changedFiles` are used only without a browser, to ask the server for them. */
export type Errand = { signal: AbortSignal; coverage: Coverage; changedFiles?: string[] };

/** `isFull` if a browser showed it. `followsSave` if the twin's data was no longer the copy by then. */
export type Opened = Seen & { isFull: boolean; app: RunningApp; isInPreview: boolean; followsSave: boolean };

type Use = (look: Look) => Promise<unknown>;

/** Opens a view of a session's twin. Every look at the app goes through here. */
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
    const app = await this.needs.twin.ready(signal);
    if (app) await serverRuns(this.visitOf(app, signal), "coverage");
  }

  /** Loads a view and repeats its steps, then hands it to `use`. Undefined when the server is not running. */
  async open(view: View, errand: Errand, use: Use): Promise<Opened | undefined> {
    const { twin, visitors } = this.needs;
    using _ = twin.use();
    const app = await this.ready(errand.signal);
    if (!app) return undefined;
    const pass = await visitors.passFor(view, app, errand.signal);
    const mayRenew = pass.app === app && visitors.canSignIn(view);
    const opened = await this.openWith(pass, app, view, errand, use, mayRenew);
    return (
      opened ?? this.openWith((await visitors.renew(view, app, errand.signal)) ?? pass, app, view, errand, use, false)
    );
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

  /** `files` are those that `app` runs. Without the app, a stack stays as it is. */
  async withSourceLines(app: RunningApp | undefined, files: Files, stack: string, signal: AbortSignal) {
    return app ? withSourceLines(this.visitOf(app, signal), files, stack) : stack;
  }

  /** A server that restarted under the check says nothing about the change, unless it does so again. */
  async wasCutOff({ problems, app, isInPreview }: Opened, signal: AbortSignal): Promise<boolean> {
    if (problems.length === 0 || problems.some(isEndless)) return false;
    const isLost = problems.some(({ message }) => LOST_CONNECTION.test(message));
    await setTimeout(isLost ? WATCHER_DELAY_MS : CRASH_NOTICE_MS, undefined, { signal });
    return isLost || (!isInPreview && this.needs.twin.server.app !== app);
  }

  close() {
    return this.needs.checker.close();
  }

  private visitOf(target: RunningApp, signal: AbortSignal): Visit {
    return { target, signal, patience: this.needs.checker.patience };
  }

  /** With `mayRenew`, the result is undefined if the app turns the visitor away. */
  private async openWith(
    pass: Pass,
    twinsApp: RunningApp,
    view: View,
    errand: Errand,
    use: Use,
    mayRenew: boolean,
  ): Promise<Opened | undefined> {
    const { twin, checker, takesPictures, redact } = this.needs;
    const { signal, coverage } = errand;
    const { app, cookie, storage } = pass;
    const { path, width, steps, as } = view;
    const isInPreview = app !== twinsApp;
    const maySave = !isInPreview && app.mayBeWrittenTo;
    const visit = { ...this.visitOf(app, signal), cookie, width, maySave, storage: storageBefore(steps, storage) };
    const start = steps[0]?.path ?? path;
    const url = addressIn(app, start);
    const how = { app, isInPreview, followsSave: twin.hasSaved };
    const unseen = (report: PageReport): Seen => ({
      ...report,
      ...{ path, view, place: { path, steps, as }, skipped: [], lost: [], held: [], functions: new Map() },
      ...{ hasSaved: false, isTurnedAway: false },
      problems: report.problems.map((found) => ({ ...found, message: redact(found.message) })),
    });
    if (!url) return { ...unseen(notReached(path, WHY_NOT.elsewhere)), ...how, isFull: true };

    // What the server ran for others is not this view's doing.
    await serverRuns(visit, "coverage");
    const seen = await checker.inTab(visit, url, async (tab) => {
      if (mayRenew && tab.isTurnedAway) return "turned away";
      const look = new Look({ tab, view, visit, coverage, takesPictures, redact });
      try {
        await look.repeatSteps();
        const isAstray = start !== path && tab.path !== path && tab.report.problems.length === 0;
        if (isAstray && !look.seen.hasSaved) return "astray";
        await use(look);
        await tab.updateReport();
        // A save that ends the server leaves the page with nothing but a lost connection, which it may keep quiet about.
        const crash = tab.hasLostServer && (await Promise.race([app.crashed, setTimeout(WATCHER_DELAY_MS)]));
        if (crash) tab.report.problems.unshift(problem("server_error", crash.message));
        if (tab.hasHungServer && !isInPreview) twin.server.relaunch();
        return look.seen;
      } finally {
        twin.hasSaved ||= look.seen.hasSaved;
      }
    });
    if (seen === "turned away") return undefined;
    if (seen === "astray") {
      const direct = await this.openWith(pass, twinsApp, withoutTheWay(view), errand, use, false);
      return direct && { ...direct, place: { path, steps, as } };
    }
    return seen
      ? { ...seen, ...how, isFull: true }
      : { ...unseen(await this.fetch(visit, app, path, errand)), ...how, isFull: false };
  }

  private async fetch(visit: Visit, app: RunningApp, path: string, { changedFiles = [] }: Errand): Promise<PageReport> {
    const prefix = app.root && `${app.root}/`;
    const ownFiles = changedFiles.filter((file) => file.startsWith(prefix)).map((file) => file.slice(prefix.length));
    const fetchFrom = async (target: RunningApp) => {
      const url = addressIn(target, path);
      return url ? fetchPage({ ...visit, target }, path, url, ownFiles) : notReached(path, WHY_NOT.elsewhere);
    };
    const report = await fetchFrom(app);
    const preview = report.whyNot === WHY_NOT.signIn && visit.cookie && (await this.needs.visitors.likePreview());
    return preview ? fetchFrom(preview) : report;
  }

  private async ready(signal: AbortSignal) {
    const { twin } = this.needs;
    const app = await twin.ready(signal);
    const wait = this.changedAt + WATCHER_DELAY_MS - performance.now();
    if (app?.seesEditsAtOnce === false && wait > 0) await setTimeout(wait, undefined, { signal });
    return twin.server.app;
  }
}
