import type { JSXElement, Node } from "@babel/types";
import { isNode, parseScript } from "../../../source/parse-script.ts";
import { rangeOf } from "../../text/languages/script-walk.ts";
import { inset } from "../../text/passage.ts";
import { type Attribute, textOf, type Written } from "./written.ts";

/** With `expectsBody`, the next function is a component's own. Any other may be called many times. */
type Around = Pick<Written, "owner" | "inList"> & { expectsBody?: boolean };

const LOOPS = /^(?:map|flatMap|from|forEach|fill)$/;
const MOUNTS = /^(?:render|hydrate|hydrateRoot)$/;

function attributesOf({ openingElement }: JSXElement, source: string): Attribute[] {
  return openingElement.attributes
    .filter((attribute) => attribute.type === "JSXAttribute")
    .map(({ name, value, ...node }) => ({
      start: node.start ?? 0,
      end: node.end ?? 0,
      name: textOf(source, rangeOf(name)),
      value: value?.type === "StringLiteral" ? inset(rangeOf(value), 1) : undefined,
      expression: value?.type === "JSXExpressionContainer" ? value.expression : undefined,
    }));
}

function nameOf(node: Node | null | undefined): string {
  if (node?.type === "Identifier") return node.name;
  return node?.type === "MemberExpression" ? nameOf(node.property) : "";
}

function inside(node: Node, around: Around): Around {
  const declared = "id" in node ? nameOf(node.id) : "";
  if (/^[A-Z]/.test(declared)) return { owner: declared, inList: false, expectsBody: !("params" in node) };
  if (node.type === "ExportDefaultDeclaration") return { ...around, expectsBody: true };
  const called = "callee" in node ? nameOf(node.callee) : "";
  const key = "key" in node ? nameOf(node.key) : "";
  if (MOUNTS.test(called)) return { ...around, inList: around.owner !== undefined && around.inList, expectsBody: true };
  if (called === "useMemo" || /^[cC]omponent$/.test(key)) return { ...around, expectsBody: true };
  if ("params" in node) {
    const isBody = node.type === "ClassMethod" ? key === "render" : around.expectsBody;
    return { ...around, inList: around.inList || !isBody, expectsBody: false };
  }
  // An element in a module's variable can be put anywhere.
  const isKept = node.type === "VariableDeclarator" && !around.owner && /^JSX/.test(node.init?.type ?? "");
  const isLoop = /^(?:For\w*|While|DoWhile)Statement$/.test(node.type) || LOOPS.test(called);
  return isLoop || isKept ? { ...around, inList: true } : around;
}

export function elementsOf(source: string, path: string): Written[] {
  const elements: Written[] = [];
  function visit(node: Node, around: Around) {
    if (node.type === "JSXElement") {
      const opening = node.openingElement;
      const name = textOf(source, rangeOf(opening.name));
      const last = opening.attributes.at(-1) ?? opening.typeArguments ?? opening.typeParameters ?? opening.name;
      elements.push({
        ...rangeOf(node),
        owner: around.owner,
        inList: around.inList,
        language: "jsx",
        name,
        isComponent: /^[A-Z]|\./.test(name),
        attributes: attributesOf(node, source),
        attributesEnd: rangeOf(last).end,
        tagEnd: rangeOf(opening).end,
        hasSpread: opening.attributes.some(({ type }) => type === "JSXSpreadAttribute"),
      });
    }
    const next = inside(node, around);
    for (const child of Object.values(node).flat()) if (isNode(child)) visit(child, next);
  }
  visit(parseScript(source, path), { inList: false });
  return elements;
}
