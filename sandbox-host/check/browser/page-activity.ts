import type { Page, Request, Response } from "playwright-core";
import type { HeldWrites } from "./held-writes.ts";
import type { OtherHosts } from "./other-hosts.ts";
import { appUrl, ownUrl } from "./report.ts";
import { isOutdated } from "./server-errors.ts";

/** A page in a loop can fail without end. */
const MAX_KEPT = 50;
const MAX_ERROR_CHARS = 4_000;
const MAX_ADDRESSES = 2_000;
const MAX_SUBJECT_CHARS = 200;

const CODE = new Set(["document", "script", "stylesheet"]);
const DATA = new Set(["fetch", "xhr"]);
const CREDENTIAL_HEADER = /^(authorization|x-[cx]srf-?token)$/;

/** The error in React's report of one that a boundary caught, or in React Router's of one from a loader. */
function caughtError(logged: string): string | undefined {
  const end = logged.indexOf("The above error occurred in");
  if (end < 0 && !logged.startsWith("Error handled by React Router")) return undefined;
  // Routers also throw responses and plain objects, to steer and not because they failed.
  return /\b\w*Error: .*/s.exec(end < 0 ? logged : logged.slice(0, end))?.[0];
}

/** A request for data, or a form's, that the app has answered. `reason` is how the body of a refusal begins. */
export type Exchange = { method: string; path: string; status: number; reason?: string };

export type TabRules = { writes: HeldWrites; otherHosts: OtherHosts };

/** What has happened in one document. A reload or a redirect starts another. */
class Load {
  status = 200;
  /** Chromium's reason, if the document itself did not arrive. */
  failure: string | undefined;
  leftTheApp = false;
  isOutdated = false;
  /** This is true if a script or data from another host did not arrive. */
  lacksOtherHosts = false;
  /** These hosts could not be reached for a script. */
  readonly missingScriptHosts = new Set<string>();
  readonly exceptions: string[] = [];
  readonly logged: string[] = [];
  readonly failed: Response[] = [];
  readonly code = new Set<Request>();
  readonly data = new Set<Request>();
  /** Requests that repeat an earlier one. That is polling, which never ends. */
  readonly polls = new Set<Request>();
  readonly dataAskedFor = new Set<string>();
  readonly pending = new Set<Request>();
  /** These brought the document and its data. */
  readonly answers: Response[] = [];
}

/** Follows what a page asks for and what goes wrong in it. */
export class PageActivity {
  load = new Load();
  /** Rises whenever something that is waited for starts or ends. */
  steps = 0;
  lastCodeAt = performance.now();
  hasCrashed = false;
  /** False while the server is being asked whether it is still there. */
  serverAnswers = true;
  readonly requested = new Set<string>();
  /** Every request that was refused, failed or led elsewhere, in words, with the page and the step that last made it. */
  readonly failures = new Map<string, { page: string; action: number }>();
  readonly exchanges: Exchange[] = [];
  /** The page last sent these to the app, to say who it is. */
  credentials: Record<string, string> = {};
  /** These are the messages of the dialogs since the last step began. */
  dialogs: string[] = [];
  /** The code behind "Are you sure?" is the code to try, so a dialog is accepted unless this is false. */
  answer: string | boolean = true;
  requestCount = 0;
  actions = 0;
  private readonly writes: HeldWrites;
  private readonly otherHosts: OtherHosts;
  private arriving: Response | undefined;
  private readonly page: Page;
  private readonly origin: string;
  private readonly ports: ReadonlySet<number> | undefined;

  constructor(page: Page, origin: string, { writes, otherHosts }: TabRules, ports?: ReadonlySet<number>) {
    this.otherHosts = otherHosts;
    this.ports = ports;
    this.writes = writes;
    this.page = page;
    this.origin = origin;
    page.on("request", (request) => this.started(request));
    page.on("response", (response) => this.answered(response));
    page.on("requestfinished", (request) => this.ended(request));
    page.on("requestfailed", (request) => {
      const reason = request.failure()?.errorText;
      if (this.isDocument(request) && reason !== "net::ERR_ABORTED") this.load.failure = reason;
      if (reason !== "net::ERR_ABORTED") this.failed(request, reason);
      this.ended(request);
    });
    page.on("framenavigated", (frame) => {
      if (frame === page.mainFrame()) this.arrived();
    });
    page.context().on("weberror", (event) => {
      if (event.page() !== page) return;
      const { name, message, stack = "" } = event.error();
      const text = stack.includes(message) && stack ? stack : `${name || "Error"}: ${message}\n${stack}`;
      const { url, line, column } = event.location();
      // A script that does not parse has no stack.
      const needsPlace = name === "SyntaxError" && url !== "" && !/^\s+at /m.test(text);
      this.threw(needsPlace ? `${text.trimEnd()}\n    at ${url}:${line + 1}:${column + 1}` : text);
    });
    page.on("console", (message) => {
      const text = message.type() === "error" ? message.text().slice(0, 2 * MAX_ERROR_CHARS) : "";
      const caught = caughtError(text);
      const logged = /\b\w*Error: .*\n\s+at [\s\S]*/.exec(text)?.[0];
      if (caught) this.threw(caught);
      else if (logged && this.load.logged.length < MAX_KEPT) this.load.logged.push(logged);
    });
    page.on("dialog", (dialog) => {
      const { answer, dialogs } = this;
      if (dialogs.length < MAX_KEPT) dialogs.push(dialog.message().slice(0, MAX_SUBJECT_CHARS));
      const text = typeof answer === "string" ? answer : "Example text";
      (answer === false ? dialog.dismiss() : dialog.accept(text)).catch(() => {});
    });
    page.on("crash", () => {
      this.hasCrashed = true;
    });
  }

  /** Chromium holds back every question to a page while the next document is on its way. */
  get isLeaving(): boolean {
    return this.load.code.values().some((request) => request.isNavigationRequest());
  }

  get isWaiting(): boolean {
    return this.load.code.size + this.load.data.size + this.load.polls.size > 0;
  }

  /** What a step asks for is no poll, though it was asked for before. A long poll is not waited for twice. */
  beginStep(answer: string | boolean = true) {
    this.actions++;
    this.answer = answer;
    this.dialogs = [];
    this.lastCodeAt = performance.now();
    this.load.dataAskedFor.clear();
    this.load.data.clear();
  }

  private isDocument(request: Request) {
    try {
      return request.isNavigationRequest() && request.frame() === this.page.mainFrame();
    } catch {
      // A service worker's request has no frame, nor has that of a frame which is still being made.
      return false;
    }
  }

  private started(request: Request) {
    const url = appUrl(request.url(), this.origin, this.ports);
    const { load } = this;
    if (!ownUrl(request.url(), this.origin) && this.isDocument(request)) load.leftTheApp = true;
    const type = request.resourceType();
    const mayWrite = type === "document" || DATA.has(type);
    if (
      mayWrite &&
      this.writes.holdsBack({ method: request.method(), url: request.url(), body: request.postData() ?? undefined })
    )
      return;
    if (url) this.requestCount++;
    if (url && DATA.has(type)) {
      load.pending.add(request);
      for (const [name, value] of Object.entries(request.headers()))
        if (CREDENTIAL_HEADER.test(name)) this.credentials[name] = value;
    }
    if (url && this.requested.size < MAX_ADDRESSES) this.requested.add(url.pathname);
    const isOutside = !url && request.url().startsWith("http");
    if (CODE.has(type) && (url || (isOutside && type !== "document"))) {
      load.code.add(request);
      this.lastCodeAt = performance.now();
      this.steps++;
    } else if ((url || isOutside) && DATA.has(type)) {
      // GraphQL asks one path for everything, while a poll often varies its query to get past caches.
      const subject = `${request.url().replace(/\?.*/, "")} ${request.postData()?.slice(0, MAX_SUBJECT_CHARS)}`;
      if (load.dataAskedFor.has(subject)) return void load.polls.add(request);
      load.dataAskedFor.add(subject);
      load.data.add(request);
      this.steps++;
    }
  }

  private failed(request: Request, reason: string | undefined) {
    const url = new URL(request.url());
    if (appUrl(url.href, this.origin, this.ports) || !url.protocol.startsWith("http"))
      return this.noteFailure(request, `failed (${reason})`);
    const { load, otherHosts } = this;
    const type = request.resourceType();
    const isRefused = !otherHosts.mayReach(url, request.method());
    this.noteFailure(request, isRefused ? "is on a host that is not allowed" : `failed (${reason})`);
    load.lacksOtherHosts ||= DATA.has(type) || type === "script";
    if (type === "script" && (isRefused || reason === "net::ERR_CONNECTION_FAILED"))
      load.missingScriptHosts.add(url.host);
    if (isRefused && (DATA.has(type) || type === "script" || type === "stylesheet")) otherHosts.offer(url);
  }

  private answered(response: Response) {
    const { load } = this;
    const status = response.status();
    if (status >= 400) this.noteFailure(response.request(), `answered ${status}`);
    const url = appUrl(response.url(), this.origin, this.ports);
    if (!url) return;
    this.noteExchange(response, url);
    if (this.isDocument(response.request()) && !response.headers().location) {
      load.status = status;
      this.arriving = response;
    }
    if (isOutdated(status, response.statusText())) load.isOutdated = true;
    if (status >= 500 && load.failed.length < MAX_KEPT) load.failed.push(response);
    if (response.headers()["content-type"]?.startsWith("text/event-stream")) this.ended(response.request());
  }

  private noteExchange(response: Response, { pathname }: URL) {
    const request = response.request();
    const method = request.method();
    const status = response.status();
    const isData = DATA.has(request.resourceType());
    if ((isData || this.isDocument(request)) && this.load.answers.length < MAX_KEPT) this.load.answers.push(response);
    if ((method === "GET" && !isData) || this.exchanges.length >= MAX_ADDRESSES) return;
    const exchange: Exchange = { method, path: pathname.slice(0, MAX_SUBJECT_CHARS), status };
    this.exchanges.push(exchange);
    if (status >= 400 && status < 500 && isData)
      response.text().then(
        (body) => Object.assign(exchange, { reason: body.slice(0, MAX_SUBJECT_CHARS).toWellFormed() }),
        () => {},
      );
  }

  /** The old document runs until this moment, and the requests that it leaves behind are never heard of again. */
  private arrived() {
    const { arriving, load: old } = this;
    if (!arriving) return;
    this.load = new Load();
    this.load.failure = old.failure;
    // A handler that throws does not stop its link from being followed.
    if (this.actions > 0) this.load.exceptions.push(...old.exceptions);
    if (old.code.has(arriving.request())) this.load.code.add(arriving.request());
    this.answered(arriving);
    this.arriving = undefined;
    this.steps++;
  }

  private ended(request: Request) {
    this.load.polls.delete(request);
    this.load.pending.delete(request);
    const wasCode = this.load.code.delete(request);
    if (wasCode) this.lastCodeAt = performance.now();
    if (wasCode || this.load.data.delete(request)) this.steps++;
  }

  private noteFailure(request: Request, how: string) {
    const address = request.url().replace(this.origin, "").replace(/\?.*/, "").slice(0, MAX_SUBJECT_CHARS);
    if (this.failures.size < MAX_KEPT && address !== "/favicon.ico")
      this.failures.set(`${request.method()} ${address} ${how}`, { page: this.page.url(), action: this.actions });
  }

  private threw(text: string) {
    if (this.load.exceptions.length < MAX_KEPT) this.load.exceptions.push(text.slice(0, MAX_ERROR_CHARS));
  }
}
