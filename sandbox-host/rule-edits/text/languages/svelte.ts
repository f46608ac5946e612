import { type AST, parse } from "svelte/compiler";
import { attributeValue } from "../../../sandbox/inside/markup/elements.mjs";
import type { Tag } from "../names.ts";
import { inset, type Passage, type Whereabouts } from "../passage.ts";
import { htmlText } from "../syntax/entities.ts";
import { attributePassages, attributeScope, hidesContent, insideElement } from "./elements.ts";
import { expressionPassages, scriptBlockPassages } from "./script.ts";

/** Svelte's parser rejects Sass and Less, which a preprocessor would have turned into CSS. */
const PREPROCESSED_STYLE = /^<style\b[^<>]*\blang=[\s\S]*?(?:<\/style>|$(?![\s\S]))/gm;

const partsOf = ({ value }: AST.Attribute) => (value === true ? [] : [value].flat());

export function passagesOf(source: string): Passage[] {
  function ofFragments(fragments: (AST.Fragment | null | undefined)[], where: Whereabouts): Passage[] {
    return fragments.flatMap((fragment) => fragment?.nodes.flatMap((node) => ofNode(node, where)) ?? []);
  }

  function ofNode(node: AST.Fragment["nodes"][number], where: Whereabouts): Passage[] {
    switch (node.type) {
      case "Text":
        return [{ start: node.start, end: node.end, syntaxes: [htmlText], where }];
      case "ExpressionTag":
        return expressionPassages(source, inset(node, 1), { usage: "rendered", where });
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

  function ofElement(element: AST.ElementLike, where: Whereabouts): Passage[] {
    const attributes = element.attributes.filter((attribute) => attribute.type === "Attribute");
    const literal = (attribute: AST.Attribute) => partsOf(attribute).find((part) => part.type === "Text")?.data;
    const tag = { name: element.name, attributes: attributes.map((each) => ({ name: each.name, literal: literal(each) })) };
    return attributes
      .flatMap((attribute) => ofAttribute(tag, attribute, where))
      .concat(hidesContent(element.name) ? [] : ofFragments([element.fragment], where));
  }

  function ofAttribute(tag: Tag, attribute: AST.Attribute, where: Whereabouts): Passage[] {
    const value = attributeValue(source, attribute);
    if (!value) return [];
    const scope = attributeScope(tag, attribute.name, where);
    const parts = partsOf(attribute);
    const literals = parts.filter((part) => part.type === "Text").map(({ start, end }) => ({ start, end }));
    return [
      ...attributePassages(source, value, scope, literals),
      ...parts.flatMap((part) => (part.type === "Text" ? [] : expressionPassages(source, inset(part, 1), scope))),
    ];
  }

  function ofScript(script: AST.Script): Passage[] {
    const start = source.indexOf(">", script.attributes.at(-1)?.end ?? script.start) + 1;
    return scriptBlockPassages(source, { start, end: source.lastIndexOf("</script", script.end - 1) });
  }

  const withoutStyles = source.replace(PREPROCESSED_STYLE, (style) => " ".repeat(style.length));
  const { fragment, instance, module } = parse(withoutStyles, { modern: true });
  // A blanked style block is part of a text node, but not of the text.
  const markup = ofFragments([fragment], {}).filter(({ start, end }) =>
    source.startsWith(withoutStyles.slice(start, end), start),
  );
  return markup.concat([module, instance].flatMap((script) => (script ? ofScript(script) : [])));
}
