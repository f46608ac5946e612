import { writeFileSync } from "node:fs";
import { isDeepStrictEqual } from "node:util";
import { now } from "../measuring.ts";
import { benchProduct } from "../watched-page.ts";
import { readOptions } from "./options.ts";
import { lineOf, outcomeOf, printReport, summaryOf } from "./report.ts";
import { silentFaults } from "./silent-faults.ts";
import { openWorkspace } from "./workspace.ts";

function whatWasSaved(before, after) {
  if (isDeepStrictEqual(before, after)) return undefined;
  const writes = after.server?.audit.slice(before.server?.audit.length) ?? [];
  return writes.map(({ action }) => action).join(", ") || `${JSON.stringify(before)} became ${JSON.stringify(after)}`;
}

/** `result` is filled in as far as the case gets. */
async function runCase(workspace, change, result) {
  const start = now();
  const before = await workspace.storedData();
  const { seconds, content, result: reply } = await workspace.ask(change);
  if (!reply.verdict) throw new Error(`The reply has no verdict: ${content}`);
  if (reply.verdict.status === "broken" && reply.kind === "changed") throw new Error("A broken change was kept");
  Object.assign(result, { seconds, verdict: reply.verdict });
  await workspace.reset(change);
  // The data is compared only now, since the check may go on after its reply.
  result.saved = whatWasSaved(before, await workspace.storedData());
  result.secondsInAll = (now() - start) / 1000;
}

/** After a case that went wrong, the next one gets a new session. */
async function* runApp(bench, app, cases) {
  const waiting = [...cases];
  while (waiting.length > 0) {
    await using cleanUp = new AsyncDisposableStack();
    const start = now();
    const workspace = await openWorkspace({ ...bench, cleanUp }, app);
    console.error(`Opened ${app.name} in ${Math.round((now() - start) / 1000)} s.`);
    for (let isSound = true; isSound && waiting.length > 0; ) {
      const change = waiting.shift();
      const { content: _, ...result } = change;
      await runCase(workspace, change, result).catch((error) => {
        result.error = error.message;
        isSound = false;
      });
      yield { ...result, outcome: outcomeOf(result.isFault, result.verdict) };
    }
  }
}

/** Puts seeded faults and harmless changes through the product, and counts what the check says of them. */
export function verdicts(args) {
  const { plan, seed, jsonFile, silent } = readOptions(args);
  if (silent) return () => silentFaults({ ...silent, jsonFile });
  return async (bench) => {
    const product = await benchProduct(bench);
    const results = [];
    try {
      for (const { app, cases } of plan) {
        for await (const result of runApp({ ...bench, product }, app, cases)) {
          results.push(result);
          console.log(lineOf(result));
          if (jsonFile)
            writeFileSync(jsonFile, JSON.stringify({ seed, ...summaryOf(results), cases: results }, null, 2));
        }
      }
    } finally {
      if (results.length > 0) printReport(results);
    }
  };
}
