// @module-tag slow
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, expect, test } from "vitest";
import { templateFolder } from "../../sandbox-host/demo/template-modules.ts";
import { sharedBrowser } from "../support/browser.ts";
import { audit, button, closeVisitors, htmlPage, openImported, previewIsLive } from "../support/screens.ts";
import { sharedProduct } from "../support/shared-product.ts";

const product = await sharedProduct();
const browser = await sharedBrowser();
afterEach(() => closeVisitors(browser, product.url));

const starter = (path) => [path, readFileSync(join(templateFolder("react-starter").host, path), "utf8")];
const reactApp = (files) => ({
  ...Object.fromEntries(["package.json", "vite.config.ts", "index.html"].map(starter)),
  "src/main.tsx": `import { createRoot } from "react-dom/client";
    import { App } from "./App.tsx";
    import "./index.css";
    createRoot(document.getElementById("root")).render(<App />);`,
  ...files,
});

async function open(files) {
  const workspace = await openImported(browser, product, files);
  const { page, preview, session, progress } = workspace;
  await previewIsLive(page);
  const panel = page.getByRole("form", { name: "Edit the selected element" });
  const picker = button(page, "Select an element");
  const styleOf = (locator, name) => locator.evaluate((element, name) => getComputedStyle(element)[name], name);

  async function select(locator) {
    if ((await picker.getAttribute("aria-pressed")) === "false") await picker.click();
    await expect.poll(() => styleOf(preview.locator("body"), "cursor").catch(() => "")).toBe("crosshair");
    await locator.click();
    await panel.waitFor();
  }

  async function replyTo(action) {
    const requests = async () => (await session.messages()).filter(({ role }) => role === "user");
    const before = (await requests()).length;
    await action();
    await expect.poll(requests).toHaveLength(before + 1);
    const reply = await session.replyTo((await requests()).at(-1));
    await progress.waitFor({ state: "hidden" });
    return reply;
  }

  const apply = () => button(panel, "Apply").click();
  return {
    ...workspace,
    panel,
    select,
    replyTo,
    apply,
    styleOf,
    file: (path) => readFileSync(join(product.workspace(session.id), path), "utf8"),
    shown: (selector) => preview.locator(`${selector}:visible`).allTextContents(),
    async hide(locator) {
      await select(locator);
      await button(panel, "Hide it").click();
      return replyTo(apply);
    },
    async resize(locator, pixels) {
      await select(locator);
      await panel.getByLabel("Font size").fill(`${pixels}`);
      return replyTo(apply);
    },
    async retype(locator, text) {
      await select(locator);
      await button(panel, "Edit text").click();
      await page.getByLabel("New text").fill(text);
      return replyTo(() => page.getByLabel("New text").press("Enter"));
    },
  };
}

const BAKERY = {
  "index.html": htmlPage(
    '<link rel="stylesheet" href="site.css">',
    '<h1 class="banner">Bakery</h1>',
    '<p class="cost">Sum 7</p>',
    '<p class="small">Fresh daily</p>',
    "<p>Fresh daily</p>",
    '<div id="shelf"></div>',
    '<script src="shelf.js"></script>',
  ),
  "site.css": '@import "base.css";\n.banner { font-size: 30px; }\n.cost { color: #444; }\n',
  "base.css": ".small { font-size: 12px !important; }\n",
  "shelf.js": `const goods = [{ name: "Rye loaf", cents: 3 }, { name: "Bun", cents: 4 }];
    document.getElementById("shelf").innerHTML = goods
      .map((good) => \`<h2>\${good.name}</h2><p class="cost">\${good.cents}</p><button>Order now</button>\`)
      .join("");`,
};

test("on a page that a script draws, an edit changes the chosen element, or asks", async () => {
  const { page, preview, log, hide, resize, retype, replyTo, shown, file } = await open(BAKERY);

  expect((await hide(preview.getByText("Sum 7"))).content).toBe("Hid “Sum 7”.");
  await expect.poll(() => shown(".cost")).toEqual(["3", "4"]);

  expect((await resize(preview.getByText("Bakery"), 40)).result.files).toEqual(["site.css"]);
  const overruled = await resize(preview.locator(".small"), 20);
  expect([overruled.result.kind, overruled.content]).toEqual(["kept", expect.stringContaining("insists")]);

  expect((await retype(preview.getByText("Bun"), "Roll")).content).toBe("Changed “Bun” to “Roll”.");
  await preview.getByText("Roll").waitFor();

  const question = await retype(preview.getByText("Order now").first(), "Buy");
  expect([question.result.kind, question.content]).toEqual(["question", expect.stringContaining("shown 2 times")]);
  expect(file("shelf.js")).toContain("Order now");
  await button(log, "Only this one, with Codex").waitFor();
  await audit(page, "the question about other places");
  expect((await replyTo(() => button(log, "Change them all").click())).content).toContain("Every other place");
  await expect.poll(() => shown("button")).toEqual(["Buy", "Buy"]);
});

test("a typed change keeps to the selection, and with Ask on an edit waits", async () => {
  const { page, preview, log, panel, session, send, select, apply, replyTo, shown } = await open(BAKERY);

  await select(preview.getByText("Fresh daily").last());
  expect((await replyTo(() => send('Change "daily" to "hourly"'))).result.kind).toBe("changed");
  await expect.poll(() => shown("body > p")).toEqual(["Sum 7", "Fresh daily", "Fresh hourly"]);

  await select(preview.getByText("Sum 7"));
  const elsewhere = await replyTo(() => send('Change "Bakery" to "Deli"'));
  expect([elsewhere.result.kind, elsewhere.content]).toEqual(["question", expect.stringContaining("not in what you")]);

  await button(page, "Ask").click();
  const { length } = await session.messages();
  await button(log, elsewhere.actions[0].label).click();
  await page.getByText("Ask is on").waitFor();
  await select(preview.getByText("Sum 7"));
  await button(panel, "Hide it").click();
  await apply();
  await page.getByText(/Ask is on.*Hide “Sum 7”/).waitFor();
  await audit(page, "an edit while Ask is on");
  expect(await session.messages()).toHaveLength(length);
  expect((await replyTo(() => button(page, "Turn Ask off and do it").click())).content).toBe("Hid “Sum 7”.");
  expect(await button(page, "Ask").getAttribute("aria-pressed")).toBe("false");
});

test("in React, a class that a component works out is not taken for the element's own", async () => {
  const { preview, hide, retype, shown } = await open(
    reactApp({
      "src/index.css": ".pill { background: #0055aa; color: #fff; padding: 6px; }\n",
      "src/App.tsx": `function Action({ quiet, children }) {
          const names = quiet ? "pill quiet" : "pill";
          return <button className={names}>{children}</button>;
        }
        export const App = () => (
          <main>
            <a className="pill" href="#faq">Read the FAQ</a> <Action>Keep</Action> <Action quiet>Discard</Action>
          </main>
        );`,
    }),
  );
  await hide(preview.getByText("Read the FAQ"));
  await expect.poll(() => shown(".pill")).toEqual(["Keep", "Discard"]);
  await retype(preview.getByText("Keep"), "Store");
  await expect.poll(() => shown(".pill")).toEqual(["Store", "Discard"]);
  expect((await hide(preview.getByText("Discard"))).content).toContain("shown 2 times");
});

test("with Tailwind, a style shows over a CSS module's, and other screen sizes keep theirs", async () => {
  const { preview, resize, styleOf, file } = await open(
    reactApp({
      "src/index.css": '@import "tailwindcss";\n',
      "src/page.module.css": ".page p { font-size: 11px; }\n",
      "src/App.tsx": `import styles from "./page.module.css";
        export const App = () => (
          <main className={styles.page}>
            <h1 className="text-sm sm:text-lg 2xl:text-5xl">Rota</h1>
            <p className="text-sm">Who is in</p>
          </main>
        );`,
    }),
  );
  await resize(preview.getByText("Rota"), 24);
  expect(file("src/App.tsx")).toContain('"text-sm sm:text-2xl 2xl:text-5xl"');
  await resize(preview.getByText("Who is in"), 20);
  await expect.poll(() => styleOf(preview.getByText("Who is in"), "fontSize")).toBe("20px");
});

test("on a phone, the style panel leaves the selected element in view, wherever that is", async () => {
  const rows = Array.from({ length: 12 }, (_, at) => `<p style="margin: 0; height: 24px">Row ${at}.</p>`);
  const { page, preview, panel, select } = await open({ "index.html": htmlPage(...rows) });
  async function selectEach(size, numbers) {
    await page.setViewportSize(size);
    await page.getByRole("tab", { name: "Preview" }).click();
    for (const at of numbers) {
      const row = preview.getByText(`Row ${at}.`);
      await select(row);
      const [over, under] = (await Promise.all([panel.boundingBox(), row.boundingBox()])).sort((a, b) => a.y - b.y);
      expect(over.y + over.height, `row ${at} at ${size.width} px`).toBeLessThanOrEqual(under.y);
      await button(panel, "Unselect").click();
    }
  }
  await selectEach({ width: 375, height: 667 }, [0, 4, 5, 6, 11]);

  // A notice pushes the page down.
  await preview.locator("body").evaluate(() => reportError(new Error("The chart has no data")));
  await page.getByText("The chart has no data").first().waitFor({ state: "attached" });
  await selectEach({ width: 320, height: 568 }, [0, 2, 4]);
});
