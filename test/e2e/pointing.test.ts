// @module-tag slow
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import type { FrameLocator, Page } from "playwright-core";
import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { apiClient, register } from "../support/api-user.ts";
import { zipOf } from "../support/archives.ts";
import { newVisitor, sharedBrowser, tryDemo, workspaceOf } from "../support/browser.ts";
import { say, startModelService } from "../support/model-service.ts";
import { audit, button, closeVisitors, htmlPage, previewIsLive, signInWith } from "../support/screens.ts";
import { sharedProduct } from "../support/shared-product.ts";

const model = await startModelService();

const product = await sharedProduct();
const browser = await sharedBrowser();
afterAll(() => model.close());

const SHOP = {
  "index.html": htmlPage(
    '<header id="top">',
    '<a href="/about.html">About the shop</a>',
    "</header>",
    "<h1>Corner shop</h1>",
    "<p>Open every day.</p>",
    '<svg width="40" height="40"><circle cx="20" cy="20" r="20" /></svg>',
    "<article><p>Apples</p></article>",
    '<script>document.body.append(document.querySelector("article").cloneNode(true))</script>',
  ),
  "about.html": `<!doctype html><meta http-equiv="Content-Security-Policy" content="default-src 'self'">
    <h1>About us</h1>${"<p>Since 1987.</p>".repeat(60)}`,
};

async function openShop(page) {
  const user = await register(product);
  const session = await user.starterSession();
  await session.import(await zipOf(SHOP));
  await signInWith(page, user.token);
  await page.goto(`/chat/${session.id}`);
}

const PROJECTS = [
  {
    name: "the demo",
    open: tryDemo,
    link: { text: "Become a host", file: "src/components/Header.tsx", tag: "<Link", route: "/host" },
    plain: { text: "Prices are in US dollars.", file: "src/components/Footer.tsx" },
    other: { typed: "trips", route: "/trips", heading: /trips/i },
    isSinglePage: true,
    copies: 24,
  },
  {
    name: "an imported site",
    open: openShop,
    link: { text: "About the shop", file: "index.html", tag: "<a ", route: "/about.html" },
    plain: { text: "Open every day.", file: "index.html" },
    other: { typed: "about.html", route: "/about.html", heading: "About us" },
    isSinglePage: false,
    copies: 2,
  },
];

for (const { name, ...project } of PROJECTS) describe(name, () => pointingAt(project));

function pointingAt({ open, link, plain, other, isSinglePage, copies }) {
  let page: Page;
  let workspace: ReturnType<typeof workspaceOf>;
  let preview: FrameLocator;
  let user: ReturnType<typeof apiClient>;
  let session: ReturnType<typeof user.session>;
  const pageErrors = [];

  beforeAll(async () => {
    model.script();
    page = await newVisitor(browser, product, { reducedMotion: "reduce" });
    page.on("pageerror", (error) => pageErrors.push(error.message));
    await open(page);
    await previewIsLive(page);
    workspace = workspaceOf(page);
    preview = workspace.preview;
    user = apiClient(product, await workspace.token());
    session = user.session(workspace.sessionId());
  });
  afterAll(() => closeVisitors(browser, product.url));

  const picker = () => button(page, "Select an element");
  const panel = () => page.getByRole("form", { name: "Edit the selected element" });
  const address = () => page.getByLabel("Path in the app");
  const outlines = () => preview.locator("reshape-overlay .mark");
  const inPage = (run) => preview.locator("body").evaluate(run);
  const styleOf = (locator, name) => locator.evaluate((element, name) => getComputedStyle(element)[name], name);
  const lines = async (file) => (await readFile(join(product.workspace(session.id), file), "utf8")).split("\n");
  const linesSince = async (before, file) => (await lines(file)).filter((line, index) => line !== before[index]);

  async function setPicker(isOn) {
    if ((await picker().getAttribute("aria-pressed")) !== `${isOn}`) await picker().click();
    await expect.poll(async () => (await styleOf(preview.locator("body"), "cursor")) === "crosshair").toBe(isOn);
  }

  /** The one message that an action sends, and the reply to it. */
  async function turnOf(action) {
    const requests = async () => (await session.messages()).filter(({ role }) => role === "user");
    const before = (await requests()).length;
    await action();
    await expect.poll(requests).toHaveLength(before + 1);
    const request = (await requests()).at(-1);
    const reply = await session.replyTo(request);
    await workspace.progress.waitFor({ state: "hidden" });
    return { request, reply };
  }

  /** A single-page app's header and footer show on every page, so a change to them is asked about first. */
  async function editOf(action) {
    const { request, reply } = await turnOf(action);
    if (!isSinglePage) return { request, reply };
    expect(reply.content).toContain("other pages");
    const lastReply = workspace.log.locator("article").last();
    return { request, reply: (await turnOf(() => button(lastReply, reply.actions[0].label).click())).reply };
  }

  async function go(typed) {
    await address().fill(typed);
    await address().press("Enter");
  }

  it("changes its width without a reload, goes to a typed path and back, and keeps the route", async () => {
    await inPage(() => (window.isUnreloaded = true));
    for (const [name, width] of Object.entries({ "Phone width": 390, "Tablet width": 768 })) {
      await button(page, name).click();
      await expect.poll(() => inPage(() => innerWidth)).toBe(width);
    }
    await button(page, "Desktop width").click();
    expect(await button(page, "Back").isDisabled()).toBe(true);
    await preview.getByText(link.text).click();
    await expect.poll(() => address().inputValue()).toBe(link.route);
    await button(page, "Back").click();
    await expect.poll(() => inPage(() => location.pathname).catch(() => "")).toBe("/");
    if (isSinglePage) expect(await inPage(() => window.isUnreloaded)).toBe(true);
    expect(await button(page, "Back").isDisabled()).toBe(true);

    await go("https://elsewhere.example/pricing");
    await page.getByRole("alert").getByText("shows only your app").waitFor();
    await go(other.typed);
    await preview.getByRole("heading", { name: other.heading }).first().waitFor();

    const tab = await page.context().newPage();
    await tab.goto(page.url());
    await workspaceOf(tab).preview.getByRole("heading", { name: other.heading }).first().waitFor();
    expect(await tab.getByLabel("Path in the app").inputValue()).toBe(other.route);
    await tab.close();
    await button(page, "Back").click();
    await preview.getByText(plain.text).waitFor();
    await expect.poll(() => address().inputValue()).toBe("/");
  });

  it("outlines an element through scrolling, under any content policy", async () => {
    await go(other.typed);
    const heading = preview.getByRole("heading", { name: other.heading }).first();
    await heading.waitFor();
    await setPicker(true);
    await heading.click();
    await button(panel(), "Edit text").waitFor();
    await page.keyboard.press("Escape");
    await panel().waitFor({ state: "hidden" });
    await inPage(() => scrollBy({ top: 10, behavior: "instant" }));
    await expect.poll(() => outlines().boundingBox()).toEqual(await heading.boundingBox());
    await page.getByRole("button", { name: /^Remove “/ }).click();
    await preview.locator("reshape-overlay").waitFor({ state: "detached" });
    await go("/");
    await preview.getByText(plain.text).waitFor();
  });

  it("starts no edit on the page's word alone, and leaves its elements as they were", async () => {
    const markup = () => inPage(() => document.body.outerHTML);
    const before = await markup();
    await setPicker(true);
    await preview.getByText(link.text).click();
    await panel().getByLabel("Font size").fill("31");
    await expect.poll(() => styleOf(preview.getByText(link.text), "fontSize")).toBe("31px");
    expect(await markup()).toBe(before);

    await workspace.composer.click();
    await inPage(() => {
      const element = { selector: "h1", tag: "h1", text: "Forged" };
      const font = { family: "serif", size: 9, weight: 400, italic: false, lineHeight: 9 };
      const text = { element, index: 0, value: "Forged", box: { left: 0, top: 0, width: 9, height: 9 } };
      const colours = { color: "#000000", backdrop: "#ffffff" };
      parent.postMessage({ type: "reshape:picked", element, page: "/" }, "*");
      parent.postMessage({ type: "reshape:double_clicked", text: { ...text, font: { ...font, ...colours } } }, "*");
      parent.postMessage({ type: "reshape:escape" }, "*");
    });
    await panel().waitFor({ state: "hidden" });
    expect(await page.getByText("Forged").count()).toBe(0);
    await expect.poll(() => styleOf(preview.getByText(link.text), "fontSize")).not.toBe("31px");
    await button(page, `Remove “${link.text}”`).click();
    await preview.locator("reshape-overlay").waitFor({ state: "detached" });
  });

  it("edits a double-clicked text in one line, with no model", async () => {
    const before = await lines(plain.file);
    const field = page.getByLabel("New text");
    const edit = async () => {
      await preview.getByText(plain.text).dblclick({ position: { x: 12, y: 9 } });
      await field.fill("Fish & chips");
    };
    await setPicker(true);
    await edit();
    await audit(page, "the text editor");
    await field.press("Escape");
    expect(await picker().getAttribute("aria-pressed")).toBe("true");
    await preview.getByText(link.text).click();
    await panel().waitFor();

    await setPicker(false);
    await edit();
    const { request, reply } = await editOf(() => field.press("Enter"));
    expect(request.content).toBe(`Change “${plain.text}” to “Fish & chips”`);
    expect(reply.result).toMatchObject({ kind: "changed", made_by: "direct_edit", files: [plain.file] });
    await preview.getByText("Fish & chips").waitFor();
    expect(await linesSince(before, plain.file)).toHaveLength(1);
    // The selection has outlasted the update of the page.
    await outlines().waitFor();
    await button(page, `Remove “${link.text}”`).click();
    expect(model.calls).toEqual([]);
  });

  it("leads someone with no credential from a request to the style panel", async () => {
    const before = await lines(link.file);
    await turnOf(() => workspace.send("make the header blue"));
    const { actions } = (await session.messages()).at(-1);
    await button(workspace.log, actions.find(({ type }) => type === "pick").label).click();
    await page.getByText("Click what you want to change").waitFor();
    await setPicker(true);
    await preview
      .locator("header > *")
      .first()
      .click({ position: { x: 3, y: 3 } });
    await button(panel(), "Select the area around it").click();
    await expect
      .poll(async () => (await outlines().boundingBox())?.height)
      .toBe((await preview.locator("header").boundingBox()).height);
    await panel().getByRole("button", { name: "Background" }).click();
    await button(panel(), "Blue").click();
    await audit(page, "the style panel");

    const { request, reply } = await editOf(() => button(panel(), "Apply").click());
    expect(request.content).toMatch(/^Set the background of “.+” to #2563eb$/);
    expect(reply.result).toMatchObject({ kind: "changed", files: [link.file] });
    await setPicker(false);
    await expect.poll(() => styleOf(preview.locator("header"), "backgroundColor")).toBe("rgb(37, 99, 235)");
    expect(await linesSince(before, link.file)).toEqual([expect.stringContaining("<header")]);
    expect(model.calls).toEqual([]);
  });

  it("asks before it changes other places, and brings the chat back for that", async () => {
    await button(page, "Expand preview").click();
    await setPicker(true);
    // The card's link is stretched over it, and is not what a person means.
    await preview.locator("article > p").first().click({ force: true });
    await button(panel(), "Hide it").click();
    const { reply } = await turnOf(() => button(panel(), "Apply").click());
    expect(reply.result.kind).toBe("question");
    await workspace.log.getByText(`shown ${copies} times`).waitFor();
    await preview.locator("article > p").first().waitFor();
  });

  it("tells Codex what was selected, where, and in which file and line", async () => {
    await user.connectKey(model.key);
    model.script(say("Seen."));
    await button(page, "Tablet width").click();
    await inPage(() => history.replaceState(history.state, "", "/?from=mail"));
    await setPicker(true);
    await preview.getByText(link.text).click();
    await panel().waitFor();
    await preview.locator("svg > *").first().click({ force: true });
    await expect.poll(() => outlines().count()).toBe(2);
    await button(page, "Reload preview").click();
    await expect.poll(() => outlines().count()).toBe(2);
    expect(await address().inputValue()).toBe("/?from=mail");

    const { request } = await turnOf(() => workspace.send("Line these up"));
    const line = (await lines(link.file)).findIndex((text) => text.includes(link.tag)) + 1;
    expect(request.elements).toMatchObject([{ tag: "a", text: link.text }, { tag: "svg" }]);
    expect(request.viewport).toEqual(await inPage(() => ({ width: innerWidth, height: innerHeight })));
    for (const fact of ["/?from=mail", link.text, `${link.file}:${line}`, "768"])
      expect(model.calls[0].text).toContain(fact);
    expect(await picker().getAttribute("aria-pressed")).toBe("false");
    await expect.poll(() => outlines().count()).toBe(0);
    expect(pageErrors).toEqual([]);
  });
}
