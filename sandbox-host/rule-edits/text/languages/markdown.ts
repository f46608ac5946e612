import { decodeHTMLStrict } from "entities";
import type { Nodes } from "mdast";
import { fromMarkdown } from "mdast-util-from-markdown";
import { shift, type TextContext, type TextSpan } from "../span.ts";
import { ENTITY, toEntity } from "../syntax/entities.ts";
import type { Syntax } from "../syntax/syntax.ts";
import { extractSpans as htmlSpans } from "./html.ts";
import { extractSpans as yamlSpans } from "./yaml.ts";

const FRONT_MATTER = /^(---\r?\n[\s\S]*?\n)---(?=\r?\n|$)/;
/** Inline markup is escaped anywhere. At the edges, so is whatever could start a list or a link. */
const NEEDS_BACKSLASH = /[\\`*_[\]<>&#|~{}$]|^[-+=(:.)]|[.)](?<=^\d{1,9}.)/g;

const markdownText: Syntax = {
  // A continued line may begin with the markers of the quotation it is in.
  escapes: new RegExp(`\\\\[!-/:-@[-\`{-~]|${ENTITY}|\\r?\\n[ \\t>]*`, "g"),
  decode(token) {
    if (token.startsWith("\\")) return token.slice(1);
    return token.startsWith("&") ? decodeHTMLStrict(token) : "\n";
  },
  encode: (text) => text.replace(NEEDS_BACKSLASH, "\\$&").replace(/^\s|\s$|[\r\n]/g, toEntity),
};

export function extractSpans(source: string, path: string): TextSpan[] {
  const [frontMatter = "", yaml = ""] = FRONT_MATTER.exec(source) ?? [];
  const body = source.slice(frontMatter.length);

  function ofNode(node: Nodes, where: TextContext, parent?: Nodes): TextSpan[] {
    const start = node.position?.start.offset ?? 0;
    const end = node.position?.end.offset ?? 0;
    if (node.type === "text") return [{ start, end, syntaxes: [markdownText], where }];
    if (node.type === "html" && parent?.type === "root") return shift(htmlSpans(body.slice(start, end)), start);
    const isAutolink = node.type === "link" && body[start] === "<";
    if (isAutolink || !("children" in node)) return [];
    const role = /^(?:heading|link|listItem|paragraph)$/.test(node.type) ? node.type : where.role;
    return node.children.flatMap((child) => ofNode(child, { role }, node));
  }

  return [...yamlSpans(yaml, path), ...shift(ofNode(fromMarkdown(body), {}), frontMatter.length)];
}
