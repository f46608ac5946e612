// Each edit finds exactly one anchor in the syntax tree, or throws ScenarioMismatch. None looks at visible text.

import type { JSXElement, Node } from "@babel/types";
import { rangeOf } from "../../sandbox/inside/markup/jsx.mjs";
import { isInScope, isNamed, ScenarioMismatch, type SourceFile, type Splice } from "./source-file.ts";

/** An edit puts `name`, a component or function that the scenario adds, to use in a file. */
export type Edit = (file: SourceFile, name: string) => Splice;

/** `props` names the anchor's props that the new element takes too, as they are written there. */
export function insertBefore(anchor: string, props: string[] = []): Edit {
  return (file, name) => {
    const node = findChildElement(file, anchor);
    return insertAt(rangeOf(node).start, render(file, name, props, node) + file.separatorAt(node));
  };
}

export function insertAfter(anchor: string, props: string[] = []): Edit {
  return (file, name) => {
    const node = findChildElement(file, anchor);
    return insertAt(rangeOf(node).end, file.separatorAt(node) + render(file, name, props, node));
  };
}

export function replaceElement(anchor: string, props: string[] = []): Edit {
  return (file, name) => {
    const { node } = findElement(file, anchor);
    // Props or children that someone has added since would be lost.
    if (node.children.length > 0 || node.openingElement.attributes.length > props.length) {
      throw new ScenarioMismatch(`<${anchor}> has been customised`);
    }
    return { ...rangeOf(node), text: render(file, name, props, node) };
  };
}

/** Turns `const x = callee(…)` into `const x = name(callee(…))`. */
export function wrapCallInHook(callee: string): Edit {
  return (file, name) => {
    const { call } = findHookSite(file, callee);
    return { ...rangeOf(call), text: `${name}(${file.sourceOf(call)})` };
  };
}

/** Adds `name(x)` after `const x = callee(…)`. */
export function passResultToHook(callee: string): Edit {
  return (file, name) => {
    const { statement, variable } = findHookSite(file, callee);
    const semicolon = file.sourceOf(statement).endsWith(";") ? ";" : "";
    const separator = file.separatorAt(statement) || file.newline;
    return insertAt(rangeOf(statement).end, `${separator}${name}(${variable})${semicolon}`);
  };
}

/** Adds `...name(…variables)` to the end of the array literal that is assigned to `array`. */
export function spreadIntoArray(array: string, variables: string[]): Edit {
  return (file, name) => {
    const found = file.findOne("VariableDeclarator", ({ id }) => isNamed(id, array));
    const last = found.node.init?.type === "ArrayExpression" ? found.node.init.elements.at(-1) : undefined;
    if (!last || !variables.every((variable) => isInScope(found, variable)))
      throw new ScenarioMismatch(`${array} has been reshaped`);
    return insertAt(rangeOf(last).end, `,${file.separatorAt(last) || " "}...${name}(${variables.join(", ")})`);
  };
}

const insertAt = (position: number, text: string): Splice => ({ start: position, end: position, text });

function findElement(file: SourceFile, name: string) {
  return file.findOne("JSXElement", ({ openingElement }) => isNamed(openingElement.name, name));
}

/** Only a direct child of another element can be given a sibling. */
function findChildElement(file: SourceFile, name: string): JSXElement {
  const { node, ancestors } = findElement(file, name);
  const parent = ancestors.at(-1)?.type;
  if (parent !== "JSXElement" && parent !== "JSXFragment")
    throw new ScenarioMismatch(`<${name}> cannot take a sibling`);
  return node;
}

function render(file: SourceFile, name: string, props: string[], anchor: JSXElement): string {
  const copied = props.map((prop) => {
    const attribute = anchor.openingElement.attributes.find(
      (each) => each.type === "JSXAttribute" && isNamed(each.name, prop),
    );
    if (!attribute) throw new ScenarioMismatch(`The anchor of <${name}> has no ${prop} prop`);
    return file.sourceOf(attribute);
  });
  return `<${[name, ...copied].join(" ")} />`;
}

/** Finds `const x = callee(…)` where React allows a hook: directly in a component, ahead of any early return. */
function findHookSite(file: SourceFile, callee: string) {
  const { node: call, ancestors } = file.findOne("CallExpression", (node) => isNamed(node.callee, callee));
  const [declarator, statement, body, owner, holder] = ancestors.toReversed();
  if (
    declarator?.type !== "VariableDeclarator" ||
    declarator.id.type !== "Identifier" ||
    statement?.type !== "VariableDeclaration" ||
    body?.type !== "BlockStatement" ||
    !isComponent(owner?.type === "ArrowFunctionExpression" ? holder : owner) ||
    !body.body.slice(0, body.body.indexOf(statement)).every(cannotReturn)
  ) {
    throw new ScenarioMismatch(`A hook cannot go where ${callee} is called`);
  }
  return { call, statement, variable: declarator.id.name };
}

function isComponent(node: Node | undefined): boolean {
  return !!node && "id" in node && node.id?.type === "Identifier" && /^[A-Z]/.test(node.id.name);
}

function cannotReturn({ type }: Node): boolean {
  return type === "VariableDeclaration" || type === "ExpressionStatement" || type === "FunctionDeclaration";
}
