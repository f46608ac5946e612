import type { Step } from "../../worker/protocol/page/views.ts";
import { keepNewest } from "../sandbox/keep-newest.ts";
import type { PageReport } from "./browser/report.ts";
import type { Shot } from "./browser/take-shot.ts";
import type { Functions } from "./coverage/coverage.ts";
import { routesAmong } from "./routes.ts";
import { type Place, placeKey, type View, visitorKey } from "./views.ts";

const MAX_PLACES = 40;
const MAX_PICTURES = 12;
const MAX_EARLIER_REQUESTS = 5;
/** After this, the app's own data may have moved on, and would show as a change. */
const SIGHT_KEEPS_MS = 10 * 60_000;

/** What one visit to a place showed. */
export type Seen = PageReport & {
  /** As it was asked for. */
  place: Place;
  /** What opens the same again: every step that was taken, those that were only tried included. */
  view: View;
  /** The steps that no longer applied. */
  skipped: Step[];
  /** Those of them that no held write accounts for. */
  lost: Step[];
  held: string[];
  hasSaved: boolean;
  /** The app asked for a sign-in in place of the page. */
  isTurnedAway: boolean;
  functions: Functions;
  styles?: number | undefined;
  shot?: Shot | undefined;
};

type Entry = Pick<Seen, "place" | "functions" | "links"> & {
  /** Holds for the current version only. The rest is a hint for later ones too. */
  sight?: (Pick<Seen, "path" | "reached" | "problems" | "styles" | "shot"> & { by: string; at: number }) | undefined;
};

/** What is known of an app's places: which code each runs, where it leads, and how it looks now. */
export class Atlas {
  /** The keys of Codex's trails that a change has made impossible. That has been said once. */
  readonly lostTrails = new Set<string>();
  private readonly entries = new Map<string, Entry>();
  private earlierRequests: Place[] = [];

  get places(): Entry[] {
    return [...this.entries.values()];
  }

  /** How the places were at the current version. */
  get reports(): PageReport[] {
    return this.places.flatMap(({ sight }) => (sight ? { ...sight, links: [] } : []));
  }

  get links(): string[] {
    return [...new Set(this.places.flatMap(({ links }) => links))];
  }

  /** Its hints only, for a change that may not be kept. */
  learn({ place, functions, links, reached, problems }: Seen) {
    const key = placeKey(place);
    const known = this.entries.get(key);
    this.entries.delete(key);
    this.entries.set(
      key,
      reached && problems.length === 0 ? { ...known, place, functions, links } : (known ?? { place, functions, links }),
    );
    keepNewest(this.entries, MAX_PLACES);
  }

  /** Links that showed only after a step. */
  learnLinks(place: Place, links: string[]) {
    const entry = this.entries.get(placeKey(place));
    if (entry) entry.links = [...new Set([...entry.links, ...links])];
  }

  remember(seen: Seen) {
    const { place, view, path, reached, problems, styles, shot } = seen;
    this.learn(seen);
    const entry = this.entries.get(placeKey(place));
    if (entry) entry.sight = { path, reached, problems, styles, shot, by: visitorKey(view), at: Date.now() };
    for (const { sight } of this.places.filter(({ sight }) => sight?.shot).slice(0, -MAX_PICTURES))
      if (sight) sight.shot = undefined;
  }

  noteRequest({ path, steps }: Place) {
    const others = this.earlierRequests.filter((other) => placeKey(other) !== placeKey({ path, steps }));
    this.earlierRequests = [{ path, steps }, ...others].slice(0, MAX_EARLIER_REQUESTS);
  }

  functionsAt(place: Place): Functions | undefined {
    return this.entries.get(placeKey(place))?.functions;
  }

  /** The place, if it was seen lately as this visitor would see it. */
  sightOf(view: View): Entry["sight"] {
    const sight = this.entries.get(placeKey(view))?.sight;
    return sight?.by === visitorKey(view) && Date.now() - sight.at < SIGHT_KEEPS_MS ? sight : undefined;
  }

  /** The places of earlier requests, the home page, then one page of each other route. */
  placesBeside(first: Place): Place[] {
    const paths = ["/", ...this.links];
    const routeOf = routesAmong(paths);
    const earlier = this.earlierRequests.filter((place) => placeKey(place) !== placeKey(first));
    const taken = new Set([first, ...earlier].map(({ path }) => routeOf(path)));
    const linked = paths.filter((path) => !taken.has(routeOf(path)) && taken.add(routeOf(path)));
    return [...earlier, ...linked.map((path) => ({ path, steps: [] }))];
  }

  /** Drops how the places looked, but for those that `isUntouched`. */
  outdate(isUntouched: (functions: Functions) => boolean = () => false) {
    for (const entry of this.places) if (!isUntouched(entry.functions)) entry.sight = undefined;
  }

  clear() {
    this.entries.clear();
    this.lostTrails.clear();
    this.earlierRequests = [];
  }
}
