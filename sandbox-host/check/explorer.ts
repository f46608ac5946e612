import { PagePath, type Step } from "../../worker/protocol/page/views.ts";
import { unlessAborted } from "../sandbox/waiting.ts";
import { outlineOf, photoOf, targetOf, visitorIn } from "./browser/read-page.ts";
import type { Problem } from "./browser/report.ts";
import type { Look } from "./look.ts";
import type { Errand, Opened, Pages } from "./pages.ts";
import { redactVisitors } from "./secrets.ts";
import { type Place, placeKey, type View } from "./views.ts";

const MAX_TRAIL_STEPS = 40;
const MAX_TRAILS = 4;

/** How the app is, for someone who cannot see it. Its texts come from the app, and hold no secret. */
export type Sight = {
  path: string;
  whyNot?: string | undefined;
  problems: Problem[];
  failedRequests: string[];
  held: string[];
  /** Absent without a browser, and for a page that does not answer. */
  outline?: string | undefined;
  jpeg?: Buffer | undefined;
};

type Needs = { pages: Pages; view: View; redact(text: string): string };
type Held = { look: Look; state: string; stepsBefore: number; release(): Promise<unknown> };

/** What the app is just now. A tab that was opened in another `state` is opened again. */
export type Circumstances = Pick<Errand, "coverage" | "signal"> & {
  state: string;
  withPicture?: boolean | undefined;
};

/** Codex's tab. It starts as the user's view, and notes the steps that are taken in it for the check to repeat. */
export class Explorer {
  private readonly needs: Needs;
  /** What opens the tab as it is now. It holds no step that has saved something, or that would be saved twice. */
  private view: View;
  private hasMoved = false;
  private readonly finished: Place[] = [];
  private held: Held | undefined;

  constructor(needs: Needs) {
    this.needs = needs;
    this.view = needs.view;
  }

  /** The last few, without those that another goes on from. They hold nothing that the page had stored. */
  get trails(): Place[] {
    const all = [...this.finished, ...(this.hasMoved ? [this.view] : [])];
    const keys = all.map(
      ({ path, steps, as }) => `${as} ${steps[0]?.path ?? path} ${placeKey({ path: "", steps }).slice(0, -1)}`,
    );
    const isWorthIt = (_: Place, at: number) =>
      !keys.some((other, its) => its !== at && other.startsWith(keys[at] ?? "") && (other !== keys[at] || its > at));
    const bare = ({ path, steps, as }: Place) => ({
      path,
      as,
      steps: steps.map((step) => ({ ...step, overwrote: [] })),
    });
    const isSound = (trail: Place) =>
      this.redact(JSON.stringify(trail.steps.map(({ value, target }) => [value, target.label]))).includes(
        "[hidden]",
      ) === false;
    return all
      .filter(isWorthIt)
      .map(bare)
      .filter((trail) => PagePath.safeParse(trail.path).success && isSound(trail))
      .slice(-MAX_TRAILS);
  }

  /** Undefined when the server is not running. With `afresh`, it leaves where it was. */
  async look(
    now: Circumstances,
    afresh: { path?: string | undefined; width?: number | undefined; as?: string | undefined } = {},
  ): Promise<Sight | undefined> {
    const { path, width = this.view.width, as } = afresh;
    if (path !== undefined || as !== undefined || width !== this.view.width) {
      await this.close();
      if (this.hasMoved) this.finished.push(this.view);
      this.view = { ...this.view, width, path: path ?? this.view.path, steps: [] };
      if (as !== undefined) this.view = { ...this.view, as, keepsCookies: false };
      this.hasMoved = true;
    }
    const opened = await this.open(now);
    if (opened && "look" in opened) return this.sight(opened.look, now);
    return (
      opened && { path: opened.path, whyNot: opened.whyNot, problems: opened.problems, failedRequests: [], held: [] }
    );
  }

  /** Returns the step as it was taken, unless its element is not there. */
  async take(now: Circumstances, action: Step["action"], element: string | undefined, value = "") {
    const held = await this.open(now);
    if (!held || !("look" in held)) return { sight: await this.look(now) };
    const { tab } = held.look;
    const target = tab.isUsable || action === "open" ? await targetOf(tab, element) : undefined;
    const savedBefore = await this.savesIn(held.look);
    const step = target && (await tab.take({ action, target, value, overwrote: [] })) ? tab.steps.at(-1) : undefined;
    if (step) {
      const steps = tab.steps.slice(held.stepsBefore);
      const hasSaved = (await this.savesIn(held.look)) > savedBefore;
      this.hasMoved = true;
      this.view = { ...this.view, steps, path: tab.isUsable ? tab.path : step.path };
      if (hasSaved || steps.length >= MAX_TRAIL_STEPS) {
        this.finished.push({ ...this.view, steps: steps.slice(-MAX_TRAIL_STEPS) });
        this.view = { ...this.view, ...(await visitorIn(tab)), keepsCookies: true, path: tab.path, steps: [] };
        held.stepsBefore = tab.steps.length;
      }
    }
    return { step, sight: await this.sight(held.look, now) };
  }

  /** The browser shows one tab at a time, so the check waits for this. */
  async close() {
    const { held } = this;
    this.held = undefined;
    await held?.release();
  }

  private async savesIn(look: Look) {
    const traces = await look.tab.traces([]);
    look.noteMessages(traces);
    return look.seen.hasSaved ? look.tab.writes.saved + (traces?.messages ?? 0) : 0;
  }

  private async open({ state, coverage, signal }: Circumstances): Promise<Held | Opened | undefined> {
    if (this.held?.state === state && this.held.look.tab.isOpen) return this.held;
    await this.close();
    const opened = Promise.withResolvers<Look>();
    const released = Promise.withResolvers<void>();
    const over = this.needs.pages.open(this.view, { coverage, signal }, (look) => {
      opened.resolve(look);
      return unlessAborted(released.promise, signal);
    });
    const release = () => {
      released.resolve();
      return over.catch(() => {});
    };
    const first = await Promise.race([opened.promise.then((look) => ({ look })), over]);
    if (!first || !("look" in first)) return first;
    this.held = { look: first.look, state, stepsBefore: 0, release };
    return this.held;
  }

  private async sight(look: Look, { withPicture }: Circumstances): Promise<Sight> {
    const { tab } = look;
    const redact = (text: string) => this.redact(text);
    await tab.updateReport();
    const outline = await outlineOf(tab);
    look.noteMessages(await tab.traces([]));
    const { whyNot, problems, held } = look.seen;
    return {
      path: redact(tab.path),
      whyNot: tab.steps.length === 0 ? whyNot : undefined,
      problems: problems.map((problem) => ({ ...problem, message: redact(problem.message) })),
      failedRequests: tab.failedRequests.map(redact),
      held,
      outline: outline && redact(outline),
      jpeg: withPicture ? await photoOf(tab, redact) : undefined,
    };
  }

  private redact(text: string): string {
    const { redact, view } = this.needs;
    return this.view.storage === view.storage ? redact(text) : redactVisitors([this.view], redact(text));
  }
}
