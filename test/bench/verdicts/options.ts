import { resolve } from "node:path";
import { parseArgs } from "node:util";
import { APPS } from "./apps.ts";
import { casesOf, draw } from "./cases.ts";

const USAGE = `Usage: npm run bench -- verdicts [options]
  --silent        The faults that throw nothing, in place of those that throw
  --app NAME      ${APPS.map(({ name }) => name).join(", ")}. All, unless given
  --cases N       Only the first N cases of each app, or faults of each feature
  --kind WORD     With --silent, only the faults whose kind has this word, such as class
  --only ID[,ID]  These cases, whether or not the seed draws them
  --seed N        Another draw. The default is 1
  --json FILE     Also write the results there, after every case`;

function read(args) {
  const options = Object.fromEntries(
    ["app", "cases", "kind", "only", "seed", "json"].map((name) => [name, { type: "string" }]),
  );
  options.silent = { type: "boolean" };
  const { app, cases, kind, only, seed = "1", json, silent } = parseArgs({ args, options }).values;
  if (!/^\d+$/.test(seed)) throw new Error("--seed takes a whole number");
  if (cases !== undefined && !/^\d+$/.test(cases)) throw new Error("--cases takes a whole number");
  const apps = APPS.filter(({ name }) => app === undefined || name === app);
  if (apps.length === 0) throw new Error(`There is no app called ${app}`);

  const possible = new Map(apps.map((each) => [each, casesOf(each)]));
  const ids = only?.split(",");
  const unknown = ids?.find((id) => ![...possible.values()].flat().some((each) => each.id === id));
  if (unknown !== undefined) throw new Error(`There is no case called ${unknown}`);
  const plan = [...possible].map(([app, all]) => {
    const chosen = ids ? ids.flatMap((id) => all.filter((each) => each.id === id)) : draw(all, Number(seed));
    return { app, cases: chosen.slice(0, cases && Number(cases)) };
  });
  return {
    plan: plan.filter(({ cases }) => cases.length > 0),
    silent: silent && { app, kind, cases: cases && Number(cases) },
    seed: Number(seed),
    jsonFile: json && resolve(process.env.INIT_CWD ?? "", json),
  };
}

/** Chooses the cases to run in each app. Ends the process if the options make no sense. */
export function readOptions(args) {
  try {
    return read(args);
  } catch (error) {
    console.error(`${error.message}\n${USAGE}`);
    process.exit(1);
  }
}
