import { writeFileSync } from "node:fs";
import PQueue from "p-queue";
import { filesOf } from "./apps.ts";
import { FEATURES, openFeature } from "./feature-session.ts";
import { mutantsOf, withFeature } from "./mutants.ts";

/** Much of a case is waiting, so more features run at once than there are cores. */
const FEATURES_AT_ONCE = 3;
const OUTCOMES = { passed: "green", partial: "amber", not_checked: "amber", broken: "caught" };
const SETTINGS = ["with its test", "under an earlier test", "with no test"];
const THREW = /crashed|error from the server|ran into an error|could not be built|was blank|no longer starts/;

/** Puts each fault into the feature with and without its tests, and then into the feature once it is in. */
async function runFeature(feature, choose, note) {
  await using cleanUp = new AsyncDisposableStack();
  const { session, ask, restore } = await openFeature(feature, cleanUp);
  const files = filesOf(feature.app);
  const sound = withFeature(files, feature);
  const mutants = choose(mutantsOf(files, feature));
  const clean = session.versions.length;
  async function tryOut(setting, mutant, written, withTests, base) {
    const { tests } = session;
    const { kind, verdict } = await ask(written, { withTests });
    const { content: _, ...fault } = mutant;
    note({
      feature: feature.name,
      setting,
      ...fault,
      outcome: OUTCOMES[verdict?.status] ?? kind,
      summary: verdict?.summary,
      details: verdict?.note,
    });
    if (kind === "changed" && base) await restore(base, tests);
    return kind;
  }
  for (const mutant of mutants)
    for (const [setting, withTests] of [
      [SETTINGS[0], true],
      [SETTINGS[2], false],
    ])
      await tryOut(setting, mutant, { ...sound, [mutant.file]: mutant.content }, withTests, clean);
  if ((await tryOut("sound", {}, sound, true)) !== "changed") return;
  const withIt = session.versions.length;
  for (const mutant of mutants) await tryOut(SETTINGS[1], mutant, { [mutant.file]: mutant.content }, false, withIt);
}

const idOf = ({ feature, file, line, kind, what }) => `${feature}, ${file}:${line}, ${kind}: ${what}`;

function printReport(results) {
  const threw = new Set(results.filter(({ setting, summary }) => setting !== "sound" && THREW.test(summary)).map(idOf));
  const counted = results.filter((result) => !threw.has(idOf(result)));
  const tally = (some) => ({
    cases: some.length,
    ...Object.fromEntries(
      ["green", "amber", "caught"].map((name) => [name, some.filter(({ outcome }) => outcome === name).length]),
    ),
  });
  const table = (groups) =>
    console.table(Object.fromEntries(Object.entries(groups).map(([name, some]) => [name, tally(some)])));
  console.log(`\nFaults that throw nothing. Left out, since they threw: ${threw.size}`);
  table(Object.groupBy(counted, ({ setting }) => setting));
  const tested = counted.filter(({ setting }) => SETTINGS.slice(0, 2).includes(setting));
  table(Object.groupBy(tested, ({ kind }) => kind));
  console.log("\nThe tests let these through");
  for (const result of tested.filter(({ outcome }) => outcome !== "caught"))
    console.log(`${result.outcome}, ${result.setting}: ${idOf(result)}`);
}

export async function silentFaults({ app, kind = "", cases, jsonFile }) {
  const results = [];
  const note = (result) => {
    results.push(result);
    console.log(
      `${result.outcome.padEnd(7)}${result.setting.padEnd(23)}${result.kind ? idOf(result) : result.feature} | ${result.summary}`,
    );
    if (jsonFile) writeFileSync(jsonFile, JSON.stringify(results, null, 2));
  };
  const choose = (mutants) => mutants.filter((mutant) => mutant.kind.includes(kind)).slice(0, cases);
  const features = FEATURES.filter((feature) => app === undefined || feature.app.name === app);
  await new PQueue({ concurrency: FEATURES_AT_ONCE }).addAll(
    features.map((feature) => () => runFeature(feature, choose, note)),
  );
  printReport(results);
}
