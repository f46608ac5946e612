import * as z from "zod";
import { pageStorage } from "../../../worker/protocol/page/page-storage.mjs";
import { PageStorage, Step, Target } from "../../../worker/protocol/page/views.ts";
import { controlLabels, describeElement, listControls, shownTexts } from "../../sandbox/inside/browser-controls.mjs";
import { foldLists, readTraces, unfoldLists } from "../../sandbox/inside/browser-traces.mjs";
import type { Tab } from "./tab.ts";

const STEP_MS = 10_000;
const MAX_RECORDS = 20_000;
const UNNAMED: Target = { tag: "", label: "", key: "", classes: "", position: "", source: "", others: [] };

const Words = z.string().max(2_000);
/** Something on the page that can be tried. `marks` are the source places of it, and of its form and fields. */
const Control = z.object({
  key: Words,
  steps: z.array(Step.omit({ path: true })).min(1),
  marks: z.array(Words),
  href: Words,
  sendsForm: z.boolean(),
  isSelected: z.boolean(),
});
export type Control = z.infer<typeof Control>;

/** A page is searched for these traces of a change. */
export type Signs = { words: string[]; selectors: string[]; classes: string[] };
export const NO_SIGNS: Signs = { words: [], selectors: [], classes: [] };

const Traces = z.object({
  words: z.array(Words),
  selectors: z.array(Words),
  /** The `candidates` are the styled classes that may have been meant. */
  unstyled: z.array(z.object({ name: Words, candidates: z.array(Words) })),
  markedFiles: z.array(Words),
  /** These two are hashes. */
  styles: z.number(),
  text: z.number(),
  badTexts: z.array(z.object({ word: Words, line: Words })),
  brokenImages: z.array(Words),
  /** How many it has tried to send over its sockets since the first step. */
  messages: z.number(),
});
export type Traces = z.infer<typeof Traces>;

export const tracesIn = async (tab: Tab, signs = NO_SIGNS) =>
  tab.isUsable ? tab.read((page) => page.evaluate(readTraces, signs), Traces) : undefined;

/** Empty fields get the value that `inputs` has for their label, or else a sample. */
export const controlsIn = async (tab: Tab, inputs: [string, string][]) =>
  (tab.isUsable && (await tab.read((page) => page.evaluate(listControls, inputs), Control.array()))) || [];

/** The page as a screen reader has it, with long lists folded. Each element has a ref. */
export async function outlineOf(tab: Tab) {
  await tab.read((page) => page.evaluate(foldLists), z.unknown());
  const outline = await tab.read((page) => page.ariaSnapshot({ mode: "ai", timeout: STEP_MS }), z.string());
  await tab.read((page) => page.evaluate(unfoldLists), z.unknown());
  return outline?.replaceAll(/ \[(cursor=pointer|active)\]/g, "");
}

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
