import type { KeptTest } from "../../worker/protocol/api/acceptance-tests.ts";
import { AppError } from "../../worker/protocol/common/errors.ts";
import type { TrialRequest, TrialResult } from "../../worker/protocol/host/exports.ts";
import type { App } from "../app/app.ts";
import { Check, type CheckContext } from "../check/check.ts";
import { hasPassed } from "../check/tests/run-test.ts";
import type { ProjectChecks } from "../project-tools/checks/project-checks.ts";
import type { History } from "../source/history.ts";

const MAX_PAGES = 4;
const MAX_FAULT_CHARS = 500;

type Deps = {
  app: App;
  history: History;
  checking: CheckContext;
  /** This is absent if the operator has turned the project's checks off. */
  checks: ProjectChecks | undefined;
  tests(): Promise<KeptTest[]>;
};

/** Checks the chosen changes in the twin, as if the others had been undone. The preview never sees those files. */
export async function tryChoice(deps: Deps, order: TrialRequest, signal: AbortSignal): Promise<TrialResult> {
  const { app, history, checking, checks } = deps;
  const { twin, prefetcher, preview } = checking;
  const { head, staged, visitor, heldTests } = order;
  if (history.head !== head) throw new AppError("conflict", "The app changed just now. Export it again.");
  await app.server.settled(signal);
  if (!app.server.app)
    throw new AppError("conflict", "The app is not running, so the chosen changes cannot be tried. Start it first.");

  using _ = twin.use();
  twin.mayRebuild = true;
  prefetcher.giveWay();
  const candidate = { tree: staged.to, earlierTree: head, changes: await history.changesTo(staged.to, head) };
  const result: TrialResult = { faults: [], pages: [], passedTests: 0 };
  const own = { signal, wasRunning: true, isOfVersion: false, showInPreview: async () => {}, onPageSound() {} };
  try {
    for (const [at, pagePath] of (order.paths.length > 0 ? order.paths.slice(0, MAX_PAGES) : ["/"]).entries()) {
      const view = await preview.views.viewFor({ visitor, pagePath });
      const check = new Check({ ...checking, ...own, view, filesAt: (tree) => history.filesAt(tree) }, head);
      if (at === 0) check.tests.earlier = (await deps.tests()).filter(({ id }) => !heldTests.includes(id));
      await check.reset(staged.to);
      const { faults, findings, verdict } = await check.judge(candidate, "request", "");
      const sentences = faults.map(({ test, path, message }) => `${test ? `The test “${test}”` : path}: ${message}`);
      if (!findings && faults.length === 0) sentences.push(verdict.note ?? "The app did not start.");
      result.faults = sentences.map((sentence) => sentence.slice(0, MAX_FAULT_CHARS).toWellFormed());
      if (sentences.length > 0) return result;
      // A page that opens only in the preview has shown the whole app.
      const seen = findings?.visits.filter(({ isInPreview, isTurnedAway }) => !isInPreview && !isTurnedAway) ?? [];
      result.pages = [...new Set([...result.pages, ...seen.map(({ path }) => path)])];
      result.passedTests += findings?.tests.filter(({ run }) => hasPassed(run)).length ?? 0;
    }
    return { ...result, runs: await checks?.judgeAll(staged.to, signal) };
  } finally {
    prefetcher.forget();
  }
}
