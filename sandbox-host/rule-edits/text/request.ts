import { hasOnlyNestedQuotes, QUOTE } from "./quotes.ts";

export interface TextRequest {
  from: string;
  to: string;
}

/** A space in a phrase stands for any white space, including the non-breaking kinds. */
const oneOf = (phrases: string) => `(?:${phrases.replaceAll(" ", "\\s+")})`;

const COURTESY = oneOf(
  "please|pls|plz|kindly|hi|hey|hello|ok|okay|now|just|also|(?:can|could|would|will) (?:you|we)|let['’]?s|" +
    "i(?: want| need| would like|['’]d like)(?: you)? to",
);
const VERB = oneOf("change|replace|rename|update|reword|swap|switch|edit|correct");
const NOUN = oneOf(
  "text|wording|words?|phrase|copy|string|label|button|link|heading|headline|header|footer|title|subtitle|" +
    "caption|placeholder|tooltip|tab|menu|item|name|message|sentence",
);
const CONNECTOR = oneOf("to|with|into|by|for|->|=>|→");
const THANKS = oneOf("please|pls|plz|thanks|thank you|thx|for me|instead|everywhere");

const COMMAND = `(?:${COURTESY}[\\s,!]+){0,5}${VERB}(?:\\s+please)?`;
const SUBJECT = `(?:\\s+(?:the|this|that))?(?:\\s+${NOUN}){1,3}(?:\\s+${oneOf("from|that says|that reads|saying")})?`;

const OPENING = new RegExp(`^${COMMAND}(?:${SUBJECT}|\\s+(?:the|from))?[\\s:]*(${QUOTE})`, "iu");
const MIDDLE = new RegExp(
  `(${QUOTE})(?:\\s+${NOUN}){0,3}[\\s,]*${CONNECTOR}(?:\\s+${oneOf(`say|read|the ${NOUN}`)})?[\\s:]*(${QUOTE})`,
  "giu",
);
const ENDING = new RegExp(`(${QUOTE})(?:[\\s,.!?]*${THANKS}){0,3}[\\s.!?…]*$`, "iu");

/** Reads `Change "this" to "that"`. A message that asks for anything besides one replacement gives undefined. */
export function parseTextRequest(message: string): TextRequest | undefined {
  const trimmed = message.trim();
  const opening = OPENING.exec(trimmed);
  const ending = ENDING.exec(trimmed);
  if (!opening || !ending) return undefined;

  const body = trimmed.slice(opening[0].length, ending.index);
  const [middle, another] = body.matchAll(MIDDLE);
  if (!middle || another) return undefined;

  const from = unquote(body.slice(0, middle.index), `${opening[1]}${middle[1]}`);
  const to = unquote(body.slice(middle.index + middle[0].length), `${middle[2]}${ending[1]}`);
  return from?.trim() && to !== undefined ? { from, to } : undefined;
}

function unquote(text: string, marks: string): string | undefined {
  // French typography pads the inside of angle quotes.
  const content = /[«»‹›]/.test(marks) ? text.trim() : text;
  return hasOnlyNestedQuotes(content, marks) ? content : undefined;
}

/** A message with more connectors is prose. The cap also keeps the total size of its readings linear. */
const MAX_CONNECTORS = 8;

const BARE_OPENING = new RegExp(`^${COMMAND}:? `, "iu");
const BARE_SUBJECT = new RegExp(`^${SUBJECT}:? `, "iu");
const BARE_CONNECTOR = / (?:to|with|into)(?= )/giu;
const BARE_ENDING = new RegExp(`(?:[,.]? ${THANKS}){1,3}[.!?]{0,3}$|(?<!\\.)\\.$`, "iu");
const QUOTED_PART = new RegExp(`(?:^| )${QUOTE}`, "u");
const SECOND_REQUEST = new RegExp(
  `(?:[,.;!]| and| then| but) (?:${COURTESY} ){0,3}(?:${VERB}|make|add|remove|delete|move|put|set|turn|use|hide) `,
  "iu",
);

/** Lists every way to read `Change this to that`. Only the app's own text can tell which, if any, was meant. */
export function parseUnquotedRequest(message: string): TextRequest[] {
  const line = message.trim().replace(/\s+/g, " ");
  const opening = BARE_OPENING.exec(line)?.[0];
  if (!opening) return [];

  let body = line.slice(opening.length).replace(BARE_ENDING, "");
  if (/\b(?:can|could|would|will)\b/i.test(opening)) body = body.replace(/ ?\?$/, "");
  const connectors = [...body.matchAll(BARE_CONNECTOR)];
  if (connectors.length > MAX_CONNECTORS || QUOTED_PART.test(body) || SECOND_REQUEST.test(body)) return [];

  return connectors.flatMap((connector) => {
    const from = body.slice(0, connector.index);
    const to = body.slice(connector.index + connector[0].length + 1);
    const withoutSubject = ` ${from}`.replace(BARE_SUBJECT, "").trim();
    return [...new Set([from, withoutSubject])].map((reading) => ({ from: reading, to }));
  });
}
