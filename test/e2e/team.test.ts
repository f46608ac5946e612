// @module-tag slow
import { afterAll, afterEach, expect, test } from "vitest";
import { PASSWORD, register } from "../support/api-user.ts";
import { newVisitor, sharedBrowser, workspaceOf } from "../support/browser.ts";
import { held, run, say, startModelService } from "../support/model-service.ts";
import { SHIPPED_DEFAULTS } from "../support/product.ts";
import { audit, button, closeVisitors, htmlPage, openImported } from "../support/screens.ts";
import { sharedProduct } from "../support/shared-product.ts";
import { WHOLE_APP, WHOLE_APP_SETTINGS } from "../support/whole-app.ts";

const model = await startModelService();
const product = await sharedProduct(SHIPPED_DEFAULTS);
const browser = await sharedBrowser();
afterEach(() => closeVisitors(browser, product.url));
afterAll(() => model.close());

test("an owner sets an app up once, and a colleague on a phone joins it, changes it and is removed", async () => {
  const owner = await openImported(browser, product, WHOLE_APP, WHOLE_APP_SETTINGS);
  const dialog = owner.page.getByRole("dialog");
  await owner.preview.getByRole("link", { name: "Sign in" }).click();
  await button(owner.preview, "Continue as Pat").click();
  await owner.preview.getByText("user=Pat").waitFor();
  await button(owner.preview, "New note").click();
  await owner.preview.getByText("Added").waitFor();
  await button(owner.panel, "Session settings").click();
  await dialog.getByText("Test users").click();
  await button(dialog, "Keep as test user").click();
  await dialog.getByText("one sign-in that everyone shares").waitFor();
  await button(dialog, "Cancel").click();

  await owner.page.getByTitle("Its sessions and people").click();
  const appAddress = owner.page.url();
  await owner.page.getByLabel("Name", { exact: true }).fill("Notes");
  await owner.page.getByLabel("OpenAI API key for the team").fill(model.key);
  await button(owner.page, "Save").click();
  await button(owner.page, "Remove key").waitFor();
  await audit(owner.page, "an app");
  await button(owner.page, "Invite").click();
  await dialog.getByText("answers on this computer only").waitFor();
  await dialog.getByText("whoever can change the code can make the app print them").waitFor();
  await button(dialog, "Create link").click();
  const link = await dialog.getByLabel("Invitation link").inputValue();
  await audit(owner.page, "an invitation");

  const ana = workspaceOf(await newVisitor(browser, product, { viewport: { width: 375, height: 720 } }));
  await ana.page.goto(link);
  await ana.page.getByLabel("Full name").fill("Ana Ruiz");
  await ana.page.getByLabel("Email").fill("ana@example.com");
  for (const field of await ana.page.locator("[type=password]").all()) await field.fill(PASSWORD);
  await audit(ana.page, "joining, on a phone");
  await button(ana.page, "Create Account").click();
  await ana.page.getByRole("heading", { name: "Notes" }).waitFor();
  await audit(ana.page, "an app, on a phone");
  await button(ana.page, "New change").click();
  await ana.page.getByRole("tab", { name: "Preview" }).click();
  await ana.preview.getByText("user=Pat").waitFor();
  await ana.preview.getByText("Added").waitFor();
  await ana.page.getByRole("tab", { name: "Chat" }).click();

  await owner.page.goto(ana.page.url());
  await owner.preview.getByText("user=Pat").waitFor();
  await owner.page.context().clearCookies({ name: "user" });
  await owner.page.reload();
  await owner.preview.getByText("nobody").waitFor();
  await owner.page.getByRole("list", { name: "Also here" }).getByText("Ana Ruiz is here").waitFor();
  const edit = held(run("sed -i 's/<h1>Notes/<h1>Team notes/' web/index.html"));
  model.script(edit, say("Renamed the heading."));
  await ana.send("Call it Team notes");
  await owner.progress.getByText("Working for Ana Ruiz").waitFor();
  await owner.log.getByRole("article", { name: "Ana Ruiz" }).getByText("Call it Team notes").waitFor();
  await audit(owner.page, "a colleague's turn");
  edit.release();
  await owner.log.getByText("Renamed the heading.").waitFor();
  await owner.preview.getByText("Team notes").waitFor();
  expect(model.calls.map(({ bearer }) => bearer)).toEqual([model.key, model.key]);
  const signedInAs = async (who) => (await who.previewFrame()).locator("#me").textContent();
  await expect.poll(() => Promise.all([owner, ana].map(signedInAs))).toEqual(["nobody", "user=Pat"]);

  await owner.session.ask('Change "New note" to "Add a note"');
  await owner.page.goto("/dashboard");
  await owner.page.getByLabel("Search sessions").fill("ruiz");
  const rows = owner.page.getByRole("region", { name: "Your sessions" }).getByRole("link");
  await expect.poll(() => rows.allTextContents()).toEqual([expect.stringContaining("also changes web/index.html")]);
  await audit(owner.page, "the dashboard");

  await owner.page.goto(appAddress);
  await ana.page.getByText("Using this app's key").waitFor();
  await button(owner.page, "Remove key").click();
  await ana.page.getByText("No model connected").waitFor();
  const own = `/sessions/${ana.sessionId()}`;
  await ana.page.getByRole("button", { name: /^Rename/ }).click();
  await ana.page.getByLabel("Session Title").fill("Team heading");
  await owner.user.call("PUT", own, { description: "From the owner" });
  await button(ana.page, "Save").click();
  await expect
    .poll(() => owner.user.call("GET", own))
    .toMatchObject({ title: "Team heading", description: "From the owner" });
  await owner.user.call("POST", `${own}/review`);
  await owner.page.getByLabel("Role of Ana Ruiz").selectOption("viewer");
  await ana.page.getByLabel("Comment on this page").fill("Looks good");
  await button(ana.page, "Comment").click();
  await ana.page.getByText("Only the team sees it").waitFor();
  await audit(ana.page, "a viewer's chat, on a phone");
  await ana.page.getByRole("tab", { name: "Preview" }).click();
  await ana.preview.getByText("Team notes").waitFor();
  await audit(ana.page, "a viewer's preview, on a phone");

  await button(owner.page, "Remove Ana Ruiz").click();
  await button(dialog, "Remove").click();
  await ana.page.getByRole("heading", { name: "Session not found" }).waitFor();
  await owner.page
    .getByRole("alert")
    .filter({ hasText: "Reviewers need a new link" })
    .getByText("Team heading")
    .waitFor();
  await audit(owner.page, "after a removal");
  await ana.page.goto(link);
  await ana.page.getByText("was revoked").waitFor();
});

test("the last owner chooses who takes over before their account goes", async () => {
  const owner = await openImported(browser, product, { "index.html": htmlPage("<h1>Shop</h1>") });
  const { app_id } = await owner.user.call("GET", `/sessions/${owner.session.id}`);
  const { url } = await owner.user.call("POST", `/apps/${app_id}/invitations`, { role: "viewer" });
  const viewer = await register(product, "connected", "Vic Viewer");
  await viewer.call("POST", `/invitations/${url.split("/").at(-1)}/accept`);

  await owner.page.goto("/dashboard");
  await button(owner.page, "Delete account").click();
  const dialog = owner.page.getByRole("dialog");
  await dialog.getByText("What stays in").waitFor();
  expect(await button(dialog, "Delete account").isDisabled()).toBe(true);
  await dialog.getByLabel("You are the last owner").selectOption({ label: "Make Vic Viewer the owner (now viewer)" });
  await audit(owner.page, "deleting an account");
  await button(dialog, "Delete account").click();
  await owner.page.getByText("Your teams' apps go on.").waitFor();
  expect(await viewer.call("GET", "/sessions")).toMatchObject([{ id: owner.session.id, role: "owner" }]);
});

test("Reset data also empties what the app keeps in the browser", async () => {
  const page = htmlPage(
    "<button onclick=\"localStorage.note = this.textContent = 'Saved'\">Empty</button>",
    '<script>document.querySelector("button").textContent = localStorage.note ?? "Empty"</script>',
  );
  const owner = await openImported(browser, product, { "index.html": page });
  await button(owner.preview, "Empty").click();
  await button(owner.panel, "Details").click();
  await button(owner.panel, "Reset data").click();
  await button(owner.page.getByRole("dialog"), "Reset data").click();
  await button(owner.preview, "Empty").waitFor();
});
