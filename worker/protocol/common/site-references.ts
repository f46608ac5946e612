import jsTokens from "js-tokens";
import { type DefaultTreeAdapterTypes as Html, parse } from "parse5";
import { decodePath } from "./site-routing.ts";

const ORIGIN = "http://site";
const PAGE = /\.html?$/i;
const MEDIA = /\.(a?png|jpe?g|gif|webp|avif|svg|ico|bmp|mp[34]|m4[av]|webm|og[gv]|wav|mov|vtt|woff2?|[ot]tf|eot)$/i;
/** Browsers and crawlers request these files even if nothing links to them. */
const CONVENTIONAL = /^(favicon\.ico|apple-touch-icon[\w-]*\.png|robots\.txt|sitemap\.xml|\.well-known\/.+)$/;
const URL_ATTRIBUTE = /^(href|src|poster|background|content|action|data|data-.+)$/;
const CSS_COMMENT = /\/\*.*?(?:\*\/|$)/gs;
const CSS_ADDRESS = /url\(\s*([^\s"'()]+)\s*\)|"([^"\n]*)"|'([^'\n]*)'/gi;

/** With `endings`, `address` is only the prefix of a URL that a script computes, and may end in any of them. */
type Reference = { address: string; endings?: Set<string> };

export const isReadForReferences = (path: string) => /\.(html?|svg|css|m?js|json|webmanifest)$/i.test(path);

const inStyles = (css: string): Reference[] =>
  Array.from(css.replace(CSS_COMMENT, "").matchAll(CSS_ADDRESS), ([, bare, double, single]) => ({
    address: bare ?? double ?? single ?? "",
  }));

/** A string counts if it is a file's whole address. Within a longer string, such as markup, only media files count. */
function* inScript(source: string): Generator<Reference> {
  const endings = new Set<string>();
  let lastWord = "";
  for (const { type, value } of jsTokens(source)) {
    if (value === "+" && lastWord) yield { address: lastWord, endings };
    if (type !== "WhiteSpace" && type !== "LineTerminatorSequence") lastWord = "";
    if (type !== "StringLiteral" && !type.includes("Template")) continue;
    const goesOn = value.endsWith("${");
    const text = value.slice(1, goesOn ? -2 : -1).replaceAll("\\/", "/");
    const words = text.split(/[\s"'()<>=,\\]/);
    lastWord = words.at(-1) ?? "";
    if (/^\.\w+$/.test(text)) endings.add(text);
    if (text.includes(".")) yield { address: text };
    for (const address of words) if (MEDIA.test(address)) yield { address };
    if (goesOn || lastWord.endsWith("/")) yield { address: lastWord, endings };
  }
}

function* inMarkup(markup: string): Generator<Reference> {
  const nodes: Html.ChildNode[] = [...parse(markup, { scriptingEnabled: false }).childNodes];
  const references: Reference[][] = [];
  let base = "";
  for (const node of nodes) {
    if (!("tagName" in node)) continue;
    const { childNodes } = "content" in node ? node.content : node;
    for (const child of childNodes) nodes.push(child);
    const text = () => childNodes.map((child) => ("value" in child ? child.value : "")).join("");
    if (node.tagName === "style") references.push(inStyles(text()));
    if (node.tagName === "script") references.push([...inScript(text())]);
    for (const { name, value } of node.attrs) {
      if (node.tagName === "base" && name === "href") base ||= value.slice(0, value.lastIndexOf("/") + 1);
      else if (name === "style") references.push(inStyles(value));
      else if (name.startsWith("on")) references.push([...inScript(value)]);
      else if (name.endsWith("srcset")) references.push(value.split(/[\s,]+/).map((address) => ({ address })));
      else if (URL_ATTRIBUTE.test(name)) references.push([{ address: value }]);
    }
  }
  for (const reference of references.flat())
    yield reference.address.startsWith("/") ? reference : { ...reference, address: base + reference.address };
}

function referencesIn(path: string, text: string): Reference[] {
  if (/\.css$/i.test(path)) return inStyles(text);
  return [...(/\.(html?|svg)$/i.test(path) ? inMarkup(text) : inScript(text))];
}

/** Resolves an address in the file `from` to a path within the site. */
function resolve(address: string, from: string): string | undefined {
  const url = URL.parse(address, `${ORIGIN}/${from.split("/").map(encodeURIComponent).join("/")}`);
  return url?.origin === ORIGIN ? decodePath(url.pathname).slice(1) : undefined;
}

/** Returns a plain site's pages and every file that they refer to, directly or through styles, scripts and data. */
export async function referencedFiles(paths: string[], read: (path: string) => Promise<string | undefined>) {
  const known = new Set(paths);
  const byFolder = Map.groupBy(paths, (path) => path.slice(0, path.lastIndexOf("/") + 1));
  /** Maps each file found to the page that led to it, because a script's addresses are relative to that page. */
  const found = new Map(paths.filter((path) => PAGE.test(path) || CONVENTIONAL.test(path)).map((path) => [path, path]));

  function filesAt(path: string, endings: Set<string> | undefined) {
    if (!endings) return known.has(path) ? [path] : [];
    const folder = path.slice(0, path.lastIndexOf("/") + 1);
    const mayBeMeant = (file: string) => MEDIA.test(file) || endings.has(file.slice(file.lastIndexOf(".")));
    return (folder ? (byFolder.get(folder) ?? []) : []).filter((file) => file.startsWith(path) && mayBeMeant(file));
  }

  for (const [file, page] of found) {
    const text = isReadForReferences(file) ? await read(file) : undefined;
    const bases = /\.(m?js|json)$/i.test(file) ? [file, page] : [file];
    for (const { address, endings } of referencesIn(file, text ?? "")) {
      if (endings && !address.includes("/")) continue;
      const targets = bases.flatMap((base) => filesAt(resolve(address, base) ?? "", endings));
      for (const target of targets) if (!found.has(target)) found.set(target, page);
    }
  }
  return new Set(found.keys());
}
