import { relative } from "node:path";
import MagicString from "magic-string";
import { markableElements } from "./markable.mjs";

/** This repeats the protocol's SOURCE_ATTRIBUTE, which a sandbox cannot import. */
const ATTRIBUTE = "data-reshape-source";

/** Gives a file's path from the workspace's root, if the file is the project's own. @param {string} workspace @param {string} file */
export function projectPath(workspace, file) {
  const path = relative(workspace, file);
  return /^\.\.\/|(^|\/)node_modules\//.test(path) ? undefined : path;
}

/**
 * Adds each element's location to its tag. No line moves, so errors keep their line numbers. The mark comes first
 * among the attributes, so that a mark which a component's caller passes down replaces it.
 * @param {string} source @param {string} workspace @param {string} file @param {typeof import("vite").parseSync} [viteParser]
 */
export async function addMarks(source, workspace, file, viteParser) {
  const text = source.replace(/^\ufeff/, "");
  // A file that does not parse is left for the project's own tools to report.
  const elements = await markableElements(text, file, viteParser).catch(() => []);
  // Entities mean the same in HTML, Vue and JSX, and in every encoding.
  const path = relative(workspace, file).replace(/[^\w./-]/gu, (character) => `&#${character.codePointAt(0)};`);
  const marked = new MagicString(text).prepend(source.slice(0, source.length - text.length));
  const lineStarts = [0, ...Array.from(text.matchAll(/\n/g), ({ index }) => index + 1)];
  let line = 1;
  // An HTML parser reports a tag again when it reopens it.
  const unique = new Map(elements.map(({ start, nameEnd }) => [start, nameEnd]));
  for (const [start, nameEnd] of [...unique].sort(([a], [b]) => a - b)) {
    while ((lineStarts[line] ?? Infinity) <= start) line++;
    marked.appendLeft(nameEnd, ` ${ATTRIBUTE}="${path}:${line}:${start - (lineStarts[line - 1] ?? 0) + 1}"`);
  }
  return marked.toString();
}
