// @module-tag slow
import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { afterAll, afterEach, expect, test } from "vitest";
import { register } from "../support/api-user.ts";
import { zipOf } from "../support/archives.ts";
import { newVisitor, sharedBrowser, workspaceOf } from "../support/browser.ts";
import { PNG, SVG } from "../support/images.ts";
import { addFile, askUser, run, say, startModelService } from "../support/model-service.ts";
import { PARTIAL_CHECK } from "../support/product.ts";
import { audit, button, closeVisitors, htmlPage, signInWith } from "../support/screens.ts";
import { sharedProduct } from "../support/shared-product.ts";

const model = await startModelService();
const product = await sharedProduct(PARTIAL_CHECK, { apiKey: model.key });
const browser = await sharedBrowser();
afterEach(() => closeVisitors(browser, product.url));
afterAll(() => model.close());

const RULES = Array.from({ length: 300 }, (_, index) => `Rule ${index}: keep the pelicans happy.`);

const PROJECTS = {
  "the demo": (user) => user.demoSession(),
  async "an imported project"(user) {
    const session = await user.starterSession();
    await session.import(await zipOf({ "index.html": htmlPage("<h1>Apples</h1>"), "AGENTS.md": RULES.join("\n") }));
    return session;
  },
};

/** Hands a file to the page as the clipboard or a drag does. */
const deliver = (target, how, name, bytes) =>
  target.evaluate(
    (element, [how, name, bytes]) => {
      const data = new DataTransfer();
      data.items.add(new File([new Uint8Array(bytes)], name));
      const options = { bubbles: true, cancelable: true, clipboardData: data, dataTransfer: data };
      element.dispatchEvent(how === "paste" ? new ClipboardEvent(how, options) : new DragEvent(how, options));
    },
    [how, name, [...bytes]],
  );

async function useTheComposer(name) {
  const user = await register(product);
  const session = await PROJECTS[name](user);
  const page = await newVisitor(browser, product, { reducedMotion: "reduce" });
  await signInWith(page, user.token);
  await page.goto(`/chat/${session.id}`);
  const { log, composer, send } = workspaceOf(page);
  const inProject = (path) => join(product.workspace(session.id), path);

  await button(page, "Project notes").click();
  await page.getByLabel("Standing instructions").fill("Use navy and coral.");
  await page.getByLabel("Protected files and folders").fill("billing/\n");
  await audit(page, "the notes");
  await button(page, "Save").click();
  await page.getByRole("dialog").waitFor({ state: "detached" });

  const picked = { name: "logo.png", mimeType: "image/png", buffer: Buffer.from(PNG) };
  await page.locator("input[type=file]").setInputFiles(picked);
  await deliver(composer, "paste", "screenshot.png", PNG);
  await deliver(composer, "drop", "mark.svg", Buffer.from(SVG));
  await deliver(composer, "drop", "brief.pdf", Buffer.from("%PDF-1.7"));
  await page.getByRole("alert").getByText("“brief.pdf” is not an image.").waitFor();
  await expect.poll(() => page.getByRole("list", { name: "Attached" }).locator("img").count()).toBe(3);
  await button(page, "Remove screenshot.png").click();
  await button(page, "Ask").click();
  await audit(page, "the composer");

  model.script(
    run("cat index.html; touch shell-wrote; mkdir /tmp/x"),
    addFile("patch-wrote", "x"),
    askUser({ title: "Where should it go?", options: ["Top", "Bottom"] }),
    say("That depends."),
  );
  await page.getByLabel("Your request").fill("How would you add this logo?");
  await button(page, "Send").click();
  await log.getByText("Where should it go?").waitFor();
  const { text: told, body } = model.calls[0];
  expect(body.input.flatMap(({ content = [] }) => content).filter(({ type }) => type === "input_image")).toHaveLength(
    1,
  );
  for (const words of ["Use navy and coral.", "billing/", "mark.svg"]) expect(told).toContain(words);
  if (name !== "the demo") expect(RULES.filter((rule) => !told.includes(rule))).toEqual([]);
  expect(model.calls[1].text).toMatch(/doctype html.*Read-only file system/is);
  expect(["shell-wrote", "patch-wrote"].map(inProject).filter(existsSync)).toEqual([]);
  await expect.poll(() => log.getByAltText("logo.png").evaluate((image) => image.naturalWidth)).toBe(1);

  model.script(run("touch shell-wrote"), say("Plan:\n1. Put the logo at the top."));
  await button(log, "Top").click();
  await button(log, "Carry out this plan").waitFor();
  expect(model.lastToolOutput()).toContain("Read-only file system");

  const logo = /\/attachments\/[\w-]+\.png/.exec(told)[0];
  model.script(run(`cp ${logo} logo.png`), say("The logo is in."));
  await button(log, "Carry out this plan").click();
  await log.getByText("The logo is in.").waitFor();
  expect(await readFile(inProject("logo.png"))).toEqual(picked.buffer);
  expect((await session.versions()).at(-1).files).toEqual(["logo.png"]);

  model.script(run("mkdir -p src/billing; echo 1 > src/billing/rates.txt; rm logo.png"), say("Done."));
  await send("Lower the rates");
  await log.getByText(/project notes protect.*src\/billing\/rates\.txt/s).waitFor();
  expect(["src/billing", "logo.png"].map(inProject).map(existsSync)).toEqual([false, true]);
  expect((await session.versions()).at(-1).files).toEqual(["logo.png"]);
}

test("notes, images, a question and a plan on an imported project", () => useTheComposer("an imported project"));
test("notes, images, a question and a plan on the demo", () => useTheComposer("the demo"));

test("a conversation that ended in Ask goes on with new notes, and can write, on a fresh host", async () => {
  const user = await register(product);
  const session = await PROJECTS["an imported project"](user);
  const setNotes = (notes) => user.call("PUT", `/sessions/${session.id}`, { notes });
  await setNotes("Be navy.");
  model.script(say("It would."));
  expect((await session.ask('Change "Apples" to "Pears"', { mode: "ask" })).result.kind).toBe("unchanged");

  await user.call("POST", "/dev-servers/cleanup");
  await setNotes("Be coral.");
  model.script(addFile("new.txt", "x"), say("Added."));
  expect((await session.ask("Add a file")).result).toMatchObject({ kind: "changed", files: ["new.txt"] });
  expect(model.calls[0].text).toMatch(/Be navy\..*It would\..*Be coral\./s);

  await user.call("PUT", `/sessions/${session.id}`, { protected_paths: ["index.html"] });
  expect((await session.ask('Change "Apples" to "Pears"')).content).toMatch(/protect.*index\.html/s);
  const fork = await user.call("POST", `/sessions/${session.id}/versions/2/fork`);
  expect(await user.call("GET", `/sessions/${fork.id}`)).toMatchObject({ protected_paths: ["index.html"] });
});
