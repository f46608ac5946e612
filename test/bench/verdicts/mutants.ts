import { diffLines } from "diff";
import { nodesOf } from "./syntax.ts";

const FLIPPED = { "===": "!==", "!==": "===", "<": ">=", ">": "<=" };

/** Returns the files that a feature changes. An edit is `[path, from, to]`, and a new file has no `from`. */
export function withFeature(files, { edits }) {
  const changed = {};
  for (const [path, from, to] of edits) {
    const text = changed[path] ?? files[path] ?? "";
    if (!text.includes(from)) throw new Error(`${path} does not have ${from}`);
    changed[path] = text.replace(from, () => to);
  }
  return changed;
}

/** Tells for each character of the new text whether the feature wrote it. */
const writtenIn = (before, after) =>
  diffLines(before, after).flatMap(({ added, removed, value }) => (removed ? [] : Array(value.length).fill(added)));

/** Lists each fault that a node has room for, as `[kind, start, end, text]`. */
function faultsAt({ node, source, around: [parent] }) {
  const textOf = ({ start, end }) => source.slice(start, end);
  const replace = (kind, { start, end }, text) => [[kind, start, end, text]];
  const { type, test, key } = node;
  if (type === "ObjectProperty" && parent.type === "ObjectExpression" && !/^(error|message|status)$/.test(key.name))
    return replace("renamed field", node, `${key.name}Value: ${textOf(node.value)}`);
  if (type === "MemberExpression" && /\.(body|query|params)$/.test(textOf(node.object)))
    return replace("renamed field", node, `${textOf(node)}Value`);
  if (type === "ExpressionStatement" && /^[\w.]+\.addEventListener\(/.test(textOf(node)))
    return replace("removed handler", node, ";");
  if (
    type === "ExpressionStatement" &&
    (node.expression.type === "AssignmentExpression" || /^(set[A-Z]|[\w.]+\.push\()/.test(textOf(node)))
  )
    return replace("dropped assignment", node, ";");
  if (type === "IfStatement" && /\b40[13]\b/.test(textOf(node.consequent)))
    return [
      ...replace("removed permission check", node, ";"),
      ...replace("flipped condition", test, `!(${textOf(test)})`),
    ];
  if (type === "IfStatement" || type === "ConditionalExpression")
    return replace("flipped condition", test, `!(${textOf(test)})`);
  if (type === "LogicalExpression" && node.operator === "&&")
    return replace("flipped condition", node.left, `!(${textOf(node.left)})`);
  if (type === "BinaryExpression" && FLIPPED[node.operator] && !/^(If|Conditional|Logical)/.test(parent.type))
    return replace("flipped condition", node, `${textOf(node.left)} ${FLIPPED[node.operator]} ${textOf(node.right)}`);
  if (type === "JSXAttribute" && /^on(Click|Change|Submit)/.test(node.name.name))
    return replace("removed handler", node, "");
  if (type === "JSXAttribute" && node.name.name === "className")
    return replace("misspelt class", node.value, `"${node.value.value}s"`);
  return [];
}

const faultsInTemplate = (source) =>
  [...source.matchAll(/(?<= (name|class)=")\w+/g)].map(({ 0: word, 1: attribute, index }) => [
    attribute === "name" ? "renamed field" : "misspelt class",
    ...[index, index + word.length, `${word}s`],
  ]);

/** Lists every mechanical fault that can be put into the code that a feature has written. */
export function mutantsOf(files, feature) {
  const changed = withFeature(files, feature);
  return Object.entries(changed).flatMap(([file, source]) => {
    const isWritten = writtenIn(files[file] ?? "", source);
    const faults = file.endsWith(".ejs") ? faultsInTemplate(source) : nodesOf({ [file]: source }).flatMap(faultsAt);
    return faults
      .filter(([, start, end]) => isWritten.slice(start, end).filter(Boolean).length > (end - start) / 2)
      .map(([kind, start, end, text]) => ({
        kind,
        file,
        line: source.slice(0, start).split("\n").length,
        what: source.slice(start, end).replace(/\s+/g, " ").slice(0, 70),
        content: source.slice(0, start) + text + source.slice(end),
      }));
  });
}
