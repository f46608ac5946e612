// @module-tag slow
import { expect, test } from "vitest";
import { register } from "../support/api-user.ts";
import { launchBrowser, newVisitor, workspaceOf } from "../support/browser.ts";
import { PARTIAL_CHECK, startProduct } from "../support/product.ts";
import { signInWith } from "../support/screens.ts";

test("under npm run dev, hot reload passes through too, and the local tooling stays hidden", async () => {
  const product = await startProduct(PARTIAL_CHECK, { script: "dev" });
  const browser = await launchBrowser();
  try {
    const user = await register(product);
    const page = await newVisitor(browser, product);
    await signInWith(page, user.token);
    const session = await (await user.starterSession()).running();
    await page.goto(`/chat/${session.id}`);
    const workspace = workspaceOf(page);
    await workspace.composer.waitFor();
    await workspace.preview.getByText("Welcome to your new app").waitFor();
    const frame = await workspace.previewFrame();
    await frame.evaluate(() => (window.isUnreloaded = true));
    await workspace.send('Change "Welcome to your new app" to "Hello there"');
    await workspace.preview.getByText("Hello there").waitFor();
    expect(await frame.evaluate(() => window.isUnreloaded)).toBe(true);
    expect(await frame.evaluate(async () => (await fetch("/cdn-cgi/local/scheduled")).status)).toBe(404);
  } finally {
    await browser.close();
    await product.dispose();
  }
});
