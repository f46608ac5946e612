import { setTimeout } from "node:timers/promises";
import type { CDPSession, Page } from "playwright-core";
import * as z from "zod";
import { readPageState } from "../../sandbox/inside/browser-page.mjs";
import { TimeoutError } from "../../sandbox/waiting.ts";
import type { Visit } from "./app-client.ts";
import type { PageActivity } from "./page-activity.ts";
import { unlessFrozen, whenServerHangs } from "./watch-hangs.ts";

const POLL_MS = 15;
/** No code has arrived for this long, so a script may be keeping the page from taking it. */
const CODE_LULL_MS = 1_000;
/** A look fails when its document is replaced. This many failures in one document have another cause. */
const MAX_FAILED_LOOKS = 20;
/** On a crowded machine a page gets little done in the time allowed, so it is also given this many turns to run. */
const MIN_BUSY_LOOKS = 12;

const PageState = z.object({
  isBusy: z.boolean(),
  isParsed: z.boolean(),
  isBlank: z.boolean(),
  saysLoading: z.boolean(),
  asksForPassword: z.boolean(),
  compileError: z.string(),
  routerError: z.string(),
  links: z.array(z.string()),
  base: z.string(),
});
type PageState = z.infer<typeof PageState>;

export type Ending = PageState | "frozen" | "server hangs" | "crashed" | "no document" | "never loaded" | "unreadable";

/** A page that shows nothing worth judging is given longer than one that does. */
function mayShowMore(view: PageState, { load }: PageActivity) {
  const lacksCode = load.failed.some((response) => response.request().resourceType() === "script");
  return (view.isBlank || view.saysLoading) && !view.compileError && !lacksCode && load.status < 400;
}

type Watched = { page: Page; devtools: CDPSession; activity: PageActivity; visit: Visit };

/** Waits for a navigation, if one was asked for, and then for the page to come to rest. */
export async function settle(watched: Watched, navigation?: Promise<unknown>): Promise<Ending> {
  const { activity, visit } = watched;
  const over = new AbortController();
  const signal = AbortSignal.any([visit.signal, over.signal]);
  const deadline = performance.now() + visit.timeouts.loadMs;
  async function arrive(): Promise<Ending> {
    const hasArrived = !navigation || typeof (await navigation) !== "string";
    return hasArrived ? comeToRest({ ...watched, visit: { ...visit, signal } }, deadline) : "no document";
  }
  const hang = whenServerHangs(visit, activity, signal).then((): Ending => "server hangs");
  const ending = await Promise.race([arrive(), hang]).finally(() => over.abort());
  visit.signal.throwIfAborted();
  return ending;
}

/**
 * Waits until a page has its code, the first answer to each request for data, and nothing queued.
 * The network as a whole is not waited for, since that of a polling app is never idle.
 */
async function comeToRest({ page, devtools, activity, visit }: Watched, deadline: number): Promise<Ending> {
  const { timeouts, signal } = visit;
  const look = () => unlessFrozen(page.evaluate(readPageState), devtools, visit).then(PageState.parse);
  const sinceCode = () => performance.now() - activity.lastCodeAt;
  let quietSince = performance.now();
  let failedLooks = 0;
  let busyLooks = 0;

  function isSettled(view: PageState, stepsBefore: number) {
    const { code, data, polls } = activity.load;
    const isEarly = mayShowMore(view, activity);
    const isLoading = !view.isParsed || code.size > 0;
    const isWorking = view.isBusy || activity.steps !== stepsBefore || data.size > 0 || (isEarly && polls.size > 0);
    if (isLoading || isWorking) quietSince = performance.now();
    if (isLoading) return false;
    if (isWorking) {
      // Only a server that is still there to answer may be left waiting.
      const limit = isEarly
        ? timeouts.firstDataMs
        : data.size > 0 && !activity.serverAnswers
          ? timeouts.loadMs
          : timeouts.dataMs;
      return ++busyLooks >= MIN_BUSY_LOOKS && sinceCode() > limit;
    }
    return !isEarly || performance.now() - quietSince > timeouts.blankMs;
  }

  for (; performance.now() < deadline && !page.isClosed(); await setTimeout(POLL_MS, undefined, { signal })) {
    const { steps, load, hasCrashed } = activity;
    if (hasCrashed) return "crashed";
    if (load.leftTheApp || load.failure) return "no document";
    // Looking at a page that is still fetching would only slow it.
    if (load.code.size > 0 && sinceCode() < CODE_LULL_MS) {
      quietSince = performance.now();
      busyLooks = 0;
      continue;
    }
    try {
      const view = await look();
      if (isSettled(view, steps)) return view;
    } catch (error) {
      if (activity.isLeaving || activity.load !== load) failedLooks = 0;
      else if (error instanceof TimeoutError) return "frozen";
      else if (++failedLooks > MAX_FAILED_LOOKS) return "unreadable";
    }
  }
  // A page that shows something is judged as it stands, though a script or a streamed document never ended.
  const view = await look().catch(() => undefined);
  return view && !view.isBlank ? view : "never loaded";
}
