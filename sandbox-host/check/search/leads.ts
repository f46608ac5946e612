import type { Atlas } from "../atlas.ts";
import { actsOnGet } from "../browser/reach.ts";
import type { Control } from "../browser/tab.ts";
import type { Point } from "../changes/changed-file.ts";
import type { Proof } from "../proof.ts";
import { routesAmong } from "../routes.ts";
import { type Place, placeKey } from "../views.ts";
import type { Hints } from "./hints.ts";
import { promiseOfControl, promiseOfPage, runsAny, type Wanted } from "./promise.ts";

const MAX_TOUCHED_TRIES = 5;
const LOAD_EFFORT = 4;
/** The reply waits for the search. This counts from the first lead, since the user's own view is always seen. */
const MAX_SEARCH_MS = 30_000;
/** What is at hand is worth this much more than what needs its page loaded. */
const AT_HAND = 12;
/** Each control that was tried makes those with the same code promise this much less. */
const REPEAT = 7;
/** From the third on, each page of one route promises this part of what the last did. */
const KIN_REPEAT = 0.7;
/** Where the changed files have run, and only a branch of them has not, nothing far off is worth the wait. */
const LEAST_PROMISE = { anywhere: 9, nearby: 30 };
const NO_SUCH_PAGE = "/no-such-page";

/** A place to open, and perhaps a control to try there. */
export type Lead = {
  key: string;
  place: Place;
  control?: Control;
  isSignedOut?: boolean;
  isGuess?: boolean;
  isTrail?: boolean;
};

/** `trails` are the ways by which Codex has tried changes. All are taken, whatever the effort. */
type Needs = {
  proof: Proof;
  atlas: Atlas;
  trails: Place[];
  pageCount: number;
  effort: number;
  findHints(): Promise<Hints>;
};

const lineOf = (mark: string) => mark.replace(/:\d+$/, "");
const kindOf = ({ steps, code, components }: Control) => `${steps.at(-1)?.target.source} ${components[0]} ${code}`;
const keyOf = (control: Control) =>
  `${kindOf(control)} ${control.steps.at(-1)?.action} ${control.steps.at(-1)?.target.label.replace(/\d+/g, "")}`;

/** Chooses where the check goes next: to the controls that a change touched, and to wherever its code may run. */
export class Leads {
  private readonly needs: Needs;
  private readonly touchedLines: Set<string>;
  private readonly controls = new Map<string, Lead>();
  private readonly followed = new Map<string, Lead>();
  private readonly covered = new Set<string>();
  private effort: number;
  private touchedTries = 0;
  private deadline: number | undefined;
  private hints: Hints | undefined;

  constructor(needs: Needs) {
    this.needs = needs;
    this.effort = needs.effort;
    this.touchedLines = new Set(
      needs.proof.files.flatMap(({ path, touchedLines }) => touchedLines.map((line) => `${path}:${line}`)),
    );
  }

  get wantsControls(): boolean {
    return this.effort > 0 && (this.touchedLines.size > 0 || this.needs.proof.unproven.length > 0);
  }

  /** Undefined once it has been opened. */
  get home(): Lead | undefined {
    return this.unopened([{ path: "/", steps: [] }])[0];
  }

  /** `place` is the way to these controls. Returns their keys. The way by which one was first seen is the shortest. */
  offer(place: Place, controls: Control[], isSignedOut?: boolean): Set<string> {
    for (const control of controls) {
      const key = keyOf(control);
      this.controls.set(key, { key, place, isSignedOut, ...this.controls.get(key), control });
    }
    return new Set(controls.map(keyOf)).difference(this.covered);
  }

  isTouched({ control }: Lead): boolean {
    const marks = [control?.steps.at(-1)?.target.source ?? "", control?.formSource ?? ""];
    const label = control?.steps.at(-1)?.target.label ?? "";
    // Where elements carry no marks, a new one is known by its new words.
    const isNew =
      !marks[0] &&
      this.needs.proof.files.some(({ words, touchedLines }) => touchedLines.length > 0 && words.includes(label));
    return isNew || marks.some((mark) => this.touchedLines.has(lineOf(mark)));
  }

  follow(lead: Lead, isAtHand: boolean) {
    this.followed.set(lead.key, lead);
    if (!lead.isTrail) this.effort -= (isAtHand ? 0 : LOAD_EFFORT) + (lead.control ? 1 : 0);
    if (this.isTouched(lead)) this.touchedTries++;
  }

  /** Something that was tried before has covered it, so it gets one more chance, in a fresh tab. */
  putOff({ key }: Lead) {
    if (!this.covered.has(key)) this.followed.delete(key);
    this.covered.add(key);
  }

  /** Undefined when the change is proven, or nothing promises enough. */
  async next(atHand = new Set<string>()): Promise<Lead | undefined> {
    const [trail] = this.unopened(this.needs.trails).map((lead) => ({ ...lead, isTrail: true }));
    if (!trail) this.deadline ??= performance.now() + MAX_SEARCH_MS;
    if (this.effort <= 0 || performance.now() > (this.deadline ?? Number.POSITIVE_INFINITY)) return trail;
    const open = this.controls
      .values()
      .filter(({ key }) => !this.followed.has(key))
      .toArray();
    const touched = this.touchedTries < MAX_TOUCHED_TRIES ? open.filter((lead) => this.isTouched(lead)) : [];
    const first = touched.find(({ key }) => atHand.has(key)) ?? trail ?? touched[0];
    if (first) return first;
    const wanted = await this.wanted();
    if (!wanted) return this.furtherProof();

    const tried = Map.groupBy(this.followed.values(), ({ control }) => control && kindOf(control));
    const rated = [
      ...open.map((lead) => {
        const promise = lead.control ? promiseOfControl(lead.control, wanted) : 0;
        const repeats = (lead.control?.code && tried.get(kindOf(lead.control))?.length) || 0;
        return { lead, promise: promise - REPEAT * repeats };
      }),
      ...this.pages(wanted),
    ];
    const least = this.hasFoundItsFiles(wanted) ? LEAST_PROMISE.nearby : LEAST_PROMISE.anywhere;
    const worth = ({ lead, promise }: (typeof rated)[number]) => promise + (atHand.has(lead.key) ? AT_HAND : 0);
    return rated.filter(({ promise }) => promise >= least).sort((a, b) => worth(b) - worth(a))[0]?.lead;
  }

  private async wanted(): Promise<Wanted | undefined> {
    const { proof, findHints } = this.needs;
    const { missing, unproven } = proof;
    const points = missing.filter(({ needsWrite }) => !needsWrite);
    const filesOf = (some: Point[]) => new Set(some.map(({ file }) => file));
    const onlySave = filesOf(missing).difference(filesOf(points));
    const files = new Set(unproven.map(({ path }) => path)).difference(onlySave);
    if (files.size === 0) return undefined;
    this.hints ??= await findHints();
    return { points: points.slice(0, 50), files, hints: this.hints };
  }

  private hasFoundItsFiles({ points, files }: Wanted): boolean {
    const { proof } = this.needs;
    const hasRunInPart = (path: string) =>
      proof.files.some(
        (file) => file.path === path && file.points.some((point) => point.scope === "function" && proof.hasRun(point)),
      );
    return points.length > 0 && files.values().every(hasRunInPart);
  }

  private unopened(places: Place[]): Lead[] {
    return places.map((place) => ({ key: placeKey(place), place })).filter(({ key }) => !this.followed.has(key));
  }

  private pages(wanted: Wanted): { lead: Lead; promise: number }[] {
    const { atlas } = this.needs;
    const { words, pages } = wanted.hints;
    const linked = ["/", ...atlas.links];
    const routeOf = routesAmong(linked);
    const known = atlas.places;
    const kin = new Map(known.map(({ place, functions }) => [routeOf(place.path), functions]));
    const places = [
      ...known.map(({ place }) => place),
      ...[...linked, ...pages.filter((page) => !actsOnGet(page))].map((path) => ({ path, steps: [] })),
    ];
    const opened = Map.groupBy(this.followed.values(), ({ place, control }) => !control && routeOf(place.path));
    const rated = this.unopened(places).map((lead) => {
      const route = routeOf(lead.place.path);
      const promise = promiseOfPage(lead.place.path, atlas.functionsAt(lead.place), kin.get(route), wanted);
      return { lead, promise: promise * KIN_REPEAT ** Math.max(0, (opened.get(route)?.length ?? 0) - 1) };
    });
    const says = (...some: string[]) => some.some((word) => (words.get(word) ?? 0) >= 0.5);
    const guesses = [
      {
        lead: { key: "signed out", place: { path: "/", steps: [] }, isSignedOut: true, isGuess: true },
        promise: says("sign", "login", "signin", "auth") ? 70 : 12,
      },
      {
        lead: { key: "missing", place: { path: NO_SUCH_PAGE, steps: [] }, isGuess: true },
        promise: says("found", "missing") ? 70 : 9,
      },
    ];
    return [...rated, ...guesses.filter(({ lead }) => !this.followed.has(lead.key))];
  }

  /** Code that works in one place may fail with another's data, and a shared value anywhere. */
  private furtherProof(): Lead | undefined {
    const { proof, atlas, pageCount } = this.needs;
    const opened = this.followed
      .values()
      .filter(({ control, isTrail }) => !control && !isTrail)
      .toArray();
    const isWide = proof.files.some((file) => file.isWide) && proof.isCode;
    if (!proof.isCode || opened.length >= (isWide ? 2 * pageCount - 1 : pageCount) || !opened[0]) return undefined;
    const points = proof.files.flatMap((file) => file.points).filter(({ isRisky }) => isRisky);
    return this.unopened(atlas.placesBeside(opened[0].place)).find(
      ({ place }) => isWide || runsAny(atlas.functionsAt(place), points),
    );
  }
}
