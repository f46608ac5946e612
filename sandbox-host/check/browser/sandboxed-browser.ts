import type { ChildProcess } from "node:child_process";
import { once } from "node:events";
import { mkdir, mkdtemp, rm } from "node:fs/promises";
import { Server } from "node:net";
import { join } from "node:path";
import type { Browser, CDPSession, Page } from "playwright-core";
import * as z from "zod";
import { SCREEN_HEIGHT } from "../../../worker/protocol/api/pictures.ts";
import { pageTargets } from "../../../worker/protocol/page/page-targets.mjs";
import { watchControls } from "../../sandbox/inside/browser-controls.mjs";
import { trackQueuedWork } from "../../sandbox/inside/browser-page.mjs";
import { watchForPictures } from "../../sandbox/inside/browser-picture.mjs";
import { LogTail } from "../../sandbox/log-tail.ts";
import { type Isolation, Service } from "../../sandbox/sandbox.ts";
import { withTimeout } from "../../sandbox/waiting.ts";
import { browserJob } from "./browser-job.ts";
import { Gateway } from "./gateway.ts";
import type { AssetCache } from "./other-hosts.ts";
import type { TabRules } from "./page-activity.ts";
import { pipeTransport } from "./pipe-transport.ts";

const LAUNCH_TIMEOUT_MS = 30_000;
const QUIT_TIMEOUT_MS = 1_000;
const EMPTY_PAGE = "/__reshape/empty";
const FIRST_IN_EVERY_PAGE = `(${trackQueuedWork})(); (${watchForPictures})(); (${watchControls})((${pageTargets})());`;

/** Only requests of these kinds can save something. */
const WRITING_TYPES = ["Document", "XHR", "Fetch", "Ping", "Other"] as const;

type OpenTab = TabRules & { isOwn(address: string): boolean };
type FreshPage = { page: Page; devtools: CDPSession };

/** One headless browser in its sandbox, with the gateway that is its only way out. */
export class SandboxedBrowser {
  readonly gateway: Gateway;
  readonly assets: AssetCache = new Map();
  private tab: OpenTab | undefined;
  private readonly browser: Browser;
  private readonly devtools: CDPSession;
  private readonly service: Service;
  private readonly cleanedUp: Promise<void>;
  private spare: Promise<FreshPage> | undefined;

  private constructor(
    browser: Browser,
    devtools: CDPSession,
    gateway: Gateway,
    service: Service,
    cleanedUp: Promise<void>,
  ) {
    this.browser = browser;
    this.devtools = devtools;
    this.gateway = gateway;
    this.service = service;
    this.cleanedUp = cleanedUp;
  }

  static async launch(isolation: Isolation, browserPath: string, scratchFolder: string, signal: AbortSignal) {
    await mkdir(scratchFolder, { recursive: true });
    const { job, command } = browserJob(isolation, browserPath, await mkdtemp(join(scratchFolder, "browser-")));
    const service = new Service(isolation, job, ["pipe", "pipe", "pipe", "ipc"]);
    const errors = new LogTail();
    errors.follow(service.child.stderr);
    let gateway: Gateway | undefined;
    const cleanedUp = service.ended.then(async () => {
      gateway?.close();
      // What cannot be removed now goes with the session's folder.
      await rm(job.cwd.host, { recursive: true, force: true, maxRetries: 3 }).catch(() => {});
    });

    async function connect() {
      const [, listener] = await once(service.child, "message");
      gateway = new Gateway(z.instanceof(Server).parse(listener));
      service.child.send(command(gateway.port));
      const transport = pipeTransport(service.child);
      // Loading it takes time and memory that a host which checks nothing should not spend.
      const { chromium } = await import("playwright-core");
      const browser = await chromium.connectOverCDP(transport, { artifactsDir: job.cwd.host });
      const launched = new SandboxedBrowser(browser, await browser.newBrowserCDPSession(), gateway, service, cleanedUp);
      launched.interceptRequests();
      return launched;
    }

    try {
      const died = service.ended.then((how) => Promise.reject(new Error(how)));
      return await withTimeout(LAUNCH_TIMEOUT_MS, Promise.race([connect(), died]), signal);
    } catch (cause) {
      await service.stop();
      await cleanedUp;
      throw new Error(`The browser did not start: ${errors.lines.slice(-3).join(" ")}`, { cause });
    }
  }

  get process(): ChildProcess {
    return this.service.child;
  }

  get isAlive(): boolean {
    return this.browser.isConnected();
  }

  /** When it dies, its pages fail a moment before its connection is seen to end. */
  stillAnswers(): Promise<boolean> {
    return withTimeout(LAUNCH_TIMEOUT_MS, this.devtools.send("Browser.getVersion")).then(
      () => true,
      () => false,
    );
  }

  /** An empty page with cookies, storage and a cache of its own, so that no check depends on an earlier one. */
  freshPage(): Promise<FreshPage> {
    const page = this.spare ?? this.openPage();
    this.spare = undefined;
    return withTimeout(LAUNCH_TIMEOUT_MS, page);
  }

  emptyPageOf({ origin }: URL): string {
    return origin + EMPTY_PAGE;
  }

  /** Opening a page costs about as much as loading a small app, so the next one is opened ahead of need. */
  prepareFreshPage() {
    this.spare ??= this.openPage();
    this.spare.catch(() => {});
  }

  async close() {
    // The end of its input makes it quit and remove its temporary files.
    this.service.child.stdin?.end();
    await withTimeout(QUIT_TIMEOUT_MS, this.service.ended).catch(() => this.service.stop());
    await this.cleanedUp;
  }

  /** Applies a tab's rules to the whole browser, so that no worker, frame or new window gets past them. */
  async applyRulesOf(tab: OpenTab) {
    this.tab = tab;
    const patterns = [
      ...WRITING_TYPES.map((resourceType) => ({ resourceType })),
      ...tab.otherHosts.urlPatterns.map((urlPattern) => ({ urlPattern })),
    ];
    await this.devtools.send("Fetch.enable", { patterns });
  }

  private interceptRequests() {
    const { devtools } = this;
    devtools.on("Fetch.requestPaused", ({ requestId, resourceType, request }) => {
      const { method, url, headers, postData, postDataEntries } = request;
      const answerEmpty = (responseCode: number) =>
        devtools.send("Fetch.fulfillRequest", {
          requestId,
          responseCode,
          responseHeaders: [{ name: "content-type", value: "text/html" }],
          body: "",
        });
      const decide = async () => {
        const { tab } = this;
        if (url.endsWith(EMPTY_PAGE)) return answerEmpty(200);
        const mayWrite = WRITING_TYPES.some((type) => type === resourceType);
        // A script is left waiting, since a refusal would be an error of our making. A form stays on its page.
        if (mayWrite && tab?.writes.holdsBack({ method, url, body: postData }))
          return resourceType === "Document" && answerEmpty(204);
        const address = new URL(url);
        // The gateway refuses every other host, and the check never follows a page to another site.
        if (!tab || tab.isOwn(url) || resourceType === "Document" || !tab.otherHosts.mayReach(address, method))
          return devtools.send("Fetch.continueRequest", { requestId });
        const body =
          postDataEntries && Buffer.concat(postDataEntries.map(({ bytes = "" }) => Buffer.from(bytes, "base64")));
        const reply = await tab.otherHosts.fetch(address, { method, headers, body }).catch(() => undefined);
        if (!reply) return devtools.send("Fetch.failRequest", { requestId, errorReason: "ConnectionFailed" });
        return devtools.send("Fetch.fulfillRequest", {
          requestId,
          responseCode: reply.status,
          responseHeaders: reply.headers,
          body: reply.body.toString("base64"),
        });
      };
      decide().catch(() => {});
    });
  }

  private async openPage(): Promise<FreshPage> {
    const context = await this.browser.newContext({
      viewport: { width: 1280, height: SCREEN_HEIGHT },
      acceptDownloads: false,
    });
    await context.addInitScript(FIRST_IN_EVERY_PAGE);
    const page = await context.newPage();
    page.on("popup", (popup) => popup.close().catch(() => {}));
    const devtools = await context.newCDPSession(page);
    await devtools.send("Performance.enable");
    return { page, devtools };
  }
}
