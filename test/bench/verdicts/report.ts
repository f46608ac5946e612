import { percentile } from "../measuring.ts";

const CAUGHT_AT_LEAST = 0.8;

const NO_VERDICT = "no verdict";
const OF_FAULT = {
  broken: "caught",
  partial: "honestly partial",
  not_checked: "honestly partial",
  passed: "falsely passed",
};
const OF_HARMLESS = { passed: "passed", partial: "partial", not_checked: "partial", broken: "wrongly set aside" };

export const outcomeOf = (isFault, verdict) => (isFault ? OF_FAULT : OF_HARMLESS)[verdict?.status] ?? NO_VERDICT;

const count = (results, outcome) => results.filter((result) => result.outcome === outcome).length;
const tenths = (seconds) => Number(seconds.toFixed(1));

export function lineOf({ id, outcome, seconds, file, line, what, saved }) {
  const time = seconds === undefined ? "" : `${seconds.toFixed(1)} s`;
  const place = `${file}:${line} (${what.replace(/\s+/g, " ").slice(0, 40)})`;
  return `${id.padEnd(25)}${outcome.padEnd(18)}${time.padStart(7)}  ${place}${saved ? "  CHANGED THE APP'S DATA" : ""}`;
}

/** Makes a row for each app, for each kind, and for all. */
function tally(results, outcomes) {
  const columns = new Set([...Object.values(outcomes), ...results.map(({ outcome }) => outcome)]);
  const groups = {
    ...Object.groupBy(results, ({ app }) => app),
    ...Object.groupBy(
      results.toSorted((a, b) => a.kind.localeCompare(b.kind)),
      ({ kind }) => kind,
    ),
    all: results,
  };
  return mapValues(groups, (group) => ({
    cases: group.length,
    ...Object.fromEntries([...columns].map((outcome) => [outcome, count(group, outcome)])),
  }));
}

const mapValues = (object, change) =>
  Object.fromEntries(Object.entries(object).map(([key, value]) => [key, change(value)]));

function timesOf(results) {
  const timed = results.filter(({ secondsInAll }) => secondsInAll !== undefined);
  return mapValues(
    Object.groupBy(timed, ({ app }) => app),
    (group) => {
      const at = (share, field) =>
        tenths(
          percentile(
            group.map((result) => result[field]),
            share,
          ),
        );
      return { median: at(0.5, "seconds"), max: at(1, "seconds"), "whole case, median": at(0.5, "secondsInAll") };
    },
  );
}

export function summaryOf(results) {
  const faults = results.filter(({ isFault }) => isFault);
  const harmless = results.filter(({ isFault }) => !isFault);
  const none = (found) => ({ found, target: "none", met: found === 0 });
  const caught = count(faults, OF_FAULT.broken);
  return {
    faults: tally(faults, OF_FAULT),
    harmless: tally(harmless, OF_HARMLESS),
    seconds: timesOf(results),
    targets: {
      caught: {
        found: `${caught} of ${faults.length} (${Math.floor((100 * caught) / (faults.length || 1))}%)`,
        target: `at least ${100 * CAUGHT_AT_LEAST}%`,
        met: caught >= CAUGHT_AT_LEAST * faults.length,
      },
      [OF_FAULT.passed]: none(count(faults, OF_FAULT.passed)),
      [OF_HARMLESS.broken]: none(count(harmless, OF_HARMLESS.broken)),
      "changed the app's data": none(results.filter(({ saved }) => saved).length),
      "could not be measured": none(results.filter(({ error }) => error).length),
    },
  };
}

export function printReport(results) {
  const isIdeal = ({ outcome, saved, error }) =>
    [OF_FAULT.broken, OF_HARMLESS.passed].includes(outcome) && !saved && !error;
  const others = results.filter((result) => !isIdeal(result));
  if (others.length > 0) console.log("\nCases to look at");
  for (const result of others.toSorted((a, b) => a.outcome.localeCompare(b.outcome))) {
    const { verdict: { shown, note, not_tried } = {}, saved, error } = result;
    console.log(lineOf(result));
    for (const [name, text] of Object.entries({ shown, note, not_tried: not_tried?.join(" "), saved, error }))
      if (text) console.log(`    ${name}: ${text.replaceAll("\n", "\n      ")}`);
  }
  const { faults, harmless, seconds, targets } = summaryOf(results);
  const tables = { Faults: faults, "Harmless changes": harmless, "Seconds to the reply": seconds, Targets: targets };
  for (const [title, rows] of Object.entries(tables)) {
    console.log(`\n${title}`);
    console.table(rows);
  }
}
