import { ChangeView } from "../../worker/protocol/page/views.ts";

import type { Atlas } from "./atlas.ts";
import { newProblems } from "./browser/compare.ts";
import { type CheckParts, type Finding, redactWords } from "./check.ts";
import { describeFault, type Judgement, judge } from "./judge.ts";
import type { PageShots } from "./pictures/store-pictures.ts";
import type { Stop } from "./search/tour.ts";
import { placeKey, type View, withoutTheWay } from "./views.ts";

/** The reply's pictures. The place where the change shows comes first, which is not always the user's own. */
export function shotsOf({ tour }: Finding, atlas: Atlas, view: View): PageShots[] {
  const shots = (tour?.stops ?? []).flatMap(
    ({ place, view: { path }, shot, laterShot, hasProven, followsSave }, at) => {
      const before = followsSave ? undefined : atlas.sightOf({ ...view, ...place })?.shot;
      const opened = shot && {
        path: place.path,
        after: shot,
        before,
        leads: hasProven && !laterShot && (at === 0 || !!before || tour?.proof.words.length !== 0),
      };
      return [opened, laterShot && { path, after: laterShot, before: undefined, leads: true }].filter((some) => !!some);
    },
  );
  return shots.sort((a, b) => Number(b.leads) - Number(a.leads));
}

/** Others get this, so it holds nothing of the user's storage. */
export function whereItShows({ tour }: Finding, view: View, redact: CheckParts["redact"]): ChangeView | undefined {
  const { path, steps } = withoutTheWay(tour?.stops.find(({ proving }) => proving)?.proving ?? view);
  return ChangeView.safeParse({
    path: redact(path),
    steps: steps
      .filter(({ action }) => action !== "open")
      .map((step) => ({ ...step, value: redact(step.value), target: { ...step.target, others: [] }, overwrote: [] })),
    words: tour?.proof.words.slice(0, 10).map((word) => redact(word).slice(0, 200).toWellFormed()) ?? [],
  }).data;
}

const isAsTheUserSeesIt = ({ isFull, isGuess, isTrail, hasSaved, followsSave, view }: Stop, { cookie }: View) =>
  isFull && !isGuess && !followsSave && !(isTrail && hasSaved) && view.cookie === cookie && !view.as;

type Continued = (verdict: Judgement, shots: PageShots[], signal: AbortSignal) => Promise<void>;

/**
 * Makes a finding the state that the next change is compared with, and goes on to further pages. Nothing waits for
 * those, and the files are never moved for them, so what they find can mark the version but not take it back.
 */
export function acceptFinding(
  { twin, pages, scout, preview, redact }: CheckParts,
  { tour }: Finding,
  view: View,
  onContinued: Continued,
) {
  const { atlas, pageCount } = scout;
  preview.errors.endAttempt(true);
  if (!tour) return scout.forget();
  const { stops, proof, coverage, name } = tour;
  for (const { place, isTrail, lost } of stops) if (isTrail && lost.length > 0) atlas.lostTrails.add(placeKey(place));
  const reportsBefore = [...atlas.reports, ...stops];
  const opened = new Set(stops.map(({ place }) => placeKey(place)));
  const candidates = atlas.placesBeside(view).filter((place) => !opened.has(placeKey(place)));
  const further = candidates
    .map((place) => ({ place, functions: atlas.functionsAt(place), before: atlas.sightOf({ ...view, ...place }) }))
    .filter(({ functions }) => !functions || proof.reaches(functions))
    .sort((a, b) => Number(!!b.before) - Number(!!a.before))
    .slice(0, Math.max(0, pageCount - opened.size));
  atlas.outdate((functions) => proof.files.length > 0 && !proof.reaches(functions));
  for (const stop of stops)
    if (isAsTheUserSeesIt(stop, view) && (stop.shot || !pages.takesPictures)) atlas.remember(stop);
  if (further.length === 0 || tour.faults.length > 0 || !stops.every(({ isFull }) => isFull)) return;

  scout.follow(async (signal) => {
    using _ = twin.use();
    await twin.reset();
    const later: Stop[] = [];
    const shots: PageShots[] = [];
    let trouble: string | undefined;
    for (const { place, before } of further) {
      const seen = await pages.look({ ...view, ...place }, { signal, coverage }, true);
      if (!seen?.isFull) break;
      atlas.remember(seen);
      const isReached = proof.reaches(seen.functions);
      // A page that was never seen before may have been failing all along.
      const [fault] = newProblems(reportsBefore, [seen]);
      const runsChange = proof.files.some(({ path }) => seen.functions.get(path)?.size);
      if (fault && (before || runsChange)) trouble ??= describeFault(fault, name);
      if (!fault) later.push({ ...seen, told: [], hasProven: false, isGuess: false, isTrail: false });
      // The card names a picture by its page alone.
      const isPictured = [...stops.filter(({ shot }) => shot), ...shots].some(({ path }) => path === place.path);
      if (isReached && seen.shot && !isPictured)
        shots.push({ path: place.path, before: before?.shot, after: seen.shot });
    }
    const verdict = judge({ ...tour, stops: [...stops, ...later] });
    const note = [verdict.note, trouble && `Opened after the reply: ${trouble}`].filter(Boolean).join(" ");
    const marked: Judgement = trouble
      ? { ...verdict, status: "partial", note, remedy: "Open that page, then Check again." }
      : verdict;
    await onContinued(redactWords(marked, redact), shots, signal);
  });
}
