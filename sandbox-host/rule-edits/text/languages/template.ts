import type { Attribute, MarkupElement, MarkupNode } from "../../../sandbox/inside/markup/model.ts";
import { literalOf } from "../names.ts";
import type { Range, TextContext, TextSpan } from "../span.ts";
import { htmlText } from "../syntax/entities.ts";
import { attributeScope, attributeSpans, hidesContent, insideElement } from "./elements.ts";
import { expressionSpans, scriptBlockSpans, unlessInvalid } from "./script.ts";

const JAVASCRIPT_TYPE = /^(?:|module|text\/(?:javascript|babel))$/;

/** Finds the visible text of an HTML page or a Vue template. `literalParts` leaves placeholders out of a range. */
export function templateSpans(source: string, roots: MarkupNode[], literalParts = (range: Range) => [range]) {
  function ofNode(node: MarkupNode, where: TextContext): TextSpan[] {
    if (node.kind === "element") return ofElement(node, insideElement(where, node.name));
    if (node.kind === "expression") return expressionSpans(source, node, { usage: "rendered", where });
    return literalParts(node).map(({ start, end }) => ({ start, end, syntaxes: [htmlText], where }));
  }

  function ofElement(element: MarkupElement, where: TextContext): TextSpan[] {
    const { name, attributes, children } = element;
    const code = name === "script" && JAVASCRIPT_TYPE.test(literalOf(element, "type") ?? "") && children[0];
    if (code) return unlessInvalid(() => scriptBlockSpans(source, code, "js"));
    return attributes
      .flatMap((attribute) => ofAttribute(element, attribute, where))
      .concat(hidesContent(name) ? [] : children.flatMap((child) => ofNode(child, where)));
  }

  function ofAttribute(element: MarkupElement, { name, value, code }: Attribute, where: TextContext): TextSpan[] {
    if (value) return attributeSpans(source, value, attributeScope(element, name, where), literalParts(value));
    if (!code) return [];
    const bound = /^bind:(.+)/.exec(name)?.[1];
    const usage = name === "text:" ? "rendered" : "code";
    return expressionSpans(source, code, bound ? attributeScope(element, bound, where) : { usage, where });
  }

  return roots.flatMap((node) => ofNode(node, {}));
}
