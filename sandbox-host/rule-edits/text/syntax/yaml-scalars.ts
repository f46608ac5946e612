import { decodeBackslash, jsonString } from "./strings.ts";
import type { Syntax } from "./syntax.ts";

const SPACE = String.raw`[ \t\r\n]+`;
const YAML_ONLY_ESCAPES: Record<string, string> = { "\\_": "\u00a0", "\\N": "\x85", "\\L": "\u2028", "\\P": "\u2029" };

const lineBreaksIn = (space: string) => space.split("\n").length - 1;

/** One line break reads as a space, and each further one as a line break. */
function fold(space: string): string {
  const breaks = lineBreaksIn(space);
  return breaks === 0 ? space : "\n".repeat(breaks - 1) || " ";
}

export const plainScalar: Syntax = { escapes: new RegExp(SPACE, "g"), decode: fold, encode: (text) => text };

export const singleQuotedScalar: Syntax = {
  escapes: new RegExp(`''|${SPACE}`, "g"),
  decode: (token) => (token === "''" ? "'" : fold(token)),
  encode: (text) => text.replaceAll("'", "''"),
};

export const doubleQuotedScalar: Syntax = {
  escapes: new RegExp(String.raw`\\(?:U[\da-fA-F]{8}|u[\da-fA-F]{4}|x[\da-fA-F]{2}|\r?\n[ \t]*|.)|${SPACE}`, "g"),
  decode: (token) => (token.startsWith("\\") ? (YAML_ONLY_ESCAPES[token] ?? decodeBackslash(token)) : fold(token)),
  // A space at the edge of a line would be folded away.
  encode: (text) => jsonString.encode(text).replace(/^ | $/g, "\\x20"),
};

export function blockScalar(indent: number, isFolded: boolean): Syntax {
  return {
    escapes: new RegExp(String.raw`(?:\r?\n {0,${indent}})+`, "g"),
    decode: (token) => (isFolded ? fold(token) : "\n".repeat(lineBreaksIn(token))),
    encode: (text) => text,
  };
}

/** Tells whether a text can go between single quotes or in a block as it is. */
export function isOneTrimmedLine(text: string): boolean {
  return text !== "" && text === text.trim() && !/[\p{Cc}\p{Cs}\u2028\u2029]/u.test(text);
}

/** Tells whether a text is still that text without quotes, in a flow collection too and for YAML 1.1 readers. */
export function isSafeUnquoted(text: string): boolean {
  return (
    isOneTrimmedLine(text) &&
    /^(?:\d+ )?\p{L}[\p{L}\p{M}\p{N} .'’!?&$%()/-]*$/u.test(text) &&
    !/^(?:y|n|yes|no|on|off|true|false|null|inf|nan)$/i.test(text)
  );
}
