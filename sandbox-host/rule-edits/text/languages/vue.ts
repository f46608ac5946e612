import { parse, parseCache, type SFCTemplateBlock } from "@vue/compiler-sfc";
import type { Tag } from "../names.ts";
import { inset, type Passage, type Whereabouts } from "../passage.ts";
import { htmlText } from "../syntax/entities.ts";
import { attributePassages, attributeScope, attributeValue, hidesContent, insideElement } from "./elements.ts";
import { expressionPassages, scriptBlockPassages } from "./script.ts";

export type TemplateNode = NonNullable<SFCTemplateBlock["ast"]>["children"][number];
type Element = Extract<TemplateNode, { tag: string }>;

export const rangeOf = ({ loc }: Pick<TemplateNode, "loc">) => ({ start: loc.start.offset, end: loc.end.offset });

export function parseComponent(source: string) {
  const { descriptor, errors } = parse(source, { sourceMap: false });
  // The compiler would otherwise keep hundreds of users' files in memory.
  parseCache.clear();
  if (errors[0]) throw errors[0];
  return descriptor;
}

export function passagesOf(source: string): Passage[] {
  function ofNode(node: TemplateNode, where: Whereabouts): Passage[] {
    if ("tag" in node) return ofElement(node, insideElement(where, node.tag));
    if (!("content" in node) || node.loc.source.startsWith("<!--")) return [];
    if (typeof node.content === "string") return [{ ...rangeOf(node), syntaxes: [htmlText], where }];
    return expressionPassages(source, inset(rangeOf(node), 2), { usage: "rendered", where });
  }

  function ofElement(element: Element, where: Whereabouts): Passage[] {
    const plain = element.props.filter((prop) => "value" in prop);
    const tag: Tag = {
      name: element.tag,
      attribute: (name) => plain.find((prop) => prop.name === name)?.value?.content,
    };
    const props = element.props.flatMap((prop) => {
      const value = attributeValue(source, rangeOf(prop));
      if (!value) return [];
      if ("value" in prop) return attributePassages(source, value, attributeScope(tag, prop.name, where));
      if (prop.name === "text") return expressionPassages(source, value, { usage: "rendered", where });
      const bound = prop.name === "bind" && prop.arg?.loc.source;
      return expressionPassages(source, value, bound ? attributeScope(tag, bound, where) : { usage: "code", where });
    });
    return props.concat(hidesContent(element.tag) ? [] : element.children.flatMap((child) => ofNode(child, where)));
  }

  const { template, script, scriptSetup } = parseComponent(source);
  const nodes = (template?.lang ?? "html") === "html" ? (template?.ast?.children ?? []) : [];
  return [
    ...nodes.flatMap((node) => ofNode(node, {})),
    ...[script, scriptSetup].flatMap((block) =>
      block ? scriptBlockPassages(source, rangeOf(block), block.lang ?? "js") : [],
    ),
  ];
}
