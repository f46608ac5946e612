import { changesBetween, Files, type TextFile, type Tree } from "./files.ts";
import type { GitScripts } from "./git.ts";

const BYTE_ORDER_MARK = "\ufeff";
const BARE_NEWLINE = /(?<!\r)\n/g;

function inFormatOf(old: string, content: string): string {
  const isCrlf = old.includes("\r\n") && old.search(BARE_NEWLINE) < 0;
  const lines = isCrlf ? content.replace(BARE_NEWLINE, "\r\n") : content;
  const mended =
    old.startsWith(BYTE_ORDER_MARK) && !lines.startsWith(BYTE_ORDER_MARK) ? BYTE_ORDER_MARK + lines : lines;
  // If only the format of a file changed, it was converted on purpose.
  return mended === old ? content : mended;
}

/** Codex writes UTF-8 even into a page that declares another encoding. Writing such a page again fixes that. */
async function misencodedPages(before: Files, after: Files, paths: string[]): Promise<TextFile[]> {
  const isUtf8Alone = (text: string) => /\P{ASCII}/u.test(text) && !text.includes("\ufffd");
  const pages = [];
  for (const { path, content: asDeclared } of await after.read(paths.filter((path) => /\.html?$/i.test(path)))) {
    const content = await after.textOf(path);
    if (content !== asDeclared && isUtf8Alone(content) && !isUtf8Alone(await before.textOf(path)))
      pages.push({ path, content });
  }
  return pages;
}

/** Restores CRLF and byte-order marks, which Codex drops, turning a one-word change into a whole-file one. */
export async function keepFormat(git: GitScripts, before: Tree, written: Tree): Promise<Tree> {
  const modified = (await changesBetween(git, before, written)).filter(({ kind }) => kind === "modified");
  const paths = modified.map(({ path }) => path);
  const pages = await misencodedPages(new Files(git, before), new Files(git, written), paths);
  const after = pages.length > 0 ? await new Files(git, written).with(pages) : written;
  const originals = await new Files(git, before).read(paths);
  const atRisk = originals.filter(({ content }) => /^\ufeff|\r\n/.test(content));
  const old = new Map(atRisk.map(({ path, content }) => [path, content]));
  const files = new Files(git, after);
  const repairs = (await files.read([...old.keys()])).flatMap(({ path, content }) => {
    const mended = inFormatOf(old.get(path) ?? "", content);
    return mended === content ? [] : [{ path, content: mended }];
  });
  return repairs.length > 0 ? files.with(repairs) : after;
}
