import { hash } from "node:crypto";
import type { PageStorage, SignInSteps, Step } from "../../worker/protocol/page/views.ts";

/** A place is a path and the steps that led there. `as` names a test user, and any other name means signed out. */
export type Place = { path: string; steps: Step[]; as?: string | undefined };

/** Who looks, and at what width. */
export type Visitor = { width: number; cookie?: string | undefined; storage?: PageStorage | undefined };

/** A request's author was at this place, and saw controls with these labels. `signIns` are their last, newest first. */
export type Author = { place: Place; labels: string[] | undefined; signIns: SignInSteps[] };

/** With `keepsCookies`, the view is opened with its own cookies and storage for as long as the app accepts them. */
export type View = Place & Visitor & { author?: Author | undefined; keepsCookies?: boolean; recent?: Step[] };

export const placeKey = ({ path, steps, as }: Place) =>
  JSON.stringify([
    path + (as ?? ""),
    ...steps.map(({ action, target, value }) => [action, target.label, target.position, value]),
  ]);

const storageKeys = new WeakMap<PageStorage, string>();

/** Pictures can be compared only where this is the same. A cookie's value may change with every request. */
export function visitorKey({ width, cookie, storage }: Visitor): string {
  if (storage && !storageKeys.has(storage)) storageKeys.set(storage, hash("sha1", JSON.stringify(storage)));
  return `${width} ${cookie?.replace(/=[^;]*/g, "")} ${storage && storageKeys.get(storage)}`;
}

/** The storage as it was before these steps were first taken, so that taking them again ends where the user is. */
export function storageBefore(steps: Step[], storage: PageStorage | undefined): PageStorage | undefined {
  if (!storage) return undefined;
  const areas = { local: new Map(storage.local), session: new Map(storage.session) };
  for (const { area, key, value } of steps.toReversed().flatMap(({ overwrote }) => overwrote)) {
    if (value === null) areas[area].delete(key);
    else areas[area].set(key, value);
  }
  return { ...storage, local: [...areas.local], session: [...areas.session] };
}

/** Only the steps on the page itself, for when the way to it no longer leads there. */
export function withoutTheWay<Some extends Place>(place: Some): Some {
  return { ...place, steps: place.steps.slice(place.steps.findLastIndex(({ path }) => path !== place.path) + 1) };
}
