import type { Step } from "../../worker/protocol/page/views.ts";
import type { Seen } from "./atlas.ts";
import type { Visit } from "./browser/app-client.ts";
import type { Tab, Traces } from "./browser/tab.ts";
import type { Coverage, Functions, Ran } from "./coverage/coverage.ts";
import { serverRuns } from "./coverage/server-coverage.ts";
import type { Evidence } from "./proof.ts";
import type { View } from "./views.ts";

type Needs = {
  tab: Tab;
  view: View;
  visit: Visit;
  coverage: Coverage;
  takesPictures: boolean;
  redact(text: string): string;
};

/** An open view, with the code that it has run in the page and on the server. */
export class Look {
  readonly tab: Tab;
  private readonly needs: Needs;
  private readonly skipped: Step[] = [];
  private readonly lost: Step[] = [];
  private readonly functions: Functions = new Map();
  private requestsAtLastCount = -1;
  private hasSentMessages = false;
  private first: Pick<Seen, "shot" | "styles"> = {};

  constructor(needs: Needs) {
    this.needs = needs;
    this.tab = needs.tab;
  }

  /** As it stands. Its picture and styles are those from before anything was tried. */
  get seen(): Seen {
    const { tab, view, visit, redact } = this.needs;
    const { report, steps } = tab;
    return {
      ...report,
      ...this.first,
      path: view.path,
      problems: report.problems.map((problem) => ({ ...problem, message: redact(problem.message) })),
      place: { path: view.path, steps: view.steps, as: view.as },
      view: { ...view, path: steps.length > 0 ? tab.path : view.path, steps: [...steps] },
      skipped: this.skipped,
      lost: this.lost,
      held: [...tab.writes.held, ...(this.hasSentMessages && !visit.maySave ? ["a message to the server"] : [])].map(
        redact,
      ),
      hasSaved: tab.writes.saved > 0 || (this.hasSentMessages && visit.maySave === true),
      isTurnedAway: tab.isTurnedAway,
      functions: this.functions,
    };
  }

  async repeatSteps() {
    const { tab, view } = this.needs;
    for (const step of view.steps) {
      // After a crash the rest could not apply, and that is no news.
      if (!tab.isUsable || (await tab.take(step))) continue;
      this.skipped.push(step);
      if (tab.writes.held.size === 0) this.lost.push(step);
    }
  }

  /** What has run since the last call, and which of these words show now. */
  async evidence(words: string[] = [], withStartUp = false): Promise<Evidence> {
    const { tab, visit, coverage } = this.needs;
    const hasAsked = tab.requestCount !== this.requestsAtLastCount && !tab.hasHungServer;
    this.requestsAtLastCount = tab.requestCount;
    const [inPage, onServer, traces] = await Promise.all([
      tab.ran(),
      hasAsked ? serverRuns(visit, "coverage") : [],
      tab.traces(words),
    ]);
    const ran = await coverage.read([...inPage, ...onServer], visit);
    this.note(ran);
    if (withStartUp && hasAsked) {
      const { points, located } = await coverage.read(await serverRuns(visit, "start-up"), visit);
      ran.points.push(...points);
      ran.located.push(...located);
    }
    this.first.styles ??= traces?.styles;
    this.noteMessages(traces);
    return { ran, traces, requested: new Set(tab.requested.values().map((path) => coverage.paths.find(path))) };
  }

  noteMessages(traces: Traces | undefined) {
    this.hasSentMessages ||= (traces?.messages ?? 0) > 0;
  }

  async takePicture() {
    if (!this.needs.takesPictures || !this.tab.report.reached) return undefined;
    await this.tab.scrollThrough();
    const shot = await this.tab.shoot();
    if (this.tab.steps.length <= this.needs.view.steps.length) this.first.shot = shot;
    return shot;
  }

  private note({ functions }: Ran) {
    for (const [file, names] of functions) this.functions.set(file, names.union(this.functions.get(file) ?? new Set()));
  }
}
