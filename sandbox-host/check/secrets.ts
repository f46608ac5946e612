import { unescape as decode } from "node:querystring";
import type { Visitor } from "./views.ts";

/** Shorter values are settings, and hiding them would only garble a message. */
const SECRET = /[^\s"\\;]{8,}/g;
const MAX_SOURCE_CHARS = 200_000;
/** An app that keeps its data in the page stores all the words that it shows. */
const PLAIN_WORD = /^\p{Lu}?\p{Ll}{7,14}[.,:!?]?$/u;
const SECRET_NAME = /pass|secret|token|key|auth|session/i;

// In JSON, a name is followed by a colon. Names are the code's own words.
const wordsIn = (value: string) =>
  value
    .slice(0, MAX_SOURCE_CHARS)
    .replace(/"\w+":|\["\w+",/g, " ")
    .match(SECRET) ?? [];

function storedSecrets(name: string, value: string): string[] {
  const named = value.slice(0, MAX_SOURCE_CHARS).matchAll(/"(\w+)"[:,] ?"([^"]{8,40})"/g);
  const isBare = !/^[[{]/.test(value) && SECRET_NAME.test(name);
  return [
    ...wordsIn(value).filter((word) => isBare || !PLAIN_WORD.test(word)),
    ...named.flatMap(([, inner = "", text = ""]) => (SECRET_NAME.test(inner) ? wordsIn(text) : [])),
  ];
}

/** Hides what these visitors' cookies and storage hold, wherever the app has quoted it. */
export function redactVisitors(visitors: Pick<Visitor, "cookie" | "storage">[], text: string): string {
  const cookies = visitors.flatMap(({ cookie }) => cookie?.split(";") ?? []).map((pair) => pair.replace(/^[^=]*=/, ""));
  const stored = [...new Set(visitors.flatMap(({ storage }) => storage ?? []))].flatMap(
    ({ local, session, databases }) => [
      ...[...local, ...session].flatMap(([name, value]) => storedSecrets(name, value)),
      ...storedSecrets("", databases),
    ],
  );
  const secrets = new Set([...cookies.flatMap((value) => [value, decode(value)]).flatMap(wordsIn), ...stored]);
  const found = [...secrets].filter((secret) => text.includes(secret)).sort((a, b) => b.length - a.length);
  return found.reduce((rest, secret) => rest.replaceAll(secret, "[hidden]"), text);
}

/** Hiding a shorter password would garble every text, and show what it is. */
const MIN_PASSWORD_CHARS = 4;

export const redactPasswords = (passwords: string[], text: string) =>
  passwords
    .filter(({ length }) => length >= MIN_PASSWORD_CHARS)
    .flatMap((password) => [
      password,
      JSON.stringify(password).slice(1, -1),
      `${new URLSearchParams({ "": password })}`.slice(1),
    ])
    .reduce((rest, password) => rest.replaceAll(password, "[hidden]"), text);
