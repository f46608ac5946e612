import type { Twin } from "../app/twin.ts";
import type { Tree } from "../source/files.ts";
import { type Baseline, type Fault, isWarning } from "./baseline.ts";
import type { OpenPreview } from "./open-preview.ts";
import type { VisitOptions } from "./page-visit.ts";
import type { Pages } from "./pages.ts";
import type { View } from "./views.ts";
import type { Walk, WalkVisit } from "./walk.ts";
import { describeSteps } from "./wording.ts";

/** These name their own page and element, whatever steps were taken. */
const STATIC_FAULT = /^(dead_|covered_|broken_image|overflow|accessibility|unstyled|misspelt)/;

type Deps = {
  twin: Twin;
  pages: Pages;
  preview: OpenPreview;
  view: View;
  options: VisitOptions;
  signal: AbortSignal;
  baseline: Baseline;
  hasBaseline: boolean;
  tree: Tree;
  earlierTree: Tree;
  reset(tree: Tree): Promise<unknown>;
  showInPreview(tree: Tree): Promise<unknown>;
  redact(text: string): string;
};

/** Takes the walk, and returns what the change is to blame for, or undefined if the server has gone down. */
export async function findFaults(walk: Walk, deps: Deps): Promise<Fault[] | undefined> {
  const { pages, signal, hasBaseline, baseline, tree, reset } = deps;
  const faults: Fault[] = [];
  let sinceReset: WalkVisit[] = [];
  let mayRepeat = true;
  for (let isOver = false; !isOver && faults.every(isWarning); ) {
    const visit = await walk.next();
    if (visit === "server is down") return undefined;
    isOver = visit === "over" || !visit.isFull;
    const hasError = visit !== "over" && baseline.errorsIn(visit).length > 0;
    if (visit !== "over") {
      const wasCutOff: boolean = mayRepeat && hasError && (await pages.wasCutOff(visit, signal));
      // One of the check's own clicks may have signed it out.
      const wasSignedOut = visit.isTurnedAway && !visit.isGuess && sinceReset.some(({ hasSaved }) => hasSaved);
      mayRepeat &&= !wasCutOff;
      if (wasCutOff || wasSignedOut) walk.repeatLast();
      else sinceReset.push(visit);
      if (wasCutOff || (!wasSignedOut && !isOver && !hasError)) continue;
    }
    if (hasBaseline) faults.push(...(await blame(sinceReset, deps)));
    if (!isOver && faults.every(isWarning)) await reset(tree);
    sinceReset = [];
  }
  return faults;
}

/** Takes the same steps in the earlier files on the same data, but only when there is something to explain or to picture. */
async function blame(visits: WalkVisit[], deps: Deps): Promise<Fault[]> {
  const { twin, pages, preview, view, options, signal, baseline, tree, earlierTree } = deps;
  const { reset, showInPreview, redact } = deps;
  const lacksPicture = ({ shot, before, showsChange, followsSave, isInPreview }: WalkVisit) =>
    showsChange && !!shot && !before && !followsSave && !isInPreview;
  const last = visits.findLastIndex((visit) => baseline.isSuspect(visit) || lacksPicture(visit));
  if (last < 0) return [];
  const needsPreview = visits.some((visit) => visit.isInPreview && baseline.isSuspect(visit));
  if (needsPreview) await showInPreview(earlierTree);
  await reset(earlierTree);
  const faults: Fault[] = [];
  for (const visit of visits.slice(0, last + 1)) {
    if (!visit.hasSaved && !baseline.isSuspect(visit) && !lacksPicture(visit)) continue;
    const before = await pages.look({ ...view, ...visit.place }, options, { ...visit, withPicture: !!visit.shot });
    if (!visit.followsSave) visit.before ??= before?.shot;
    preview.errors.excuse(before?.problems.map(({ message }) => message) ?? []);
    const after = redact(describeSteps(visit.told.length > 0 ? visit.told : visit.view.steps));
    const path = visit.view.steps.at(-1)?.path ?? visit.path;
    for (const fault of baseline.compare(visit, before))
      faults.push(STATIC_FAULT.test(fault.kind) ? fault : { ...fault, path, ...(after && { after }) });
  }
  if (faults.some((fault) => !isWarning(fault))) return faults;
  if (needsPreview) await showInPreview(tree);
  await reset(tree);
  await twin.ready(signal);
  return faults;
}
