import type { Locator, Page } from "playwright-core";
import type * as z from "zod";
import type { Role } from "../../../worker/protocol/api/acceptance-tests.ts";

export type Where = { role?: z.infer<typeof Role> | undefined; within?: string | undefined; nth?: number | undefined };

const CONTROL_ROLES = ["button", "link", "tab", "menuitem", "option", "checkbox", "radio", "switch"] as const;
const FIELDS = "input, select, textarea, [contenteditable], [role]";
const DIALOGS = "dialog[open], [role=dialog], [role=alertdialog]";
const ROW = 'self::tr or self::li or @role="row" or @role="listitem"';
const PART = [
  ..."article form dialog fieldset section nav aside header footer main".split(" ").map((tag) => `self::${tag}`),
  ..."dialog alertdialog region".split(" ").map((role) => `@role="${role}"`),
  // A card is an element with siblings like it.
  "count(*) > 1 and (@class = preceding-sibling::*/@class or @class = following-sibling::*/@class)",
].join(" or ");
/** A row counts as a whole, though it may hold forms of its own. */
const CONTAINER = `${ROW} or ((${PART}) and not(ancestor::li or ancestor::tr))`;

const shown = (locator: Locator) => locator.filter({ visible: true });

async function firstFound(locators: Locator[]): Promise<Locator | undefined> {
  for (const locator of locators) if ((await locator.count()) > 0) return locator;
  return undefined;
}

/** Returns the parts of the page that have this label, or else the rows, cards or sections around this text. */
export function scopeOf(page: Page, within: string | undefined): Promise<Locator | undefined> {
  if (within === undefined) return Promise.resolve(page.locator("body"));
  const around = (exact: boolean) =>
    shown(page.getByText(within, { exact })).locator(`xpath=ancestor-or-self::*[${CONTAINER}][1]`);
  const labelled = shown(page.getByLabel(within, { exact: true })).filter({ has: page.locator("*") });
  return firstFound([labelled, around(true), around(false)]);
}

/** Returns all that show a text, or that have it as their name. */
export function showing(scope: Locator, text: string, { role }: Where): Locator {
  if (role) return shown(scope.getByRole(role, { name: text }).or(scope.getByRole(role).filter({ hasText: text })));
  const labelled = scope.getByLabel(text).and(scope.locator("[aria-label]"));
  return shown(scope.getByText(text).or(labelled).or(scope.getByAltText(text)));
}

/** Finds a control or a field as Playwright does. An exact name comes first, and so does an open dialog. */
export async function locate(page: Page, label: string, where: Where, kind: "control" | "field") {
  const { role, within, nth = 1 } = where;
  const scope = label || role ? await scopeOf(page, within) : undefined;
  if (!scope) return undefined;
  const named = (root: Locator, exact: boolean): Locator[] => {
    if (role) return [root.getByRole(role, { name: label, exact })];
    const labelled = root.getByLabel(label, { exact });
    if (kind === "field") return [labelled.and(root.locator(FIELDS)), root.getByPlaceholder(label, { exact })];
    const controls = CONTROL_ROLES.map((each) => root.getByRole(each, { name: label, exact }));
    return [controls.reduce((all, one) => all.or(one)), labelled, root.getByPlaceholder(label, { exact })];
  };
  const last = (root: Locator) =>
    kind === "field" ? root.locator(`[name=${JSON.stringify(label)}]`) : root.getByText(label, { exact: true });
  const dialog = within === undefined ? await firstFound([shown(page.locator(DIALOGS)).last()]) : undefined;
  const roots = dialog ? [dialog, scope] : [scope];
  const candidates = roots.flatMap((root) => [...named(root, true), ...named(root, false), last(root)]);
  return firstFound(candidates.map((candidate) => shown(candidate).nth(nth - 1)));
}
