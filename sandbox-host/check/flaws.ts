import { diffChars } from "diff";
import * as z from "zod";
import { SCREEN_HEIGHT } from "../../worker/protocol/api/pictures.ts";
import { findViolations, readLayout } from "../sandbox/inside/browser-traces.mjs";
import { withTimeout } from "../sandbox/waiting.ts";
import type { Traces } from "./browser/read-page.ts";
import type { Tab } from "./browser/tab.ts";

const PHONE_WIDTH = 375;
const AUDIT_TIMEOUT_MS = 10_000;

/** These are often the price of what was asked for, such as a lighter grey, so they never set a change aside. */
export const WARNINGS = ["overflow", "accessibility", "unstyled_class"] as const;

/** A flaw is something wrong with a page that threw no error. Its `key` is the same in any version that has it. */
export type Flaw = {
  kind:
    | "bad_text"
    | "broken_image"
    | "dead_link"
    | "dead_control"
    | "covered_control"
    | "misspelt_class"
    | (typeof WARNINGS)[number];
  key: string;
  message: string;
  path: string;
};

const Words = z.string().max(1_000);
const Layout = z.object({ covered: z.array(z.object({ label: Words, tag: Words })), overflows: z.boolean() });
const Violations = z.array(z.object({ id: Words, help: Words, subject: Words, html: Words }));

/** A row that a step has made gets another id each time. */
export const withoutIds = (path: string) => path.replace(/\?.*/, "").replace(/(?<=\/)[^/]*\d[^/]*/g, "*");

export const flaw = (kind: Flaw["kind"], path: string, key: string, message = key): Flaw => ({
  kind,
  path,
  key: `${kind} ${key}`,
  message,
});

/** One letter is added, left out or moved. Another letter or digit, as in "card" and "cart", makes another name. */
export function isMisspelling(name: string, meant: string): boolean {
  const changes = diffChars(meant, name, { ignoreCase: true, maxEditLength: 2 });
  const edits = changes?.filter(({ added, removed }) => added || removed).map(({ value }) => value);
  return !!edits && new Set(edits).size <= 1 && edits.every((edit) => /^[a-z]$/i.test(edit));
}

function classFlaw({ name, candidates }: Traces["unstyled"][number], path: string, words: string[]): Flaw {
  const isForScript = words.some((word) => word.includes(`.${name}`));
  const meant = isForScript ? undefined : candidates.find((known) => isMisspelling(name, known));
  return meant
    ? flaw("misspelt_class", path, name, `No style names the class ${name}, but one names ${meant}`)
    : flaw("unstyled_class", path, name);
}

/** A word such as "undefined" is no flaw where the change itself has written it, among its `words`. */
export function flawsIn({ badTexts, brokenImages, unstyled }: Traces, path: string, words: string[]): Flaw[] {
  const unwritten = badTexts.filter(({ word, line }) => !words.some((own) => own.includes(word) && line.includes(own)));
  return [
    ...[...Map.groupBy(unwritten, ({ word }) => word)].flatMap(([word, texts]) =>
      texts.map(({ line }, at) => flaw("bad_text", path, `${withoutIds(path)} ${word} ${at}`, line)),
    ),
    ...brokenImages.map((address) => flaw("broken_image", path, withoutIds(address), address)),
    ...unstyled.map((found) => classFlaw(found, path, words)),
  ];
}

/** Looks at the layout, at a phone's width too, and has axe look at the elements from these files. */
export async function audit(tab: Tab, files: string[]): Promise<Flaw[]> {
  const { path } = tab;
  const { default: axe } = await import("axe-core");
  const flaws: Flaw[] = [];
  await tab.readSlowly(async (page) => {
    // The address keeps the debugger from stopping at each error that axe catches.
    await page.evaluate(`${axe.source};undefined\n//# sourceURL=node_modules/axe.js`);
    const violations = Violations.parse(await withTimeout(AUDIT_TIMEOUT_MS, page.evaluate(findViolations, files)));
    for (const { id, help, subject, html } of violations)
      flaws.push(flaw("accessibility", path, `${id} ${subject}`, `${help}\n${id}: ${html}`));

    const own = page.viewportSize()?.width ?? PHONE_WIDTH;
    for (const width of new Set([own, PHONE_WIDTH])) {
      await page.setViewportSize({ width, height: SCREEN_HEIGHT });
      await page.evaluate("new Promise((done) => requestAnimationFrame(() => setTimeout(done)))");
      const { covered, overflows } = Layout.parse(await page.evaluate(readLayout));
      const where = `${withoutIds(path)} ${width}`;
      for (const [at, { label, tag }] of covered.entries())
        flaws.push(flaw("covered_control", path, `${where} ${at}`, `${label || tag}, at a width of ${width} px`));
      if (overflows && width === PHONE_WIDTH)
        flaws.push(flaw("overflow", path, where, `It scrolls sideways at ${width} px`));
    }
    await page.setViewportSize({ width: own, height: SCREEN_HEIGHT });
  });
  return flaws;
}
