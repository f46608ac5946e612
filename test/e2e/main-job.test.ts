import { rm } from "node:fs/promises";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { apiClient } from "../support/api-user.ts";
import { newVisitor, sharedBrowser, tryDemo, workspaceOf } from "../support/browser.ts";
import { DEMO_KEY, held, patch, run, say, startModelService, withNote } from "../support/model-service.ts";
import { SHIPPED_DEFAULTS, startProduct } from "../support/product.ts";
import { SLOW, step } from "../support/suites.ts";

const browser = await sharedBrowser();

const HEADER = "src/components/Header.tsx";

const CONVERSATION = [
  ["user", "Make the hosting link more inviting"],
  ["assistant", "The link at the top now says Host with us."],
  ["user", "Add a sense of urgency"],
  ["assistant", "It now says Host with us today."],
];

describe("with SANDBOX=on", () => mainJob("on", SHIPPED_DEFAULTS));
describe("with SANDBOX=off", SLOW, () => mainJob("off"));

function mainJob(SANDBOX, settings = {}) {
  let model: Awaited<ReturnType<typeof startModelService>>;
  let product: Awaited<ReturnType<typeof startProduct>>;
  let workspace: ReturnType<typeof workspaceOf>;

  beforeAll(async () => {
    model = await startModelService();
    product = await startProduct({ ...settings, MODEL_BASE_URL: model.url, DEMO_API_KEY: DEMO_KEY, SANDBOX });
  });

  afterAll(async () => {
    await workspace?.page.context().close();
    await product?.dispose();
    model?.close();
  });

  async function expectSameSession(shown = workspace) {
    await expect.poll(shown.messages).toEqual(CONVERSATION);
    await shown.preview.getByText("Host with us today").waitFor();
    expect(await shown.summary.textContent()).toContain(CONVERSATION[3][1]);
  }

  const opened = step("Try Demo shows the running app on an origin of its own", async () => {
    workspace = await tryDemo(await newVisitor(browser, product));
    const frame = await workspace.previewFrame();
    expect(new URL(frame.url()).hostname).toMatch(/^[\w-]{40,}\.localhost$/);
    expect(product.output().includes("Isolation is off")).toBe(SANDBOX === "off");
    await expect.poll(() => workspace.page.getByText("Isolation is off").count()).toBe(SANDBOX === "off" ? 1 : 0);
  });

  const edited = step("a message makes Codex edit the app, which keeps its route and state", async () => {
    await opened();
    const { preview, progress, summary } = workspace;
    await preview.locator('a[href^="/listings/"]').first().click();
    await preview
      .getByRole("textbox", { name: "Where" })
      .or(preview.getByRole("combobox", { name: "Where" }))
      .fill("Lisb");
    const frame = await workspace.previewFrame();
    const route = await frame.evaluate(() => (window.unreloadedAt = location.pathname));
    expect(route).toMatch(/^\/listings\//);

    const answer = held(say(CONVERSATION[1][1]));
    const edit = patch(`*** Update File: ${HEADER}`, "@@", "-Become a host", "+Host with us");
    model.script(withNote("I will reword the link.", edit), answer);
    await workspace.send(CONVERSATION[0][1]);
    await progress.getByText("Updating the header").waitFor();
    answer.release();
    await preview.getByText("Host with us").waitFor();
    await summary.getByText(CONVERSATION[1][1]).waitFor();

    model.script(run(`sed -i.old 's/Host with us/& today/' ${HEADER} && rm ${HEADER}.old`), say(CONVERSATION[3][1]));
    await workspace.send(CONVERSATION[2][1]);
    await expectSameSession();
    expect(model.calls[0].text).toMatch(/more inviting.*now says Host with us\..*urgency/s);
    expect(await frame.evaluate(() => [window.unreloadedAt, location.pathname])).toEqual([route, route]);
    expect(await frame.locator("header input").first().inputValue()).toBe("Lisb");
  });

  // The browser and the Worker decide these, so the sandbox makes no difference.
  if (SANDBOX === "on") {
    test("the preview cannot read the app's token, use its cookie or reach the local tooling", async () => {
      await opened();
      const token = await workspace.token();
      const user = apiClient(product, token);
      const frame = await workspace.previewFrame();
      const found = await frame.evaluate(async (app) => {
        const attempt = (action) => Promise.try(action).catch((error) => error.name);
        const get = (url, init?) => attempt(async () => (await fetch(url, { credentials: "include", ...init })).text());
        return {
          parentStorage: await attempt(() => parent.localStorage.getItem("auth_token")),
          own: JSON.stringify([{ ...localStorage }, document.cookie, location.href, document.referrer]),
          me: await get(`${app}/api/auth/me`),
          logout: await get(`${app}/api/auth/logout`, { method: "POST", mode: "no-cors" }),
          onOwnOrigin: await Promise.all(
            [
              "/api/auth/me",
              "/cdn-cgi/local/explorer/api/d1/database",
              "/cdn-cgi/explorer/api",
              "/cdn-cgi/local/r2/public/reshape-checkpoints/x",
            ].map((path) => get(path)),
          ),
          explorer: await get(`${app}/cdn-cgi/local/explorer/api/d1/database`),
        };
      }, product.url);

      expect(found).toMatchObject({ parentStorage: "SecurityError", me: "TypeError", explorer: "TypeError" });
      expect(found.own).not.toContain(token);
      // Each of these paths fell through to the app's own page.
      for (const page of found.onOwnOrigin) expect(page).toContain("/@vite/client");
      expect((await user.call("GET", "/auth/me")).user_type).toBe("demo");
    });

    test("reloading and a second tab show the same messages and the same app", async () => {
      await edited();
      await workspace.page.reload();
      await expectSameSession();
      const tab = await workspace.page.context().newPage();
      await tab.goto(workspace.page.url());
      await expectSameSession(workspaceOf(tab));
      await tab.close();
    });
  }

  test("a restart keeps the messages and the app", SLOW, async () => {
    await edited();
    await product.stop();
    await product.start();
    await workspace.page.reload();
    await expectSameSession();
  });

  test("so does wiping the host's folder, and Codex still has the conversation", SLOW, async () => {
    await edited();
    await product.stop();
    await rm(join(product.dataDir, "host"), { recursive: true });
    await product.start();
    await workspace.page.reload();
    await expectSameSession();

    model.script(say("You asked for two changes."));
    await workspace.send("What did I ask for?");
    await workspace.log.getByText("You asked for two changes.").waitFor();
    expect(model.calls[0].text).toMatch(/product manager.*more inviting.*urgency/s);
  });
}
