import { isMap, isScalar, isSeq, parseAllDocuments, type Scalar } from "yaml";
import { usageOfName } from "../names.ts";
import { isTranslationFile } from "../paths.ts";
import { isVisible } from "../prose.ts";
import { inset, type Range, type TextSpan } from "../span.ts";
import { decode, type Syntax } from "../syntax/syntax.ts";
import {
  blockScalar,
  doubleQuotedScalar,
  isOneTrimmedLine,
  isSafeUnquoted,
  plainScalar,
  singleQuotedScalar,
} from "../syntax/yaml-scalars.ts";
import type { Scope } from "./elements.ts";

interface Layout {
  content: Range;
  syntax: Syntax;
  /** Tells whether a text can be written in this style. Otherwise the scalar gets double quotes. */
  holds(text: string): boolean;
}

export function extractSpans(source: string, path: string): TextSpan[] {
  const isTranslation = isTranslationFile(path);

  function ofNode(node: unknown, scope: Scope): TextSpan[] {
    if (scope.usage === "sealed") return [];
    if (isScalar(node)) return ofScalar(source, node, scope);
    if (isSeq(node)) return node.items.flatMap((item) => ofNode(item, scope));
    if (!isMap(node)) return [];
    return node.items.flatMap(({ key, value }) => {
      const name = isScalar(key) ? String(key.value) : "";
      const where = { area: scope.where.role, role: name };
      return ofNode(value, { usage: isTranslation ? "rendered" : usageOfName(name), where });
    });
  }

  // Checking that keys are unique takes quadratic time.
  return parseAllDocuments(source, { uniqueKeys: false, prettyErrors: false }).flatMap(({ contents, errors }) => {
    if (errors[0]) throw errors[0];
    return ofNode(contents, { usage: "unknown", where: {} });
  });
}

function ofScalar(source: string, { value, range, type }: Scalar, { usage, where }: Scope): TextSpan[] {
  if (typeof value !== "string" || !range || !isVisible(value, usage)) return [];
  const scalar = { start: range[0], end: range[1] };
  const { content, syntax, holds } = layoutOf(source, scalar, type);
  const isBlock = type === "BLOCK_FOLDED" || type === "BLOCK_LITERAL";
  const shown = isBlock ? value.trimEnd() : value;
  // A layout that we would read differently from the parser is left alone.
  if (decode(source.slice(content.start, content.end), [syntax]) !== shown) return [];

  const requote = {
    start: scalar.start,
    end: isBlock ? content.end : scalar.end,
    isNeededFor: (replacement: string) => !holds(replacement),
    write: (text: string) => `"${doubleQuotedScalar.encode(text + value.slice(shown.length))}"`,
  };
  return [{ ...content, syntaxes: [syntax], where, requote, kind: usage === "rendered" ? undefined : "data" }];
}

function layoutOf(source: string, scalar: Range, type: Scalar["type"]): Layout {
  switch (type) {
    case "QUOTE_DOUBLE":
      return { content: inset(scalar, 1), syntax: doubleQuotedScalar, holds: () => true };
    case "QUOTE_SINGLE":
      return { content: inset(scalar, 1), syntax: singleQuotedScalar, holds: isOneTrimmedLine };
    case "BLOCK_FOLDED":
    case "BLOCK_LITERAL": {
      const raw = source.slice(scalar.start, scalar.end);
      const [header = "", indent = ""] = /^[^\n]*\n( *)/.exec(raw) ?? [];
      const content = { start: scalar.start + header.length, end: scalar.start + raw.trimEnd().length };
      return { content, syntax: blockScalar(indent.length, type === "BLOCK_FOLDED"), holds: isOneTrimmedLine };
    }
    default:
      return { content: scalar, syntax: plainScalar, holds: isSafeUnquoted };
  }
}
