import { guessRole } from "./file-roles.ts";
import { type Reference, referencesTo, type Searchable } from "./references.ts";

/** Settings also name the tests and each other, so only what else they import is the app's. */
const isLoadedBySettings = ({ from, to, isImport }: Reference) =>
  isImport && guessRole(from) === "settings" && guessRole(to) !== "settings";

/**
 * Those of the paths that are the app's source: all whose name suggests nothing else, and whatever their name, those
 * that the app is known to load or that its source refers to.
 */
export async function appSourceAmong(
  files: Searchable,
  paths: string[],
  isLoaded: (path: string) => boolean = () => false,
): Promise<string[]> {
  const used = new Set<string>();
  const counts = (path: string) => used.has(path) || !guessRole(path) || isLoaded(path);
  const references = await referencesTo(
    files,
    paths.filter((path) => !counts(path)),
    ({ from }) => !counts(from),
  );
  for (let size = -1; size < used.size; ) {
    size = used.size;
    for (const reference of references)
      if (counts(reference.from) || isLoadedBySettings(reference)) used.add(reference.to);
  }
  return paths.filter(counts);
}
