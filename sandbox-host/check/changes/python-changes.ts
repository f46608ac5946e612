import { parser } from "@lezer/python";
import { asWords, type ChangedFile, type Point, piecesOf } from "./changed-file.ts";
import { countBefore } from "./count-before.ts";
import { Skeleton } from "./skeleton.ts";
import { editsBetween, type Token } from "./token-diff.ts";

type Node = ReturnType<typeof parser.parse>["topNode"];

/** Python runs no line for these. */
const RUNS_NOTHING = /^(pass$|\.\.\.$|global |nonlocal |else\b|try\b|finally\b|[rub]?["'])/;
const ANSWERS_ERROR = /^raise\b|\b(HTTP_)?(400|404|409|413|422|5\d\d)(\b|_)|HttpResponse(BadRequest|NotFound)/;
const REFUSES_PERSON = /\b(HTTP_)?40[13](\b|_)|PermissionDenied|Forbidden/;
const CLAUSE = /^(if|elif|else|while|for|try|except|finally|with|def|class|match|case)$/;

/** A unit is a simple statement, or the line that opens a block. It runs or does not as a whole. */
type Unit = Pick<Point, "start" | "end" | "scope" | "handlesError">;
type PythonToken = Token & { unit: Unit; isString: boolean };

function childrenOf(node: Node): Node[] {
  const children: Node[] = [];
  for (let child = node.firstChild; child; child = child.nextSibling)
    if (child.name !== "Comment") children.push(child);
  return children;
}

function readPython(source: string) {
  const breaks = [...source.matchAll(/\n/g)];
  const tokens: PythonToken[] = [];
  const skeleton = new Skeleton();
  const textOf = ({ from, to }: Node) => source.slice(from, to);

  function addTokens(node: Node, unit: Unit, isName: boolean) {
    const isString = node.name === "String";
    const children = isString || node.name === "FormatString" ? [] : childrenOf(node);
    const isCompared = node.name === "MemberExpression" || children.some(({ name }) => /^(CompareOp|in)$/.test(name));
    for (const child of children) addTokens(child, unit, isName || isCompared);
    if (children.length > 0 || node.from === node.to) return;
    const text = textOf(node);
    tokens.push({
      start: node.from,
      end: node.to,
      text,
      line: countBefore(breaks, "index", node.from),
      unit,
      isString,
    });
    if (isString) skeleton.addString(contentOf(text), isName);
    else skeleton.logic.push(text);
  }

  function addUnit(parts: Node[], around: Omit<Unit, "start" | "end">, depth: number) {
    const [first] = parts;
    if (!first) return;
    const unit = { ...around, start: first.from, end: parts.at(-1)?.to ?? first.to };
    // Moving a statement into a block changes nothing but its depth.
    const marker = { start: unit.start, end: unit.start + 1, text: `${depth}>`, unit, isString: false };
    tokens.push({ ...marker, line: countBefore(breaks, "index", unit.start) });
    skeleton.logic.push(marker.text);
    for (const part of parts) addTokens(part, unit, false);
  }

  function visit(node: Node, around: Omit<Unit, "start" | "end">, depth: number) {
    const children = childrenOf(node);
    if (/^(Script|Body|MatchBody|DecoratedStatement)$/.test(node.name)) {
      for (const child of children.filter(({ name }) => name !== ":")) visit(child, around, depth);
      return;
    }
    if (!children.some(({ name }) => name.endsWith("Body"))) {
      const isDocstring = node.name === "ExpressionStatement" && children.every(({ name }) => name === "String");
      return isDocstring ? undefined : addUnit([node], around, depth);
    }
    let header: Node[] = [];
    for (const child of children) {
      if (!child.name.endsWith("Body")) {
        header.push(child);
        continue;
      }
      const clause = header.find(({ name }) => CLAUSE.test(name))?.name;
      const body = textOf(child).slice(1).trim();
      const refusesInput =
        /^(if|elif|else)$/.test(clause ?? "") && childrenOf(child).length <= 3 && ANSWERS_ERROR.test(body);
      const isCaught = around.handlesError || clause === "except";
      const handlesError = isCaught || (refusesInput && !REFUSES_PERSON.test(body));
      const scope = clause === "def" || around.scope === "function" ? "function" : "top";
      addUnit(header, { ...around, handlesError: isCaught }, depth);
      visit(child, { scope, handlesError }, depth + 1);
      header = [];
    }
  }

  visit(parser.parse(source).topNode, { scope: "top", handlesError: false }, 0);
  return { tokens, skeleton };
}

const contentOf = (literal: string) => literal.replace(/^[a-z]*("""|'''|["'])([\s\S]*)\1$/i, "$2");

/** Returns the statements that a change to a Python file must run. */
export function pythonChanges(path: string, before: string, source: string) {
  const old = readPython(before);
  const now = readPython(source);
  const edits = editsBetween(old.tokens, now.tokens);
  const runs = ({ unit }: PythonToken) => !RUNS_NOTHING.test(source.slice(unit.start, unit.end));
  const running = now.tokens.filter(runs);
  // Where something was taken out, the statement that came before it shows that the place was reached.
  const unitAt = (start: number) => running[Math.max(0, countBefore(running, "start", start) - 1)]?.unit;
  const units = new Set(
    edits.flatMap(({ added, start }) => (added && runs(added) ? added.unit : (unitAt(start) ?? []))),
  );
  const strings = edits.flatMap(({ added, removed }) =>
    added?.isString ? { text: contentOf(added.text), replaced: removed.find(({ isString }) => isString) } : [],
  );
  return {
    ...now.skeleton.since(old.skeleton),
    points: [...units].map((unit): Point => ({ ...unit, edited: unit, id: 0, file: path, throws: false })),
    words: asWords(strings.flatMap(({ text }) => piecesOf(text))),
    reworded: strings.flatMap(({ text, replaced }): ChangedFile["reworded"] =>
      replaced ? [[contentOf(replaced.text), text]] : [],
    ),
    // A model's field or a setting acts in the framework's code, of which nothing is counted.
    isWide: before !== "" && [...units].some(({ scope }) => scope !== "function"),
  } satisfies Partial<ChangedFile>;
}
