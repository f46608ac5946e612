import { newProblems } from "./browser/compare.ts";
import type { Exchange } from "./browser/page-activity.ts";
import type { Problem } from "./browser/report.ts";
import { type Flaw, WARNINGS, withoutIds } from "./flaws.ts";
import type { Observation, PageCache } from "./page-cache.ts";

/** A change is to blame for this. `after` says in words which steps led to it, and `test` names the one that failed. */
export type Fault = {
  kind: Problem["kind"] | Flaw["kind"] | "refused_save" | "refused_request" | "failed_test";
  message: string;
  path: string;
  after?: string;
  test?: string;
};

export const isWarning = ({ kind }: Fault) => WARNINGS.some((warning) => warning === kind);

export const endpointOf = ({ method, path }: Exchange) => `${method} ${withoutIds(path)}`;
export const isRefusal = ({ status }: Exchange) => status >= 400 && status < 500;
const hasWorked = ({ status }: Exchange) => status < 400;
const isWrite = ({ method }: Exchange) => method !== "GET";

/** Knows what was wrong with the earlier version, so that a change is blamed only for the rest. */
export class Baseline {
  /** A test has expected the app to refuse these endpoints. */
  readonly expectedRefusals = new Set<string>();
  private readonly cache: PageCache;
  private readonly seen: Observation[] = [];

  constructor(cache: PageCache) {
    this.cache = cache;
  }

  errorsIn(now: Observation): Fault[] {
    return newProblems(this.known, [now]);
  }

  /** An earlier look can clear a change but not convict it: a back end or a sign-in may have failed since. */
  isSuspect(now: Observation): boolean {
    const old = this.known.flatMap(({ exchanges }) => exchanges.filter((each) => isRefusal(each) && !isWrite(each)));
    return this.errorsIn(now).length + this.flawsIn(now).length + this.refusalsIn(now, old).length > 0;
  }

  /** `before` comes from the same steps on the earlier version. */
  compare(now: Observation, before: Observation | undefined): Fault[] {
    if (before) this.seen.unshift({ ...before, path: now.path });
    const flaws = this.flawsIn(now).filter(
      ({ kind, message }) => kind !== "dead_link" || !before?.links.includes(message),
    );
    const worked = before?.exchanges.filter(hasWorked) ?? [];
    const working = new Set(now.exchanges.filter(hasWorked).map(endpointOf));
    // A misspelt address makes another request, in place of the one that worked.
    const takesPlaceOf = (refused: Exchange, old: Exchange) =>
      !working.has(endpointOf(old)) && (isWrite(refused) ? isWrite(old) : refused.status === 404 && !isWrite(old));
    const refusals = this.refusalsIn(now, before?.exchanges.filter(isRefusal) ?? [])
      .filter((refused) => worked.some((old) => endpointOf(old) === endpointOf(refused) || takesPlaceOf(refused, old)))
      .map(
        (refused): Fault => ({
          kind: isWrite(refused) ? "refused_save" : "refused_request",
          message: `${refused.method} ${refused.path} answered ${refused.status}\n${refused.reason ?? ""}`.trim(),
          path: now.path,
        }),
      );
    return [...this.errorsIn(now), ...refusals.slice(0, 3), ...flaws.map(({ key, ...fault }) => fault)];
  }

  private get known() {
    return [...this.seen, ...this.cache.snapshots];
  }

  private flawsIn({ flaws }: Observation): Flaw[] {
    const known = new Set(this.known.flatMap((earlier) => earlier.flaws.map(({ key }) => key)));
    return flaws.filter(({ key }) => !known.has(key));
  }

  private refusalsIn({ exchanges }: Observation, old: Exchange[]): Exchange[] {
    const excused = new Set(old.map(endpointOf)).union(this.expectedRefusals);
    return exchanges.filter((each) => isRefusal(each) && !excused.has(endpointOf(each)));
  }
}
