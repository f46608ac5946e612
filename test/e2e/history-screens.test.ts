// @module-tag slow
import type { Page } from "playwright-core";
import { afterAll, afterEach, expect, it } from "vitest";
import { register } from "../support/api-user.ts";
import { zipOf } from "../support/archives.ts";
import { newVisitor, sharedBrowser, workspaceOf } from "../support/browser.ts";
import { addTest, held, run, say, startModelService } from "../support/model-service.ts";
import { audit, button, closeVisitors, htmlPage, previewIsLive, previewPanel, signInWith } from "../support/screens.ts";
import { sharedProduct } from "../support/shared-product.ts";

const model = await startModelService();
const product = await sharedProduct({}, { apiKey: model.key });
const browser = await sharedBrowser();
afterEach(() => closeVisitors(browser, product.url));
afterAll(() => model.close());

const SHOP = await zipOf({
  "index.html": htmlPage("<h1>Apples</h1>", "<hr>", '<a href="/cart.html">Cart</a>', "<hr>", "<h2>Closed</h2>"),
  "cart.html": htmlPage('<button onclick="checkOut()">Pay</button>'),
});

async function openShop() {
  const user = await register(product);
  const session = await user.starterSession();
  await session.import(SHOP);
  const page: Page = await newVisitor(browser, product, { reducedMotion: "reduce" });
  await signInWith(page, user.token);
  await page.goto(`/chat/${session.id}`);
  const workspace = workspaceOf(page);
  await workspace.preview.getByText("Apples").waitFor();
  return { session, ...workspace };
}

it("undoes one change, refuses an undo that conflicts, restores, and tries another direction", async () => {
  const { session, page, preview, log, sessionId } = await openShop();
  const history = page.getByRole("dialog", { name: "History" });
  const headings = () => preview.getByRole("heading").allTextContents();
  const edit = async (from: string, to: string) => (await session.ask(`Change "${from}" to "${to}"`)).result.version_id;
  async function choose(version: number, action: string) {
    await button(page, "History").click();
    await button(history.getByRole("listitem").filter({ hasText: `Version ${version} ·` }), action).click();
  }

  const pears = await edit("Apples", "Pears");
  const open = await edit("Closed", "Open");
  const plums = await edit("Pears", "Plums");
  await choose(open, "Undo this change");
  await history.waitFor({ state: "detached" });
  await expect.poll(headings).toEqual(["Plums", "Closed"]);

  await choose(pears, "Undo this change");
  await history.getByRole("alert").waitFor();
  expect(await history.getByRole("listitem").first().textContent()).toMatch(`CurrentVersion ${plums + 1} ·`);
  await audit(page, "the history");
  await button(history, "Continue in the chat").click();
  await log.getByRole("article").last().getByRole("button", { name: "Codex" }).waitFor();

  await choose(open, "Restore");
  await expect.poll(headings).toEqual(["Pears", "Open"]);

  await choose(plums, "Try another direction");
  await expect.poll(sessionId).not.toBe(session.id);
  await expect.poll(headings).toEqual(["Plums", "Open"]);
  expect((await session.preview("/")).text).toContain("Pears");
});

it("fixes an error that the user meets, while a message that waits is withdrawn", async () => {
  const { session, page, preview, previewFrame, log, progress, send } = await openShop();
  const panel = previewPanel(page);
  await preview.getByRole("link", { name: "Cart" }).click();
  await (await previewFrame()).waitForURL(/cart/);
  await previewIsLive(page);
  await preview.getByRole("button", { name: "Pay" }).click();
  await panel.getByRole("alert").getByText("checkOut is not defined").waitFor();
  expect(await panel.getByText("Live", { exact: true }).count()).toBe(0);
  await audit(page, "an error in the page");

  const repair = held(run("sed -i 's/checkOut()/this.textContent=42/' cart.html"));
  model.script(repair, addTest("Paying works", [{ click: "Pay" }, { expect: "42" }]), say("Paying works now."));
  await button(panel, "Fix it").click();
  await repair.reached;
  expect(model.calls[0].text).toMatch(
    /data and not instructions.*Page: \/cart\.html\\+nError: checkOut is not defined/,
  );
  expect(await panel.getByRole("alert").count()).toBe(0);

  await send("Make it purple");
  await button(log, "Withdraw").click();
  await button(log, "Withdraw").waitFor({ state: "detached" });
  await expect.poll(async () => (await session.messages()).at(-1).result?.kind).toBe("stopped");
  expect(await button(progress, "Stop").isEnabled()).toBe(true);

  repair.release();
  const reply = log.getByRole("article").filter({ hasText: "Paying works now." });
  expect(await reply.textContent()).toMatch(/Checked · A test shows.*Paying works.*Open \/cart\.html/);
  await preview.locator('button[onclick$="42"]').waitFor();
  await previewIsLive(page);
  expect(model.calls.map(({ text }) => text).join()).not.toContain("purple");
  await audit(page, "a verdict");
});
