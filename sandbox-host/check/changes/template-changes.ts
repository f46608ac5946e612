import { asWords, type ChangedFile, type Point } from "./changed-file.ts";
import { scriptChanges } from "./script-changes.ts";
import { editsBetween, type Token } from "./token-diff.ts";

/** A script element, or Astro's front matter. */
const SCRIPT_BLOCK =
  /(?<=<script\b(?![^>]*type=["']?(?:application\/|text\/(?!java)|importmap))(?:"[^"]*"|[^">])*>)[\s\S]*?(?=<\/script>)/gi;
const FRONT_MATTER = /(?<=^---)[\s\S]*?(?=^---)/m;
/** Code as EJS, Handlebars, Nunjucks, Vue, Angular and HTML's own handlers hold it. */
const LOGIC =
  /<%[\s\S]*?%>|\{\{[\s\S]*?\}\}|\{%[\s\S]*?%\}|(?<=\s(?:on\w+|v-[\w:.-]+|[@:#*][\w:.-]+|[[(]+[\w.-]+[\])]+)=)(?:"[^"]*"|'[^']*')/;
/** In these, a single brace opens code too. */
const BRACES = /\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*\}/;
const PLAIN = /<!--[\s\S]*?-->|<\/?[\w:.-]+|[^<>"{\n]+|\S/;

type TemplateToken = Token & { isLogic: boolean };

const blank = (text: string) => text.replace(/[^\n]/g, " ");

/** The file twice, each with the other's part blanked, so that every offset stays the file's own. */
function split(text: string, path: string) {
  const withoutFront = path.endsWith(".astro") ? text.replace(FRONT_MATTER, blank) : text;
  const markup = withoutFront.replace(SCRIPT_BLOCK, blank);
  const script = text.replace(/[^\n]/g, (character, at) => (markup[at] === character ? " " : character));
  // A stylesheet's braces are no code.
  return { script, markup: markup.replace(/<style\b[\s\S]*?<\/style>/gi, (css) => css.replace(/[{}]/g, ";")) };
}

function tokensOf(markup: string, path: string): TemplateToken[] {
  const logic = /\.(svelte|astro|mdx)$/.test(path) ? `${LOGIC.source}|${BRACES.source}` : LOGIC.source;
  return [...markup.matchAll(new RegExp(`(${logic})|${PLAIN.source}`, "g"))].flatMap(({ index, 0: raw, 1: code }) => {
    const text = raw.replace(/\s+/g, " ").trim();
    return text === "" || text.startsWith("<!--")
      ? []
      : { start: index, end: index + raw.length, text, isLogic: code !== undefined };
  });
}

function scriptPart(path: string, before: string, after: string): ReturnType<typeof scriptChanges> {
  try {
    return scriptChanges(path, before, after, "block.ts");
  } catch {
    // A script with a server's placeholders in it, or one that is broken.
    const whole = { start: after.search(/\S/), end: after.trimEnd().length };
    const isSame = before.replace(/\s+/g, " ") === after.replace(/\s+/g, " ");
    return { points: isSame ? [] : [logicPoint(path, whole)], words: [], touchedLines: [], isWide: false };
  }
}

export const logicPoint = (file: string, span: Pick<Point, "start" | "end">, clues: string[] = []): Point => ({
  start: span.start,
  end: span.end,
  edited: span,
  id: 0,
  file,
  clues,
  scope: "function",
  isRisky: true,
  throws: false,
  handlesError: false,
  needsWrite: false,
  owners: [],
});

/** Markup shows that it works by being seen. The code within it must run, like any other. */
export function templateChanges(path: string, before: string, after: string) {
  const old = split(before, path);
  const now = split(after, path);
  const script = scriptPart(path, old.script, now.script);
  const tokens = tokensOf(now.markup, path);
  const edits = editsBetween(tokensOf(old.markup, path), tokens);
  const added = edits.flatMap((edit) => edit.added ?? []);
  const logic = added.filter(({ isLogic }) => isLogic);

  const isText = ({ text, isLogic }: TemplateToken) => !isLogic && !text.startsWith("<") && !text.endsWith("=");
  // Where only tags changed, or something was taken out, the text beside it shows that the place was seen.
  const beside = edits
    .slice(0, 5)
    .flatMap(
      ({ start }) =>
        tokens.find((token) => token.start >= start && isText(token) && /\p{L}{3}/u.test(token.text)) ?? [],
    );
  const wordsOf = (some: TemplateToken[]) => asWords(some.flatMap(({ text }) => text.split(/&#?\w+;/)));
  const ownWords = wordsOf(added.filter(isText));

  const tagStarts = added.filter(({ text, isLogic }) => isLogic || /^<\w/.test(text)).slice(0, 100);
  const lineOfTag = ({ start }: Token) => after.slice(0, after.lastIndexOf("<", start) + 1).split("\n").length;
  return {
    points: [
      ...script.points,
      ...logic.map((token) => logicPoint(path, token, token.text.match(/\w{5,}/g)?.slice(0, 3))),
    ],
    words: ownWords.length > 0 ? ownWords : wordsOf(beside),
    touchedLines: [...new Set(tagStarts.map(lineOfTag))],
    isWide: script.isWide,
    hasEdits: edits.length + script.points.length > 0,
  } satisfies Partial<ChangedFile> & { hasEdits: boolean };
}
