import { keepNewest } from "../sandbox/keep-newest.ts";
import type { LoadedFiles } from "./coverage/coverage.ts";
import type { VisitResult } from "./page-visit.ts";
import { routesAmong } from "./routes.ts";
import { type Place, placeKey, type View, visitorKey } from "./views.ts";

const MAX_PLACES = 40;
const MAX_PICTURES = 12;
/** After this, the app's own data may have moved on, and would show as a change. */
const SNAPSHOT_KEEPS_MS = 10 * 60_000;

/** A version is compared with another by these. */
export type Observation = Pick<VisitResult, "path" | "reached" | "problems" | "flaws" | "exchanges" | "links">;

type Entry = Pick<VisitResult, "place" | "files" | "links"> & {
  /** This holds for the current version only. The rest is a hint for later ones too. */
  snapshot?: (Observation & Pick<VisitResult, "styles" | "shot"> & { by: string; at: number }) | undefined;
};

/** What is known of an app's places: which code each runs, where it leads, and how it looks now. */
export class PageCache {
  private readonly entries = new Map<string, Entry>();

  get places(): Entry[] {
    return [...this.entries.values()];
  }

  /** How the places were at the current version. */
  get snapshots(): Observation[] {
    return this.places.flatMap(({ snapshot }) => snapshot ?? []);
  }

  get links(): string[] {
    return [...new Set(this.places.flatMap(({ links }) => links))];
  }

  /** Takes its hints only, for a change that may not be kept. */
  learn({ place, files, links, reached, problems }: VisitResult) {
    const key = placeKey(place);
    const known = this.entries.get(key);
    const isSound = reached && problems.length === 0;
    this.entries.delete(key);
    this.entries.set(key, known && !isSound ? known : { ...known, place, files, links });
    keepNewest(this.entries, MAX_PLACES);
  }

  remember(result: VisitResult) {
    const { place, view, path, reached, problems, flaws, exchanges, links, styles, shot } = result;
    this.learn(result);
    const entry = this.entries.get(placeKey(place));
    const when = { by: visitorKey(view), at: Date.now() };
    if (entry) entry.snapshot = { path, reached, problems, flaws, exchanges, links, styles, shot, ...when };
    for (const { snapshot } of this.places.filter(({ snapshot }) => snapshot?.shot).slice(0, -MAX_PICTURES))
      if (snapshot) snapshot.shot = undefined;
  }

  filesAt(place: Place): LoadedFiles | undefined {
    return this.entries.get(placeKey(place))?.files;
  }

  /** Returns the place, if it was seen lately as this visitor would see it. */
  snapshotOf(view: View): Entry["snapshot"] {
    const snapshot = this.entries.get(placeKey(view))?.snapshot;
    return snapshot?.by === visitorKey(view) && Date.now() - snapshot.at < SNAPSHOT_KEEPS_MS ? snapshot : undefined;
  }

  /** Lists the home page, then one page of each other route. */
  placesBeside(first: Place): Place[] {
    const paths = ["/", ...this.links];
    const routeOf = routesAmong(paths);
    const taken = new Set([routeOf(first.path)]);
    return paths
      .filter((path) => !taken.has(routeOf(path)) && taken.add(routeOf(path)))
      .map((path) => ({ path, steps: [] }));
  }

  /** Drops how the places looked, but for those that `isUntouched`. */
  outdate(isUntouched: (files: LoadedFiles) => boolean = () => false) {
    for (const entry of this.places) if (!isUntouched(entry.files)) entry.snapshot = undefined;
  }

  clear() {
    this.entries.clear();
  }
}
