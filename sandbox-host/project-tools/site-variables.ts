import { setImmediate } from "node:timers/promises";
import type { ProjectTree } from "../app/project-tree.ts";
import { envFilesOf, type Variables } from "../app/recipe/env-files.ts";

/** A shorter value may occur in any site by chance, so the prefix of its name decides instead. */
const MIN_TELLING_CHARS = 6;
const FOR_THE_BROWSER = /^(VITE|REACT_APP|NEXT_PUBLIC|NUXT_PUBLIC|PUBLIC|VUE_APP|GATSBY)_/;
/** Later files win. */
const LOADED_BY_A_BUILD = [".env", ".env.local", ".env.production", ".env.production.local"];

type Build = { tree: ProjectTree; folder: string; given: Variables };

/** Returns the names of the variables, given to the build or read from a file, whose values are in the site. */
export async function variablesIn(site: Buffer, { tree, folder, given }: Build): Promise<string[]> {
  const { loaded } = envFilesOf(tree, folder, LOADED_BY_A_BUILD);
  const found = new Set<string>();
  for (const [name, value] of [given, loaded].flatMap((variables) => Object.entries(variables))) {
    const spellings = new Set([value, JSON.stringify(value).slice(1, -1), encodeURIComponent(value.toWellFormed())]);
    const isThere = () => spellings.values().some((spelling) => site.includes(spelling));
    if (value && (value.length < MIN_TELLING_CHARS ? FOR_THE_BROWSER.test(name) : isThere())) found.add(name);
    await setImmediate();
  }
  return [...found];
}
