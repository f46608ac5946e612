import { type ParserOptions, type ParserPlugin, parse, parseExpression } from "@babel/parser";
import { type Passage, type Range, shift } from "../passage.ts";
import { isTranslationFile } from "../paths.ts";
import { scriptString, templateExpressionString } from "../syntax/strings.ts";
import type { Scope } from "./script-scope.ts";
import { walkScript } from "./script-walk.ts";

function optionsFor(dialect: ParserPlugin[]): ParserOptions {
  return {
    sourceType: "unambiguous",
    plugins: [...dialect, "decorators-legacy", "decoratorAutoAccessors"],
    attachComment: false,
    allowReturnOutsideFunction: true,
    allowAwaitOutsideFunction: true,
    allowUndeclaredExports: true,
  };
}

function dialectOf(path: string): ParserPlugin[] {
  // In a .ts file `<T>value` is a cast, not an element.
  if (/\.[cm]?ts$/i.test(path)) return ["typescript"];
  return /\.tsx$/i.test(path) ? ["typescript", "jsx"] : ["jsx", "flow"];
}

export function passagesOf(source: string, path: string): Passage[] {
  const { program } = parse(source, optionsFor(dialectOf(path)));
  const scope: Scope = { use: "unknown", where: {}, isTranslation: isTranslationFile(path) };
  return walkScript(program, source, scope, scriptString);
}

/** The text in a component's script block, whose `lang` is `js`, `ts`, `jsx` or `tsx`. */
export function scriptBlockPassages(source: string, { start, end }: Range, lang = "ts"): Passage[] {
  return shift(passagesOf(source.slice(start, end), `block.${lang}`), start);
}

/** The text in an expression in a template. One in a dialect of its own, such as a filter, has none. */
export function expressionPassages(source: string, { start, end }: Range, scope: Scope): Passage[] {
  const code = source.slice(start, end);
  if (!/["'`]/.test(code)) return [];
  try {
    const expression = parseExpression(code, optionsFor(["typescript"]));
    return shift(walkScript(expression, code, scope, templateExpressionString), start);
  } catch (error) {
    if (error instanceof SyntaxError) return [];
    throw error;
  }
}
