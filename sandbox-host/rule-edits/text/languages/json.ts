import { parseExpression } from "@babel/parser";
import { isTranslationFile } from "../paths.ts";
import type { TextSpan } from "../span.ts";
import { jsonString } from "../syntax/strings.ts";
import { walkScript } from "./script-walk.ts";

export function extractSpans(source: string, path: string): TextSpan[] {
  // JSON.parse decides whether it is JSON; Babel knows where each value is.
  JSON.parse(source);
  const scope = { usage: "unknown", where: {}, isTranslation: isTranslationFile(path) } as const;
  return walkScript(parseExpression(source), source, scope, () => jsonString);
}
