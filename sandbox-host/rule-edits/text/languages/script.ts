import { parseExpression } from "@babel/parser";
import { optionsFor, parseScript } from "../../../source/parse-script.ts";
import { isTranslationFile } from "../paths.ts";
import { type Range, shift, type TextSpan } from "../span.ts";
import { scriptString, templateExpressionString } from "../syntax/strings.ts";
import type { Scope } from "./elements.ts";
import { walkScript } from "./script-walk.ts";

export function extractSpans(source: string, path: string): TextSpan[] {
  const program = parseScript(source, path);
  const scope: Scope = { usage: "unknown", where: {}, isTranslation: isTranslationFile(path) };
  return walkScript(program, source, scope, scriptString);
}

/** Finds the text in a component's script block, whose `lang` is `js`, `ts`, `jsx` or `tsx`. */
export function scriptBlockSpans(source: string, { start, end }: Range, lang = "ts"): TextSpan[] {
  return shift(extractSpans(source.slice(start, end), `block.${lang}`), start);
}

/** Finds the text in an expression in a template, or in `code` that stands in for it. */
export function expressionSpans(
  source: string,
  range: Range,
  scope: Scope,
  code = source.slice(range.start, range.end),
): TextSpan[] {
  if (!/["'`]/.test(code)) return [];
  return unlessInvalid(() => {
    const expression = parseExpression(code, optionsFor(["typescript"]));
    return shift(walkScript(expression, code, scope, templateExpressionString), range.start);
  });
}

/**
 * Skips code in a dialect of its own, such as a pipe or a server's placeholder, within a file that is otherwise fine.
 */
export function unlessInvalid(readCode: () => TextSpan[]): TextSpan[] {
  try {
    return readCode();
  } catch (error) {
    if (error instanceof SyntaxError) return [];
    throw error;
  }
}
