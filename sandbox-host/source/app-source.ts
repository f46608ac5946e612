import { guessRole } from "./file-roles.ts";
import { type Reference, referencesTo, type Searchable } from "./references.ts";

/** Settings files also refer to tests and to each other, so only their other imports count as the app's source. */
const isLoadedBySettings = ({ from, to, isImport }: Reference) =>
  isImport && guessRole(from) === "settings" && guessRole(to) !== "settings";

/**
 * Returns the paths that are the app's source: those whose name suggests no other role, and, whatever their name, those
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
