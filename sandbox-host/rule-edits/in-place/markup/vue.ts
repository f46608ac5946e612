import { basename } from "node:path";
import { attributeValue } from "../../text/languages/elements.ts";
import { parseComponent, rangeOf, type TemplateNode } from "../../text/languages/vue.ts";
import { pascalCase, type Written } from "./written.ts";

export function elementsOf(source: string, path: string): Written[] {
  function ofNode(node: TemplateNode, isRepeated: boolean): Written[] {
    if (!("tag" in node)) return [];
    const attributes = node.props.map((prop) => ({
      ...rangeOf(prop),
      name: "value" in prop ? prop.name : `${prop.name}:${prop.arg?.loc.source ?? ""}`,
      value: "value" in prop ? attributeValue(source, rangeOf(prop)) : undefined,
    }));
    const range = rangeOf(node);
    const attributesEnd = attributes.at(-1)?.end ?? range.start + 1 + node.tag.length;
    const inList = isRepeated || attributes.some(({ name }) => name === "for:");
    const element: Written = {
      ...range,
      language: "vue",
      name: node.tag,
      isComponent: node.tagType === 1,
      attributes,
      attributesEnd,
      tagEnd: source.indexOf(">", attributesEnd) + 1,
      // Vue merges a handed-down class or style with the element's own.
      hasSpread: false,
      owner: pascalCase(basename(path, ".vue")),
      inList,
    };
    return [element, ...node.children.flatMap((child) => ofNode(child, inList))];
  }
  return (parseComponent(source).template?.ast?.children ?? []).flatMap((node) => ofNode(node, false));
}
