import { parse } from "@babel/parser";
import type { Node } from "@babel/types";
import { dialectOf, isNode, optionsFor } from "../../source/parse-script.ts";
import type { Span } from "./changed-file.ts";
import type { Token } from "./token-diff.ts";

const ONLY_A_TYPE =
  /^(TS(TypeAnnotation|TypeParameter\w+|InterfaceDeclaration|TypeAliasDeclaration|DeclareFunction|DeclareMethod)|Type(Annotation|Alias))$/;
/** For each kind of node, the fields that declare names, and those through which a pattern goes on. */
const DECLARES =
  /^(VariableDeclarator id|(Function|Class)Declaration id|Import\w*Specifier local|\w+ params|CatchClause param)$/;
const PATTERN_PART =
  /^(ObjectPattern properties|ArrayPattern elements|ObjectProperty value|AssignmentPattern left|RestElement argument)$/;

/** `label` is Babel's name for its kind, such as "name", "string" or "throw". */
export type ScriptToken = Token & { label: string };

export const spanOf = ({ start, end }: Node): Span => ({ start: start ?? 0, end: end ?? 0 });

export const childrenOf = (node: Node) =>
  Object.entries(node).flatMap(([field, value]) =>
    [value]
      .flat()
      .filter(isNode)
      .map((child) => ({ field, child })),
  );

export const isOnlyAType = (node: Node) =>
  ONLY_A_TYPE.test(node.type) ||
  ("importKind" in node && node.importKind === "type") ||
  ("exportKind" in node && node.exportKind === "type");

/** A script's tokens without its comments and types, which never run, and the names that it declares. */
export function readScript(source: string, path: string) {
  const { program, tokens: all } = parse(source, { ...optionsFor(dialectOf(path)), tokens: true });
  const isType = new Uint8Array(source.length + 1);
  const declared = new Set<string>();
  function visit(node: Node, isDeclaring: boolean) {
    const { start, end } = spanOf(node);
    if (isOnlyAType(node)) return void isType.fill(1, start, end);
    if (node.type === "TSAsExpression" || node.type === "TSSatisfiesExpression")
      isType.fill(1, spanOf(node.expression).end, end);
    if (node.type === "Identifier" && isDeclaring) declared.add(node.name);
    for (const { field, child } of childrenOf(node))
      visit(
        child,
        DECLARES.test(`${node.type} ${field}`) || (isDeclaring && PATTERN_PART.test(`${node.type} ${field}`)),
      );
  }
  visit(program, false);

  const tokens = (all ?? []).flatMap(({ start, end, loc, type: { label } }): ScriptToken[] => {
    const raw = source.slice(start, end);
    const text =
      label === "jsxText" ? raw.replace(/\s+/g, " ").trim() : label === "string" ? `"${raw.slice(1, -1)}"` : raw;
    return label === undefined || isType[start] || text === ""
      ? []
      : [{ start, end, text, label, line: loc.start.line }];
  });
  return { program, tokens, declared };
}
