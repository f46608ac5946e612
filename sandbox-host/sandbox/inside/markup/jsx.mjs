// The trees of Babel and of Vite's own parser have the same shape in all that is read here.
/** @import { JSXOpeningElement, Node } from "@babel/types" */
/** @import { Attribute, MarkupElement, MarkupNode } from "./model.ts" */

/**
 * With `expectsBody`, the next function is a component's body. Any other function may be called many times.
 * @typedef {Pick<MarkupElement, "owner" | "inList"> & { expectsBody?: boolean }} Context
 */

const LOOP_METHOD = /^(?:map|flatMap|from|forEach|fill)$/;
const LOOP_STATEMENT = /^(?:For\w*|While|DoWhile)Statement$/;
const MOUNT_METHOD = /^(?:render|hydrate|hydrateRoot)$/;

/** @param {Node} node */
export const rangeOf = (node) => ({ start: node.start ?? 0, end: node.end ?? 0 });

/** @param {JSXOpeningElement["name"]} node @returns {string} */
function jsxName(node) {
  if (node.type === "JSXMemberExpression") return `${jsxName(node.object)}.${node.property.name}`;
  return node.type === "JSXIdentifier" ? node.name : `${node.namespace.name}:${node.name.name}`;
}

/** @param {JSXOpeningElement} opening @returns {Attribute[]} */
export const jsxAttributes = ({ attributes }) =>
  attributes.flatMap((node) => {
    if (node.type !== "JSXAttribute") return [];
    const { value } = node;
    const attribute = { ...rangeOf(node), name: jsxName(node.name) };
    if (value?.type === "JSXExpressionContainer") return { ...attribute, expression: value.expression };
    if (!value || !("value" in value)) return attribute;
    const { start, end } = rangeOf(value);
    return { ...attribute, value: { start: start + 1, end: end - 1 }, literal: value.value };
  });

/** Gives the last name in an expression, such as `map` in `items.map`. @param {Node | null | undefined} node @returns {string} */
export function nameOf(node) {
  if (node?.type === "Identifier" || node?.type === "JSXIdentifier") return node.name;
  if (node?.type === "StringLiteral") return node.value;
  if (node?.type === "Import") return "import";
  return node && "property" in node && node.type !== "MetaProperty" ? nameOf(node.property) : "";
}

/** @param {Node} node @param {Context} outer @returns {Context} */
function contextInside(node, outer) {
  const declared = "id" in node ? nameOf(node.id) : "";
  if (/^[A-Z]/.test(declared)) return { owner: declared, inList: false, expectsBody: !("params" in node) };
  if (node.type === "ExportDefaultDeclaration") return { ...outer, expectsBody: true };
  const callee = "callee" in node ? nameOf(node.callee) : "";
  const key = "key" in node ? nameOf(node.key) : "";
  if (MOUNT_METHOD.test(callee))
    return { ...outer, inList: outer.owner !== undefined && outer.inList, expectsBody: true };
  if (callee === "useMemo" || /^[cC]omponent$/.test(key)) return { ...outer, expectsBody: true };
  if ("params" in node) {
    const isBody = node.type === "ClassMethod" ? key === "render" : outer.expectsBody;
    return { ...outer, inList: outer.inList || !isBody, expectsBody: false };
  }
  // An element in a module's variable can be put anywhere.
  const isInVariable = node.type === "VariableDeclarator" && !outer.owner && /^JSX/.test(node.init?.type ?? "");
  return isInVariable || LOOP_STATEMENT.test(node.type) || LOOP_METHOD.test(callee)
    ? { ...outer, inList: true }
    : outer;
}

/** @param {import("@babel/types").JSXElement} node @param {Context} context @returns {MarkupElement} */
function convert(node, { owner, inList }) {
  const opening = node.openingElement;
  const name = jsxName(opening.name);
  const nameEnd = rangeOf(opening.typeArguments ?? opening.typeParameters ?? opening.name).end;
  const attributesEnd = opening.attributes.at(-1)?.end ?? nameEnd;
  const offsets = { ...rangeOf(node), nameEnd, attributesEnd, tagEnd: rangeOf(opening).end };
  const hasSpread = opening.attributes.some(({ type }) => type === "JSXSpreadAttribute");
  const traits = { isComponent: /^[A-Z]|\./.test(name), hasSpread, owner, inList };
  const attributes = jsxAttributes(opening);
  const texts = node.children.filter(({ type }) => type === "JSXText");
  /** @type {MarkupNode[]} */
  const children = texts.map((text) => ({ kind: "text", ...rangeOf(text) }));
  return { kind: "element", language: "jsx", name, attributes, children, ...offsets, ...traits };
}

/** @param {Node} program */
export function readJsx(program) {
  /** @param {Node} node @param {Context} context @param {MarkupNode[]} siblings */
  function visit(node, context, siblings) {
    const element = node.type === "JSXElement" ? convert(node, context) : undefined;
    if (element) siblings.push(element);
    const inner = contextInside(node, context);
    const children = element?.children ?? siblings;
    for (const value of Object.values(node)) {
      if (Array.isArray(value)) for (const child of value) child?.type && visit(child, inner, children);
      else if (value?.type) visit(value, inner, children);
    }
    return siblings;
  }
  return visit(program, { inList: false }, []);
}
