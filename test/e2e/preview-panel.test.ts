// @module-tag slow
import { afterEach, expect, it } from "vitest";
import { newVisitor, sharedBrowser, tryDemo } from "../support/browser.ts";
import { PARTIAL_CHECK } from "../support/product.ts";
import { button, closeVisitors } from "../support/screens.ts";
import { sharedProduct } from "../support/shared-product.ts";

const product = await sharedProduct(PARTIAL_CHECK);
const browser = await sharedBrowser();
afterEach(() => closeVisitors(browser, product.url));

it("keeps the preview's route through a reload and a stop, and shows the project's details", async () => {
  const page = await newVisitor(browser, product);
  const { preview, previewFrame } = await tryDemo(page);
  const panel = page.getByRole("region", { name: "Preview", exact: true });
  const iframe = page.locator("iframe");
  const previewPath = async () => {
    await preview.getByText("Become a host").first().waitFor();
    return new URL((await previewFrame()).url()).pathname;
  };
  expect(await iframe.getAttribute("sandbox")).toBe("allow-scripts allow-same-origin");
  await preview.getByRole("link", { name: "Trips" }).first().click();
  await panel.getByTitle("/trips", { exact: true }).waitFor();
  await page.reload();
  expect(await previewPath()).toBe("/trips");

  await button(panel, "Stop").click();
  await panel.getByText("Start server to see preview").waitFor();
  await button(panel, "Start").click();
  await panel.getByText("Running", { exact: true }).waitFor();
  expect(await previewPath()).toBe("/trips");

  await button(panel, "Allow forms and dialogs").click();
  await expect.poll(() => iframe.getAttribute("sandbox")).toContain("allow-forms allow-modals");
  await button(panel, "Details").click();
  await panel.getByText("% confidence").waitFor();
  await button(panel, "Analyze project").click();
  await panel.getByText("Evidence").waitFor();

  await page.getByRole("link", { name: "Account" }).click();
  await button(page, "Stop all").click();
  await page.getByText("0 active").waitFor();
});
