import type { AttributeNode, ExpressionNode, Node, TagLikeNode } from "@astrojs/compiler/types";
import type { Tag } from "../names.ts";
import { between, inset, type Range, type TextContext, type TextSpan } from "../span.ts";
import { htmlText } from "../syntax/entities.ts";
import { templateExpressionString } from "../syntax/strings.ts";
import { parseAstro } from "./astro-parse.ts";
import { attributeScope, attributeSpans, hidesContent, insideElement } from "./elements.ts";
import { expressionSpans, scriptBlockSpans, unlessInvalid } from "./script.ts";

const ERROR_SEVERITY = 1;

/** Astro decodes an attribute's entities and pastes the result into JavaScript, where some characters have a meaning. */
const AS_EXPRESSION = {
  isNeededFor: (replacement: string) => /[\\`&{\r\n]/.test(replacement),
  write: (text: string) => `{"${templateExpressionString('"').encode(text)}"}`,
};

export async function extractSpans(source: string): Promise<TextSpan[]> {
  // The compiler counts bytes. With one byte for each code unit, its offsets are ours.
  const ascii = source.replace(/[\x80-\uffff]/g, "x");

  /** End offsets are unreliable and some start offsets too, so a range counts only if the source bears it out. */
  function locate(value: string, start: number | undefined): Range | undefined {
    return start !== undefined && ascii.startsWith(value, start) ? { start, end: start + value.length } : undefined;
  }
  const locateText = (node?: Node) =>
    node?.type === "text" ? locate(node.value, node.position?.start.offset) : undefined;

  function ofNode(node: Node, where: TextContext): TextSpan[] {
    if (node.type === "expression") return ofExpression(node, where);
    if ("attributes" in node) return ofElement(node, insideElement(where, node.name));
    if (node.type === "frontmatter") {
      const code = locate(node.value, ascii.indexOf("---") + 3);
      return code ? scriptBlockSpans(source, code) : [];
    }
    const range = locateText(node);
    return range ? [{ ...range, syntaxes: [htmlText], where }] : [];
  }

  /** An expression's children are pieces of code with elements between them. A `0` stands in for each element. */
  function ofExpression({ children }: ExpressionNode, where: TextContext): TextSpan[] {
    const elements = children.filter((child) => child.type !== "text").flatMap((child) => ofNode(child, where));
    const pieces = children.flatMap((child) => locateText(child) ?? []);
    const range = { start: pieces[0]?.start ?? 0, end: pieces.at(-1)?.end ?? 0 };
    const gaps = between(range, pieces).map((gap) => ({ ...gap, text: "0".padEnd(gap.end - gap.start) }));
    const code = [...pieces.map((piece) => ({ ...piece, text: source.slice(piece.start, piece.end) })), ...gaps]
      .sort((a, b) => a.start - b.start)
      .map(({ text }) => text)
      .concat(children.at(-1)?.type === "text" ? [] : ["0"])
      .join("");
    return elements.concat(expressionSpans(source, range, { usage: "rendered", where }, code));
  }

  function ofElement({ name, attributes, children }: TagLikeNode, where: TextContext): TextSpan[] {
    const tag: Tag = { name, attributes: attributes.map(({ name, value }) => ({ name, literal: value })) };
    const code = name === "script" && locateText(children[0]);
    if (code) return unlessInvalid(() => scriptBlockSpans(source, code));
    return attributes
      .flatMap((attribute) => ofAttribute(tag, attribute, where))
      .concat(hidesContent(name) ? [] : children.flatMap((child) => ofNode(child, where)));
  }

  function ofAttribute(tag: Tag, { name, kind, value, position }: AttributeNode, where: TextContext): TextSpan[] {
    const key = locate(`${name}=`, position?.start.offset);
    if (!key) return [];
    const scope = attributeScope(tag, name, where);
    if (kind === "expression" || kind === "template-literal") {
      const code = locate(value, key.end + 1);
      return code ? expressionSpans(source, kind === "expression" ? code : inset(code, -1), scope) : [];
    }
    const quote = source.charAt(key.end);
    if (quote !== '"' && quote !== "'") return [];
    const quoted = { start: key.end, end: source.indexOf(quote, key.end + 1) + 1 };
    const requote = { ...quoted, ...AS_EXPRESSION };
    return attributeSpans(source, inset(quoted, 1), scope).map((span) => ({ ...span, requote }));
  }

  const { ast, diagnostics } = await parseAstro(ascii);
  const error = diagnostics.find(({ severity }) => severity === ERROR_SEVERITY);
  if (error) throw new SyntaxError(error.text);
  return ast.children.flatMap((node) => ofNode(node, {}));
}
