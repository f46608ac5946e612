import { type ChildNode, type Container, parse } from "postcss";
import selectorParser, { type Node as SelectorPart } from "postcss-selector-parser";
import type { AppliedRule } from "../../../worker/protocol/api/elements.ts";
import type { TextFile } from "../../source/files.ts";
import type { Range } from "../text/span.ts";
import { textOf } from "./elements.ts";
import type { Declaration } from "./properties.ts";

/**
 * `within` names the at-rules around a rule, with "&" for each outer rule. An at-rule has an empty selector.
 * `start` is just after the opening brace.
 */
export type Rule = { file: TextFile; selector: string; within: string[]; start: number; declarations: Declaration[] };

/** Reads the rules in a range of a file. CSS that does not parse has none. */
export function readRules(file: TextFile, range: Range = { start: 0, end: file.content.length }): Rule[] {
  // Leading spaces make PostCSS's offsets those of the whole file.
  const css = " ".repeat(range.start) + textOf(file.content, range).replace(/^\ufeff/, " ");
  const startOf = (node: ChildNode) => node.source?.start?.offset ?? 0;
  const endOf = (node: ChildNode) => node.source?.end?.offset ?? 0;
  const declarationsIn = ({ nodes = [] }: Container): Declaration[] =>
    nodes
      .filter((node) => node.type === "decl")
      .map((node) => ({
        property: node.prop.toLowerCase(),
        value: node.important ? `${node.value} !important` : node.value,
        start: startOf(node),
        end: startOf(node) + css.slice(startOf(node), endOf(node)).replace(/;$/, "").trimEnd().length,
      }));

  function ofNode(node: ChildNode, outer: string[]): Rule[] {
    if (node.type === "decl" || node.type === "comment" || !node.nodes) return [];
    if (node.type === "atrule" && (node.name.endsWith("keyframes") || node.params === "print")) return [];
    const inner = [...outer, node.type === "rule" ? "&" : node.name];
    const selector = node.type === "rule" ? node.selector : "";
    const start = css.indexOf("{", startOf(node) + selector.length) + 1;
    const rule = { file, selector, within: selector ? outer : inner, start, declarations: declarationsIn(node) };
    return [rule, ...node.nodes.flatMap((child) => ofNode(child, inner))];
  }
  try {
    // PostCSS would otherwise read whichever file a comment in the project's CSS names as its source map.
    return parse(css, { map: false }).nodes.flatMap((node) => ofNode(node, []));
  } catch {
    return [];
  }
}

/** A selector can match an element by these, such as `p`, `.lead`, `#intro` and `[href]`. */
export type SimpleSelectors = Set<string>;

/** Splits a selector list into its selectors, and each of those into its parts. */
function parseSelectors(list: string): SelectorPart[][] {
  try {
    return list
      ? selectorParser()
          .astSync(list, { lossless: false })
          .nodes.map(({ nodes }) => nodes)
      : [];
  } catch {
    return [];
  }
}

function simpleSelectorOf(part: SelectorPart): string | undefined {
  if (part.type === "class") return `.${part.value}`;
  if (part.type === "id") return `#${part.value}`;
  if (part.type === "attribute") return `[${part.attribute}]`;
  return part.type === "tag" ? part.value.toLowerCase() : undefined;
}

/** Tells whether a rule could match the element at rest. Its ancestors are not known, so they are taken to match. */
const mayApply = ({ selector }: Rule, own: SimpleSelectors) =>
  parseSelectors(selector).some((parts) =>
    parts.slice(parts.findLastIndex(({ type }) => type === "combinator") + 1).every((part) => {
      if (part.type === "pseudo") return !/^:(?::|hover|active|focus|before|after|root)/.test(part.value);
      const simple = simpleSelectorOf(part);
      return simple ? own.has(simple) : part.type !== "nesting";
    }),
  );

/** Gives a rule's selector if that is one tag, class or id and no more. */
export function soleSelector({ selector }: Rule): string | undefined {
  const [part, ...others] = parseSelectors(selector).flat();
  return part && others.length === 0 ? simpleSelectorOf(part) : undefined;
}

/** Gives the rules that the page saw on an element, or else all of the project's own that might apply. */
export function rulesApplying(
  rules: Rule[],
  own: SimpleSelectors,
  seen: readonly AppliedRule[] | undefined,
): AppliedRule[] {
  const isLayered = ({ within }: Rule) => within.includes("layer");
  // Tailwind 3 compiles its layers away, and puts their rules before its utilities.
  const layered = new Set(rules.filter(isLayered).map(({ selector }) => selector));
  if (seen) return seen.map((rule) => ({ ...rule, layered: rule.layered || layered.has(rule.selector) }));
  return rules
    .filter((rule) => mayApply(rule, own))
    .map((rule) => ({
      selector: rule.selector,
      layered: isLayered(rule),
      when: "now",
      declarations: rule.declarations,
    }));
}

/** Lists the classes that a selector names, without their escapes. */
export const classesIn = ({ selector }: AppliedRule) =>
  [...selector.matchAll(/\.((?:\\[\da-f]{2} |\\.|[\w-])+)/g)].map(([, name = ""]) =>
    name.replace(
      /\\([\da-f]{2}) |\\(.)/g,
      (_, code, character) => character ?? String.fromCharCode(Number.parseInt(code, 16)),
    ),
  );

/** A rule that names only tags loses to any class, unless layers say otherwise. */
export const isForBareTags = ({ selector }: AppliedRule) =>
  !/[.#[]|(?<!:):(?!:)/.test(selector.replace(/:where\([^()]*\)/g, ""));
