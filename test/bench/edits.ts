import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { PAGE_IS_SOUND } from "../../worker/protocol/api/messages.ts";
import { register } from "../support/api-user.ts";
import { workspaceOf } from "../support/browser.ts";
import { patch, say } from "../support/model-service.ts";
import { alternate, compare, now, quiet } from "./measuring.ts";
import { HEADER, installDemo, plainCodex, runDev } from "./plain-project.ts";
import { benchProduct, LINK_TEXT, watchedVisitor } from "./watched-page.ts";

const INDENT = " ".repeat(12);
const GAPS_MS = [0, 5, 10, 15, 20, 25, 30, 35, 40, 45, 60, 100];

let count = 0;

/** Tracks a running copy of the demo, and the text of the link in its header. */
function copyAt(folder, { when }) {
  const copy = {
    text: LINK_TEXT,
    /** Picks the link's next text. `visible` resolves with the time at which the page has it. */
    next() {
      const from = copy.text;
      const to = `Host with us ${++count}x`;
      copy.text = to;
      return { from, to, visible: when(`link ${to}`) };
    },
    write({ from, to }) {
      const path = join(folder, HEADER);
      writeFileSync(path, readFileSync(path, "utf8").replace(from, to));
    },
    async timeWrite() {
      const edit = copy.next();
      const start = now();
      copy.write(edit);
      return (await edit.visible) - start;
    },
  };
  return copy;
}

export async function edits(bench) {
  const { browser, model, runs, note, cleanUp } = bench;
  const product = await benchProduct(bench);
  const user = await register(product);
  const session = await user.demoSession();
  const folder = await installDemo(cleanUp);
  const [{ url }, codexExec] = await Promise.all([runDev(cleanUp, folder), plainCodex(cleanUp, folder, model)]);
  const engineer = await watchedVisitor(browser);
  const manager = await watchedVisitor(browser, product.url);
  cleanUp.defer(() => Promise.all([engineer.close(), manager.close()]));
  await Promise.all([engineer.when("painted"), engineer.page.goto(url)]);
  await manager.signIn(user.token);
  await Promise.all([manager.when("painted"), manager.page.goto(`/chat/${session.id}`)]);
  const plain = copyAt(folder, engineer);
  const ours = copyAt(product.workspace(session.id), manager);
  const { composer, preview } = workspaceOf(manager.page);

  const scriptEdit = ({ from, to }) =>
    model.script(
      patch(`*** Update File: ${HEADER}`, "@@", `-${INDENT}${from}`, `+${INDENT}${to}`),
      say(`It says ${to}.`),
    );

  async function send(request, { visible }) {
    await composer.fill(request);
    await quiet();
    const times = [manager.when("click"), visible, manager.when(PAGE_IS_SOUND), manager.when(": no errors.")];
    await manager.page.getByRole("button", { name: "Send", exact: true }).click();
    const [click, shown, judged, replied] = await Promise.all(times);
    return { visible: shown - click, verdict: judged - shown, reply: replied - shown };
  }

  const samples = await alternate(runs, {
    async exec() {
      const edit = plain.next();
      scriptEdit(edit);
      const start = now();
      const [shown] = await Promise.all([edit.visible, codexExec("Reword the link in the header")]);
      return shown - start;
    },
    turn() {
      const edit = ours.next();
      scriptEdit(edit);
      return send("Reword the link in the header", edit);
    },
    write: plain.timeWrite,
    direct() {
      const edit = ours.next();
      return send(`Change "${edit.from}" to "${edit.to}"`, edit);
    },
    async load() {
      const { page, when, close } = await watchedVisitor(browser);
      await quiet();
      const start = now();
      const [painted] = await Promise.all([when("painted"), page.goto(url, { waitUntil: "commit" })]);
      await close();
      return painted - start;
    },
  });

  const writes = await alternate(2 * runs, { plain: plain.timeWrite, ours: ours.timeWrite });
  let lost = 0;
  for (const gap of GAPS_MS) {
    const first = ours.next();
    first.visible.catch(() => {});
    ours.write(first);
    await setTimeout(gap);
    const second = ours.next();
    ours.write(second);
    if (!(await Promise.race([second.visible.catch(() => {}), setTimeout(5_000, 0, { ref: false })]))) {
      lost++;
      console.error(
        `  lost after ${gap} ms: ${second.to}, as the page says ${await preview.locator("header").textContent()}`,
      );
    }
  }
  note(`Writes: ${lost} lost, of ${GAPS_MS.length} that each came 0 to 100 ms after another.`);

  const of = (measure, list) => list.map((sample) => sample[measure]);
  const checked = [...samples.turn, ...samples.direct];
  return {
    turn: compare(of("visible", samples.turn), samples.exec),
    direct: compare(of("visible", samples.direct), samples.write),
    proxy: { ...compare(writes.ours, writes.plain), lost_writes: lost },
    verdict: compare(of("verdict", checked), samples.load),
    reply: compare(of("reply", checked), samples.load),
  };
}
