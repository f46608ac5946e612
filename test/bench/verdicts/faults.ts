import { isFunction } from "@babel/types";
import { startWith } from "./syntax.ts";

const METHOD = /^(get|post|put|patch|delete)$/i;

const nameOf = ({ node, around: [parent] }) =>
  node.id?.name ?? (parent.type === "VariableDeclarator" ? parent.id.name : undefined);

/** Finds the block in which a function's name can be used. */
const scopeOf = ({ around }) => around.find(({ type }) => type === "BlockStatement" || type === "Program");

const isExported = ({ around }) => around.slice(0, 3).some(({ type }) => type === "ExportNamedDeclaration");

/** Finds the function that an expression is, or names. A prop or a state's setter is none of the app's functions. */
function resolve(functions, { file, program, around }, expression) {
  if (expression?.type !== "Identifier") return functions.find(({ node }) => node === expression);
  const named = functions.filter((each) => nameOf(each) === expression.name);
  const isImported = program.body.some(({ specifiers }) =>
    specifiers?.some(({ imported }) => imported?.name === expression.name),
  );
  if (isImported) return named.find(isExported);
  return named.find((each) => each.file === file && around.includes(scopeOf(each)));
}

/** Tells whether a node passes a function as an event's handler, or as an Express route. */
function registration(node) {
  if (node.type === "JSXAttribute" && /^on[A-Z]/.test(node.name.name))
    return { kind: "handler", what: node.name.name, expression: node.value?.expression };
  const method = node.callee?.property?.name;
  const first = node.arguments?.[0]?.value;
  if (method === "addEventListener") return { kind: "handler", what: first, expression: node.arguments[1] };
  if (METHOD.test(method) && first?.startsWith?.("/"))
    return { kind: "route", what: `${method.toUpperCase()} ${first}`, expression: node.arguments.at(-1) };
}

/** Tells by its name and file whether a function is a Next.js route, a server action or a component. */
function declaration(place) {
  const { file, program } = place;
  const what = nameOf(place) ?? "";
  if (/(^|\/)route\.[jt]s$/.test(file) && METHOD.test(what)) return { kind: "route", what };
  if (program.directives.some(({ value }) => value.value === "use server") && isExported(place))
    return { kind: "route", what: `action ${what}` };
  if (/^[A-Z]/.test(what) && /\.[jt]sx$/.test(file)) return { kind: "component", what };
}

/** Lists every component, event handler and server route, once each. */
export function entryPoints(nodes) {
  const functions = nodes.filter(({ node }) => isFunction(node));
  const roles = new Map(functions.map((place) => [place, declaration(place)]));
  for (const use of nodes) {
    const { expression, ...role } = registration(use.node) ?? {};
    const place = expression && resolve(functions, use, expression);
    if (place && !roles.get(place)) roles.set(place, role);
  }
  return functions.filter((place) => roles.get(place)).map((place) => ({ ...roles.get(place), place }));
}

/** Each message differs, so that no fault is excused as one that was seen before. */
export const faultsIn = (nodes) =>
  entryPoints(nodes).map(({ kind, what, place }, index) => ({
    kind,
    what,
    ...startWith(place, `throw new Error("Seeded fault ${index + 1}");`),
  }));
