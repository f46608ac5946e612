// @module-tag slow
import sharp from "sharp";
import { afterAll, afterEach, expect, test } from "vitest";
import { register } from "../support/api-user.ts";
import { zipOf } from "../support/archives.ts";
import { newVisitor, sharedBrowser, workspaceOf } from "../support/browser.ts";
import { run, say, startModelService } from "../support/model-service.ts";
import { SHIPPED_DEFAULTS } from "../support/product.ts";
import { audit, button, closeVisitors, htmlPage, signInWith } from "../support/screens.ts";
import { sharedProduct } from "../support/shared-product.ts";

const model = await startModelService();
const product = await sharedProduct(SHIPPED_DEFAULTS, { apiKey: model.key });
const browser = await sharedBrowser();
afterEach(() => closeVisitors(browser, product.url));
afterAll(() => model.close());

const at = (left, top) => `position: absolute; left: ${left}px; top: ${top}px; width: 96px; height: 96px`;

const RESTLESS = [
  "<style>@keyframes turn { to { rotate: 1turn } }</style>",
  `<div style="${at(200, 300)}; background: red; animation: turn 1.3s linear infinite"></div>`,
  `<div id="ticks" style="${at(400, 300)}"></div><canvas style="${at(600, 300)}"></canvas>`,
  `<input autofocus aria-label="Search" style="${at(800, 300)}">`,
  `<script>(function draw() {
    ticks.textContent = Date.now() % 1e6;
    const paint = document.querySelector("canvas").getContext("2d");
    paint.fillStyle = "hsl(" + Math.random() * 360 + " 100% 50%)";
    paint.fillRect(0, 0, 300, 150);
    requestAnimationFrame(draw);
  })()</script>`,
];
const LOGO = '<link rel="stylesheet" href="/logo.css">';

test("a change is marked where it is, on each page that it reaches, and nothing that only moves is", async () => {
  const user = await register(product);
  const session = await user.starterSession();
  await session.import(
    await zipOf({
      "logo.css": `.logo { ${at(32, 32)}; background: #f00 }`,
      "index.html": htmlPage(
        LOGO,
        '<p class="logo"></p><a href="/long.html">A</a> <a href="/plain.html">B</a>',
        ...RESTLESS,
      ),
      "long.html": htmlPage(LOGO, '<div style="height: 3000px">Long</div><p class="logo" style="top: 2000px"></p>'),
      "plain.html": htmlPage("<h1>Plain</h1>"),
    }),
  );
  // Other pages than the user's have a picture from before only if there was time, or a last check.
  await session.ask('Change "Long" to "Longer"');
  await expect.poll(async () => (await session.messages()).at(-1).result.verdict.pages).toHaveLength(3);
  model.script(run("sed -i s/f00/00f/ logo.css"), say("The logo is blue."));
  const { version_id } = (await session.ask("Make the logo blue")).result;
  const latestPictures = async () => (await session.messages()).at(-1).result.pictures;
  await expect.poll(latestPictures).toHaveLength(2);
  const pictures = await latestPictures();
  expect(pictures).toMatchObject([
    { path: "/", regions: [{ x: 32, y: 48, width: 96, height: 96 }] },
    { path: "/long.html", regions: [{ x: 32, y: 200, width: 96, height: 96 }] },
  ]);

  async function colourAt(pictureId, left, top) {
    const address = `${product.url}/api/sessions/${session.id}/versions/${version_id}/pictures/${pictureId}`;
    const response = await fetch(address, { headers: { authorization: `Bearer ${user.token}` } });
    const pixel = sharp(await response.bytes()).extract({ left, top, width: 1, height: 1 });
    return [...(await pixel.raw().toBuffer())].map((channel) => Math.round(channel / 255));
  }
  expect(await colourAt(pictures[1].before, 80, 250)).toEqual([1, 0, 0]);
  expect(await colourAt(pictures[1].after, 80, 250)).toEqual([0, 0, 1]);

  const onPhone = { page_path: "/plain.html", viewport: { width: 390, height: 700 } };
  const direct = (await session.ask('Change "Plain" to "Simple"', onPhone)).result;
  expect(direct.pictures).toMatchObject([
    { path: "/plain.html", width: 390, before: expect.any(String), regions: [{}] },
  ]);
});

test("on the demo the card compares the pages, the open preview never goes back, and a reload shows the last picture", async () => {
  const user = await register(product);
  const session = await user.demoSession();
  const page = await newVisitor(browser, product);
  await signInWith(page, user.token);
  await page.goto(`/chat/${session.id}`);
  const { log, preview, previewFrame, send } = workspaceOf(page);
  await preview.getByText("Become a host").waitFor();
  await send('Change "Prices are in US dollars." to "All in US dollars."');
  await log.getByRole("figure", { name: "Before and after" }).waitFor();
  await expect.poll(async () => (await session.messages()).at(-1).result.verdict.pages).toHaveLength(3);
  const frame = await previewFrame();
  await frame.evaluate(() => {
    const header = document.querySelector("header");
    window.seen = [];
    const note = () => window.seen.push(/Become a host|List your home/.exec(header.textContent)[0]);
    new MutationObserver(note).observe(header, { subtree: true, childList: true, characterData: true });
  });

  await send('Change "Become a host" to "List your home"');
  const card = log.getByRole("figure", { name: "Before and after" }).nth(1);
  await card.waitFor();
  const [{ regions }] = (await session.messages()).at(-1).result.pictures;
  expect(
    regions.filter(({ y, height }) => y + height > 96),
    "regions below the header",
  ).toEqual([]);
  expect(await card.locator("[data-changed-region]").count()).toBe(regions.length);
  await expect.poll(() => card.getByAltText("/ before the change").evaluate((image) => image.naturalWidth)).toBe(1280);
  await expect.poll(() => card.textContent()).toContain("Also changed:");
  await card.getByRole("slider").fill("100");
  expect(
    await card.getByAltText("/ before the change").evaluate(({ parentElement }) => parentElement.style.clipPath),
  ).toMatch("0px 0% 0px");
  await button(card, "Enlarge pictures").click();
  await page.getByRole("dialog").getByRole("button", { pressed: false, name: /^\// }).first().click();
  await audit(page, "the pictures");
  expect(new Set(await frame.evaluate(() => window.seen))).toEqual(new Set(["List your home"]));

  const held = Promise.withResolvers();
  await page.route("**/api/preview/proxy/**", (route) => held.promise.then(() => route.continue()));
  await page.reload({ waitUntil: "commit" });
  const lastLook = page.getByRole("figure", { name: "This is how it last looked." });
  await expect.poll(() => lastLook.locator("img").evaluate((image) => image.naturalWidth)).toBe(1280);
  held.resolve();
  await preview.getByText("List your home").waitFor();
  await lastLook.waitFor({ state: "detached" });
});
