/** @import { MarkupNode } from "./model.ts" */
import { basename } from "node:path";
import { attributeValue, pascalCase } from "./elements.mjs";

/** @typedef {NonNullable<import("@vue/compiler-sfc").SFCTemplateBlock["ast"]>["children"][number]} VueNode */

const COMPONENT_TAG = 1;

/** @param {Pick<VueNode, "loc">} node */
const rangeOf = ({ loc }) => ({ start: loc.start.offset, end: loc.end.offset });

/**
 * Reads a single-file component. The caller brings the compiler, since a sandbox has only the project's own.
 * @param {typeof import("@vue/compiler-sfc")} compiler @param {string} source @param {string} path
 */
export function parseVue(compiler, source, path) {
  const owner = pascalCase(basename(path, ".vue"));

  /** @param {VueNode} node @param {boolean} isParentInList @returns {MarkupNode[]} */
  function convert(node, isParentInList) {
    const { start, end } = rangeOf(node);
    if (!("tag" in node)) {
      if (!("content" in node) || node.loc.source.startsWith("<!--")) return [];
      const isText = typeof node.content === "string";
      return [isText ? { kind: "text", start, end } : { kind: "expression", start: start + 2, end: end - 2 }];
    }
    const attributes = node.props.map((prop) => {
      const value = attributeValue(source, rangeOf(prop));
      return "value" in prop
        ? { ...rangeOf(prop), name: prop.name, value, literal: prop.value?.content }
        : { ...rangeOf(prop), name: `${prop.name}:${prop.arg?.loc.source ?? ""}`, code: value };
    });
    const inList = isParentInList || attributes.some(({ name }) => name === "for:");
    const children = node.children.flatMap((child) => convert(child, inList));
    const nameEnd = start + 1 + node.tag.length;
    const attributesEnd = attributes.at(-1)?.end ?? nameEnd;
    const offsets = { start, nameEnd, attributesEnd, tagEnd: source.indexOf(">", attributesEnd) + 1, end };
    // Vue merges an inherited class or style with the element's own, so nothing counts as a spread.
    const traits = { isComponent: node.tagType === COMPONENT_TAG, hasSpread: false, owner, inList };
    return [{ kind: "element", language: "vue", name: node.tag, attributes, children, ...offsets, ...traits }];
  }

  const { descriptor, errors } = compiler.parse(source, { sourceMap: false });
  // The compiler would otherwise keep hundreds of files in memory.
  compiler.parseCache?.clear();
  if (errors[0]) throw errors[0];
  const { template, script, scriptSetup } = descriptor;
  const roots = (template?.lang ?? "html") === "html" ? (template?.ast?.children ?? []) : [];
  return {
    nodes: roots.flatMap((node) => convert(node, false)),
    scripts: [script, scriptSetup].flatMap((block) => (block ? { ...rangeOf(block), lang: block.lang ?? "js" } : [])),
  };
}
