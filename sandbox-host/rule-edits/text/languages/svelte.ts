import { type AST, parse } from "svelte/compiler";
import { attributeValue } from "../../../sandbox/inside/markup/elements.mjs";
import type { Tag } from "../names.ts";
import { inset, type TextContext, type TextSpan } from "../span.ts";
import { htmlText } from "../syntax/entities.ts";
import { attributeScope, attributeSpans, hidesContent, insideElement } from "./elements.ts";
import { expressionSpans, scriptBlockSpans } from "./script.ts";

/** Svelte's parser rejects Sass and Less, which a preprocessor would have turned into CSS. */
const PREPROCESSED_STYLE = /^<style\b[^<>]*\blang=[\s\S]*?(?:<\/style>|$(?![\s\S]))/gm;

const partsOf = ({ value }: AST.Attribute) => (value === true ? [] : [value].flat());

export function extractSpans(source: string): TextSpan[] {
  function ofFragments(fragments: (AST.Fragment | null | undefined)[], where: TextContext): TextSpan[] {
    return fragments.flatMap((fragment) => fragment?.nodes.flatMap((node) => ofNode(node, where)) ?? []);
  }

  function ofNode(node: AST.Fragment["nodes"][number], where: TextContext): TextSpan[] {
    switch (node.type) {
      case "Text":
        return [{ start: node.start, end: node.end, syntaxes: [htmlText], where }];
      case "ExpressionTag":
        return expressionSpans(source, inset(node, 1), { usage: "rendered", where });
      case "IfBlock":
        return ofFragments([node.consequent, node.alternate], where);
      case "EachBlock":
        return ofFragments([node.body, node.fallback], where);
      case "AwaitBlock":
        return ofFragments([node.pending, node.then, node.catch], where);
      case "KeyBlock":
        return ofFragments([node.fragment], where);
      case "SnippetBlock":
        return ofFragments([node.body], where);
      default:
        return "attributes" in node ? ofElement(node, insideElement(where, node.name)) : [];
    }
  }

  function ofElement(element: AST.ElementLike, where: TextContext): TextSpan[] {
    const attributes = element.attributes.filter((attribute) => attribute.type === "Attribute");
    const literal = (attribute: AST.Attribute) => partsOf(attribute).find((part) => part.type === "Text")?.data;
    const tag = {
      name: element.name,
      attributes: attributes.map((each) => ({ name: each.name, literal: literal(each) })),
    };
    return attributes
      .flatMap((attribute) => ofAttribute(tag, attribute, where))
      .concat(hidesContent(element.name) ? [] : ofFragments([element.fragment], where));
  }

  function ofAttribute(tag: Tag, attribute: AST.Attribute, where: TextContext): TextSpan[] {
    const value = attributeValue(source, attribute);
    if (!value) return [];
    const scope = attributeScope(tag, attribute.name, where);
    const parts = partsOf(attribute);
    const literals = parts.filter((part) => part.type === "Text").map(({ start, end }) => ({ start, end }));
    return [
      ...attributeSpans(source, value, scope, literals),
      ...parts.flatMap((part) => (part.type === "Text" ? [] : expressionSpans(source, inset(part, 1), scope))),
    ];
  }

  function ofScript(script: AST.Script): TextSpan[] {
    const start = source.indexOf(">", script.attributes.at(-1)?.end ?? script.start) + 1;
    return scriptBlockSpans(source, { start, end: source.lastIndexOf("</script", script.end - 1) });
  }

  const withoutStyles = source.replace(PREPROCESSED_STYLE, (style) => " ".repeat(style.length));
  const { fragment, instance, module } = parse(withoutStyles, { modern: true });
  // A blanked style block is part of a text node, but not of the text.
  const markup = ofFragments([fragment], {}).filter(({ start, end }) =>
    source.startsWith(withoutStyles.slice(start, end), start),
  );
  return markup.concat([module, instance].flatMap((script) => (script ? ofScript(script) : [])));
}
