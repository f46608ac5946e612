import { posix } from "node:path";
import type { ImportDeclaration, Node, Program } from "@babel/types";
import { rangeOf } from "../../sandbox/inside/markup/jsx.mjs";
import { isNode, parseScript } from "../../source/parse-script.ts";

/** The workspace is no longer shaped as a scenario expects. */
export class ScenarioMismatch extends Error {}

export type Found<T extends Node = Node> = { node: T; ancestors: Node[] };
export type Splice = { start: number; end: number; text: string };

/** Holds a parsed TypeScript file of the workspace. */
export class SourceFile {
  readonly path: string;
  readonly text: string;
  readonly program: Program;
  readonly newline: string;
  readonly #nodes: Found[];

  constructor(path: string, text: string) {
    this.path = path;
    this.text = text;
    this.newline = text.includes("\r\n") ? "\r\n" : "\n";
    try {
      this.program = parseScript(text, path);
    } catch (cause) {
      throw new ScenarioMismatch(`${path} does not parse`, { cause });
    }
    this.#nodes = [...walk(this.program, [])];
  }

  findOne<T extends Node["type"]>(type: T, test: (node: Extract<Node, { type: T }>) => boolean) {
    const [found, ...others] = this.#nodes
      .filter((entry): entry is Found<Extract<Node, { type: T }>> => entry.node.type === type)
      .filter(({ node }) => test(node));
    if (!found || others.length > 0) throw new ScenarioMismatch(`${this.path} has no single ${type} to anchor on`);
    return found;
  }

  /** Tells whether the code, imports aside, mentions an identifier. Text, strings and comments do not count. */
  uses(name: string): boolean {
    return this.#nodes.some(({ node, ancestors }) => isNamed(node, name) && ancestors[1]?.type !== "ImportDeclaration");
  }

  get imports(): ImportDeclaration[] {
    return this.program.body.filter((statement) => statement.type === "ImportDeclaration");
  }

  importOf(name: string): ImportDeclaration | undefined {
    return this.imports.find(({ specifiers }) => specifiers.some(({ local }) => local.name === name));
  }

  /** Gives the workspace path that a relative import names. */
  resolve({ source }: ImportDeclaration): string {
    return posix.join(posix.dirname(this.path), source.value);
  }

  exports(name: string): boolean {
    return this.program.body.some(
      (statement) =>
        statement.type === "ExportNamedDeclaration" &&
        (statement.specifiers.some(({ exported }) => isNamed(exported, name)) || declares(statement.declaration, name)),
    );
  }

  sourceOf(node: Node): string {
    const { start, end } = rangeOf(node);
    return this.text.slice(start, end);
  }

  /** Gives the space before a new sibling: a line break and the node's indentation, if the node starts its line. */
  separatorAt(node: Node): string {
    const { start } = rangeOf(node);
    const lead = this.text.slice(this.text.lastIndexOf("\n", start) + 1, start);
    return lead.trim() === "" ? this.newline + lead : "";
  }

  with({ start, end, text }: Splice): SourceFile {
    return new SourceFile(this.path, this.text.slice(0, start) + text + this.text.slice(end));
  }
}

export function isNamed(node: Node | null | undefined, name: string): boolean {
  return (node?.type === "Identifier" || node?.type === "JSXIdentifier") && node.name === name;
}

/** Tells whether a variable called `name` has been declared by the time the found node runs. */
export function isInScope({ node, ancestors }: Found, name: string): boolean {
  return ancestors.some((scope) => {
    if ("params" in scope) return scope.params.some((parameter) => isNamed(parameter, name));
    if (scope.type !== "BlockStatement") return false;
    return scope.body.some((statement) => rangeOf(statement).end <= rangeOf(node).start && declares(statement, name));
  });
}

function declares(node: Node | null | undefined, name: string): boolean {
  if (node?.type === "VariableDeclaration") return node.declarations.some(({ id }) => isNamed(id, name));
  return !!node && "id" in node && isNamed(node.id, name);
}

function* walk(node: Node, ancestors: Node[]): Generator<Found> {
  yield { node, ancestors };
  const path = [...ancestors, node];
  for (const child of Object.values(node).flat()) {
    if (isNode(child)) yield* walk(child, path);
  }
}
