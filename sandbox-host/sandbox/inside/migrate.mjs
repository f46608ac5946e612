// Runs a project's migrations while its app is stopped. Descriptor 3 takes the report.
import { mkdirSync, writeSync } from "node:fs";
import { dirname } from "node:path";
import { carryOver } from "./databases/carry-over.mjs";
import { databasesOf, enginesAt, surveyAll } from "./databases/engines.mjs";
import { openSetAside } from "./databases/set-aside.mjs";
import { endWithHost, handOver } from "./handover.mjs";
import { partsRunner } from "./parts.mjs";

/** @import { MigrateReport, MigrateRequest, Part } from "./protocol.ts" */

/** @type {{ env: Record<string, string> } & MigrateRequest} */
const request = await handOver(process.argv.slice(2).map(Number));
const { env, services, steps, reference, rebuilds, setAsideFile } = request;
endWithHost();
for (const folder of [`${env.HOME}`, dirname(setAsideFile)]) mkdirSync(folder, { recursive: true });

/** @param {MigrateReport} report @returns {never} */
function end(report) {
  writeSync(3, JSON.stringify(report));
  process.exit(0);
}

const proxying = Object.fromEntries(Object.entries(env).filter(([name]) => /_proxy$/i.test(name)));

/** Returns the name of the part that failed. @param {Part[]} parts @param {(line: string) => void} log */
async function run(parts, log) {
  /** @type {PromiseWithResolvers<string>} */
  const failed = Promise.withResolvers();
  const runner = partsRunner({
    report: (message) => message.type === "part" && message.status === "failed" && failed.resolve(message.name),
    openPorts: () => [],
    ownGroups: false,
    log,
  });
  for (const part of parts) {
    const started = runner.start({ ...part, env: { ...part.env, ...proxying }, mayFail: true });
    const culprit = await Promise.race([failed.promise, started.then(() => undefined)]);
    if (culprit) return culprit;
  }
}

const log = (/** @type {string} */ line) => void writeSync(1, `${line}\n`);
/** @type {MigrateReport} */
const report = { losses: [], returned: [], rewritten: [], missing: [], hasEffect: false };
const failedService = await run(services, log);
if (failedService) end({ ...report, failed: failedService });

const engines = enginesAt(request);
const known = await databasesOf(engines);
for (const { engine, name } of known) await engine.keepEarlier(name);
const vacated = [];
for (const { engine, name } of rebuilds ? known : []) vacated.push({ name, ...(await engine.vacate(name)) });

const failed = await run(steps, log);
if (failed) end({ ...report, failed });

const present = await databasesOf(engines);
const isAmong = (/** @type {{ name: string }[]} */ some, /** @type {string} */ name) =>
  some.some((each) => each.name === name);
// A database that the migrations did not make is none of theirs.
for (const { name, putBack, discard } of vacated) await (isAmong(present, name) ? discard() : putBack());

const { losses, returned, rewritten, missing } = report;
for (const { engine, name } of present) {
  const aside = openSetAside(setAsideFile, name);
  const database = engine.open(name);
  if (isAmong(known, name)) {
    const earlier = engine.open(name, "earlier");
    const moved = await carryOver({ earlier, database, aside, request });
    losses.push(...moved.losses);
    returned.push(...moved.returned);
    rewritten.push(...moved.rewritten);
    report.hasEffect ||= moved.hasEffect;
    await earlier.close();
  } else aside.migratedTables.add((await database.tables()).map((table) => table.name));
  await database.close();
  aside.close();
}
for (const { engine, name } of known) await engine.dropEarlier(name);

// A tool may end well and yet have done nothing, so the result is compared with a database that is built from empty.
if (reference) {
  const actual = await surveyAll(engines);
  const away = [];
  for (const { engine, name } of present) away.push(await engine.vacate(name));
  const expected = (await run(reference.steps, () => {})) ? [] : await surveyAll(engines);
  for (const { putBack } of away) await putBack();
  for (const { name, facts } of expected) {
    const aside = openSetAside(setAsideFile, name);
    const excused = new Set([...(actual.find((survey) => survey.name === name)?.facts ?? []), ...aside.drift.all()]);
    const lacking = facts.filter(
      (fact) => !excused.has(fact) && (!reference.namesOnly || / exists$| may be /.test(fact)),
    );
    if (reference.isBaseline) aside.drift.add(lacking);
    else missing.push(...lacking);
    aside.close();
  }
}
end(report);
