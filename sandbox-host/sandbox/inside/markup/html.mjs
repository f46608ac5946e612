/** @import { MarkupNode } from "./model.ts" */
import { parse } from "parse5";
import { attributeValue } from "./elements.mjs";

/** @param {import("parse5").Token.Location} location */
const rangeOf = ({ startOffset: start, endOffset: end }) => ({ start, end });

/** Without `scriptingEnabled`, the content of a <noscript> is read as markup too. @param {string} source */
export function parseHtml(source, { scriptingEnabled = true } = {}) {
  /** @param {import("parse5").DefaultTreeAdapterTypes.ChildNode} node @param {boolean} inList @returns {MarkupNode[]} */
  function convert(node, inList) {
    if (!("tagName" in node)) {
      const location = node.nodeName === "#text" && node.sourceCodeLocation;
      return location ? [{ kind: "text", ...rangeOf(location) }] : [];
    }
    const { tagName: name, attrs, sourceCodeLocation: location } = node;
    const { childNodes } = "content" in node ? node.content : node;
    const children = childNodes.flatMap((child) => convert(child, inList || name === "template"));
    // The parser adds elements that the file leaves out, such as <tbody>.
    if (!location?.startTag) return children;
    const attributes = Object.entries(location.attrs ?? {}).map(([name, span]) => ({
      ...rangeOf(span),
      name,
      value: attributeValue(source, rangeOf(span)),
      literal: attrs.find((each) => each.name === name)?.value,
    }));
    const { start, end: tagEnd } = rangeOf(location.startTag);
    const end = Math.max(location.endOffset, tagEnd);
    // The parser renames a few tags, such as <image>, so the name is measured in the source.
    const nameEnd = start + source.slice(start, tagEnd).search(/[\s/>]/);
    const offsets = { start, nameEnd, attributesEnd: attributes.at(-1)?.end ?? nameEnd, tagEnd, end };
    const traits = { isComponent: false, hasSpread: false, inList };
    return [{ kind: "element", language: "html", name, attributes, children, ...offsets, ...traits }];
  }
  const document = parse(source, { sourceCodeLocationInfo: true, scriptingEnabled });
  return document.childNodes.flatMap((node) => convert(node, false));
}
