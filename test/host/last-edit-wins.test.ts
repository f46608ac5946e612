import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createServer } from "vite";
import { expect, onTestFinished, test } from "vitest";
import { lastEditWins } from "../../sandbox-host/sandbox/inside/last-edit-wins.mjs";
import { launchBrowser } from "../support/browser.ts";

/** Serves one module, whose text follows from the number of the edit. */
async function serve(plugins, textOf) {
  const root = await mkdtemp(join(tmpdir(), "reshape-test-"));
  const file = join(root, "app.js");
  await writeFile(join(root, "index.html"), '<script type="module" src="/app.js"></script>');
  await writeFile(file, textOf(1));
  const settings = { host: "127.0.0.1", port: 0, watch: null, preTransformRequests: false };
  const server = await createServer({ root, plugins, configFile: false, logLevel: "silent", server: settings });
  onTestFinished(async () => {
    await server.close();
    await rm(root, { recursive: true });
  });
  await server.listen();
  async function edit(number) {
    await writeFile(file, textOf(number));
    server.watcher.emit("change", file);
  }
  return { url: server.resolvedUrls.local[0], client: server.environments.client, file, edit };
}

test.for([
  ["Vite alone answers with the old text", [], "edit = 1"],
  ["the preview answers with the new text", lastEditWins(), "edit = 2"],
])("if a file changes while it is compiled, %s", async ([, plugins, text]) => {
  const reached = Promise.withResolvers();
  const released = Promise.withResolvers();
  const slow = {
    name: "slow",
    async transform() {
      reached.resolve();
      await released.promise;
    },
  };
  const { url, client, file, edit } = await serve(
    [slow, ...plugins],
    (number) => `import "./app.js"; export const edit = ${number}; import.meta.hot.accept();`,
  );

  const answer = fetch(`${url}app.js`);
  await reached.promise;
  await edit(2);
  await expect.poll(() => client.moduleGraph.getModuleById(file).lastHMRTimestamp).toBeGreaterThan(0);
  released.resolve();
  const code = await (await answer).text();
  expect(code).toContain("/app.js?t=");
  expect(code).toContain(text);
});

test("a page takes an edit that comes before its module accepts updates", async () => {
  const accept = "import.meta.hot.accept((next) => { window.shown = next.edit; }); window.accepts = true;";
  const { url, client, edit } = await serve(
    lastEditWins(),
    (number) => `export const edit = window.ran = ${number}; setTimeout(() => { ${accept} }, 250);`,
  );
  const browser = await launchBrowser();
  onTestFinished(() => browser.close());
  const page = await browser.newPage();
  const connected = new Promise((resolve) => client.hot.on("connection", resolve));
  await Promise.all([page.goto(url), connected]);
  await page.waitForFunction(() => window.accepts);
  await edit(2);
  await page.waitForFunction(() => window.ran === 2);
  await edit(3);
  await expect.poll(() => page.evaluate(() => window.shown)).toBe(3);
});
