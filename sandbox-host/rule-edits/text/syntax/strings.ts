import type { Syntax } from "./syntax.ts";

const ESCAPE = /\\(?:u\{[\da-f]+\}|u[\da-f]{4}|x[\da-f]{2}|\r\n|[\s\S])|\r\n/gi;
const CONTROLS: Record<string, string> = { n: "\n", r: "\r", t: "\t", b: "\b", f: "\f", v: "\v", 0: "\0" };
const SHORT_FORMS: Record<string, string> = { "\n": "\\n", "\r": "\\r", "\t": "\\t", "\\": "\\\\" };

export function decodeBackslash(token: string): string {
  if (token === "\r\n") return "\n";
  const body = token.slice(1);
  if (/^[\r\n\u2028\u2029]/.test(body)) return "";
  if (body.length === 1) return CONTROLS[body] ?? body;
  return String.fromCodePoint(Number.parseInt(body.replace(/[ux{}]/gi, ""), 16));
}

function escapeCharacter(character: string): string {
  return SHORT_FORMS[character] ?? `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
}

// `</script>` and `<!--` would end or derail an enclosing script element, and a tag would make the string markup.
const ALWAYS_UNSAFE = String.raw`[\\\p{Cc}\p{Cs}\u2028\u2029]|<(?=[a-zA-Z/!]|$)`;

function stringSyntax(quote: string, alsoUnsafe: string): Syntax {
  const unsafe = new RegExp(`${ALWAYS_UNSAFE}|${alsoUnsafe}`, "gu");
  const takesBackslash = (character: string) => character === quote || character === "$";
  return {
    escapes: ESCAPE,
    decode: decodeBackslash,
    encode: (text) => text.replace(unsafe, (found) => (takesBackslash(found) ? `\\${found}` : escapeCharacter(found))),
  };
}

const byQuote = (make: (quote: string) => Syntax) => {
  const single = make("'");
  const double = make('"');
  const backtick = make("`");
  return (quote: string | undefined) => (quote === "'" ? single : quote === '"' ? double : backtick);
};

/** Gives the syntax of a JavaScript string or template literal with this quote. */
export const scriptString = byQuote((quote) => stringSyntax(quote, quote === "`" ? "`|\\$(?=\\{|$)" : quote));

/**
 * Gives the syntax of a string inside an attribute or `{{ }}`, whose own delimiters and entities are recognised first.
 */
export const templateExpressionString = byQuote((quote) => stringSyntax(quote, "[\"'`&<>{}]"));

export const jsonString = stringSyntax('"', '"');
