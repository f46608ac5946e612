import { asWords, type ChangedFile, changedFile, type Point } from "./changed-file.ts";
import { countBefore } from "./count-before.ts";
import { scriptChanges } from "./script-changes.ts";
import { Skeleton } from "./skeleton.ts";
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

const logicIn = (path: string) =>
  /\.(svelte|astro|mdx)$/.test(path) ? `${LOGIC.source}|${BRACES.source}` : LOGIC.source;

function skeletonOf(markup: string, path: string): Skeleton {
  const skeleton = new Skeleton();
  const plain = markup.replace(/<!--[\s\S]*?-->/g, "").replace(new RegExp(logicIn(path), "g"), (code) => {
    skeleton.logic.push(code.replace(/\s+/g, " "));
    return "\0";
  });
  skeleton.looks.push(...(plain.match(/<style\b[\s\S]*?<\/style>/gi) ?? []));
  // A class name that code completes is not known.
  return skeleton.addMarkup(plain.replace(/(?<![\w-])[\w-]*\0[\w-]*/g, " "));
}

function tokensOf(markup: string, path: string): TemplateToken[] {
  const breaks = [...markup.matchAll(/\n/g)];
  return [...markup.matchAll(new RegExp(`(${logicIn(path)})|${PLAIN.source}`, "g"))].flatMap(
    ({ index, 0: raw, 1: code }) => {
      const text = raw.replace(/\s+/g, " ").trim();
      return text === "" || text.startsWith("<!--")
        ? []
        : {
            start: index,
            end: index + raw.length,
            text,
            line: countBefore(breaks, "index", index),
            isLogic: code !== undefined,
          };
    },
  );
}

function scriptPart(path: string, before: string, after: string): ChangedFile {
  try {
    return changedFile(path, "script", scriptChanges(path, before, after, "block.ts"));
  } catch {
    // A script with a server's placeholders in it, or one that is broken.
    const whole = { start: after.search(/\S/), end: after.trimEnd().length };
    const isSame = before.replace(/\s+/g, " ") === after.replace(/\s+/g, " ");
    return changedFile(path, "script", isSame ? {} : { points: [logicPoint(path, whole)], isLogic: true });
  }
}

export const logicPoint = (file: string, span: Pick<Point, "start" | "end">): Point => ({
  start: span.start,
  end: span.end,
  edited: span,
  id: 0,
  file,
  scope: "function",
  throws: false,
  handlesError: false,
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

  const lineOfTag = ({ start }: Token) => after.slice(0, after.lastIndexOf("<", start) + 1).split("\n").length;
  const markup = skeletonOf(now.markup, path).since(skeletonOf(old.markup, path));
  const reworded = edits.flatMap(({ added, removed: [replaced] }): ChangedFile["reworded"] =>
    added && replaced && isText(added) && isText(replaced) ? [[replaced.text, added.text]] : [],
  );
  return {
    ...markup,
    points: [...script.points, ...logic.map((token) => logicPoint(path, token))],
    words: [...(ownWords.length > 0 ? ownWords : wordsOf(beside)), ...script.words],
    reworded: [...reworded, ...script.reworded],
    strings: script.strings,
    touchedLines: [...new Set((markup.isLogic ? added.slice(0, 100) : []).map(lineOfTag))],
    isLogic: markup.isLogic || script.isLogic,
    isWide: script.isWide,
    hasEdits: edits.length + script.points.length > 0,
  } satisfies Partial<ChangedFile> & { hasEdits: boolean };
}
