import { type Ast, type ParseSourceSpan, parseHtml } from "angular-html-parser";
import { attributeValue } from "../../../sandbox/inside/markup/elements.mjs";
import { literalOf, type Tag } from "../names.ts";
import { between, inset, type Range, type TextContext, type TextSpan } from "../span.ts";
import { htmlAttribute, htmlText } from "../syntax/entities.ts";
import type { Syntax } from "../syntax/syntax.ts";
import { attributeScope, attributeSpans, hidesContent, insideElement } from "./elements.ts";
import { expressionSpans } from "./script.ts";

const LITERAL_BRACE = /\{\{ ?["']\{["'] ?\}\}/;

/** Angular looks for `{{` after it decodes entities, so only an expression can hold an opening brace. */
function withAngularEscapes(html: Syntax, quote: string): Syntax {
  return {
    escapes: new RegExp(`${LITERAL_BRACE.source}|${html.escapes.source}`, "g"),
    decode: (token, index, raw) => (token.startsWith("{") ? "{" : html.decode(token, index, raw)),
    encode: (text) => html.encode(text).replaceAll("@", "&#64;").replaceAll("&#123;", `{{ ${quote}{${quote} }}`),
  };
}

const angularText = withAngularEscapes(htmlText, "'");
const angularAttribute = (quote: string) => withAngularEscapes(htmlAttribute(quote), quote === '"' ? "'" : '"');
const rangeOf = (span: ParseSourceSpan): Range => ({ start: span.fullStart.offset, end: span.end.offset });

function interpolations(tokens: { parts: string[]; sourceSpan: ParseSourceSpan }[] = []): Range[] {
  return tokens
    .filter(({ parts }) => parts.length > 1 && parts[0] === "{{" && !LITERAL_BRACE.test(parts.join("")))
    .map(({ sourceSpan }) => rangeOf(sourceSpan));
}

export function extractSpans(source: string): TextSpan[] {
  function ofNodes(nodes: Ast.Node[], where: TextContext): TextSpan[] {
    return nodes.flatMap((node) => {
      switch (node.kind) {
        case "text":
          return ofText(node, where);
        case "element":
          return ofElement(node, insideElement(where, node.name));
        case "block":
          return ofNodes(node.children, where);
        case "expansion":
          return node.cases.flatMap(({ expression }) => ofNodes(expression, where));
        default:
          return [];
      }
    });
  }

  function ofText(text: Ast.Text, where: TextContext): TextSpan[] {
    const holes = interpolations(text.tokens);
    return [
      ...between(rangeOf(text.sourceSpan), holes).map((part) => ({ ...part, syntaxes: [angularText], where })),
      ...holes.flatMap((hole) => expressionSpans(source, inset(hole, 2), { usage: "rendered", where })),
    ];
  }

  function ofElement({ name, attrs, children }: Ast.Element, where: TextContext): TextSpan[] {
    const tag: Tag = { name, attributes: attrs.map(({ name, value }) => ({ name, literal: value })) };
    // With ngx-translate's directive the element's text is a translation key.
    const isHidden = hidesContent(name.replace(/^:\w+:/, "")) || literalOf(tag, "translate") === "";
    return attrs.flatMap((each) => ofAttribute(tag, each, where)).concat(isHidden ? [] : ofNodes(children, where));
  }

  function ofAttribute(tag: Tag, attribute: Ast.Attribute, where: TextContext): TextSpan[] {
    const value = attributeValue(source, rangeOf(attribute.sourceSpan));
    if (!value || /^(?:[(*#]|\[\()/.test(attribute.name)) return [];
    const bound = /^\[(?:attr\.)?(.+)\]$/.exec(attribute.name)?.[1];
    const scope = attributeScope(tag, bound ?? attribute.name, where);
    if (bound) return expressionSpans(source, value, scope);
    const holes = interpolations(attribute.valueTokens);
    return [
      ...attributeSpans(source, value, scope, between(value, holes), angularAttribute),
      ...holes.flatMap((hole) => expressionSpans(source, inset(hole, 2), scope)),
    ];
  }

  const { rootNodes, errors } = parseHtml(source, {
    canSelfClose: true,
    tokenizeAngularBlocks: true,
    tokenizeAngularLetDeclaration: true,
  });
  if (errors[0]) throw new SyntaxError(errors[0].msg);
  return ofNodes(rootNodes, {});
}
