import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdir, mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { execa } from "execa";
import { launchBrowser } from "../support/browser.ts";
import { say } from "../support/model-service.ts";
import { alternate, compare, now } from "./measuring.ts";
import { filesOf } from "./verdicts/apps.ts";
import { FEATURES, openFeature } from "./verdicts/feature-session.ts";
import { withFeature } from "./verdicts/mutants.ts";

const feature = FEATURES.find(({ name }) => name === "notes");
/** A model takes at least this long to write its answer. */
const THINKING_MS = 2_000;

/** This is the feature's test as an engineer would write it, from launching the browser to closing it. */
async function plainTest(url) {
  const browser = await launchBrowser();
  const page = await browser.newPage({ baseURL: url });
  const headers = { authorization: "Bearer local-agent-token" };
  await page.addInitScript(() =>
    localStorage.setItem("helpdesk.session", '{"token":"local-agent-token","name":"Maya"}'),
  );
  await page.goto("/tickets/101");
  await page.getByText("No notes yet").waitFor();
  await page.getByLabel("Note").fill("Call Quentin");
  await Promise.all([page.waitForResponse(/notes$/), page.getByRole("button", { name: "Add note" }).click()]);
  await page.reload();
  await page.getByText("Call Quentin, by Maya Okafor").waitFor();
  await Promise.all([page.waitForResponse(/notes\/\d+$/), page.getByRole("button", { name: "Remove note" }).click()]);
  await page.reload();
  await page.getByText("No notes yet").waitFor();
  const refusal = await page.request.post("/api/tickets/104/notes", { headers, data: { text: "Late" } });
  if (refusal.status() !== 403) throw new Error("A solved ticket took a note");
  await browser.close();
}

async function servePlainly(files, cleanUp) {
  const cwd = await mkdtemp(join(tmpdir(), "reshape-bench-"));
  cleanUp.defer(() => rm(cwd, { recursive: true, force: true }));
  for (const [path, text] of Object.entries(files)) {
    await mkdir(dirname(join(cwd, path)), { recursive: true });
    await writeFile(join(cwd, path), text);
  }
  await execa("npm", ["install", "--no-audit", "--no-fund"], { cwd });
  const vite = spawn("node", ["node_modules/vite/bin/vite.js"], { cwd, env: { ...process.env, NO_COLOR: "1" } });
  cleanUp.defer(() => vite.kill() && once(vite, "close"));
  for await (const chunk of vite.stdout.iterator({ destroyOnReturn: false })) {
    const [url] = /http:\/\/localhost:\d+/.exec(chunk) ?? [];
    if (url) return url;
  }
}

/** Times the wait from the model's last word to the reply, for a feature with its test. */
export async function proof({ runs, cleanUp }) {
  const files = filesOf(feature.app);
  const changed = withFeature(files, feature);
  const url = await servePlainly({ ...files, ...changed }, cleanUp);
  const { session, ask, restore } = await openFeature(feature, cleanUp);
  const clean = session.versions.length;
  const samples = await alternate(runs, {
    async baseline(_round, start = now()) {
      await plainTest(url);
      return now() - start;
    },
    async proof() {
      let saidAt = 0;
      const lastWord = async () => {
        await setTimeout(THINKING_MS);
        saidAt = now();
        return say("That is done.");
      };
      const { verdict } = await ask(changed, { withTests: true, lastWord });
      const ms = now() - saidAt;
      if (verdict.status !== "passed") throw new Error(verdict.note);
      await restore(clean);
      return ms;
    },
  });
  return { proof: compare(samples.proof, samples.baseline) };
}
