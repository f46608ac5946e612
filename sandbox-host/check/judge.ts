import type { ServerState } from "../../worker/protocol/api/preview.ts";
import type { Verdict } from "../../worker/protocol/api/verdicts.ts";
import { describeLog } from "../app/explain-failure.ts";
import { describePlace, findSyntaxError } from "../app/syntax-error.ts";
import type { Problem } from "./browser/report.ts";
import type { Proof } from "./proof.ts";
import type { Stop } from "./search/tour.ts";
import {
  capitalised,
  describeNotTried,
  describeUnproven,
  describeVisits,
  fileNames,
  type NamePage,
} from "./wording.ts";

const NO_BROWSER =
  "Only the development server and your open preview were asked. For the full check, install Chrome or Chromium on the computer that runs reshape.";
const SHOW_IT = "Open the place where it shows, then Check again.";
const REACH_IT = "Try it in the preview. If that host is offered there, allow it, then Check again.";
const TRY_IT = "Try it in the preview. An error there will mark this version.";

/** `after` says in words which steps led to it. */
export type Fault = Problem & { path: string; after?: string };

export type Judgement = Omit<Verdict, "repairs">;

const FAULT_WORDS: Record<Problem["kind"], string> = {
  compile_error: "could not be built",
  exception: "crashed",
  server_error: "got an error from the server",
  logged_error: "ran into an error",
  blank_page: "was blank",
};

const quoted = (message: string) => `“${message.split("\n", 1).join().replace(/\.$/, "")}”`;

/** A compiler puts the place first, and what is wrong there further down. */
function reasonOf({ kind, message }: Pick<Problem, "kind" | "message">): string {
  if (kind !== "compile_error" && !message.startsWith("SyntaxError")) return quoted(message);
  const syntax = findSyntaxError(message);
  if (syntax) return `${quoted(syntax.message)} in ${syntax.place}`;
  const [, file, line, rest] = /^(?:ERROR in )?(\S*\/\S*?\.\w+)(?:[: ]\(?(\d+)\S*)?\n\s*(\S.*)/.exec(message) ?? [];
  return file && rest ? `${quoted(rest)} in ${describePlace(file, line)}` : quoted(message);
}

export function describeFault({ path, kind, message, after }: Fault, name: NamePage): string {
  const what = kind === "blank_page" && message !== "The page is blank." ? "failed" : FAULT_WORDS[kind];
  return `${capitalised(name(path))} ${what}${after ? ` when the check ${after}` : ""}: ${reasonOf({ kind, message })}.`;
}

/** Everything that a verdict rests on. */
export type Findings = {
  stops: Pick<
    Stop,
    | "path"
    | "reached"
    | "whyNot"
    | "lacksScript"
    | "problems"
    | "told"
    | "hasProven"
    | "isGuess"
    | "isTrail"
    | "isFull"
    | "held"
    | "skipped"
    | "lost"
    | "view"
  >[];
  faults: Fault[];
  proof: Proof;
  /** New in the user's own preview, though the check itself met none. */
  previewErrors: string[];
  wasRunning: boolean;
  name: NamePage;
};

/** Every reason for which a change that broke nothing is still not green. */
function doubts({ stops, proof, previewErrors, wasRunning, name }: Findings): { note: string; remedy?: string }[] {
  const unchecked = stops.find(({ reached, lacksScript }, at) => (at === 0 && !reached) || lacksScript);
  const [failing] = stops.flatMap(({ path, problems, hasProven }, at) =>
    at === 0 || hasProven
      ? problems
          .filter(({ kind }) => kind !== "logged_error")
          .map((problem) => ({ page: name(path), reason: reasonOf(problem) }))
      : [],
  );
  const savesOnly =
    proof.missing.length > 0 &&
    (proof.missing.every(({ needsWrite }) => needsWrite) ||
      stops.some(({ held, hasProven }) => hasProven && held.length > 0));
  const cannotTell = proof.unproven.every(
    (file) =>
      file.kind === "unmeasured" ||
      file.kind === "deleted" ||
      (file.kind === "template" && file.points.length > 0 && !proof.isCounted(file)),
  );
  return [
    unchecked && {
      note: `${capitalised(name(unchecked.path))} was not checked: ${unchecked.whyNot}.`,
      remedy: unchecked.lacksScript ? REACH_IT : SHOW_IT,
    },
    failing && {
      note: wasRunning
        ? `${capitalised(failing.page)} was already failing before this change: ${failing.reason}.`
        : `The app starts now, but ${failing.page} has an error: ${failing.reason}.`,
      remedy: "Have that error mended, then Check again.",
    },
    proof.unproven.length > 0 && { note: describeUnproven(proof), remedy: savesOnly || cannotTell ? TRY_IT : SHOW_IT },
    ...[...proof.swallowed].slice(0, 1).map(([file, message]) => ({
      note: `The changed code in ${fileNames([file])} threw an error, which the app caught${message ? `: ${quoted(message)}` : ""}.`,
      remedy: TRY_IT,
    })),
    previewErrors[0] !== undefined && {
      note: `Your preview reported an error that the check did not meet: ${quoted(previewErrors[0])}.`,
      remedy: "Reload the preview, then Check again.",
    },
  ].filter((doubt) => !!doubt);
}

/** Green only for a change whose code ran, in pages that work. */
export function judge(findings: Findings): Judgement {
  const {
    faults: [fault],
    proof,
    name,
  } = findings;
  const stops = findings.stops.filter(
    ({ isGuess, hasProven, reached }, at) => at === 0 || hasProven || (reached && !isGuess),
  );
  const pages = [...Map.groupBy(stops, ({ path }) => path)].map(([path, some]) => ({
    path,
    checked: some.some(({ reached }) => reached),
  }));
  if (fault) return { status: "broken", note: describeFault(fault, name), pages };

  const reached = stops.filter((stop) => stop.reached);
  if (reached.length > 0 && !stops.every(({ isFull }) => isFull)) return { status: "partial", note: NO_BROWSER, pages };
  const found = doubts({ ...findings, stops });
  const notTried = describeNotTried(
    stops.filter(({ hasProven, isTrail, told }, at) => at === 0 || hasProven || isTrail || told.length > 0),
    proof,
  );
  if (reached.length === 0) return { status: "not_checked", ...found[0], pages };
  return {
    status: found.length > 0 ? "partial" : "passed",
    shown: describeVisits(reached, name),
    note: found.map(({ note }) => note).join(" ") || undefined,
    remedy: found[0]?.remedy,
    not_tried: notTried.length > 0 ? notTried : undefined,
    pages,
  };
}

const notChecked = (note: string) => ({
  faults: [],
  verdict: { status: "not_checked", note, pages: [] } satisfies Judgement,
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
    verdict: { status: "broken", note, pages: [{ path, checked: true }] } satisfies Judgement,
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
