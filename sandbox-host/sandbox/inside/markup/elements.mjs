/** @import { MarkupElement, MarkupNode, Range } from "./model.ts" */

/** Lists all elements of a tree, outer ones first. @param {MarkupNode[]} nodes @returns {MarkupElement[]} */
export const elementsIn = (nodes) =>
  nodes.flatMap((node) => (node.kind === "element" ? [node, ...elementsIn(node.children)] : []));

/** @param {MarkupElement} element @param {string[]} names */
export const attributeOf = ({ attributes }, ...names) => attributes.find(({ name }) => names.includes(name));

/** Finds the value within the quotes, given the range of `name="value"`. @param {string} source @param {Range} range */
export function attributeValue(source, { start, end }) {
  const opening = /=\s*(["']?)/.exec(source.slice(start, end));
  if (!opening) return undefined;
  return { start: start + opening.index + opening[0].length, end: opening[1] ? end - 1 : end };
}

/** @param {string} name */
export const pascalCase = (name) => name.replace(/(?:^|-)(\w)/g, (_, letter) => letter.toUpperCase());
