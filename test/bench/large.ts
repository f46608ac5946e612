import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { Worker } from "node:worker_threads";
import { register } from "../support/api-user.ts";
import { zipOf } from "../support/archives.ts";
import { say } from "../support/model-service.ts";
import { compare, now, quiet, until } from "./measuring.ts";
import { benchProduct } from "./watched-page.ts";

const FILES = 6_000;
const LINES = 300;
const WITH_THE_TEXT = 2_000;
const STALL_LIMIT_MS = 200;

const fileName = (index) => `src/part${index % 60}/Panel${index}.tsx`;
const component = (index) =>
  [
    `export function Panel${index}({ rows }: { rows: string[] }) {`,
    "  return (\n    <section>",
    ...Array.from({ length: LINES - 7 }, (_, row) => `      <p title={rows[${row}]}>Row ${row} of ${index}</p>`),
    `      <button>${index < WITH_THE_TEXT ? "Export" : index === WITH_THE_TEXT ? "购物车" : "Save"}</button>`,
    "    </section>\n  );\n}",
  ].join("\n");

// This runs in a thread, so that the benchmark's own work is not taken for the host's.
const ASK_AGAIN_AND_AGAIN = `
  const { parentPort, workerData } = require("node:worker_threads");
  let longest = 0;
  parentPort.on("message", () => (parentPort.postMessage(longest), (longest = 0)));
  (async function ask() {
    const start = performance.now();
    await fetch(workerData).then((answer) => answer.arrayBuffer());
    longest = Math.max(longest, performance.now() - start);
    setTimeout(ask, 10);
  })();`;

/** Times rule edits in a very large project, and meanwhile polls the host to see how long its event loop stalls. */
export async function large(bench) {
  const { model, runs, note, cleanUp } = bench;
  const product = await benchProduct(bench);
  const session = await (await register(product)).starterSession();
  const neighbour = await (await register(product)).starterSession();
  await neighbour.running();
  const files = Object.fromEntries(Array.from({ length: FILES }, (_, index) => [fileName(index), component(index)]));
  const zip = await zipOf({ "index.html": "<h1>A large app</h1>", ...files });

  const asker = new Worker(ASK_AGAIN_AND_AGAIN, { eval: true, workerData: product.hostUrl, execArgv: [] });
  cleanUp.defer(() => asker.terminate());
  const longestWait = () => new Promise((resolve) => asker.once("message", resolve).postMessage(""));
  const stalls = [];
  async function timed(name, work) {
    await quiet();
    await longestWait();
    const start = now();
    await work();
    const time = now() - start;
    stalls.push(await longestWait());
    console.error(`  ${name} ${Math.round(time)}, holding the host for ${Math.round(stalls.at(-1))}`);
    return time;
  }
  async function ask(who, text, kind) {
    const { result, content } = await who.ask(text);
    if (result.kind !== kind) throw new Error(`${text} was answered with: ${content}`);
  }

  await timed("import", () => session.import(zip));
  await timed("another alphabet", () => ask(session, 'Change "购物车" to "购物袋"', "changed"));
  const finding = [];
  const writing = [];
  const lastFile = join(product.workspace(session.id), fileName(WITH_THE_TEXT - 1));
  for (let round = 0; round < runs; round++) {
    const from = round % 2 ? "Download" : "Export";
    const to = round % 2 ? "Export" : "Download";
    finding.push(await timed("find", () => ask(session, `Change "${from}" to "${to}"`, "question")));
    await timed("all, with its reply", async () => {
      const start = now();
      const isThere = () => existsSync(lastFile) && readFileSync(lastFile, "utf8").includes(`>${to}<`);
      const shown = until("the app has the change", isThere).then(() => writing.push(now() - start));
      await Promise.all([shown, ask(session, "All of them", "changed")]);
    });
  }

  // Every file holds this word and no page shows it, so the search runs until its deadline and goes to the model.
  model.script(say("No page says that."));
  let meanwhile = 0;
  const searched = await timed("a word in every file", async () => {
    const start = now();
    const others = ask(neighbour, 'Change "Welcome to your new app" to "Hello"', "changed");
    await Promise.all([
      ask(session, 'Change "function" to "feature"', "unchanged"),
      others.then(() => (meanwhile = now() - start)),
    ]);
  });
  note(`A search of every file took ${Math.round(searched)} ms, and another user's turn ${Math.round(meanwhile)} ms.`);
  const stall = compare(stalls, [STALL_LIMIT_MS]);
  return {
    stall: { ...stall, ratio: Number((Math.max(...stalls) / STALL_LIMIT_MS).toFixed(2)) },
    all: compare(writing, finding),
  };
}
