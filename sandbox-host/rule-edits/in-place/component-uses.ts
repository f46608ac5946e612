import type { TextFile } from "../../source/files.ts";
import { wordsOf } from "../text/names.ts";
import { pascalCase, readElements } from "./elements.ts";
import type { LocatedElement } from "./locate.ts";
import { type Project, sourcesWith } from "./project.ts";

/**
 * `routes` holds the code of each route that names the component. `hasUnknownUse` is set if a use cannot be followed.
 */
export type ComponentUses = { elementUses: LocatedElement[]; routes: string[]; hasUnknownUse: boolean };

const NAME = String.raw`[A-Z][\w$]*`;
/** These statements name a component without rendering it. */
const DECLARATIONS = /^\s*(?:import\s[^;"']*|export\s*\{[^}]*\}|export\s+default\s.*)|\bcomponents:\s*\{[^}]*\}/gm;
const WRAPPER = /(?:\b(?:create\w*App|render|mount|h|memo|forwardRef|observer|styled)|\))\($/;

/** Gives the name by which a file is imported: its own, or its folder's if it is an index. */
export const stemOf = (path: string) => /([^/]+?)(?:\/index)?(?:\.\w+)?$/.exec(path)?.[1] ?? path;

/** Builds a pattern for the end of a quoted path to the file. */
export const pathTo = (path: string) => `["'/]${RegExp.escape(stemOf(path))}(?:/index)?(?:\\.\\w+)?["'?]`;

const captures = (files: TextFile[], ...patterns: string[]) =>
  files.flatMap(({ content }) =>
    patterns.flatMap((pattern) => [...content.matchAll(new RegExp(pattern, "g"))].flatMap(([, name]) => name ?? [])),
  );

/** Lists the names under which other files import the default export, if that is what renders the element. */
async function defaultImports(
  project: Project,
  { file, element: { owner, language } }: LocatedElement,
): Promise<string[]> {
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

function addValueUses(uses: ComponentUses, { content }: TextFile, name: string, isOwnFile: boolean) {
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
    else if (!WRAPPER.test(lead)) uses.hasUnknownUse = true;
  }
}

/** Finds the uses of the component that renders an element, under any name that an import or a wrapper gives it. */
export async function usesOf(project: Project, located: LocatedElement): Promise<ComponentUses> {
  const { owner } = located.element;
  const uses: ComponentUses = { elementUses: [], routes: [], hasUnknownUse: false };
  // A set is iterated to its end, so the names that are added on the way are looked up too.
  const names = new Set([...(owner ? [owner] : []), ...(await defaultImports(project, located))]);
  for (const component of names) {
    const name = RegExp.escape(component);
    const tag = new RegExp(`<(?:\\w+\\.)?${wordsOf(component).map(RegExp.escape).join("[-_]?")}\\b`, "i");
    const files = await sourcesWith(project, wordsOf(component).join(" "));
    const aliases = [`\\b${name} as (${NAME})`, `(${NAME})\\s*=\\s*(?:[\\w.]+(?:\\([^()]*\\))?\\(${name}\\)|${name};)`];
    for (const alias of captures(files, ...aliases)) names.add(alias);
    for (const file of files) {
      const isOwnFile = file.path === located.file.path;
      const hasNamesake = !isOwnFile && new RegExp(`\\b(?:function|class) ${name}\\b`).test(file.content);
      if (hasNamesake) continue;
      addValueUses(uses, file, name, isOwnFile);
      const elements = tag.test(file.content) ? await readElements(file) : [];
      const tags = elements.filter(
        (each) => each.isComponent && pascalCase(each.name.replace(/.*\./, "")) === component,
      );
      uses.elementUses.push(...tags.map((element) => ({ file, element, elements })));
      // The elements of these languages are not read.
      if (/\.(?:astro|svelte)$/.test(file.path) && file.content.includes(`<${component}`)) uses.hasUnknownUse = true;
    }
  }
  return uses;
}
