import { parse } from "postcss";
import type { ChangedFile } from "./changed-file.ts";

const MAX_SELECTORS = 50;
/** These depend on the moment, or name a part that no query can find. */
const STATE =
  /::?(hover|focus[\w-]*|active|visited|checked|disabled|invalid|target|open|before|after|placeholder|selection|marker|backdrop|first-l\w+|-\w+-[\w-]+)(?![\w-])/g;

function rulesIn(css: string) {
  const rules = new Map<string, { selector: string; isNested: boolean }>();
  parse(css).walkRules((rule) => {
    const { selector, parent } = rule;
    if (parent && "name" in parent && `${parent.name}`.endsWith("keyframes")) return;
    const isNested = parent?.type !== "root" && !(parent && "name" in parent && parent.name === "layer");
    rules.set(`${isNested} ${rule.toString().replace(/\s+/g, " ")}`, { selector, isNested });
  });
  return rules;
}

/** Finds the changed rules of plain CSS. A compiler or a module renames those of any other stylesheet. */
export function styleChanges(path: string, before: string, after: string): Partial<ChangedFile> {
  if (!/(?<!\.module)\.css$/i.test(path)) return {};
  try {
    const old = rulesIn(before);
    const changed = [...rulesIn(after)].flatMap(([text, rule]) => (old.has(text) ? [] : rule)).slice(0, MAX_SELECTORS);
    return {
      selectors: changed.map(({ selector }) => selector.replace(STATE, ":is(*)").slice(0, 1_000)),
      isConditional: changed.some(({ selector, isNested }) => isNested || selector.match(STATE)),
    };
  } catch {
    // The page will say what is wrong with it.
    return {};
  }
}
