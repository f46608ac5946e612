import { decodeHTML, decodeHTMLAttribute, decodeHTMLStrict } from "entities";
import { scriptString } from "./strings.ts";
import { decode, type Syntax } from "./syntax.ts";

export const ENTITY = "&#?[a-zA-Z0-9]+;";
/** HTML also accepts some entities without their semicolon. */
const LOOSE_ENTITY = /&#?[a-zA-Z0-9]+[;=]?/g;
const NAMED: Record<string, string> = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "\u00a0": "&nbsp;" };

export function toEntity(character: string): string {
  return NAMED[character] ?? `&#${character.codePointAt(0)};`;
}

// Braces are escaped even in plain HTML, which may well be a server's template.
export const htmlText: Syntax = {
  escapes: LOOSE_ENTITY,
  decode: (token) => decodeHTML(token),
  encode: (text) => text.replace(/[&<>{}\r\n\u00a0]/g, toEntity),
};

export function htmlAttribute(quote: string): Syntax {
  return {
    escapes: LOOSE_ENTITY,
    decode: (token) => decodeHTMLAttribute(token),
    encode: (text) => htmlText.encode(text).replaceAll(quote, toEntity(quote)),
  };
}

export function jsxAttribute(quote: string): Syntax {
  return { ...htmlAttribute(quote), escapes: new RegExp(ENTITY, "g"), decode: (token) => decodeHTMLStrict(token) };
}

/** Fillers such as `{" "}` and `{"'"}` are spacing and punctuation that belong to the text around them. */
export const JSX_FILLER = String.raw`\{\s*(?:"(?:[^"\\\p{L}\p{N}]|\\[nrt"'])*"|'(?:[^'\\\p{L}\p{N}]|\\[nrt"'])*')\s*\}`;

export const jsxText: Syntax = {
  escapes: new RegExp(`${JSX_FILLER}|${ENTITY}|[ \\t\\r\\n]+`, "gu"),
  decode(token, index, raw) {
    if (token.startsWith("&")) return decodeHTMLStrict(token);
    if (token.startsWith("{")) return decode(token.slice(1, -1).trim().slice(1, -1), [scriptString('"')]);
    if (!/[\r\n]/.test(token)) return token;
    // JSX keeps a line break, as a space, only between two pieces of plain text.
    return (raw[index - 1] ?? "}") === "}" || (raw[index + token.length] ?? "{") === "{" ? "" : " ";
  },
  encode: (text) =>
    text.replace(/[ \t\r\n]+|[&<>{}]|[^\S ]/g, (found: string, index: number) => {
      if (!/^[ \t\r\n]/.test(found)) return toEntity(found);
      const isInside = index > 0 && index + found.length < text.length;
      return isInside && /^ +$/.test(found) ? found : `{${JSON.stringify(found)}}`;
    }),
};
