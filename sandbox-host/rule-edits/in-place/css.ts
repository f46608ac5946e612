import { type AST, parseCss } from "svelte/compiler";
import type { AppliedRule } from "../../../worker/protocol/elements.ts";
import type { TextFile } from "../../source/files.ts";
import type { Range } from "../text/passage.ts";
import type { Declaration } from "./properties.ts";

/** `within` names the at-rules around it, and "&" for each rule. An at-rule's own declarations have no selectors. */
export type Rule = {
  file: TextFile;
  selectors: AST.CSS.ComplexSelector[];
  selector: string;
  within: string[];
  start: number;
  declarations: Declaration[];
};

/** The rules in a range of a file. None if it does not parse. Svelte's is the CSS parser that the host has. */
export function readRules(file: TextFile, range: Range = { start: 0, end: file.content.length }): Rule[] {
  const css = file.content.slice(range.start, range.end).replace(/^\ufeff/, " ");
  function ofNode(node: AST.CSS.Block["children"][number], around: string[]): Rule[] {
    if (node.type === "Declaration" || !node.block) return [];
    if (node.type === "Atrule" && (node.name.endsWith("keyframes") || node.prelude.trim() === "print")) return [];
    const { children, start } = node.block;
    const declarations = children
      .filter((child) => child.type === "Declaration")
      .map(({ property, value, start, end }) => ({
        property: property.toLowerCase(),
        value,
        start: range.start + start,
        end: range.start + start + css.slice(start, end).trimEnd().length,
      }));
    const inside = [...around, node.type === "Rule" ? "&" : node.name];
    const [selectors, within] = node.type === "Rule" ? [node.prelude.children, around] : [[], inside];
    const selector = node.type === "Rule" ? css.slice(node.prelude.start, node.prelude.end) : "";
    const rule = { file, selectors, selector, within, start: range.start + start + 1, declarations };
    return [rule, ...children.flatMap((child) => ofNode(child, inside))];
  }
  try {
    return parseCss(css).children.flatMap((node) => ofNode(node, []));
  } catch {
    return [];
  }
}

/** What a selector can know an element by: `p`, `.lead`, `#intro`, `[href]`. */
export type Handles = Set<string>;

function handleOf(part: AST.CSS.SimpleSelector): string | undefined {
  if (part.type === "ClassSelector") return `.${part.name}`;
  if (part.type === "IdSelector") return `#${part.name}`;
  if (part.type === "AttributeSelector") return `[${part.name}]`;
  return part.type === "TypeSelector" ? part.name.toLowerCase() : undefined;
}

/** Whether a rule could reach the element at rest. Its ancestors are not known, so they are taken to match. */
const mayApply = ({ selectors }: Rule, handles: Handles) =>
  selectors.some(({ children }) =>
    children.at(-1)?.selectors.every((part) => {
      if (part.type === "PseudoElementSelector" || part.type === "NestingSelector") return false;
      if (part.type === "PseudoClassSelector") return !/^(?:hover|active|focus|before|after|root)/.test(part.name);
      const handle = handleOf(part) ?? "*";
      return handle === "*" || handles.has(handle);
    }),
  );

/** Its selector, if that is one tag, class or id and no more. */
export function soleHandle({ selectors: [selector, ...others] }: Rule): string | undefined {
  const parts = selector?.children.flatMap((compound) => compound.selectors) ?? [];
  return parts[0] && parts.length === 1 && others.length === 0 ? handleOf(parts[0]) : undefined;
}

/** The rules that apply to an element: as the page saw them, or else all of the project's own that might. */
export function rulesApplying(
  rules: Rule[],
  handles: Handles,
  seen: readonly AppliedRule[] | undefined,
): AppliedRule[] {
  const isLayered = ({ within }: Rule) => within.includes("layer");
  // Tailwind 3 compiles its layers away, and puts their rules before its utilities.
  const layered = new Set(rules.filter(isLayered).map(({ selector }) => selector));
  if (seen) return seen.map((rule) => ({ ...rule, layered: rule.layered || layered.has(rule.selector) }));
  return rules
    .filter((rule) => mayApply(rule, handles))
    .map((rule) => ({
      selector: rule.selector,
      layered: isLayered(rule),
      when: "now",
      declarations: rule.declarations,
    }));
}

/** The classes that a selector names, without their escapes. */
export const classesIn = ({ selector }: AppliedRule) =>
  [...selector.matchAll(/\.((?:\\[\da-f]{2} |\\.|[\w-])+)/g)].map(([, name = ""]) =>
    name.replace(
      /\\([\da-f]{2}) |\\(.)/g,
      (_, code, character) => character ?? String.fromCharCode(Number.parseInt(code, 16)),
    ),
  );

/** Such a rule loses to any class, unless layers say otherwise. */
export const isForBareTags = ({ selector }: AppliedRule) =>
  !/[.#[]|(?<!:):(?!:)/.test(selector.replace(/:where\([^()]*\)/g, ""));
