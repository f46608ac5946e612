import type { TextFile } from "../../source/files.ts";
import { wordsOf } from "../text/names.ts";
import type { Site } from "./locate.ts";
import { readElements } from "./elements.ts";
import { pascalCase } from "./elements.ts";
import { type Project, sourcesWith } from "./project.ts";

/** `routes` is the code before each place that makes it a route's component. `isPassedOn` if any use cannot be followed. */
export type Uses = { sites: Site[]; routes: string[]; isPassedOn: boolean };

const NAME = String.raw`[A-Z][\w$]*`;
/** These name a component without drawing it. */
const DECLARATIONS = /^\s*(?:import\s[^;"']*|export\s*\{[^}]*\}|export\s+default\s.*)|\bcomponents:\s*\{[^}]*\}/gm;
const WRAPPER = /(?:\b(?:create\w*App|render|mount|h|memo|forwardRef|observer|styled)|\))\($/;

/** What an import calls a file: its name, or its folder's if it is an index. */
export const stemOf = (path: string) => /([^/]+?)(?:\/index)?(?:\.\w+)?$/.exec(path)?.[1] ?? path;

/** Matches the end of a quoted path to the file. */
export const pathTo = (path: string) => `["'/]${RegExp.escape(stemOf(path))}(?:/index)?(?:\\.\\w+)?["'?]`;

const captures = (files: TextFile[], ...patterns: string[]) =>
  files.flatMap(({ content }) =>
    patterns.flatMap((pattern) => [...content.matchAll(new RegExp(pattern, "g"))].flatMap(([, name]) => name ?? [])),
  );

/** The names under which other files import the default export, if that is what draws the element. */
async function defaultImports(project: Project, { file, element: { owner, language } }: Site): Promise<string[]> {
  const exported = owner && RegExp.escape(owner);
  const isDefault = new RegExp(
    exported ? `export\\s+default\\b.*\\b${exported}\\b|\\b${exported} as default` : "export\\s+default",
  );
  if (language === "html" || (language === "jsx" && !isDefault.test(file.content))) return [];
  const path = `(?=["'])\\S*?${pathTo(file.path)}`;
  return captures(
    await sourcesWith(project, stemOf(file.path)),
    `import\\s+(${NAME})[^;"']*${path}`,
    `default as (${NAME})[^;"']*${path}`,
    `(${NAME})\\s*=[^;"'=]*=>\\s*import\\(\\s*${path}`,
  );
}

function addValueUses(uses: Uses, { content }: TextFile, name: string, isOwnFile: boolean) {
  const from = new RegExp(`import\\s[^;"']*\\b${name}\\b[^;"']*["']([^"']+)`).exec(content)?.[1];
  // A package may export something else of that name, such as an icon.
  if (!isOwnFile && !/^(?:[.~#$]|@\/|src\/)/.test(from ?? "")) return;
  const code = content.replace(DECLARATIONS, "");
  for (const { index, 1: before = "" } of code.matchAll(
    new RegExp(`([:,[{(?|&]\\s*)${name}(?=\\s*[,:;()[\\]}])`, "g"),
  )) {
    const lead = code.slice(Math.max(0, index - 200), index) + before.trimEnd();
    const isRoute = /(?:\bpath\b|Route\().*[cC]omponent\s*[:=]\s*\{?$/s.test(lead);
    if (isRoute) uses.routes.push(lead.slice(Math.max(0, lead.lastIndexOf("path"))));
    else if (!WRAPPER.test(lead)) uses.isPassedOn = true;
  }
}

/** Where the project uses the component that draws an element, under any name that an import or a wrapper gives it. */
export async function usesOf(project: Project, site: Site): Promise<Uses> {
  const { owner } = site.element;
  const uses: Uses = { sites: [], routes: [], isPassedOn: false };
  // A set is iterated to its end, so the names that are added on the way are looked up too.
  const names = new Set([...(owner ? [owner] : []), ...(await defaultImports(project, site))]);
  for (const component of names) {
    const name = RegExp.escape(component);
    const tag = new RegExp(`<(?:\\w+\\.)?${wordsOf(component).map(RegExp.escape).join("[-_]?")}\\b`, "i");
    const files = await sourcesWith(project, wordsOf(component).join(" "));
    const aliases = [`\\b${name} as (${NAME})`, `(${NAME})\\s*=\\s*(?:[\\w.]+(?:\\([^()]*\\))?\\(${name}\\)|${name};)`];
    for (const alias of captures(files, ...aliases)) names.add(alias);
    for (const file of files) {
      const isOwnFile = file.path === site.file.path;
      const hasNamesake = !isOwnFile && new RegExp(`\\b(?:function|class) ${name}\\b`).test(file.content);
      if (hasNamesake) continue;
      addValueUses(uses, file, name, isOwnFile);
      const elements = tag.test(file.content) ? await readElements(file) : [];
      const tags = elements.filter(
        (each) => each.isComponent && pascalCase(each.name.replace(/.*\./, "")) === component,
      );
      uses.sites.push(...tags.map((element) => ({ file, element, elements })));
      // The elements of these languages are not read.
      if (/\.(?:astro|svelte)$/.test(file.path) && file.content.includes(`<${component}`)) uses.isPassedOn = true;
    }
  }
  return uses;
}
