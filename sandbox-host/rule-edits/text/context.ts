import { wordsOf } from "./names.ts";
import { translationLanguage } from "./paths.ts";
import type { TextContext } from "./span.ts";

interface HitLocation {
  path: string;
  where: TextContext;
}

const STRUCTURAL_NAME = /^(?:index|page|\+page|route|_index|default|src|app|pages|routes|public|views|\[.*\]|\(.*\))$/i;

const plainWords = (name = "") => wordsOf(name).join(" ");

/** Gives each hit a different name, with only as much detail as it takes to tell them apart. */
export function nameContexts(hits: HitLocation[]): string[] {
  let named = hits.map((hit) => ({ ...hit, name: mainName(hit) }));
  const details = [
    ({ where }: HitLocation) => plainWords(where.area),
    ({ where }: HitLocation) => plainWords(where.role),
    ({ path }: HitLocation) => fileName(path),
  ];
  for (const detailOf of details) {
    const byName = Map.groupBy(named, ({ name }) => name);
    const improvedNames = new Set(
      [...byName].filter(([, all]) => new Set(all.map(detailOf)).size > 1).map(([name]) => name),
    );
    named = named.map((hit) => {
      const detail = improvedNames.has(hit.name) ? detailOf(hit) : "";
      return hit.name.toLowerCase().includes(detail) ? hit : { ...hit, name: `${hit.name}, ${detail}` };
    });
  }

  const byName = Map.groupBy(named, ({ name }) => name);
  const seen = new Map<string, number>();
  return named.map(({ name }) => {
    const count = byName.get(name)?.length ?? 1;
    const number = (seen.get(name) ?? 0) + 1;
    seen.set(name, number);
    return count > 1 ? `${name} (${number} of ${count})` : name;
  });
}

function mainName({ path, where }: HitLocation): string {
  const language = translationLanguage(path);
  if (language) return `${language} translation`;
  const name = where.owner && !STRUCTURAL_NAME.test(where.owner) ? plainWords(where.owner) : fileName(path);
  return name.charAt(0).toUpperCase() + name.slice(1);
}

/** `routes/about/+page.svelte` is the "about page". */
function fileName(path: string): string {
  const parts = path.split("/").map((part, index, all) => (index === all.length - 1 ? part.split(".")[0] : part) ?? "");
  const meaningful = parts.findLastIndex((part) => !STRUCTURAL_NAME.test(part));
  if (meaningful === -1) return "main page";
  const isPage = parts.some((part) => /^(?:\+?page|pages|routes)$/.test(part)) || path.endsWith("/index.html");
  const name = plainWords(parts[meaningful]);
  return isPage && !/(?:page|layout)$/.test(name) ? `${name} page` : name;
}
