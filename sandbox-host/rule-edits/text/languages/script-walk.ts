import type { Node, StringLiteral, TemplateLiteral } from "@babel/types";
import { rangeOf } from "../../../sandbox/inside/markup/jsx.mjs";
import { isNode } from "../../../source/parse-script.ts";
import { isVisible } from "../prose.ts";
import { between, inset, type TextSpan } from "../span.ts";
import { JSX_FILLER, jsxAttribute, jsxText } from "../syntax/entities.ts";
import type { Syntax } from "../syntax/syntax.ts";
import type { Scope } from "./elements.ts";
import { scopeOfChild } from "./script-scope.ts";

const WHOLE_FILLER = new RegExp(`^${JSX_FILLER}$`, "u");
const MARKUP = /<\/[a-z][\w-]*>|<!doctype|<[a-z][\w-]*\s+[\w-]+=/i;

/** Finds the visible text in a Babel syntax tree. */
export function walkScript(root: Node, source: string, rootScope: Scope, stringSyntax: (quote?: string) => Syntax) {
  const spans: TextSpan[] = [];

  function visitString(node: StringLiteral | TemplateLiteral, parent: Node | undefined, scope: Scope) {
    const { usage, where } = scope;
    const outer = rangeOf(node);
    const inner = inset(outer, 1);
    const quote = source.charAt(outer.start);
    const syntaxes = [parent?.type === "JSXAttribute" ? jsxAttribute(quote) : stringSyntax(quote)];
    const parts = node.type === "StringLiteral" ? [inner] : node.quasis.map(rangeOf);
    const value = node.type === "StringLiteral" ? node.value : node.quasis.map((part) => part.value.cooked).join("0");
    const isAngular = scope.isComponentMetadata && where.role === "template";
    const mayBeMarkup = usage === "unknown" || usage === "labelled";

    if (usage === "compared") {
      if (parts.length === 1) spans.push({ ...inner, syntaxes, where, kind: "compared" });
    } else if (isAngular || (mayBeMarkup && MARKUP.test(source.slice(inner.start, inner.end)))) {
      const holes = between(inner, parts);
      spans.push({ ...inner, syntaxes, where, markup: { language: isAngular ? "angular" : "html", holes } });
    } else if (isVisible(value, usage)) {
      const kind = usage === "rendered" ? undefined : "data";
      for (const part of parts) spans.push({ ...part, syntaxes, where, kind });
    }
  }

  function isJsxText(node: Node): boolean {
    if (node.type !== "JSXExpressionContainer") return node.type === "JSXText";
    const { start, end } = rangeOf(node);
    return node.expression.type === "StringLiteral" && WHOLE_FILLER.test(source.slice(start, end));
  }

  function visitJsxText(node: Node, { usage, where }: Scope) {
    if (usage === "sealed") return;
    const range = rangeOf(node);
    const previous = spans.at(-1);
    if (previous?.syntaxes[0] === jsxText && previous.end === range.start) previous.end = range.end;
    else spans.push({ ...range, syntaxes: [jsxText], where });
  }

  function visit(node: Node, parent: Node | undefined, scope: Scope) {
    if (node.type === "StringLiteral" || node.type === "TemplateLiteral") visitString(node, parent, scope);
    for (const [field, value] of Object.entries(node)) {
      const children: unknown[] = Array.isArray(value) ? value : [value];
      children.forEach((child, position) => {
        if (!isNode(child)) return;
        const childScope = scopeOfChild(node, field, position, scope);
        if (field === "children" && isJsxText(child)) visitJsxText(child, childScope);
        else visit(child, node, childScope);
      });
    }
  }

  visit(root, undefined, rootScope);
  return spans;
}
