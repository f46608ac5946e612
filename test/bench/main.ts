import { parseArgs } from "node:util";
import { execa } from "execa";
import { launchBrowser } from "../support/browser.ts";
import { startModelService } from "../support/model-service.ts";
import { again, python } from "./again.ts";
import { backup } from "./backup.ts";
import { capacity } from "./capacity.ts";
import { edits } from "./edits.ts";
import { history } from "./history.ts";
import { large } from "./large.ts";
import { proof } from "./proof.ts";
import { sockets } from "./sockets.ts";
import { starts } from "./starts.ts";
import { twin } from "./twin.ts";
import { verdicts } from "./verdicts/verdicts.ts";

const TARGETS = {
  demo: 0.3,
  next: 0.3,
  published: 0.1,
  wake: 0.4,
  again: 0.25,
  again_python: 0.25,
  disk: 2,
  turn: 1.2,
  direct: 5,
  proxy: 1.8,
  verdict: 3,
  reply: 4,
  proof: 3,
  twin: 1,
  twin_10x: 1,
  reset: 0.5,
  reset_10x: 0.5,
  history: 1.3,
  memory: 0.9,
  stall: 1,
  all: 3,
};
// The verdicts are outside the default run, and have options and a report of their own.
const isVerdicts = process.argv[2] === "verdicts";
const GROUPS = isVerdicts
  ? { verdicts: verdicts(process.argv.slice(3)) }
  : { starts, again, python, edits, proof, twin, history, capacity, sockets, large, backup };

const { values, positionals } = parseArgs({
  args: isVerdicts ? [] : undefined,
  allowPositionals: true,
  options: { json: { type: "boolean" }, runs: { type: "string", default: "5" } },
});
const runs = Number(values.runs);
if (!Number.isInteger(runs) || runs < 1 || positionals.some((name) => !(name in GROUPS))) {
  console.error(`Usage: npm run bench -- [--json] [--runs N] [${Object.keys(GROUPS).join(" | ")}]...`);
  console.error(
    "   or: npm run bench -- verdicts [--silent] [--app NAME] [--cases N] [--only ID,...] [--seed N] [--json FILE]",
  );
  process.exit(1);
}

// The build runs in a process of its own, so that what it prints stays out of the results.
await execa("node", ["-e", 'await (await import("./scripts/launcher/build.ts")).build("")']);
// Each product runs in a process group of its own, which Ctrl-C does not reach.
let cleanUp = new AsyncDisposableStack();
for (const signal of ["SIGINT", "SIGTERM"])
  process.on(signal, () => cleanUp.disposeAsync().finally(() => process.exit(1)));

const [browser, model] = await Promise.all([launchBrowser(), startModelService()]);
const results = {};
const note = (line) => (values.json ? console.error(line) : console.log(line));

try {
  for (const name of positionals.length > 0 ? positionals : Object.keys(GROUPS)) {
    console.error(`Measuring ${name}.`);
    cleanUp = new AsyncDisposableStack();
    Object.assign(results, await GROUPS[name]({ browser, model, runs, note, cleanUp }));
    await cleanUp.disposeAsync();
  }
} finally {
  await cleanUp.disposeAsync();
  await browser.close();
  model.close();
}

for (const [name, result] of Object.entries(results)) {
  Object.assign(result, { at_most: TARGETS[name], met: result.ratio <= TARGETS[name] });
}
if (values.json) console.log(JSON.stringify(results, null, 2));
else if (!isVerdicts) {
  const both = ({ median, p95 }, unit) => `${median} / ${p95} ${unit}`;
  const rows = Object.entries(results).map(([name, { product, baseline, unit, ratio, at_most, met }]) => [
    name,
    { "median / p95": both(product, unit), baseline: both(baseline, unit), ratio, "at most": at_most, met },
  ]);
  console.table(Object.fromEntries(rows));
}
