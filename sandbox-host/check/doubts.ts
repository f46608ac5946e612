import { isDeepStrictEqual } from "node:util";
import type { TestDraft, TestStep } from "../../worker/protocol/api/acceptance-tests.ts";
import { describeTestStep } from "../../worker/protocol/common/test-wording.ts";
import { endpointOf, isRefusal } from "./baseline.ts";
import type { Findings } from "./findings.ts";
import { pageInWords, pageOfFile } from "./routes.ts";
import { hasPassed } from "./tests/run-test.ts";
import { looksSame } from "./walk.ts";
import {
  capitalised,
  describeFault,
  describeUnproven,
  fileNames,
  type NamePage,
  reasonOf,
  summariseFault,
} from "./wording.ts";

const MAX_LINES_TOLD = 25;
/** Where this errs, it asks for one more test. */
const ASKS_FOR_RULE = /\b(privately|private|permissions?|not allowed|only (\w+ ){1,3}(can|may|should|see))\b/i;

const SHOW_IT = "Open the place where it shows, then Check again.";
const REACH_IT = "Try it in the preview. If that host is offered there, allow it, then Check again.";
const TRY_IT = "Try it in the preview. An error there will mark this version.";

/** A doubt keeps a change that broke nothing from being green. `request` asks Codex for what would dispel it. */
type Doubt = { summary: string; note: string; remedy: string; path?: string | undefined; request?: string | undefined };

const isAboutUsers = ({ as, steps }: TestDraft) => as !== undefined || steps.some((step) => "switch_to" in step);
const keepsOut = (step: TestStep) =>
  ["expect_not", "refused", "lacks"].some((field) => field in step) || ("status" in step && step.status >= 300);
const triesOutsider = (test: TestDraft) =>
  isAboutUsers(test) && test.steps.some((step) => keepsOut(step) || "expect_path" in step || "expect_count" in step);

/** A model may replace the very test that caught its mistake, so a person is shown what is no longer tried. */
function aboutDroppedRule({ tests }: Findings, path: string): Doubt | undefined {
  const own = tests.filter(({ isNew }) => isNew);
  const replaced = [...new Set(own.flatMap(({ replaces }) => replaces))].filter(isAboutUsers);
  const kept = own.filter(({ replaces }) => replaces.length > 0).flatMap(({ test }) => test.steps.filter(keepsOut));
  const rules = replaced.flatMap(({ title, steps }) => steps.filter(keepsOut).map((step) => ({ title, step })));
  const dropped = rules.find(({ step }) => !kept.some((other) => isDeepStrictEqual(other, step)));
  if (!dropped || kept.length >= rules.length) return undefined;
  return {
    summary: "A rule that kept someone out is no longer tested.",
    note: `The test “${dropped.title}” was replaced, and this step is gone: ${describeTestStep(dropped.step)}.`,
    remedy: `Unless you asked to change this, try it yourself: ${dropped.title.replace(/\.$/, "")}.`,
    path,
  };
}

function aboutPages({ visits, proof, wasRunning }: Findings, name: NamePage): (Doubt | undefined)[] {
  const unchecked = visits.find(
    ({ reached, lacksScript }, at) => (at === 0 && !reached && !proof.isTested) || lacksScript,
  );
  const [failing] = visits.flatMap(({ path, problems, showsChange }, at) =>
    problems
      .filter(({ kind }) => kind !== "logged_error" && (at === 0 || showsChange))
      .map((problem) => ({ ...problem, path })),
  );
  return [
    unchecked && {
      summary: `${capitalised(pageInWords(unchecked.path))} could not be opened.`,
      note: `${capitalised(name(unchecked.path))} was not checked: ${unchecked.whyNot}.`,
      remedy: unchecked.lacksScript ? REACH_IT : SHOW_IT,
      path: unchecked.path,
    },
    failing && {
      summary: `${capitalised(pageInWords(failing.path))} has an error${wasRunning ? " that it had before too" : ""}.`,
      note: wasRunning
        ? `${capitalised(name(failing.path))} was already failing before this change: ${reasonOf(failing)}.`
        : `The app starts now, but ${name(failing.path)} has an error: ${reasonOf(failing)}.`,
      remedy: "Have that error mended, then Check again.",
      path: failing.path,
    },
  ];
}

function aboutTests({ tests, visits, proof, purpose, request }: Findings, path: string): (Doubt | false | undefined)[] {
  const own = tests.filter(({ isNew }) => isNew);
  const blocked = tests.find(({ run, faults }) => run.obstacle && faults.length === 0);
  const behaviour = proof.files
    .filter((file) => file.isLogic || proof.withUnseenStrings.includes(file))
    .map((file) => file.path);
  const needsTest = purpose === "request" && behaviour.length > 0;
  const tryIt = `Try what you asked for on ${pageInWords(path)}.`;
  const exchanges = [...visits, ...tests.map(({ run }) => run.observed)].flatMap((each) => each.exchanges);
  const refused = visits
    .flatMap((visit) => visit.exchanges.filter((each) => isRefusal(each) && each.method !== "GET").map(endpointOf))
    .filter((endpoint) => own.some(({ run }) => run.refusals.includes(endpoint)))
    .find((endpoint) => !exchanges.some((each) => each.status < 400 && endpointOf(each) === endpoint));
  return [
    blocked && {
      summary: `A test could not run, as ${blocked.run.obstacle}.`,
      note: `The test “${blocked.test.title}” was not run.`,
      remedy: `Try it yourself: ${blocked.test.title.replace(/\.$/, "")}.`,
      path: blocked.test.steps.flatMap((step) => ("go_to" in step ? step.go_to : []))[0],
    },
    needsTest &&
      !proof.isTested &&
      !own.some(({ run }) => run.obstacle) && {
        summary: "No test shows that it does what you asked.",
        note: `No test fails without the change to ${fileNames(behaviour)} and passes with it.`,
        remedy: tryIt,
        path,
        request:
          own.length > 0
            ? "Your tests' expectations all hold without your change too. Add a test that expects what is new."
            : `No test shows the change of behaviour in ${behaviour.slice(0, 10).join(", ")}. Add one with add_test.`,
      },
    needsTest &&
      proof.isTested &&
      ASKS_FOR_RULE.test(request) &&
      !own.some(({ test, run }) => hasPassed(run) && triesOutsider(test)) && {
        summary: "It was not tried as someone who should be kept out.",
        note: "The request sounds like a rule about who may see or do something, and no test tries someone who may not.",
        remedy: "Look at it as another user, or signed out.",
        path,
        request: "If this is a rule about who may see or do something, add a test as someone who may not.",
      },
    refused !== undefined && {
      summary: "Saving was only ever seen to be refused.",
      note: `${refused} was refused each time.`,
      remedy: `Save something on ${pageInWords(path)}.`,
      path,
      request: `${refused} was only seen being refused. Add a test in which it is accepted.`,
    },
  ];
}

function aboutCode({ visits, proof, purpose }: Findings, path: string): (Doubt | false)[] {
  const { unproven, missing } = proof;
  const isHeld = visits.some(({ held }) => held.length > 0);
  const texts = new Map(unproven.map((file) => [file.path, file.text]));
  const lines = missing.slice(0, MAX_LINES_TOLD).map(({ file, start, end }) => {
    const text = texts.get(file) ?? "";
    return `${file}:${text.slice(0, start).split("\n").length} ${text.slice(start, Math.min(end, start + 80)).replace(/\n[\s\S]*/, "")}`;
  });
  const selectors = unproven.flatMap((file) => file.selectors).slice(0, MAX_LINES_TOLD);
  const pictured = visits.filter(({ showsChange, shot }) => showsChange && shot);
  const isStyle = unproven.every(({ kind }) => kind === "style");
  const isInvisible = proof.mustLookDifferent && !proof.isTested && pictured.length > 0 && pictured.every(looksSame);
  const unseen = purpose === "edit" ? proof.withUnseenStrings.map((file) => file.path) : [];
  return [
    unproven.length > 0 && {
      summary: isStyle ? "The new style applied to nothing that was opened." : "Part of the change was never reached.",
      note: describeUnproven(proof, isHeld),
      remedy:
        isHeld || !unproven.some((file) => file.kind !== "unmeasured" && file.kind !== "deleted") ? TRY_IT : SHOW_IT,
      path,
      request:
        lines.length + selectors.length === 0 || isHeld
          ? undefined
          : `These lines never ran, in whole or in the quoted part, or these selectors matched nothing. Reach them in a test, or remove them if they are not needed: ${JSON.stringify([...lines, ...selectors])}`,
    },
    unproven.length === 0 &&
      (isInvisible || unseen.length > 0) && {
        summary: "Nothing looks different on the pages that were opened.",
        note: `No page showed a difference from the change to ${fileNames(isInvisible ? proof.files.map((file) => file.path) : unseen)}.`,
        remedy: SHOW_IT,
        path,
        request:
          "The pages look exactly as they did. Mend the style, or show where it applies with a test that uses expect_style.",
      },
    ...[...proof.swallowed].slice(0, 1).map(([file, message]) => ({
      summary: "The new code ran into an error, which the app hid.",
      note: `The changed code in ${fileNames([file])} threw an error, which the app caught${message ? `: ${reasonOf({ kind: "exception", message })}` : ""}.`,
      remedy: TRY_IT,
      path,
    })),
  ];
}

/** Lists every reason for which a change that broke nothing is still not green, the weightiest first. */
export function doubtsIn(findings: Findings, name: NamePage): Doubt[] {
  const { visits, proof, warnings, previewErrors } = findings;
  const changedPage = proof.unproven.map((file) => pageOfFile(file.path)).find(Boolean);
  const path =
    changedPage ?? (visits.find(({ showsChange, isGuess }) => showsChange && !isGuess) ?? visits[0])?.path ?? "/";
  return [
    ...aboutPages(findings, name),
    aboutDroppedRule(findings, path),
    ...aboutTests(findings, path),
    ...aboutCode(findings, path),
    ...[...Map.groupBy(warnings, ({ kind }) => kind).values()].flatMap(([warning, ...more]) =>
      warning
        ? {
            summary: summariseFault(warning),
            note: describeFault(warning, name),
            remedy: `Look at ${pageInWords(warning.path)}${warning.kind === "overflow" ? " at a phone's width" : ""}.`,
            path: warning.path,
            request: `Mend this, unless it is just what was asked for: ${JSON.stringify([warning, ...more.slice(0, 9)])}`,
          }
        : [],
    ),
    ...previewErrors.slice(0, 1).map((message) => ({
      summary: "Your preview reported an error.",
      note: `Your preview reported an error that the check did not meet: ${reasonOf({ kind: "exception", message })}.`,
      remedy: "Reload the preview, then Check again.",
    })),
  ].filter((doubt) => !!doubt);
}
