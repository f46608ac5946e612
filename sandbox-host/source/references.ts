import { posix } from "node:path";
import { guessRole } from "./file-roles.ts";
import type { Files, TextFile } from "./files.ts";

export type Searchable = Pick<Files, "paths" | "pathsMatching" | "read">;

/** `isPattern` is true if the code names a folder or a glob, and not this exact file. */
export type Reference = { from: string; to: string; isImport: boolean; isPattern: boolean };

type Mention = Omit<Reference, "to"> & { text: string };

const NAMES_PER_SEARCH = 300;
/** This bounds how long one step blocks the event loop. */
const FILES_PER_STEP = 50;

const CODE = /\.([cm]?[jt]sx?|vue|svelte|astro|mdx|html?|ejs|hbs|njk|liquid|pug|s?css|less|py|rb|php|go)$/i;
/** A link or a render call names these files without their extension. */
const PAGE = /\.(html?|ejs|hbs|njk|liquid|pug)$/i;
const COMMENT_LINE = /^[ \t]*(\/\/|\/?\*[\s*]|#\s|<!--).*/gm;
const QUOTED_PATH = /["'`]([^\n"'`<>:]{1,200})(?=["'`])/g;
const UNQUOTED_ADDRESS = /\b(src|href)=([^\s"'`>{]+)/g;
/** Matches the comma between the arguments of `join("docs", "a.md")`, which form one path. */
const JOINED = /["'], *["'](?<=\b(?:join|resolve)\([^()\n]{0,200})/g;
const AFTER_IMPORT = /\b(from|import|require|glob|context)\s*[([\s]*$/;
const AFTER_FILE_CALL = /\b(join|resolve|static|readdir(Sync)?)\([^()]*$/;
/** Matches a prefix that leads to a folder without naming it: dots, a slash, a variable or an alias. */
const LEAD = /^(\.{0,2}\/|\*\/|[@~$#][\w-]*\/)+/;

/** Returns the ways to write a file's path: in full, without its extension, or by its folder. */
const spellingsOf = (path: string) =>
  CODE.test(path) || path.endsWith(".json")
    ? [path, path.replace(/\.\w+$/, ""), path.replace(/\/index\.\w+$/, "")]
    : [path];

const foldersAbove = (path: string): string[] =>
  path === "." ? [] : [posix.dirname(path), ...foldersAbove(posix.dirname(path))];

function mentionsIn({ path: from, content }: TextFile): Mention[] {
  const code = content.replace(COMMENT_LINE, "").replace(JOINED, "/").replace(UNQUOTED_ADDRESS, '$1="$2"');
  return [...code.matchAll(QUOTED_PATH)].flatMap(({ index, 0: { length }, 1: written = "" }) => {
    const before = code.slice(Math.max(0, index - 60), index);
    const isImport = AFTER_IMPORT.test(before);
    const text = written.replace(/\$\{[^}]*\}/g, "*").replace(/(?<=.)[?#].*/, "");
    // A lone word is a folder only where the code treats it as one.
    const isFolder = isImport
      ? /^\/. ?\+/.test(code.slice(index + length - 1, index + length + 3))
      : text.endsWith("/") || (!/\.\w+$|\*/.test(text) && AFTER_FILE_CALL.test(before));
    if (!isFolder && !text.includes("*"))
      return isImport || /[./]/.test(text) ? { from, text: text.replace(/\/$/, ""), isImport, isPattern: false } : [];
    // A route such as "/api/*" does not refer to the tests in a folder of that name.
    const loadsAll = isImport || guessRole(`${text}/`.replace(LEAD, "")) !== undefined;
    return loadsAll ? { from, text: isFolder ? text.replace(/\/?$/, "/**") : text, isImport, isPattern: true } : [];
  });
}

/** Only a glob's ends and depth are compared, since a full matcher can be made to run forever. */
function mayMatch(glob: string, path: string): boolean {
  const [start = "", ...rest] = glob.split(/[*{}]/);
  const isAsDeep = glob.includes("**") || glob.split("/").length === path.split("/").length;
  return isAsDeep && path.startsWith(start) && path.endsWith(rest.at(-1) ?? "");
}

/** If the text could mean any of several files, it counts as a reference to all of them. */
function refersTo({ from, text, isImport, isPattern }: Mention, to: string, existing: Set<string>): boolean {
  const tail = text.replace(LEAD, "");
  const isRelative = isImport && text.startsWith(".");
  const places = isRelative
    ? [posix.join(from, "..", text)]
    : foldersAbove(from).map((folder) => posix.join(folder, text.startsWith(".") ? text : tail));
  const spellings = isImport || PAGE.test(to) ? spellingsOf(to) : [to];
  if (isPattern) {
    const globs = isRelative ? places : foldersAbove(to).map((folder) => posix.join(folder, tail));
    return globs.some((glob) => spellings.some((spelling) => mayMatch(glob, spelling)));
  }
  // TypeScript imports a file by the name that the file has once it is compiled.
  const forms = (place: string) => (isImport ? [place, place.replace(/\.[cm]?jsx?$/, "")] : [place]);
  const found = places.flatMap(forms).find((place) => existing.has(place));
  if (found) return spellings.includes(found) && existing.has(to);
  if (isRelative) return places.flatMap(forms).some((place) => spellings.includes(place));
  const isPackage = isImport && !text.includes("/");
  const endsSo = (path: string) => forms(tail).some((form) => `/${path}`.endsWith(`/${form}`));
  // A file that is gone may only have moved.
  return !isPackage && spellings.some(endsSo) && (existing.has(to) || !existing.values().some(endsSo));
}

const lastPart = (path: string) => path.slice(path.lastIndexOf("/") + 1);
const stemOf = (path: string) => lastPart(path).replace(/(?<=.)\.[^.]*$/, "");

/** Returns the files whose code may name one of these paths, or a folder above it. */
async function mentioning(files: Searchable, paths: string[]): Promise<string[]> {
  const anyOf = (names: string[]) =>
    [...new Set(names)].map((name) => name.replace(/[$(-+.?[\\^{|]/g, "\\$&")).join("|");
  const found: string[] = [];
  for (let at = 0; at < paths.length; at += NAMES_PER_SEARCH) {
    const some = paths.slice(at, at + NAMES_PER_SEARCH).filter((path) => !/[\r\n]/.test(path));
    const folders = some.flatMap(foldersAbove).map(lastPart);
    const names = some.flatMap(spellingsOf).map(lastPart);
    const whole = anyOf([...names, ...folders.filter((name) => guessRole(`${name}/`))]);
    const pattern = `["'\`/=]((${whole})(\\.[cm]?jsx?)?["'\`?#> ]|(${anyOf(folders)})/["'\`*$])`;
    if (some.length > 0) found.push(...(await files.pathsMatching(pattern)));
  }
  return [...new Set(found)].filter((path) => CODE.test(path));
}

/**
 * Finds where the project's code imports or names these paths, and continues upwards from each reference that `follows`
 * accepts. A path that the code builds from variables is not found.
 */
export async function referencesTo(
  files: Searchable,
  paths: string[],
  follows: (reference: Reference) => boolean = () => false,
): Promise<Reference[]> {
  const references: Reference[] = [];
  const known = new Set(paths);
  let existing: Set<string> | undefined;
  for (let targets = paths; targets.length > 0; ) {
    const users = await mentioning(files, targets);
    const byName = Map.groupBy(
      targets.flatMap((to) => [...new Set(spellingsOf(to).map(lastPart))].map((name) => ({ name, to }))),
      ({ name }) => name,
    );
    const named = (text: string) => [lastPart(text), stemOf(text)].flatMap((name) => byName.get(name) ?? []);
    const first = references.length;
    while (users.length > 0) {
      existing ??= new Set((await files.paths()).flatMap(spellingsOf));
      for (const mention of (await files.read(users.splice(0, FILES_PER_STEP))).flatMap(mentionsIn)) {
        const { text, ...reference } = mention;
        for (const to of mention.isPattern ? targets : new Set(named(text).map(({ to }) => to)))
          if (to !== mention.from && refersTo(mention, to, existing)) references.push({ ...reference, to });
      }
    }
    const next = references.slice(first).filter(follows);
    targets = [...new Set(next.map(({ from }) => from)).difference(known)];
    for (const path of targets) known.add(path);
  }
  return references;
}
