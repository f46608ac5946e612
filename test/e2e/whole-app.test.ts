// @module-tag slow
import { afterEach, expect, test } from "vitest";
import { newVisitor, sharedBrowser, workspaceOf } from "../support/browser.ts";
import { PARTIAL_CHECK } from "../support/product.ts";
import { audit, button, closeVisitors, openImported } from "../support/screens.ts";
import { sharedProduct } from "../support/shared-product.ts";
import { WHOLE_APP, WHOLE_APP_SETTINGS } from "../support/whole-app.ts";

const product = await sharedProduct(PARTIAL_CHECK);
const browser = await sharedBrowser();
afterEach(() => closeVisitors(browser, product.url));

test("a product manager gives two variables, signs in on a second port, saves a note and resets the data", async () => {
  const guard = `const unset = ["SHOP_NAME", "MAPS_KEY", "STRIPE_KEY"].filter((name) => !process.env[name]);
    if (unset.length) throw new Error("Missing variables: " + unset);`;
  const files = { ...WHOLE_APP, "api/api.js": guard + WHOLE_APP["api/api.js"] };
  const settings = { ...WHOLE_APP_SETTINGS, env: "STRIPE_KEY=dummy-key" };
  const { user, session, page, panel, preview, previewFrame } = await openImported(browser, product, files, settings);

  await panel.getByText("it needs the variables SHOP_NAME and MAPS_KEY").waitFor();
  await audit(page, "a form for variables");
  for (const name of ["SHOP_NAME", "MAPS_KEY"]) await panel.getByLabel(name).fill("dummy-value");
  await button(panel, "Save and restart").click();
  await preview.getByText("Seeded").waitFor();

  await preview.getByRole("link", { name: "Sign in" }).click();
  await button(preview, "Continue as Pat").click();
  await preview.getByText("user=Pat").waitFor();
  await button(preview, "New note").click();
  await preview.getByText("Added").waitFor();
  const tried = await (await previewFrame()).evaluate(async () => {
    const failure = (address) =>
      fetch(address).then(
        () => "reached",
        ({ message }) => message,
      );
    return [location.search, await failure("http://localhost:4100/private"), await failure("http://localhost:5432/")];
  });
  expect(tried).toEqual(["", expect.stringContaining("CORS"), expect.stringContaining("nothing of the app")]);

  const reviewer = await newVisitor(browser, product);
  await reviewer.goto((await user.call("POST", `/sessions/${session.id}/review`)).url);
  const reviewed = workspaceOf(reviewer).preview;
  await reviewed.getByText("Added").waitFor();
  await reviewed.getByText("nobody").waitFor();
  await reviewed.getByRole("link", { name: "Sign in" }).click();
  await button(reviewed, "Continue as Pat").click();
  await reviewed.getByText("user=Pat").waitFor();

  await button(panel, "Details").click();
  await button(panel, "api running").click();
  await expect.poll(() => panel.getByRole("log").textContent()).toMatch(/Listening$/);
  await button(panel, "Reset data").click();
  await button(page.getByRole("dialog"), "Reset data").click();
  await preview.getByText(/^Seeded$/).waitFor();

  await button(panel, "Session settings").click();
  const dialog = page.getByRole("dialog");
  await dialog.getByText("Back end and database").click();
  await dialog
    .getByText("starts PostgreSQL, sets up the database, fills it with starting data and runs “api”")
    .waitFor();
  await dialog.getByText("3 saved").click();
  await button(dialog, "Remove STRIPE_KEY").click();
  await audit(page, "the recipe and the variables");
  await button(dialog, "Save and restart").click();
  await panel.getByText("it needs the variable STRIPE_KEY.").waitFor();

  await user.call("POST", "/dev-servers/shutdown-all", {});
  await expect
    .poll(() => product.processesOf(session.id).filter(({ command }) => /postgres|api\.js/.test(command)))
    .toEqual([]);
});
