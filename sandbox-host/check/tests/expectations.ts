import type { Locator, Page } from "playwright-core";
import type { TestStep } from "../../../worker/protocol/api/acceptance-tests.ts";
import { withTimeout } from "../../sandbox/waiting.ts";
import type { PageActivity } from "../browser/page-activity.ts";
import { pathOf } from "../browser/reach.ts";
import { locate, scopeOf, showing } from "./locate.ts";

const READ = { timeout: 1_000 };

/** `unmet` says what was there instead, and `element` is the one to point at. */
export type Probe = { unmet?: string | undefined; element?: Locator | undefined };

const plain = (text: string) => text.replace(/\s+/g, " ").trim().toLowerCase();
const unless = (isMet: boolean, unmet: string) => (isMet ? undefined : unmet);

async function valuesOf(field: Locator, wanted: string | boolean): Promise<(string | boolean)[]> {
  if (typeof wanted === "boolean") {
    const state = (await field.getAttribute("aria-pressed", READ)) ?? (await field.getAttribute("aria-selected", READ));
    return [state === null ? await field.isChecked(READ) : state === "true"];
  }
  const chosen = await field.locator("option:checked").allTextContents();
  return [...chosen.map((text) => text.trim()), await field.inputValue(READ).catch(() => field.innerText(READ))];
}

/** Says which of the page's own requests has brought a text, though the page may hide it. */
export async function findLeak({ load }: PageActivity, text: string): Promise<string | undefined> {
  for (const answer of load.answers) {
    const body = await withTimeout(READ.timeout, answer.text()).catch(() => "");
    if (plain(body).includes(plain(text)))
      return `the page hides it, but ${answer.request().method()} ${new URL(answer.url()).pathname} still sends it to this user`;
  }
  return undefined;
}

/** Looks once whether the page is as a step expects. `dialogs` are the messages since the last action. */
export async function probe(page: Page, step: TestStep, dialogs: string[]): Promise<Probe> {
  if ("expect_path" in step) {
    const path = pathOf(new URL(page.url()));
    const pattern = RegExp(`^${step.expect_path.split("*").map(RegExp.escape).join("[^/?]+")}/?(\\?.*)?$`);
    return { unmet: unless(pattern.test(path), `the address is ${path}`) };
  }
  if ("expect_value" in step) {
    const field = await locate(page, step.expect_value, step, typeof step.is === "boolean" ? "control" : "field");
    if (!field) return { unmet: "there is no such field" };
    const values = await valuesOf(field, step.is);
    return { element: field, unmet: unless(values.includes(step.is), `it is ${JSON.stringify(values[0])}`) };
  }
  const within = "within" in step ? step.within : undefined;
  const scope = await scopeOf(page, within);
  if (!scope) return { unmet: `“${within}” is not on the page` };
  if ("expect_order" in step) {
    const text = plain((await scope.allInnerTexts()).join(" "));
    const places = step.expect_order.map((part) => text.indexOf(plain(part)));
    const absent = step.expect_order[places.indexOf(-1)];
    if (absent) return { unmet: `“${absent}” does not show` };
    const isInOrder = places.every((place, at) => place > (places[at - 1] ?? -1));
    return {
      element: showing(scope, step.expect_order[0] ?? "", {}).first(),
      unmet: unless(isInOrder, "the order is another"),
    };
  }
  if ("expect_style" in step) {
    const element = showing(scope, step.expect_style, step).nth((step.nth ?? 1) - 1);
    if ((await element.count()) === 0) return { unmet: "it does not show" };
    const read = (node: { computedStyleMap(): Map<string, unknown> }, name: string) =>
      `${node.computedStyleMap().get(name)}`;
    const value = await element.evaluate(read, step.property, READ);
    return { element, unmet: unless(plain(value) === plain(step.is), `it is ${value}`) };
  }
  const text =
    "expect" in step
      ? step.expect
      : "expect_not" in step
        ? step.expect_not
        : "expect_count" in step
          ? step.expect_count
          : "";
  const all = showing(scope, text, { role: "role" in step ? step.role : undefined });
  const count = await all.count();
  const element = count > 0 ? all.first() : undefined;
  if ("expect_count" in step) return { element, unmet: unless(count === step.is, `it shows ${count} times`) };
  const shows = count > 0 || dialogs.some((message) => plain(message).includes(plain(text)));
  return { element, unmet: "expect" in step ? unless(shows, "it does not show") : unless(!shows, "it shows") };
}
