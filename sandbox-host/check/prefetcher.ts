import { setTimeout } from "node:timers/promises";
import type { Files } from "../source/files.ts";
import { describeInWorker } from "./changes/read-change.ts";
import { Coverage, type KnownBundles } from "./coverage/coverage.ts";
import { ProjectPaths } from "./coverage/project-paths.ts";
import { PageCache } from "./page-cache.ts";
import type { Pages } from "./pages.ts";
import { placeKey, type View, visitorKey } from "./views.ts";

/** For each page that the check opens beside the user's, this many are learnt. */
const LEARNT_PER_PAGE = 4;

/** One piece of work in the background. It ends by being cut short as often as not. */
class Task {
  private current: { of: string; stop: AbortController; over: Promise<unknown> } | undefined;

  get over() {
    return this.current?.over;
  }

  /** Takes the place of the work under way, unless that is for the same thing. */
  start(of: string, work: (signal: AbortSignal) => Promise<unknown>): Promise<unknown> {
    if (this.current?.of === of) return this.current.over;
    this.stop();
    const stop = new AbortController();
    const over = work(stop.signal)
      .catch(() => {})
      .then(() => {
        if (this.current?.stop === stop) this.current = undefined;
      });
    this.current = { of, stop, over };
    return over;
  }

  stop() {
    this.current?.stop.abort();
    this.current = undefined;
  }
}

/** Uses the time between checks: while the user reads or writes, and while the model thinks. It never holds up a turn. */
export class Prefetcher {
  readonly cache = new PageCache();
  readonly bundles: KnownBundles = new Map();
  readonly pageCount: number;
  private readonly pages: Pages;
  private readonly ownView = new Task();
  private readonly otherPlaces = new Task();
  private readonly followUp = new Task();

  constructor(pages: Pages, pageCount: number) {
    this.pages = pages;
    this.pageCount = pageCount;
  }

  /** Learns which code the app's places run, and takes their pictures from before. Resolves with the user's own. */
  prefetch(view: View, files: Files, othersAfterMs = 0): Promise<unknown> {
    const { pages, cache, pageCount } = this;
    const of = `${placeKey(view)} ${visitorKey(view)}`;
    let paths: Promise<ProjectPaths> | undefined;
    const learn = async (place: View, signal: AbortSignal) => {
      const isKnown = pages.takesPictures ? cache.snapshotOf(place) : cache.filesAt(place);
      if (isKnown || !(await pages.hasBrowser())) return;
      paths ??= files.paths().then((all) => new ProjectPaths(all));
      const seen = await pages.look(
        place,
        { signal, coverage: new Coverage(await paths, this.bundles) },
        { withPicture: true },
      );
      if (seen && !signal.aborted) cache.remember(seen);
    };
    const ownView = this.ownView.start(of, async (signal) => {
      // The last of these loads the parser in its thread.
      await Promise.all([pages.hasBrowser(), pages.startCounting(signal), describeInWorker([])]);
      if (pages.takesPictures) await learn(view, signal);
    });
    void this.otherPlaces.start(of, async (signal) => {
      await Promise.all([ownView, this.followUp.over, setTimeout(othersAfterMs, undefined, { signal })]);
      if (pageCount > 1) await learn(view, signal);
      // Each page brings new links, so the list is read afresh.
      for (const learnt = new Set<string>(); learnt.size < LEARNT_PER_PAGE * (pageCount - 1); ) {
        const place = cache.placesBeside(view).find((other) => !learnt.has(placeKey(other)));
        if (!place || signal.aborted) break;
        learnt.add(placeKey(place));
        await learn({ ...view, ...place }, signal);
      }
    });
    return ownView;
  }

  /** A turn is starting, and needs the cores. */
  giveWay() {
    this.otherPlaces.stop();
  }

  /** Work that goes on after a reply, until the next turn needs the browser. */
  follow(work: (signal: AbortSignal) => Promise<unknown>) {
    this.followUp.stop();
    void this.followUp.start("", work);
  }

  stopFollowing() {
    this.followUp.stop();
  }

  stop() {
    for (const task of [this.ownView, this.otherPlaces, this.followUp]) task.stop();
  }

  /** Other settings make other pages, and another project other places. */
  forget(isOtherProject = false) {
    this.stop();
    if (isOtherProject) this.cache.clear();
    else this.cache.outdate();
  }

  close() {
    this.stop();
    return this.pages.close();
  }
}
