import { diffLines } from "diff";
import { type PickedElement, parseMark } from "../../worker/protocol/api/elements.ts";
import type { Files, Tree } from "../source/files.ts";
import type { History } from "../source/history.ts";

const MAX_SEARCHED_FILES = 40;
const MAX_USES = 6;
/** This bounds the diff, whose cost grows with the square of this number. */
const MAX_CHANGED_LINES = 1_000;

/** Maps a line number in `before` to the same line in `after`, or to the line that replaced it. */
function followLine(before: string, after: string, line: number): number | undefined {
  const parts = diffLines(before, after, { ignoreWhitespace: true, maxEditLength: MAX_CHANGED_LINES });
  let old = 1;
  let now = 1;
  for (const [at, { count, added, removed }] of parts?.entries() ?? []) {
    const isHere = !added && line < old + count;
    const inItsPlace = parts?.[at + 1]?.added ? parts[at + 1]?.count : undefined;
    if (isHere) return removed ? inItsPlace && now + Math.min(line - old, inItsPlace - 1) : now + line - old;
    if (!added) old += count;
    if (!removed) now += count;
  }
  return undefined;
}

/** Maps a source mark from the page to the current version. Returns undefined if its element is gone. */
async function followMark(history: Pick<History, "head" | "filesAt">, askedAt: Tree, mark: string) {
  const marked = parseMark(mark);
  if (!marked) return mark;
  const { path, line, column } = marked;
  const [before] = await history.filesAt(askedAt).read([path]);
  const [after] = await history.filesAt().read([path]);
  const tagIn = (text = "") =>
    /^<[\w.:-]+/.exec(
      text
        .replace(/^\ufeff/, "")
        .split("\n", line)
        [line - 1]?.slice(column - 1) ?? "",
    )?.[0];
  const tag = tagIn(before?.content);
  // The preview shows a change just before it becomes a version, so the mark may already be the newer version's.
  if (!before || !tag || before.content === after?.content) return mark;
  const moved = after && followLine(before.content, after.content, line);
  const text = (moved && after?.content.split("\n", moved)[moved - 1]) || "";
  const sameTagsBefore = (before.content.split("\n", line)[line - 1] ?? "").slice(0, column - 1).split(tag).length;
  const pieces = text.split(tag);
  return moved
    ? `${path}:${moved}:${pieces.length > sameTagsBefore ? pieces.slice(0, sameTagsBefore).join(tag).length + 1 : column}`
    : undefined;
}

/** Updates an element's source marks, since other changes may have moved its lines while the request waited. */
export async function followElement(
  history: Pick<History, "head" | "filesAt">,
  askedAt: Tree | undefined,
  element: PickedElement,
): Promise<PickedElement> {
  if (!askedAt || askedAt === history.head) return element;
  const inside = await Promise.all((element.inside ?? []).map((mark) => followMark(history, askedAt, mark)));
  const source = element.source && (await followMark(history, askedAt, element.source));
  return { ...element, source, inside: element.inside && inside.filter((mark) => mark !== undefined) };
}

/** Finds where each component around an element is used by its parent, as in `<Table> in list.tsx:40`. */
export async function linesThatUse(files: Files, { components = [] }: PickedElement): Promise<string[]> {
  const names = components.filter((name) => /^[A-Za-z]\w*$/.test(name));
  const uses: string[] = [];
  for (const [at, name] of names.entries()) {
    const user = names[at + 1];
    if (!user || uses.length >= MAX_USES) break;
    const tags = [`<${name}`, `<${name.replace(/(?<=[a-z])(?=[A-Z])/g, "-").toLowerCase()}`];
    const candidates = await files.read((await files.pathsContaining(...tags)).slice(0, MAX_SEARCHED_FILES));
    const defines = new RegExp(`\\b(function|const|let|class) ${user}\\b`);
    for (const { path, content } of candidates.filter(
      ({ path, content }) => defines.test(content) || path.endsWith(`/${user}.vue`),
    )) {
      const tag = new RegExp(`(${(path.endsWith(".vue") ? tags : tags.slice(0, 1)).join("|")})(?![\\w.-])`);
      const lines = content.split("\n").flatMap((text, index) => (tag.test(text) ? index + 1 : []));
      if (lines.length > 0) uses.push(`<${name}> in ${path}:${lines.slice(0, 4).join(", ")}`);
    }
  }
  return uses;
}
