import { ChangeView } from "../../worker/protocol/page/views.ts";
import { newProblems } from "./browser/compare.ts";
import type { CheckContext, Finding } from "./check.ts";
import { type Judgement, judge, redactWords } from "./judge.ts";
import type { PageShots } from "./pictures/store-pictures.ts";
import { pageInWords } from "./routes.ts";
import { placeKey, type View, withoutTheWay } from "./views.ts";
import type { WalkVisit } from "./walk.ts";
import { describeFault, summariseFault } from "./wording.ts";

/** Others get this, so it holds nothing of the user's storage. */
export function whereItShows(
  { findings }: Finding,
  view: View,
  redact: CheckContext["redact"],
): ChangeView | undefined {
  const { path, steps } = withoutTheWay(findings?.visits.find(({ way }) => way)?.way ?? view);
  const words = findings?.proof.files.flatMap((file) => file.words) ?? [];
  return ChangeView.safeParse({
    path: redact(path),
    steps: steps
      .filter(({ action }) => action !== "open")
      .map((step) => ({ ...step, value: redact(step.value), target: { ...step.target, others: [] }, overwrote: [] })),
    words: words.slice(0, 10).map((word) => redact(word).slice(0, 200).toWellFormed()),
  }).data;
}

type Continued = (verdict: Judgement, shots: PageShots[], signal: AbortSignal) => Promise<void>;

/**
 * Makes a finding the state that the next change is compared with, and goes on to further pages. Nothing waits for
 * those, and the files are never moved for them, so what they find can mark the version but not take it back.
 */
export function acceptFinding(context: CheckContext, { findings }: Finding, view: View, onContinued: Continued) {
  const { twin, pages, prefetcher, preview, redact } = context;
  const { cache, pageCount } = prefetcher;
  preview.errors.endAttempt(true);
  if (!findings) return prefetcher.forget();
  const { visits, proof, options, faults } = findings;
  const known = [...cache.snapshots, ...visits];
  const opened = new Set(visits.map(({ place }) => placeKey(place)));
  const further = cache
    .placesBeside(view)
    .filter((place) => !opened.has(placeKey(place)) && proof.reachesPage(cache.filesAt(place)))
    .map((place) => ({ place, before: cache.snapshotOf({ ...view, ...place }) }))
    .sort((a, b) => Number(!!b.before) - Number(!!a.before))
    .slice(0, Math.max(0, pageCount - opened.size));
  cache.outdate((files) => proof.files.length > 0 && !proof.reachesPage(files));
  for (const visit of visits) {
    const isAsTheUserSeesIt = visit.isFull && !visit.isGuess && !visit.followsSave && !visit.place.as;
    if (isAsTheUserSeesIt && (visit.shot || !pages.takesPictures)) cache.remember(visit);
  }
  if (further.length === 0 || faults.length > 0 || !visits.every(({ isFull }) => isFull)) return;

  prefetcher.follow(async (signal) => {
    using _ = twin.use();
    await twin.reset();
    const later: WalkVisit[] = [];
    const shots: PageShots[] = [];
    const troubles = [];
    for (const { place, before } of further) {
      const result = await pages.look(
        { ...view, ...place },
        { signal, coverage: options.coverage },
        { withPicture: true },
      );
      if (!result?.isFull) break;
      cache.remember(result);
      const [fault] = newProblems(known, [result]);
      // A page that was never seen before may have been failing all along.
      if (fault && (before || proof.files.some(({ path }) => result.files.get(path)))) troubles.push(fault);
      if (!fault) later.push({ ...result, told: [], showsChange: false, isGuess: false });
      // The card names a picture by its page alone.
      const isPictured = [...visits.filter(({ shot }) => shot), ...shots].some(({ path }) => path === place.path);
      if (proof.reachesPage(result.files) && result.shot && !isPictured)
        shots.push({ path: place.path, before: before?.shot, after: result.shot });
    }
    const { verdict } = judge({ ...findings, visits: [...visits, ...later] });
    const [trouble] = troubles;
    const mark = trouble && {
      status: "partial" as const,
      summary: summariseFault(trouble),
      note: `${verdict.note ?? ""} Opened after the reply: ${describeFault(trouble, pageInWords)}`.trim(),
      remedy: "Open that page, then Check again.",
      try_at: trouble.path,
    };
    await onContinued(redactWords({ ...verdict, ...mark }, redact), shots, signal);
  });
}
