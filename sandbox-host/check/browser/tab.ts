import type { CDPSession, Page } from "playwright-core";
import * as z from "zod";
import type { Step } from "../../../worker/protocol/page/views.ts";
import { beginAction, prepareAction } from "../../sandbox/inside/browser-controls.mjs";
import { scrollThroughPage } from "../../sandbox/inside/browser-picture.mjs";
import { TimeoutError, withTimeout } from "../../sandbox/waiting.ts";
import type { ScriptRun } from "../coverage/script-run.ts";
import type { Visit } from "./app-client.ts";
import { distinct } from "./compare.ts";
import type { HeldWrites } from "./held-writes.ts";
import { PageActivity, type TabRules } from "./page-activity.ts";
import { PageCoverage } from "./page-coverage.ts";
import { excuseMissingScripts, problemsOf } from "./page-problems.ts";
import { actsOnGet, pathOf, pathsToFollow, WHY_NOT, wasSentToSignIn, whyRefused } from "./reach.ts";
import { notReached, ownUrl, type PageReport, problem } from "./report.ts";
import { NO_ANSWER } from "./server-errors.ts";
import { type Ending, settle } from "./settle.ts";
import { takeScreen, takeShot } from "./take-shot.ts";
import { unlessFrozen } from "./watch-hangs.ts";

/** Real keys for the first few, since a field may fail on its first key, and the rest at once. */
const TYPED_CHARS = 3;

const Aim = z.object({ label: z.string().max(1_000), x: z.number(), y: z.number(), isDone: z.boolean() }).nullable();

/** Vite keeps an error that no page was there to see, and shows it to the next one even if it is long mended. */
const mayBeStale = ({ load }: PageActivity, ending: Ending) =>
  load.isOutdated || (typeof ending !== "string" && ending.compileError !== "" && load.failed.length === 0);

/** One page of the app in the check's browser: it is loaded, steps are taken in it, and it says what went wrong. */
export class Tab {
  readonly writes: HeldWrites;
  readonly activity: PageActivity;
  /** The steps that were taken, each with the label that its element had here. */
  readonly steps: Step[] = [];
  /** Covers the load and every step since. */
  report: PageReport;
  hasScrolled = false;
  private readonly page: Page;
  private readonly devtools: CDPSession;
  private readonly visit: Visit;
  private readonly asked: URL;
  private readonly coverage: PageCoverage;
  private ending: Ending = "no document";

  constructor(page: Page, devtools: CDPSession, visit: Visit, asked: URL, rules: TabRules) {
    this.page = page;
    this.devtools = devtools;
    this.visit = visit;
    this.asked = asked;
    this.report = notReached(pathOf(asked), WHY_NOT.unreadable);
    this.writes = rules.writes;
    this.activity = new PageActivity(page, asked.origin, rules, visit.target.ports);
    this.coverage = new PageCoverage(devtools, visit);
  }

  /** Where the tab is now, which redirects and steps may have changed. */
  get path(): string {
    return this.isOpen && !this.activity.load.leftTheApp ? pathOf(new URL(this.page.url())) : this.report.path;
  }

  /** Whether it shows a page of the app that still answers. */
  get isUsable(): boolean {
    return typeof this.ending !== "string" && !this.ending.isBlank && !this.activity.load.leftTheApp;
  }

  get isOpen(): boolean {
    return !this.page.isClosed() && typeof this.ending !== "string";
  }

  get asksForPassword(): boolean {
    return typeof this.ending !== "string" && this.ending.asksForPassword;
  }

  /** A single-page app often shows its sign-in form in place, once its API has refused it. */
  get isTurnedAway(): boolean {
    const wasRefused = this.activity.failures.keys().some((failure) => failure.endsWith("answered 401"));
    return this.report.whyNot === WHY_NOT.signIn || (this.asksForPassword && wasRefused);
  }

  /** Those of the last step, and of the page that shows now. */
  get failedRequests(): string[] {
    const { failures, actions } = this.activity;
    return [...failures].flatMap(([text, { page, action }]) =>
      action === actions || page === this.page.url() ? text : [],
    );
  }

  get hasLostServer(): boolean {
    return this.activity.failures.keys().some((failure) => /^\w+ (\/|http:\/\/localhost)\S* failed \(/.test(failure));
  }

  get hasHungServer(): boolean {
    return this.ending === "server hangs";
  }

  async load() {
    const { page, activity, asked, visit } = this;
    const options = { waitUntil: "commit", timeout: visit.timeouts.loadMs } as const;
    await withTimeout(visit.timeouts.loadMs, this.coverage.start(), visit.signal);
    let refusal = "";
    this.ending = await this.settle(page.goto(asked.href, options).catch((error) => (refusal = `${error}`)));
    // This fails when Vite's own reload comes first, which serves as well.
    if (mayBeStale(activity, this.ending)) this.ending = await this.settle(page.reload(options).catch(() => {}));
    this.report = excuseMissingScripts(await this.reportOnLoad(refusal), activity);
  }

  /** False if the step no longer applies. */
  async take(step: Omit<Step, "path">): Promise<boolean> {
    const { page, activity, writes, path } = this;
    const { action, target, value } = step;
    if (action === "open") return (await this.goTo(value)) && this.steps.push({ ...step, path }) > 0;
    const aim = await this.ask(
      page.evaluate(prepareAction, { action, target, value, maySave: this.visit.maySave }),
      Aim,
    );
    if (aim === null || (aim === undefined && this.isUsable)) return false;
    this.steps.push({ ...step, path, target: { ...target, label: aim?.label ?? target.label } });
    activity.beginStep();
    writes.hasActed = true;
    if (aim && !aim.isDone) await this.ask(this.act(step, aim), z.unknown());
    await this.seeWhatFollows();
    return true;
  }

  /** Does something to the page as one step, and waits for what follows. `answer` is for a dialog that it opens. */
  async perform(action: (page: Page) => Promise<unknown>, answer?: string | boolean) {
    const { page, activity, writes, visit } = this;
    await this.ask(page.evaluate(beginAction, visit.maySave), z.unknown());
    activity.beginStep(answer);
    writes.hasActed = true;
    await this.ask(action(page), z.unknown());
    await this.seeWhatFollows();
  }

  /** Loads another of the app's pages, or the same one again. False if it may not be opened. */
  async goTo(path?: string): Promise<boolean> {
    const { page, activity, writes, visit, asked } = this;
    const url = ownUrl(path ?? this.path, asked.href);
    if (!url || (!visit.maySave && actsOnGet(url.pathname + url.search))) return false;
    activity.beginStep();
    writes.hasActed = true;
    const options = { waitUntil: "commit", timeout: visit.timeouts.loadMs } as const;
    this.ending = await this.settle((path ? page.goto(url.href, options) : page.reload(options)).catch(() => {}));
    await this.updateReport();
    return true;
  }

  /** Much is drawn or fetched only once it has been scrolled to. */
  async scrollThrough() {
    if (this.hasScrolled || !this.isUsable) return;
    this.hasScrolled = (await this.ask(this.page.evaluate(scrollThroughPage), z.boolean())) !== false;
    if (this.hasScrolled) await this.seeWhatFollows();
  }

  /** A page goes on running while it is read and pictured. */
  async updateReport() {
    const { activity, visit } = this;
    if (this.report.whyNot && this.report.whyNot !== WHY_NOT.signIn && !this.report.lacksScript) return;
    // A step may lead anywhere. That is the app's right, and the end of what can be tried here.
    const found =
      activity.load.leftTheApp || this.ending === "no document" ? [] : await problemsOf(activity, this.ending, visit);
    const { problems, links } = this.report;
    const report = {
      ...this.report,
      problems: distinct([...problems, ...found]),
      links: [...new Set([...links, ...this.links()])],
    };
    this.report = excuseMissingScripts(report, activity);
  }

  /** Undefined if the page does not answer. */
  async read<Answer>(work: (page: Page) => Promise<unknown>, schema: z.ZodType<Answer>): Promise<Answer | undefined> {
    return this.isOpen ? this.ask(work(this.page), schema) : undefined;
  }

  /** Our own work may take long without the page being frozen. If it fails, it has found nothing. */
  async readSlowly(work: (page: Page) => Promise<unknown>) {
    const { timeouts, signal } = this.visit;
    if (this.isUsable) await withTimeout(timeouts.loadMs, work(this.page), signal).catch(() => signal.throwIfAborted());
  }

  /** The code that has run in the page since the last call. */
  async ran(): Promise<ScriptRun[]> {
    if (typeof this.ending === "string") return [];
    return unlessFrozen(this.coverage.take(), this.devtools, this.visit).catch(() => []);
  }

  async screen() {
    return this.isOpen ? takeScreen(this.page) : undefined;
  }

  async shoot() {
    const width = this.page.viewportSize()?.width;
    const shot = this.isUsable && width ? await takeShot(this.page, width, this.visit.signal) : undefined;
    const { code, data } = this.activity.load;
    return shot && { ...shot, isComplete: shot.isComplete && code.size + data.size === 0 };
  }

  private async seeWhatFollows() {
    if (this.ending !== "frozen") this.ending = await this.settle();
    await this.updateReport();
  }

  private async act({ action, value }: Pick<Step, "action" | "value">, { x, y }: { x: number; y: number }) {
    const { mouse, keyboard } = this.page;
    if (action === "click") return mouse.click(x, y);
    if (action === "press" || value === "") return keyboard.press(value || "Delete");
    const characters = [...value];
    await keyboard.type(characters.splice(0, value.includes("\n") ? 0 : TYPED_CHARS).join(""));
    if (characters.length > 0) await keyboard.insertText(characters.join(""));
  }

  /** Undefined if the page could not answer, as while it is being replaced. */
  private async ask<Answer>(work: Promise<unknown>, schema: z.ZodType<Answer>): Promise<Answer | undefined> {
    try {
      return schema.parse(await unlessFrozen(work, this.devtools, this.visit));
    } catch (error) {
      this.visit.signal.throwIfAborted();
      if (error instanceof TimeoutError && !this.activity.isLeaving) this.ending = "frozen";
      return undefined;
    }
  }

  private settle(navigation?: Promise<unknown>) {
    const { page, devtools, activity, visit } = this;
    return settle({ page, devtools, activity, visit }, navigation);
  }

  private links() {
    const { ending, page } = this;
    return typeof ending === "string" || !this.isUsable
      ? []
      : pathsToFollow(ending.links, new URL(page.url()), ending.base);
  }

  private whyNotShown() {
    const { ending, asked, page } = this;
    const { load } = this.activity;
    const state = typeof ending === "string" ? undefined : ending;
    if (load.leftTheApp) return WHY_NOT.elsewhere;
    if (ending === "unreadable") return WHY_NOT.unreadable;
    if (state && wasSentToSignIn(asked, new URL(page.url()), state.asksForPassword)) return WHY_NOT.signIn;
    const waitsForWrite = (state?.isBlank || state?.saysLoading) && this.writes.held.size > 0;
    if (waitsForWrite && load.exceptions.length + load.failed.length === 0) return WHY_NOT.saves;
    return whyRefused(load.status) ?? whyRefused(Number.parseInt(state?.routerError ?? "", 10));
  }

  private async reportOnLoad(refusal: string): Promise<PageReport> {
    const { activity, ending, asked, visit } = this;
    const { path } = this.report;
    const whyNot = this.whyNotShown();
    // A sign-in page that throws is still the app's, but what a missing page lacks is no news.
    if (whyNot)
      return {
        ...notReached(path, whyNot),
        problems: whyNot === WHY_NOT.signIn ? await problemsOf(activity, ending, visit) : [],
      };
    const { failure, status } = activity.load;
    if (ending === "no document" && status < 500) {
      if (!failure && /Download is starting|ERR_ABORTED/.test(refusal)) return notReached(path, WHY_NOT.download);
      const fault = failure
        ? problem("server_error", `${asked.pathname} could not be loaded (${failure}).`)
        : NO_ANSWER;
      return { path, reached: true, problems: [fault], links: [] };
    }
    return { path, reached: true, problems: await problemsOf(activity, ending, visit), links: this.links() };
  }
}
