import type { ServerState } from "../../worker/protocol/api/preview.ts";
import type { Verdict } from "../../worker/protocol/api/verdicts.ts";
import { PagePath } from "../../worker/protocol/page/views.ts";
import { describeLog } from "../app/explain-failure.ts";
import type { Fault } from "./baseline.ts";
import { doubtsIn } from "./doubts.ts";
import type { Findings } from "./findings.ts";
import { nameOfPage, pageInWords, routesAmong } from "./routes.ts";
import { hasPassed, type TestRun } from "./tests/run-test.ts";
import { showsChange } from "./tests/turn-tests.ts";
import { describeFault, describeNotTried, describeVisits, summariseFault } from "./wording.ts";

const NO_BROWSER =
  "Only the development server and your open preview were asked. For the full check, install Chrome or Chromium on the computer that runs reshape.";

export type Judgement = Omit<Verdict, "repairs" | "tests">;

function summariseSuccess({ tests, visits, proof, purpose }: Findings): string {
  const count = tests.filter(showsChange).length;
  if (count > 0) return `${count === 1 ? "A test shows" : "Tests show"} that it works, and nothing else broke.`;
  const showing = ({ moments }: TestRun) => moments.filter(({ evidence }) => proof.isShownIn(evidence));
  const shown =
    visits.find((visit) => visit.showsChange) ??
    tests.flatMap(({ run }) => showing(run)).find(({ place }) => place)?.place;
  const test = tests.find(({ run }) => hasPassed(run) && showing(run).length > 0)?.test;
  const where = shown ? `on ${pageInWords(shown.path)}` : test && `in the test “${test.title}”`;
  const isVisible = where && (purpose === "edit" || (purpose === "request" && !proof.isLogic));
  return isVisible ? `It shows ${where}, and nothing else broke.` : "The app runs, and nothing broke.";
}

function decide(findings: Findings): { verdict: Judgement; missing?: string[] } {
  const { faults, proof, tests, links } = findings;
  const routeOf = routesAmong([...findings.visits.map(({ path }) => path), ...links]);
  const name = (path: string) => nameOfPage(path, routeOf(path));
  const visits = findings.visits.filter(
    ({ isGuess, showsChange, reached }, at) => at === 0 || showsChange || (reached && !isGuess),
  );
  const pages = [...Map.groupBy(visits, ({ path }) => path)].map(([path, some]) => ({
    path,
    checked: some.some(({ reached }) => reached),
  }));
  const [fault] = faults;
  if (fault)
    return { verdict: { status: "broken", summary: summariseFault(fault), note: describeFault(fault, name), pages } };

  const reached = visits.filter((visit) => visit.reached);
  if (reached.length > 0 && !visits.every(({ isFull }) => isFull))
    return { verdict: { status: "partial", summary: "No browser was there to try it.", note: NO_BROWSER, pages } };
  const weight = (visit: (typeof visits)[number]) => Number(visit === visits[0] || visit.showsChange);
  const doubts = doubtsIn({ ...findings, visits }, name);
  const [first] = doubts;
  if (reached.length === 0 && !tests.some(({ run }) => hasPassed(run)))
    return {
      verdict: { status: "not_checked", summary: first?.summary, note: first?.note, remedy: first?.remedy, pages },
    };
  const notTried = describeNotTried(
    visits.filter(({ showsChange, told }, at) => at === 0 || showsChange || told.length + proof.unproven.length > 0),
    proof,
  );
  return {
    missing: doubts.flatMap(({ request }) => request ?? []),
    verdict: {
      status: first ? "partial" : "passed",
      summary: first?.summary ?? summariseSuccess(findings),
      shown:
        reached.length > 0
          ? describeVisits(
              reached.toSorted((a, b) => weight(b) - weight(a)),
              name,
            )
          : undefined,
      note: doubts.map(({ note }) => note).join(" ") || undefined,
      remedy: first?.remedy,
      try_at: PagePath.safeParse(first?.path).data,
      not_tried: notTried.length > 0 ? notTried : undefined,
      pages,
    },
  };
}

/** Green only for a change that is shown to do what was asked, whose code ran, and that made nothing worse. */
export function judge(findings: Findings): { verdict: Judgement; missing: string[] } {
  const { verdict, missing = [] } = decide(findings);
  return { verdict: redactWords(verdict, findings.redact), missing: missing.map(findings.redact) };
}

/** Labels and paths come from the app, which may have put anything into them. */
export function redactWords(verdict: Judgement, redact: (text: string) => string): Judgement {
  const [summary, shown, note, remedy, path] = (["summary", "shown", "note", "remedy", "try_at"] as const).map(
    (field) => verdict[field] && redact(verdict[field]),
  );
  return { ...verdict, summary, shown, note, remedy, try_at: path, not_tried: verdict.not_tried?.map(redact) };
}

const notChecked = (note: string) => ({
  faults: [],
  missing: [],
  verdict: {
    status: "not_checked",
    summary: "The app was not running, so nothing was tried.",
    note,
    pages: [],
  } satisfies Judgement,
});

export const judgeFailedTwin = (error: string) =>
  notChecked(`The change was not checked, since a second copy of the app would not start beside the preview. ${error}`);

/** `isOverdue` if it is still starting, far later than it used to be ready. */
export function judgeStoppedServer(
  { error, failure }: ServerState,
  log: string[],
  wasRunning: boolean,
  path: string,
  isOverdue: boolean,
) {
  const broken = (note: string, message: string) => ({
    faults: [{ kind: "server_error", message, path } satisfies Fault],
    missing: [],
    verdict: {
      status: "broken",
      summary: "The app no longer starts.",
      note,
      pages: [{ path, checked: true }],
    } satisfies Judgement,
  });
  const NEVER_READY = "The app no longer finishes starting, as in an endless loop.";
  if (isOverdue)
    return wasRunning
      ? broken(NEVER_READY, `${NEVER_READY} ${describeLog(log)}`)
      : notChecked("The app is still starting, so the change was not checked.");
  if (!error) return notChecked("The preview is stopped, so the change was not checked.");
  const isCode = failure?.kind === "start" || failure?.fix_request !== undefined;
  if (!wasRunning || !isCode) return notChecked(`The change was not checked, since the app is not running. ${error}`);
  return broken(error, failure?.fix_request ?? `${error} ${describeLog(log)}`);
}
