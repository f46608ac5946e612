import { diffArrays } from "diff";
import type { Step } from "../../worker/protocol/page/views.ts";
import { unlessAborted } from "../sandbox/waiting.ts";
import { outlineOf, photoOf, targetOf, visitorIn } from "./browser/read-page.ts";
import type { Problem } from "./browser/report.ts";
import type { Shot } from "./browser/take-shot.ts";
import type { PageVisit, VisitOptions, VisitResult } from "./page-visit.ts";
import type { Pages } from "./pages.ts";
import { redactVisitors } from "./secrets.ts";
import type { View } from "./views.ts";

const MAX_KEPT_STEPS = 40;

/** How the app is, for someone who cannot see it. Its texts come from the app, and hold no secret. */
export type PageSnapshot = {
  path: string;
  whyNot?: string | undefined;
  lacksScript?: boolean | undefined;
  problems: Problem[];
  failedRequests?: string[];
  pendingRequests?: string[];
  dialogs?: string[];
  held?: string[];
  /** Absent without a browser, and for a page that does not answer. With `isDiff` it has only the changed lines. */
  outline?: string | undefined;
  isDiff?: boolean;
  jpeg?: Buffer | undefined;
  /** This is for the user alone, so it hides nothing. */
  screen?: Shot | undefined;
};

type Deps = { pages: Pages; view: View; redact(text: string): string };
type OpenTab = {
  visit: PageVisit;
  state: string;
  stepsBefore: number;
  outline?: string | undefined;
  release(): Promise<unknown>;
};

/** A tab that was opened in another `state` of the app is opened again. */
export type TabOptions = VisitOptions & { state: string; withPicture?: boolean | undefined };

/** Returns undefined if so much has changed that the whole outline is clearer. */
function changedLines(before: string, after: string): string | undefined {
  const parts = diffArrays(before.split("\n"), after.split("\n"), { timeout: 500 });
  const lines = parts?.flatMap(({ added, removed, value }) =>
    added || removed ? value.map((line) => `${added ? "+" : "-"} ${line.replace(/^\s*- /, "")}`) : [],
  );
  const diff = lines?.join("\n");
  return diff !== undefined && diff.length < after.length / 2 ? diff : undefined;
}

/** Codex's tab. It starts as the user's view, and keeps its place when the app's files change under it. */
export class CodexTab {
  private readonly deps: Deps;
  /** What opens the tab as it is now. It holds no step that has saved something, or that would be saved twice. */
  private view: View;
  private current: OpenTab | undefined;

  constructor(deps: Deps) {
    this.deps = deps;
    this.view = deps.view;
  }

  /** Undefined when the server is not running. With `afresh`, it leaves where it was. */
  async look(
    options: TabOptions,
    afresh: { path?: string | undefined; width?: number | undefined; as?: string | undefined } = {},
  ): Promise<PageSnapshot | undefined> {
    const { path, width = this.view.width, as } = afresh;
    if (path !== undefined || as !== undefined || width !== this.view.width) {
      await this.close();
      this.view = { ...this.view, width, path: path ?? this.view.path, steps: [] };
      if (as !== undefined) this.view = { ...this.view, as, keepsCookies: false };
    }
    const open = await this.open(options);
    if (open && "visit" in open) return this.snapshot(open, options);
    return open && { path: open.path, whyNot: open.whyNot, problems: open.problems };
  }

  /** Returns the step as it was taken, unless its element is not there. */
  async take(options: TabOptions, action: Step["action"], element: string | undefined, value = "") {
    const open = await this.open(options);
    if (!open || !("visit" in open)) return { snapshot: await this.look(options) };
    const { tab } = open.visit;
    const target = tab.isUsable || action === "open" ? await targetOf(tab, element) : undefined;
    const savedBefore = await this.savesIn(open.visit);
    const step = target && (await tab.take({ action, target, value, overwrote: [] })) ? tab.steps.at(-1) : undefined;
    if (step) {
      const steps = tab.steps.slice(open.stepsBefore);
      this.view = { ...this.view, steps, path: tab.isUsable ? tab.path : step.path };
      if ((await this.savesIn(open.visit)) > savedBefore || steps.length >= MAX_KEPT_STEPS) {
        this.view = { ...this.view, ...(await visitorIn(tab)), keepsCookies: true, path: tab.path, steps: [] };
        open.stepsBefore = tab.steps.length;
      }
    }
    return { step, snapshot: await this.snapshot(open, options, step && open.outline) };
  }

  /** The browser shows one tab at a time, so the check waits for this. */
  async close() {
    const { current } = this;
    this.current = undefined;
    await current?.release();
  }

  private async savesIn(visit: PageVisit) {
    const traces = await visit.traces();
    return visit.result.hasSaved ? visit.tab.writes.saved + (traces?.messages ?? 0) : 0;
  }

  private async open({ state, coverage, signal }: TabOptions): Promise<OpenTab | VisitResult | undefined> {
    if (this.current?.state === state && this.current.visit.tab.isOpen) return this.current;
    await this.close();
    const opened = Promise.withResolvers<PageVisit>();
    const released = Promise.withResolvers<void>();
    const over = this.deps.pages.open(this.view, { coverage, signal }, (visit) => {
      opened.resolve(visit);
      return unlessAborted(released.promise, signal);
    });
    const release = () => {
      released.resolve();
      return over.catch(() => {});
    };
    const first = await Promise.race([opened.promise.then((visit) => ({ visit })), over]);
    if (!first || !("visit" in first)) return first;
    this.current = { visit: first.visit, state, stepsBefore: 0, release };
    return this.current;
  }

  private async snapshot(open: OpenTab, { withPicture }: TabOptions, earlierOutline?: string): Promise<PageSnapshot> {
    const { visit } = open;
    const { tab } = visit;
    const redact = (text: string) => this.redact(text);
    await tab.updateReport();
    const outline = await outlineOf(tab);
    open.outline = outline && redact(outline);
    const diff = earlierOutline && open.outline ? changedLines(earlierOutline, open.outline) : undefined;
    const { whyNot, lacksScript, problems, held } = visit.result;
    const { dialogs, load } = tab.activity;
    return {
      path: redact(tab.path),
      whyNot: tab.steps.length === 0 ? whyNot : undefined,
      lacksScript,
      problems: problems.map((problem) => ({ ...problem, message: redact(problem.message) })),
      failedRequests: tab.failedRequests.map(redact),
      pendingRequests: [...load.pending]
        .slice(0, 10)
        .map((request) => redact(`${request.method()} ${new URL(request.url()).pathname}`)),
      dialogs: dialogs.map(redact),
      held,
      outline: diff ?? open.outline,
      isDiff: diff !== undefined,
      jpeg: withPicture ? await photoOf(tab, redact) : undefined,
      screen: this.deps.pages.takesPictures ? await tab.screen() : undefined,
    };
  }

  private redact(text: string): string {
    const { redact, view } = this.deps;
    return this.view.storage === view.storage ? redact(text) : redactVisitors([this.view], redact(text));
  }
}
