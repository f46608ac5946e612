import type { Node } from "@babel/types";
import { asWords, type ChangedFile, type Point, piecesOf, type Span } from "./changed-file.ts";
import { countBefore } from "./count-before.ts";
import { childrenOf, readScript, type ScriptToken, spanOf } from "./script-tokens.ts";
import { Skeleton } from "./skeleton.ts";
import { type Edit, editsBetween } from "./token-diff.ts";

const FUNCTION = /^(Function(Declaration|Expression)|ArrowFunctionExpression|(Object|Class|ClassPrivate)Method)$/;
const TEXT = /^(string|jsxText|template)$/;
/** A branch handles an error if its condition names one, or if it answers with one. A refusal of a person is a rule. */
const FAILED = /!\s*\w+\.ok\b|(?<![!\w.])(\w+\??\.)?(err|errors?|isError|\w+Error)\b/;
const ANSWERS_ERROR = /\bthrow\b|[sS]tatus\w*\W{1,4}(400|404|409|413|422|5\d\d)\b|\bnotFound\(/;
/** Such a fallback stands in for a value that is missing. */
const FALLBACKS = { "||": /^(\[\]|\{\}|""|''|0|null)$/, "??": /^[^(<]*$/ };
const REFUSES_PERSON = /\b40[13]\b/;
const CAN_FAIL = /^(name|throw|new|while|for|do|this)$/;
/** The parts of a node that V8 counts apart from the rest of it. */
const BRANCHES: Record<string, string[] | undefined> = {
  IfStatement: ["consequent", "alternate"],
  ConditionalExpression: ["consequent", "alternate"],
  LogicalExpression: ["right"],
  SwitchCase: ["consequent"],
  ClassProperty: ["value"],
  ...Object.fromEntries(["For", "ForIn", "ForOf", "While", "DoWhile"].map((loop) => [`${loop}Statement`, ["body"]])),
};

type ScriptEdit = Edit<ScriptToken> & { isPlaced?: boolean };
type Around = Pick<Point, "scope" | "handlesError"> & {
  unit: Span;
  /** The line of the element in whose opening tag this is. */
  tagLine?: number | undefined;
  /** Within the value of an attribute that says where a link or a form leads, or what a field is called. */
  isAddress?: boolean;
  /** Within a statement that other files may depend on, and that is no new declaration. */
  isShared?: boolean;
};

function enter(node: Node, around: Around): Around {
  if (node.type === "JSXOpeningElement") return { ...around, tagLine: node.loc?.start.line };
  if (node.type === "JSXElement") return { ...around, tagLine: undefined };
  if (node.type === "JSXAttribute")
    return { ...around, isAddress: /^(href|to|action|name)$/.test(`${node.name.name}`) };
  if (!FUNCTION.test(node.type) || !("body" in node) || !node.body || Array.isArray(node.body)) return around;
  const first = node.body.type === "BlockStatement" ? (node.body.body[0] ?? node.body) : node.body;
  return { ...around, scope: "function", unit: spanOf(first) };
}

function isErrorBranch(node: Node, field: string, child: Node, source: string): boolean {
  const textOf = (part: Node) => source.slice(spanOf(part).start, spanOf(part).end);
  if (node.type === "CallExpression") return field === "arguments" && textOf(node.callee).endsWith(".catch");
  if (node.type === "LogicalExpression" && field === "right")
    return node.operator === "&&" ? FAILED.test(textOf(node.left)) : FALLBACKS[node.operator].test(textOf(child));
  if ((node.type !== "IfStatement" && node.type !== "ConditionalExpression") || field === "test")
    return child.type === "CatchClause";
  if (REFUSES_PERSON.test(textOf(child))) return false;
  const isShort = child.type !== "BlockStatement" || child.body.length <= 2;
  return (isShort && ANSWERS_ERROR.test(textOf(child))) || (field === "consequent" && FAILED.test(textOf(node.test)));
}

const textIn = ({ label, text }: ScriptToken) => (label === "string" ? text.slice(1, -1) : text);

const mayFail = ({ label, text }: ScriptToken) => CAN_FAIL.test(label) || (label === "jsxName" && /^[A-Z]/.test(text));

/** The points that a change to a script must run. Throws if the new text is no script. */
export function scriptChanges(path: string, before: string, source: string, dialect = path) {
  const now = readScript(source, dialect);
  let old = readScript("", dialect);
  try {
    old = readScript(before, dialect);
  } catch {
    // All of a file is new that did not parse before.
  }
  // Taking out a declaration changes every place that still uses it.
  const gone = old.declared.difference(now.declared);
  const isProperty = (at: number) => now.tokens[at - 1]?.text.endsWith(".") && now.tokens[at - 1]?.text !== "...";
  const orphans = now.tokens.filter((token, at) => gone.has(token.text) && mayFail(token) && !isProperty(at));
  const edits: ScriptEdit[] = [
    ...editsBetween(old.tokens, now.tokens),
    ...orphans.map((added) => ({ start: added.start, end: added.end, added, removed: [] })),
  ].sort((a, b) => a.start - b.start);

  const points = new Map<string, Point>();
  const touchedLines = new Set<number>();
  const words: string[] = [];
  const reworded: ChangedFile["reworded"] = [];
  let isWide = false;

  function place(
    { start, end, added, removed }: ScriptEdit,
    node: Node,
    { unit, tagLine, isAddress, isShared, ...around }: Around,
  ) {
    const key = `${unit.start} ${unit.end}`;
    const point = points.get(key) ?? {
      ...unit,
      ...around,
      id: 0,
      file: path,
      edited: { start, end },
      throws: false,
    };
    points.set(key, point);
    const isRisky = (added && mayFail(added) && node.type !== "JSXClosingElement") || removed.some(mayFail);
    point.throws ||= added?.label === "throw";
    point.edited = { start: Math.min(point.edited.start, start), end: Math.max(point.edited.end, end) };
    isWide ||= around.scope !== "function" && isShared === true;
    const isTagName = node.type === "JSXIdentifier" && source[start - 1] === "<";
    if (tagLine && (isRisky || isTagName || isAddress)) touchedLines.add(tagLine);
    if (!added || !TEXT.test(added.label)) return;
    words.push(...piecesOf(textIn(added)));
    const replaced = removed.find(({ label }) => TEXT.test(label));
    if (replaced) reworded.push([textIn(replaced), textIn(added)]);
  }

  function visit(node: Node, outer: Around) {
    const { start, end } = spanOf(node);
    // What was taken from the end of an expression was part of it. What followed a closing brace was not.
    const takesGapAtEnd = node.type === "Program" || !/[};>]/.test(source.charAt(end - 1));
    const inside = edits
      .slice(countBefore(edits, "start", node.type === "Program" ? 0 : start), countBefore(edits, "start", end + 1))
      .filter((edit) =>
        edit.added
          ? edit.end <= end
          : (edit.start > start || node.type === "Program") && (edit.start < end || takesGapAtEnd),
      );
    if (inside.length === 0) return;
    const around = { ...enter(node, outer) };
    if (around.scope === "module" && node.type === "ExpressionStatement") around.isShared = true;
    if (around.scope === "module" && node.type === "VariableDeclarator")
      around.isShared = node.id.type === "Identifier" && old.declared.has(node.id.name);
    const branchAt = (child: Node): Around => ({
      ...around,
      unit: spanOf(child),
      scope: around.scope === "function" ? "function" : "top",
    });
    for (const { field, child } of childrenOf(node)) {
      const isBranch = BRANCHES[node.type]?.includes(field) || node.type === "BlockStatement";
      const handlesError = around.handlesError || isErrorBranch(node, field, child, source);
      visit(child, { ...(isBranch ? branchAt(child) : around), handlesError });
    }
    for (const edit of inside.filter(({ isPlaced }) => !isPlaced)) {
      edit.isPlaced = true;
      const statements = node.type === "BlockStatement" ? node.body : [];
      const next = statements.find((statement) => spanOf(statement).start >= edit.start) ?? statements[0];
      place(edit, node, next ? branchAt(next) : around);
    }
  }

  visit(now.program, { unit: { start: 0, end: source.length }, scope: "module", handlesError: false });
  return {
    ...new Skeleton().addScript(now.program).since(new Skeleton().addScript(old.program)),
    points: [...points.values()],
    words: asWords(words),
    reworded,
    touchedLines: [...touchedLines],
    isWide,
  } satisfies Partial<ChangedFile>;
}
