import { readFileSync } from "node:fs";
import { basename } from "node:path";
import { setTimeout } from "node:timers/promises";
import { execa } from "execa";
import { register } from "../support/api-user.ts";
import { patch, say } from "../support/model-service.ts";
import { descendantsOf } from "../support/processes.ts";
import { compare, quiet } from "./measuring.ts";
import { HEADER, installDemo, runDev, scratchFolder } from "./plain-project.ts";
import { benchProduct, LINK_TEXT, watchedVisitor } from "./watched-page.ts";

const WEIGHED = 10;
const AT_ONCE = 20;
/** Node gives memory back after some idle seconds, on both sides. */
const REST_MS = 20_000;

function pssMiB(processes) {
  const kib = processes.map(({ pid }) => /^Pss:\s+(\d+)/m.exec(readFileSync(`/proc/${pid}/smaps_rollup`, "utf8"))[1]);
  return kib.reduce((sum, value) => sum + Number(value), 0) / 1024;
}

/** Prints the memory of each process behind a figure. */
function breakDown(name, processes) {
  const parts = processes.map(
    (each) => `${basename(each.command?.split(" ")[0] ?? "npm")} ${Math.round(pssMiB([each]))}`,
  );
  console.error(`  ${name}: ${parts.join(", ")} MiB`);
}

const withChildren = ({ pid }) => [{ pid }, ...descendantsOf(pid)];

export async function capacity(bench) {
  const { browser, model, note } = bench;
  async function paint(url, visitor?) {
    const { context, when, close } = visitor ?? (await watchedVisitor(browser));
    await Promise.all([when("painted"), (await context.newPage()).goto(url, { waitUntil: "commit" })]);
    if (!visitor) await close();
  }

  async function weighPlain() {
    await using cleanUp = bench.cleanUp.use(new AsyncDisposableStack());
    const installed = await installDemo(cleanUp);
    const servers = [];
    for (let count = 0; count < WEIGHED; count++) {
      // Hard links let the copies share their packages' pages, as our sessions do.
      const folder = await scratchFolder(cleanUp);
      await execa("cp", ["-al", `${installed}/.`, folder]);
      servers.push(await runDev(cleanUp, folder));
      await paint(servers.at(-1).url);
    }
    await setTimeout(REST_MS);
    breakDown("npm run dev", withChildren(servers[0]));
    return servers.map((server) => pssMiB(withChildren(server)));
  }
  const plain = await weighPlain();

  const product = await benchProduct(bench, { MAX_LIVE_SESSIONS: `${AT_ONCE}` });
  const user = await register(product);
  const sessions = [];
  const addressOf = async (session) => (await session.status()).preview_url;
  for (let count = 0; count < WEIGHED; count++) {
    const session = await (await user.demoSession()).running();
    sessions.push(session);
    await paint(await addressOf(session));
    const line = (text) => `${" ".repeat(12)}${text}`;
    model.script(patch(`*** Update File: ${HEADER}`, "@@", `-${line(LINK_TEXT)}`, `+${line("Host")}`), say("Done."));
    const { result } = await session.ask("Shorten the link in the header");
    if (result.verdict?.status !== "passed") throw new Error(`The turn ended as ${JSON.stringify(result)}`);
  }
  await quiet();
  const checker = pssMiB(product.processesOf(sessions.at(-1).id).filter(({ isChecker }) => isChecker));
  await setTimeout(REST_MS);
  const ours = sessions.map(({ id }) => pssMiB(product.processesOf(id).filter(({ isChecker }) => !isChecker)));
  breakDown("a session", product.processesOf(sessions[0].id));
  console.error(`  each: ${ours.map(Math.round).join(", ")} MiB, against ${plain.map(Math.round).join(", ")}`);
  const host = pssMiB(product.processes().filter(({ command }) => /sandbox-host\/main/.test(command)));
  const apart = { host_mib: Math.round(host), checker_mib: Math.round(checker) };
  note(`Memory apart: the host ${apart.host_mib} MiB; a checking browser ${apart.checker_mib} MiB, while it is open.`);

  while (sessions.length < AT_ONCE) sessions.push(await (await user.demoSession()).running());
  const visitor = await watchedVisitor(browser);
  bench.cleanUp.defer(visitor.close);
  for (const session of sessions) await paint(await addressOf(session), visitor);
  const statuses = await Promise.all(sessions.map((session) => session.status()));
  note(
    `Previews: ${statuses.filter(({ running }) => running).length} of ${AT_ONCE} run at once, each painted in a tab.`,
  );
  return { memory: { ...compare(ours, plain, "MiB"), ...apart } };
}
