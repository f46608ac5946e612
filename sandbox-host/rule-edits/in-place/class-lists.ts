import type { Node } from "@babel/types";
import { rangeOf } from "../../sandbox/inside/markup/jsx.mjs";
import { inset, type Range, rangesOf } from "../text/span.ts";
import { classAttribute, type MarkupElement, textOf } from "./elements.ts";

/** A class list is a run of class names in the source. Unless it applies `always`, it depends on some condition. */
export type ClassList = Range & { always: boolean; names: (Range & { name: string })[] };

const CLASS_HELPERS = /^(?:cn|cx|clsx|classnames|twMerge|twJoin)$/i;

export function classLists(source: string, element: MarkupElement): ClassList[] {
  const list = (range: Range, always: boolean): ClassList => ({
    ...range,
    always,
    names: rangesOf(/\S+/g, source, range).map((each) => ({ ...each, name: textOf(source, each) })),
  });

  function ofNode(node: Node | null, always: boolean): ClassList[] {
    const sometimes = (...nodes: Node[]) => nodes.flatMap((each) => ofNode(each, false));
    switch (node?.type) {
      case "StringLiteral":
        return [list(inset(rangeOf(node), 1), always)];
      case "TemplateLiteral": {
        const parts = node.quasis.map((quasi, index) => {
          const part = list(rangeOf(quasi), always);
          // A word that touches a `${}` is only a piece of a name.
          const names = part.names.filter(
            ({ start, end }) => (index === 0 || start > part.start) && (quasi.tail || end < part.end),
          );
          return { ...part, names };
        });
        return [...parts.filter(({ names }) => names.length > 0), ...sometimes(...node.expressions)];
      }
      case "CallExpression":
        return node.callee.type === "Identifier" && CLASS_HELPERS.test(node.callee.name)
          ? node.arguments.flatMap((argument) => ofNode(argument, always))
          : [];
      case "ArrayExpression":
        return node.elements.flatMap((item) => ofNode(item, always));
      case "ConditionalExpression":
        return sometimes(node.consequent, node.alternate);
      case "LogicalExpression":
        return sometimes(node.right);
      case "ObjectExpression":
        return sometimes(...node.properties.flatMap((property) => ("key" in property ? [property.key] : [])));
      default:
        return [];
    }
  }

  const attribute = classAttribute(element);
  return attribute?.value ? [list(attribute.value, true)] : ofNode(attribute?.expression ?? null, true);
}

export const fixedClasses = (source: string, element: MarkupElement) =>
  classLists(source, element).flatMap(({ always, names }) => (always ? names.map(({ name }) => name) : []));
