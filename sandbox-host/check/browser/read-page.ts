import * as z from "zod";
import { pageStorage } from "../../../worker/protocol/page/page-storage.mjs";
import { PageStorage, Target } from "../../../worker/protocol/page/views.ts";
import { controlLabels, describeElement, shownTexts } from "../../sandbox/inside/browser-controls.mjs";
import type { Tab } from "./tab.ts";

const STEP_MS = 10_000;
const MAX_RECORDS = 20_000;
const UNNAMED: Target = { tag: "", label: "", key: "", classes: "", position: "", source: "", others: [] };

/** The page as a screen reader has it. Each element has a ref, which holds until the next outline. */
export const outlineOf = (tab: Tab) =>
  tab.read((page) => page.ariaSnapshot({ mode: "ai", timeout: STEP_MS }), z.string());

export const labelsIn = (tab: Tab) => tab.read((page) => page.evaluate(controlLabels), z.array(z.string()));

/** An element as a step names it, from its ref or its label. Without either, it is the page itself. */
export async function targetOf(tab: Tab, element: string | undefined): Promise<Target | undefined> {
  if (element === undefined) return { ...UNNAMED, tag: "body" };
  if (!/^(f\d+)?e\d+$/.test(element))
    return tab.read((page) => page.evaluate(describeElement, { ...UNNAMED, label: element }), Target);
  return tab.read(
    (page) => page.locator(`aria-ref=${element}`).evaluate(describeElement, undefined, { timeout: 1_000 }),
    Target,
  );
}

/** The screen, with every text covered that `redact` would alter. */
export async function photoOf(tab: Tab, redact: (text: string) => string): Promise<Buffer | undefined> {
  const texts = await tab.read((page) => page.evaluate(shownTexts), z.array(z.string()));
  if (!texts) return undefined;
  const redacted = redact(texts.join("\n")).split("\n");
  const secret = texts.filter((text, at) => text !== redacted[at]);
  return tab.read(async (page) => {
    const fields = await page.locator("input, textarea").all();
    const values =
      secret.length > 0 ? await Promise.all(fields.map((field) => field.inputValue({ timeout: STEP_MS }))) : [];
    const mask = [
      ...secret.map((text) => page.getByText(text)),
      ...fields.filter((_, at) => values[at] && redact(values[at]) !== values[at]),
    ];
    return page.screenshot({
      type: "jpeg",
      quality: 70,
      animations: "disabled",
      mask,
      maskColor: "#888888",
      timeout: STEP_MS,
    });
  }, z.instanceof(Buffer));
}

/** Who the tab has become, as by signing in. */
export async function visitorIn(tab: Tab): Promise<{ cookie: string; storage: PageStorage } | undefined> {
  const script = `(async (storage) => ({ ...storage.readEntries(), databases: await storage.readDatabases(${MAX_RECORDS}), isWhole: true }))((${pageStorage})())`;
  const storage = await tab.read((page) => page.evaluate(script), PageStorage);
  const cookies = await tab.read(
    (page) => page.context().cookies(),
    z.array(z.object({ name: z.string(), value: z.string() })),
  );
  return storage && cookies && { storage, cookie: cookies.map(({ name, value }) => `${name}=${value}`).join("; ") };
}
