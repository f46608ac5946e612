import type { ChildProcess } from "node:child_process";
import PQueue from "p-queue";
import { log } from "../../log.ts";
import type { Isolation } from "../../sandbox/sandbox.ts";
import { unlessAborted } from "../../sandbox/waiting.ts";
import type { Visit } from "./app-client.ts";
import { withTab } from "./open-tab.ts";
import { TIMEOUTS, type Timeouts } from "./report.ts";
import { SandboxedBrowser } from "./sandboxed-browser.ts";
import type { Tab } from "./tab.ts";

/** A browser holds hundreds of megabytes, and starts again in about a second. */
const IDLE_MS = 60_000;
/** A browser that would not start is tried again after this, in case the machine was only busy. */
const RELAUNCH_AFTER_MS = 60_000;
/** A reply's pictures have the cores first. */
const SPARE_AFTER_MS = 250;

type Options = { timeouts?: Partial<Timeouts>; idleMs?: number; onLaunch?(browser: ChildProcess): void };

/** Keeps one session's browser, and opens one tab at a time in it. */
export class Checker {
  readonly timeouts: Timeouts;
  readonly launch: (() => Promise<SandboxedBrowser>) | undefined;
  private readonly options: Options;
  private readonly steps = new PQueue({ concurrency: 1 });
  private closing = new AbortController();
  private browser: SandboxedBrowser | undefined;
  private noLaunchBefore = 0;
  private spareTimer: NodeJS.Timeout | undefined;
  private idleTimer: NodeJS.Timeout | undefined;

  constructor(isolation: Isolation, browserPath: string | undefined, scratchFolder: string, options: Options = {}) {
    this.options = options;
    this.timeouts = { ...TIMEOUTS, ...options.timeouts };
    if (browserPath) {
      this.launch = () => SandboxedBrowser.launch(isolation, browserPath, scratchFolder, this.closing.signal);
    }
  }

  /** Whether a browser is really used. Finding out starts it, which also makes the next visit quick. */
  isFull(): Promise<boolean> {
    const { signal } = this.closing;
    return this.inTurn(async () => !signal.aborted && (await this.runningBrowser()) !== undefined);
  }

  /** Undefined without a browser. Rejects only with the signal's reason, or because of `close`. */
  inTab<Result>(asked: Visit, url: URL, use: (tab: Tab) => Promise<Result>): Promise<Result | undefined> {
    const signal = AbortSignal.any([asked.signal, this.closing.signal]);
    const visit = { ...asked, signal };
    // A browser that dies on the way gets one successor.
    const work = this.inTurn(async () => (await this.inBrowser(visit, url, use)) ?? this.inBrowser(visit, url, use));
    return unlessAborted(work, signal);
  }

  /** Ends the visits under way, and the browser. A later visit starts another. */
  async close(): Promise<void> {
    this.closing.abort();
    this.closing = new AbortController();
    await this.steps.add(() => this.closeBrowser());
  }

  private inTurn<Result>(step: () => Promise<Result>): Promise<Result> {
    return this.steps.add(async () => {
      clearTimeout(this.idleTimer);
      clearTimeout(this.spareTimer);
      try {
        return await step();
      } finally {
        this.spareTimer = setTimeout(() => this.browser?.prepareFreshPage(), SPARE_AFTER_MS).unref();
        const closeIdle = () => void this.steps.add(() => this.closeBrowser());
        this.idleTimer = setTimeout(closeIdle, this.options.idleMs ?? IDLE_MS).unref();
      }
    });
  }

  /** Undefined when there is no browser, or when it died on the way, which says nothing about the app. */
  private async inBrowser<Result>(visit: Visit, url: URL, use: (tab: Tab) => Promise<Result>) {
    const { signal } = visit;
    signal.throwIfAborted();
    const browser = await this.runningBrowser();
    if (!browser) return undefined;
    try {
      const result = await unlessAborted(withTab(browser, visit, url, use), signal);
      if (await unlessAborted(browser.stillAnswers(), signal)) return result;
    } catch (error) {
      signal.throwIfAborted();
      log.warn({ err: error }, "The browser failed during a check");
    } finally {
      browser.gateway.leadTo(undefined);
    }
    await this.closeBrowser();
    return undefined;
  }

  private async runningBrowser(): Promise<SandboxedBrowser | undefined> {
    if (this.browser?.isAlive) return this.browser;
    const { signal } = this.closing;
    await this.closeBrowser();
    if (!this.launch || signal.aborted || performance.now() < this.noLaunchBefore) return undefined;
    try {
      this.browser = await this.launch();
      this.options.onLaunch?.(this.browser.process);
    } catch (error) {
      if (signal.aborted) return undefined;
      log.warn({ err: error }, "Checks are partial, because the browser does not start");
      this.noLaunchBefore = performance.now() + RELAUNCH_AFTER_MS;
    }
    return this.browser;
  }

  private async closeBrowser() {
    clearTimeout(this.idleTimer);
    const { browser } = this;
    this.browser = undefined;
    await browser?.close();
  }
}
