import { parse } from "@babel/parser";
import { traverse } from "@babel/types";

const SCRIPT = /(?<!\.config|\.d)\.[jt]sx?$/;

/** Lists every node of the app's scripts, with its file and the nodes around it, innermost first. */
export function nodesOf(files) {
  const all = [];
  for (const [file, source] of Object.entries(files).filter(([path]) => SCRIPT.test(path))) {
    const plugins = file.endsWith(".ts") ? ["typescript"] : ["typescript", "jsx"];
    const { program } = parse(source, { sourceType: "module", plugins, createParenthesizedExpressions: true });
    traverse(program, (node, ancestors) => {
      all.push({ file, source, program, node, around: ancestors.map((ancestor) => ancestor.node).reverse() });
    });
  }
  return all;
}

/** Makes a change to one file, in which `text` takes the place of what lies from `start` to `end`. */
export const splice = ({ file, source }, start, text, end = start) => ({
  file,
  line: source.slice(0, start).split("\n").length,
  content: source.slice(0, start) + text + source.slice(end),
});

/** Makes a statement the first thing that a function does. */
export function startWith(place, statement) {
  const { source, node } = place;
  const { start, end, type } = node.body;
  const [indent] = source.slice(source.lastIndexOf("\n", start) + 1).match(/^ */);
  const first = `\n${indent}  ${statement}`;
  if (type === "BlockStatement") return splice(place, start + 1, first);
  return splice(place, start, `{${first}\n${indent}  return ${source.slice(start, end)};\n${indent}}`, end);
}
