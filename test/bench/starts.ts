import { apiClient } from "../support/api-user.ts";
import { workspaceOf } from "../support/browser.ts";
import { alternate, compare, now, quiet, until } from "./measuring.ts";
import { installDemo, runDev } from "./plain-project.ts";
import { benchProduct, watchedVisitor } from "./watched-page.ts";

export async function starts(bench) {
  const { browser, runs, note } = bench;
  const product = await benchProduct(bench, { IDLE_SLEEP_SECONDS: "4" });
  let visitor: Awaited<ReturnType<typeof watchedVisitor>>;
  let session: ReturnType<ReturnType<typeof apiClient>["session"]>;

  let publishedUrl: string;

  const nextDemosAreReady = () =>
    until("the next demos are ready", () => {
      const serving = product
        .processes()
        .map(({ command }) => /\/host\/ready\/([\w-]+).*serve\.mjs/.exec(command)?.[1]);
      return new Set(serving.filter(Boolean)).size === 2;
    });

  async function tryDemo({ page, when }) {
    const link = page.getByRole("link", { name: "Try Demo" }).first();
    const [click, painted] = await Promise.all([when("click"), when("painted"), link.click()]);
    return painted - click;
  }

  async function leave(page) {
    await page.close();
    await until("the session sleeps", async () => (await session.status()).asleep);
    await until("the sleeping session has no process", () => product.processesOf(session.id).length === 0, 10_000);
  }

  const samples = await alternate(runs, {
    async baseline() {
      await using cleanUp = bench.cleanUp.use(new AsyncDisposableStack());
      const { page, when, close } = await watchedVisitor(browser);
      cleanUp.defer(close);
      await quiet();
      const start = now();
      const { url } = await runDev(cleanUp, await installDemo(cleanUp));
      const [painted] = await Promise.all([when("painted"), page.goto(url, { waitUntil: "commit" })]);
      return painted - start;
    },

    async demo() {
      visitor = await watchedVisitor(browser, product.url);
      const next = await watchedVisitor(browser, product.url);
      for (const { page } of [visitor, next]) await page.goto("/");
      await nextDemosAreReady();
      await quiet();
      const times = { first: await tryDemo(visitor), next: await tryDemo(next) };
      await next.close();
      const workspace = workspaceOf(visitor.page);
      const user = apiClient(product, await workspace.token());
      session = user.session(workspace.sessionId());
      publishedUrl ??= (await user.call("POST", `/sessions/${session.id}/versions/1/publish`)).url;
      await leave(visitor.page);
      return times;
    },

    async published() {
      const { page, when, close } = await watchedVisitor(browser);
      await nextDemosAreReady();
      await quiet();
      const start = now();
      const [painted] = await Promise.all([when("painted"), page.goto(publishedUrl, { waitUntil: "commit" })]);
      await close();
      return painted - start;
    },

    async wake() {
      // A ready workspace would otherwise start in the middle of this sample, or of the next.
      await nextDemosAreReady();
      const page = await visitor.context.newPage();
      await quiet();
      const start = now();
      const opening = page.goto(`/chat/${session.id}`, { waitUntil: "commit" });
      const [painted] = await Promise.all([visitor.when("painted"), opening]);
      await leave(page);
      await visitor.close();
      return painted - start;
    },
  });
  note(`Sleep: no process was left, ${2 * (runs + 1)} times out of ${2 * (runs + 1)}.`);
  const { baseline, demo, wake, published } = samples;
  const times = { demo: demo.map(({ first }) => first), next: demo.map(({ next }) => next), wake, published };
  return Object.fromEntries(Object.entries(times).map(([name, list]) => [name, compare(list, baseline)]));
}
