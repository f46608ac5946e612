import { setTimeout } from "node:timers/promises";
import type { Verdict } from "../../worker/protocol/messages.ts";
import { Checker, type Inspection, type PageReport, type Problem } from "../browser/checker.ts";
import { newProblems } from "../browser/compare.ts";
import type { DevServer } from "../dev-server/dev-server.ts";
import type { SessionParts } from "../session/parts.ts";

const MAX_PAGES = 3;
/** For a dev server whose watcher we cannot hurry, and for the open preview to report back. */
const WATCHER_DELAY_MS = 700;
const CRASH_NOTICE_MS = 200;
const MAX_REMEMBERED_ERRORS = 50;

const NO_BROWSER =
  "Only the development server and your open preview were asked. For the full check, install Chrome or Chromium on the computer that runs reshape.";

export type Fault = Problem & { path: string };
export type Finding = { faults: Fault[]; verdict: Omit<Verdict, "repairs"> };

export type Subject = {
  pagePath: string | undefined;
  changedFiles: string[];
  /** Whether to check linked pages too. A model's change can reach further than one made by rule. */
  followLinks: boolean;
  wasRunning: boolean;
  signal: AbortSignal;
  /** Runs `look` with the files as they were before the change. */
  asBefore<Result>(look: () => Promise<Result>): Promise<Result>;
};

const notChecked = (note: string): Finding => ({ faults: [], verdict: { status: "not_checked", note, pages: [] } });

/** Decides whether a change broke the app, blaming it only for what was not wrong before. */
export class Verifier {
  /** The user's own, from their last request to the preview. */
  cookie: string | undefined;
  private readonly devServer: DevServer;
  private readonly checker: Checker;
  /** Pages as they are at the current version. */
  private known = new Map<string, PageReport>();
  /** Pages whose earlier state has been loaded during this turn. */
  private readonly compared = new Set<string>();
  private latest: PageReport[] = [];
  private recentPaths: string[] = [];
  private readonly oldPreviewErrors = new Set<string>();
  private previewErrors: string[] = [];

  constructor({ host, folders }: SessionParts, devServer: DevServer) {
    this.devServer = devServer;
    this.checker = new Checker(host.machine.isolation, host.browserPath, folders.browser);
  }

  /** Starts the browser while the model is still thinking. */
  warmUp() {
    void this.checker.isFull();
  }

  notePreviewError(message: string) {
    this.previewErrors = [...this.previewErrors, message].slice(-MAX_REMEMBERED_ERRORS);
  }

  beginTurn() {
    if (this.oldPreviewErrors.size > MAX_REMEMBERED_ERRORS) this.oldPreviewErrors.clear();
    for (const message of this.previewErrors.splice(0)) this.oldPreviewErrors.add(message);
    this.compared.clear();
  }

  /** What the open preview said of a half-made change does not count against the finished one. */
  beginEdit() {
    this.previewErrors = [];
  }

  /** The last look becomes the state that the next change is compared with. */
  accept() {
    this.known = new Map(this.latest.map((page) => [page.path, page]));
  }

  forget() {
    this.known.clear();
  }

  async verify(subject: Subject): Promise<Finding> {
    const first = subject.pagePath ?? "/";
    this.recentPaths = [...new Set([first, ...this.recentPaths])].slice(0, MAX_PAGES);
    this.latest = [];
    const current = await this.look([first], subject);
    if (!current) return this.judgeStoppedServer(subject, first);

    let { pages } = current;
    let faults = await this.blame(pages, subject);
    if (faults.length === 0) {
      const links = (subject.followLinks && pages[0]?.links) || [];
      const others = [...new Set([...this.recentPaths, "/", ...links])].slice(1, MAX_PAGES);
      const rest = others.length > 0 ? ((await this.look(others, subject))?.pages ?? []) : [];
      faults = await this.blame(rest, subject);
      pages = [...pages, ...rest];
    }
    if (faults.length === 0 && !current.full) faults = await this.askOpenPreview(first, subject.signal);
    this.latest = pages;

    const listed = pages.map(({ path, reached }) => ({ path, checked: reached }));
    return { faults, verdict: { ...judge(pages, faults, current.full, subject.wasRunning), pages: listed } };
  }

  close() {
    return this.checker.close();
  }

  /** Undefined when the server is not running. */
  private async look(paths: string[], subject: Subject, mayRepeat = true): Promise<Inspection | undefined> {
    const { changedFiles, signal } = subject;
    await this.devServer.settled(signal);
    signal.throwIfAborted();
    const { app, logs } = this.devServer;
    if (!app) return undefined;
    if (!app.seesEditsAtOnce) await setTimeout(WATCHER_DELAY_MS, undefined, { signal });
    const prefix = app.root && `${app.root}/`;
    const inApp = changedFiles.filter((path) => path.startsWith(prefix)).map((path) => path.slice(prefix.length));
    const asked = paths.map((path) => (path === "/" ? app.entry : path));
    const { full, pages } = await this.checker.inspect({
      target: app,
      paths: asked,
      cookie: this.cookie,
      changedFiles: inApp,
      signal,
    });
    if (mayRepeat && pages.some(({ problems }) => problems.length > 0)) {
      // A server that died under the check says nothing about the change, unless it does so again.
      await setTimeout(CRASH_NOTICE_MS, undefined, { signal });
      if (this.devServer.app !== app) return this.look(paths, subject, false);
    }
    // These go to the model and into the chat.
    const redact = (problem: Problem) => ({ ...problem, message: logs.redact(problem.message) });
    return {
      full,
      pages: pages.map((page, index) => ({
        ...page,
        path: paths[index] ?? page.path,
        problems: page.problems.map(redact),
      })),
    };
  }

  /**
   * Looks at the earlier state only when there is something to explain, so a sound change costs nothing extra.
   * The last check can clear a change but not convict it: a back end or a sign-in may have failed since.
   */
  private async blame(pages: PageReport[], subject: Subject): Promise<Fault[]> {
    if (!subject.wasRunning) return [];
    const suspects = newProblems([...this.known.values()], pages).map(({ path }) => path);
    const unseen = [...new Set(suspects)].filter((path) => !this.compared.has(path));
    if (unseen.length > 0) {
      const before = await subject.asBefore(() => this.look(unseen, subject));
      for (const page of before?.pages ?? []) this.known.set(page.path, page);
      for (const path of unseen) this.compared.add(path);
    }
    return newProblems([...this.known.values()], pages);
  }

  private async askOpenPreview(path: string, signal: AbortSignal): Promise<Fault[]> {
    await setTimeout(WATCHER_DELAY_MS, undefined, { signal });
    const fresh = new Set(this.previewErrors).difference(this.oldPreviewErrors);
    return [...fresh].map((message) => ({ kind: "exception", message: this.devServer.logs.redact(message), path }));
  }

  private judgeStoppedServer({ wasRunning }: Subject, path: string): Finding {
    const { error, failure } = this.devServer.state;
    if (!error) return notChecked("The preview is stopped, so the change was not checked.");
    const isCode = failure?.kind === "start" || failure?.fix_request !== undefined;
    if (!wasRunning || !isCode) return notChecked(`The change was not checked, since the app is not running. ${error}`);
    const faults: Fault[] = [{ kind: "server_error", message: failure?.fix_request ?? error, path }];
    return { faults, verdict: { status: "broken", note: error, pages: [{ path, checked: true }] } };
  }
}

const FAULT_WORDS: Record<Problem["kind"], string> = {
  compile_error: "could not be built",
  exception: "crashed",
  server_error: "got an error from the server",
  blank_page: "was blank",
};

function judge(
  [current, ...others]: PageReport[],
  [fault]: Fault[],
  isFull: boolean,
  wasRunning: boolean,
): Pick<Verdict, "status" | "note"> {
  if (fault)
    return {
      status: "broken",
      note: `The page ${fault.path} ${FAULT_WORDS[fault.kind]}: “${fault.message.split("\n")[0]}”.`,
    };
  if (!current?.reached)
    return { status: "not_checked", note: `The page ${current?.path} was not checked: ${current?.whyNot}.` };
  if (!isFull) return { status: "partial", note: NO_BROWSER };
  const troubled = [current, ...others].find(({ problems }) => problems.length > 0);
  if (troubled && !wasRunning)
    return { status: "partial", note: `The app starts now, but the page ${troubled.path} has an error.` };
  return {
    status: "passed",
    note: troubled && `The page ${troubled.path} has an error that this change did not cause.`,
  };
}
