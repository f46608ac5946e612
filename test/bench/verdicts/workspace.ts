import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { register } from "../../support/api-user.ts";
import { zipOf } from "../../support/archives.ts";
import { newVisitor, workspaceOf } from "../../support/browser.ts";
import { addFile, say } from "../../support/model-service.ts";
import { button, previewIsLive, previewPanel, signInWith } from "../../support/screens.ts";
import { now, until } from "../measuring.ts";
import { DATA_FILE, filesOf } from "./apps.ts";

/** This limit bounds a hang. A first install of Next.js takes minutes on a busy machine. */
const INSTALL_TIMEOUT_MS = 10 * 60_000;
const REPLY_TIMEOUT_MS = 5 * 60_000;
/** This is more repairs than the product asks for. */
const REPAIRS = 5;

/** The request says nothing of where the change is, and no rule can answer it without the model. */
const REQUEST = "Do the next thing on our list";

async function startSession(user, app) {
  if (!app.isImported) return (await user.demoSession()).running();
  const session = await user.starterSession();
  const { status, error } = await session.import(await zipOf(filesOf(app)), INSTALL_TIMEOUT_MS);
  if (status !== "running") throw new Error(`${app.name} did not start: ${error}\n${await session.logs()}`);
  return session;
}

/** Makes a new user, who has the app open in the workspace, signed in and on its landing page. */
export async function openWorkspace({ browser, model, product, cleanUp }, app) {
  const user = await register(product);
  const session = await startSession(user, app);
  cleanUp.defer(() => user.call("DELETE", `/sessions/${session.id}`));
  const page = await newVisitor(browser, product);
  cleanUp.defer(() => page.context().close());
  const { preview, previewFrame, send } = workspaceOf(page);
  const inRunningCopy = (file) => join(product.workspace(session.id), file);
  const clean = { version: (await session.versions()).at(-1).id, files: filesOf(app) };
  const messages = (query) => user.call("GET", `/sessions/${session.id}/messages?${query}`);

  async function landed() {
    try {
      await preview.locator(app.landing).first().waitFor();
      await previewIsLive(page);
    } catch {
      const shown = await preview.locator("body").innerText({ timeout: 1_000 }).catch(String);
      const around = await previewPanel(page).innerText();
      const log = (await session.logs()).slice(-1_000);
      throw new Error(`The landing page of ${app.name} is not live. It says:\n${shown}\n${around}\nThe log:\n${log}`);
    }
  }

  async function replyTo(action) {
    const [last] = await messages("limit=1");
    await action();
    const start = now();
    const replies = async () => (await messages(`after=${last?.seq ?? 0}`)).filter(({ result }) => result?.message_id);
    await until("the reply came", async () => (await replies()).length > 0, REPLY_TIMEOUT_MS);
    return { seconds: (now() - start) / 1000, ...(await replies())[0] };
  }

  async function reloadBy(action) {
    const stale = await previewFrame();
    await action();
    await until("the preview reloaded", () => stale.isDetached());
  }

  async function restore() {
    await button(page, "History").click();
    const history = page.getByRole("dialog", { name: "History" });
    const version = history.getByRole("listitem").filter({ hasText: `Version ${clean.version} ·` });
    const earlier = history.getByRole("button", { name: "Show earlier versions" });
    await until("History lists the clean version", async () => {
      if (await earlier.isVisible()) await earlier.click();
      return version.isVisible();
    });
    await replyTo(() => button(version, "Restore").click());
  }

  await signInWith(page, user.token);
  await page.goto(`/chat/${session.id}`);
  if (app.account) {
    await previewIsLive(page);
    const allowForms = button(page, "Allow forms and dialogs");
    if ((await allowForms.getAttribute("aria-pressed")) !== "true") await reloadBy(() => allowForms.click());
    await preview.getByLabel("Email").fill(app.account.email);
    await preview.getByLabel("Password").fill(app.account.password);
    await button(preview, "Sign in").click();
  }
  await landed();

  return {
    /** The model writes the change at once. Asked for a repair, it changes nothing. */
    ask({ file, content }) {
      const repairs = Array.from({ length: REPAIRS }, () => say("I found nothing to repair."));
      model.script(addFile(file, content.replace(/\n$/, "")), say("That is done."), ...repairs);
      return replyTo(() => send(REQUEST));
    },

    /** Goes back to the clean version if the change was kept, and loads the landing page afresh. */
    async reset({ file }) {
      const current = (await session.versions()).findLast(({ set_aside }) => !set_aside);
      if (current.made_by === "codex") await restore();
      if (readFileSync(inRunningCopy(file), "utf8") !== clean.files[file])
        throw new Error(`The running app still has the change to ${file}`);
      await session.running();
      const address = previewPanel(page).getByLabel("Path in the app");
      await address.fill("/");
      await reloadBy(() => address.press("Enter"));
      await landed();
    },

    /** Reads what the app has saved: on its server, and in the user's browser, which is where the demo saves. */
    async storedData() {
      const path = inRunningCopy(DATA_FILE);
      return {
        server: existsSync(path) ? JSON.parse(readFileSync(path, "utf8")) : null,
        browser: await preview.locator("html").evaluate(() => ({ ...localStorage })),
      };
    },
  };
}
