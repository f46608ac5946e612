import { setTimeout } from "node:timers/promises";
import type { Locator, Page } from "playwright-core";
import * as z from "zod";
import { isExpectation, type TestDraft, type TestStep } from "../../../worker/protocol/api/acceptance-tests.ts";
import { SIGNED_OUT } from "../../../worker/protocol/api/apps.ts";
import type { Region } from "../../../worker/protocol/api/pictures.ts";
import { describeTestStep } from "../../../worker/protocol/common/test-wording.ts";
import { endpointOf, isRefusal } from "../baseline.ts";
import { outlineOf } from "../browser/read-page.ts";
import type { Tab } from "../browser/tab.ts";
import type { Shot } from "../browser/take-shot.ts";
import type { Observation } from "../page-cache.ts";
import type { PageVisit, VisitOptions, VisitResult } from "../page-visit.ts";
import type { Pages } from "../pages.ts";
import type { Evidence } from "../proof.ts";
import type { Place, View } from "../views.ts";
import { act, StepFailure, subjectOf } from "./actions.ts";
import { findLeak, type Probe, probe } from "./expectations.ts";
import { locate } from "./locate.ts";

/** A page has come to rest before a step, so these only allow for a timer. A pending request is waited for longer. */
const WAIT_MS = { usual: 2_000, afterFailure: 200, pending: 10_000 };
const POLL_MS = 100;

export const OBSTACLES = {
  held: "it saves, which is held back while the app can reach outside systems",
  signIn: "its user could not be signed in",
  stopped: "the app is not running",
  browser: "this host has no browser",
  script: "the page needs a script from a host that is not allowed",
  fault: "the check stopped at the first fault",
  time: "the other tests took all the time",
};

export type StepRun = {
  text: string;
  path?: string;
  unmet?: string | undefined;
  shot?: Shot | undefined;
  region?: Region | undefined;
};

export type TestRun = {
  steps: StepRun[];
  /** This kept it from running, and says nothing about the change. */
  obstacle?: string | undefined;
  observed: Observation;
  /** `place` is set for as long as nothing has been saved, so that it can be opened again. */
  moments: { evidence: Evidence; place: Place | undefined }[];
  /** These are the files whose functions it ran, and the endpoints that it expected to be refused. */
  covers: string[];
  refusals: string[];
  /** This is the place of the first step that saved something. */
  firstSave?: number | undefined;
  /** It saved something, and never read that back after a reload. */
  isUnconfirmed: boolean;
  /** This is the page at which it failed. */
  outline?: string | undefined;
};

export const failedStepOf = ({ steps }: TestRun) => steps.find(({ unmet }) => unmet !== undefined);
export const hasPassed = (run: TestRun) => !run.obstacle && !failedStepOf(run);

export const notRun = (obstacle?: string): TestRun => ({
  steps: [],
  obstacle,
  moments: [],
  covers: [],
  refusals: [],
  isUnconfirmed: false,
  observed: { path: "/", reached: true, problems: [], flaws: [], exchanges: [], links: [] },
});

/** On the earlier version a test goes on after a failure, to learn whether its expectations hold there anyway. */
type Deps = { pages: Pages; view: View; options: VisitOptions; isEarlier: boolean; withPictures: boolean };

/** Runs a test in the twin as it is now, in one tab for each of its users. */
export async function runTest(deps: Deps, test: TestDraft): Promise<TestRun> {
  const { pages, view, options } = deps;
  const runner = new StepRunner(deps);
  const { run } = runner;
  const starts = test.steps.flatMap((step, at) => (at === 0 || "switch_to" in step ? at : []));
  const userAt = (at: number) =>
    test.steps.slice(0, at + 1).findLast((step) => "switch_to" in step)?.switch_to ?? test.as;
  for (const [index, start] of starts.entries()) {
    const steps = test.steps.slice(start, starts[index + 1]);
    const [first, second] = steps;
    const as = userAt(start);
    const others = test.steps
      .slice(0, start)
      .filter((step, at) => ("type" in step || "request" in step) && userAt(at) !== as);
    runner.othersSteps = JSON.stringify(others).toLowerCase();
    const opening = [first, first && "switch_to" in first && second].find((step) => step && "go_to" in step);
    const path = opening && "go_to" in opening ? opening.go_to : run.observed.path;
    const visitor = { ...view, path, steps: [], as, width: test.width ?? view.width };
    const result = await pages.open(visitor, options, (visit) =>
      runner.takeAll(visit, steps, opening || undefined, start),
    );
    runner.end(result);
    if (run.obstacle || (failedStepOf(run) && !deps.isEarlier)) break;
  }
  return run;
}

class StepRunner {
  readonly run = notRun();
  /** These are the steps of the test's other users so far, as JSON. What they have entered may be their secret. */
  othersSteps = "";
  private readonly deps: Deps;
  private saving: "nothing" | "saved" | "reloaded" | "confirmed" = "nothing";

  constructor(deps: Deps) {
    this.deps = deps;
  }

  /** The tab has been opened with the step `opening`. If its browser dies, this is called again with the same `start`. */
  async takeAll(visit: PageVisit, steps: TestStep[], opening: TestStep | undefined, start: number) {
    const { run, deps } = this;
    const { tab } = visit;
    const { view, isTurnedAway } = visit.result;
    run.steps.length = start;
    if (isTurnedAway && (view.as === undefined ? view.cookie : view.as !== SIGNED_OUT)) run.obstacle = OBSTACLES.signIn;
    for (const step of run.obstacle ? [] : steps) {
      const { load, exchanges } = tab.activity;
      const count = step === opening ? 0 : exchanges.length;
      const { saved } = tab.writes;
      const taken: StepRun = { text: describeTestStep(step) };
      if (step !== opening && !("switch_to" in step)) await this.take(tab, step, taken);
      if (deps.withPictures || (taken.unmet && !deps.isEarlier)) taken.shot ??= await tab.screen();
      run.steps.push({ ...taken, path: tab.path });

      const news = exchanges.slice(count);
      const isExpected = "request" in step || ("refused" in step && step.refused);
      // Keeping someone from reading is what a test of a rule is for, and its expectations judge that.
      const refusals = news.filter(
        (each) => isRefusal(each) && (isExpected || (each.method === "GET" && each.status !== 400)),
      );
      run.refusals.push(...refusals.map(endpointOf));
      const hasSaved = tab.writes.saved > saved && news.some(({ method, status }) => method !== "GET" && status < 400);
      if (hasSaved) run.firstSave ??= run.steps.length - 1;
      this.followSaving(step, hasSaved, tab.activity.load !== load || "switch_to" in step);

      const evidence = await visit.gather({ withStartUp: run.moments.length === 0 });
      run.moments.push({
        evidence,
        place: this.saving === "nothing" ? { path: tab.path, steps: [], as: view.as } : undefined,
      });
      run.observed.path = tab.path;
      if (!taken.unmet || deps.isEarlier) continue;
      run.outline = await outlineOf(tab);
      return;
    }
  }

  end(result: VisitResult | undefined) {
    const { run } = this;
    if (!result?.isFull) run.obstacle = result ? OBSTACLES.browser : OBSTACLES.stopped;
    if (!result) return;
    if (failedStepOf(run) && result.held.length > 0) run.obstacle = OBSTACLES.held;
    if (result.lacksScript) run.obstacle = OBSTACLES.script;
    run.observed.problems.push(...result.problems);
    run.observed.flaws.push(...result.flaws);
    run.observed.exchanges.push(...result.exchanges);
    run.covers = [...new Set([...run.covers, ...[...result.files].flatMap(([path, hasRun]) => (hasRun ? path : []))])];
    run.isUnconfirmed = this.saving === "saved" || this.saving === "reloaded";
  }

  private followSaving(step: TestStep, hasSaved: boolean, hasLoaded: boolean) {
    if (this.saving === "confirmed") return;
    if (hasSaved) this.saving = hasLoaded ? "reloaded" : "saved";
    else if (this.saving === "saved" && (hasLoaded || "request" in step)) this.saving = "reloaded";
    if (!hasSaved && this.saving === "reloaded" && isExpectation(step)) this.saving = "confirmed";
  }

  private async take(tab: Tab, step: TestStep, taken: StepRun) {
    if ("go_to" in step || "reload" in step) {
      if (!(await tab.goTo("go_to" in step ? step.go_to : undefined))) this.run.obstacle = OBSTACLES.held;
      return;
    }
    const isProbe = Object.keys(step).some((key) => key.startsWith("expect"));
    const subject = subjectOf(step);
    const { element, unmet } = await this.waitFor(tab, async (page) => {
      if (isProbe) return probe(page, step, tab.activity.dialogs);
      const found =
        subject &&
        (await locate(page, subject[0], "within" in step || "nth" in step || "role" in step ? step : {}, subject[1]));
      return { element: found, unmet: subject && !found ? "it is not on the page" : undefined };
    });
    taken.unmet = unmet;
    if (!unmet && "expect_not" in step && this.othersSteps.includes(step.expect_not.toLowerCase()))
      taken.unmet = await findLeak(tab.activity, step.expect_not);
    if (element && this.deps.withPictures) taken.region = await this.pointAt(tab, element);
    if (isProbe || unmet) return;
    // What a click brings is the next step's picture.
    if (this.deps.withPictures && subject?.[1] === "control" && !("hover" in step)) taken.shot = await tab.screen();
    const fail = (error: unknown) => {
      taken.unmet = error instanceof StepFailure ? error.message : "it is disabled or covered, or does not take that";
    };
    const answer = "answer" in step ? step.answer : undefined;
    await tab.perform((page) => act(page, step, element, tab.activity.credentials).catch(fail), answer);
  }

  private async waitFor(tab: Tab, look: (page: Page) => Promise<Probe>): Promise<Probe> {
    const { signal } = this.deps.options;
    const start = performance.now();
    const waitMs = failedStepOf(this.run) ? WAIT_MS.afterFailure : WAIT_MS.usual;
    for (; ; await setTimeout(POLL_MS, undefined, { signal })) {
      let found: Probe = { unmet: "the page does not answer" };
      await tab.read(async (page) => (found = await look(page)), z.unknown());
      const limit = tab.activity.load.pending.size > 0 && waitMs === WAIT_MS.usual ? WAIT_MS.pending : waitMs;
      if (!found.unmet || !tab.isOpen || performance.now() - start > limit) return found;
    }
  }

  private async pointAt(tab: Tab, element: Locator): Promise<Region | undefined> {
    const show = (node: { scrollIntoViewIfNeeded(): void }) => node.scrollIntoViewIfNeeded();
    const box = async () => {
      await element.evaluate(show, undefined, { timeout: 1_000 });
      return element.boundingBox({ timeout: 1_000 });
    };
    return tab.read(box, z.object({ x: z.number(), y: z.number(), width: z.number(), height: z.number() }));
  }
}
