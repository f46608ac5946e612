import type { Work } from "../../worker/protocol/apps.ts";

const MAX_FILES_NAMED = 2;

export function describeOverlap({ title, files }: Work["overlaps"][number]): string {
  const more = files.length > MAX_FILES_NAMED ? " and more" : "";
  return `“${title}” also changes ${files.slice(0, MAX_FILES_NAMED).join(", ")}${more}.`;
}

const plain = (text: string) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();

/** Every word must be somewhere, whatever its case or accents. */
export function matches(search: string, texts: (string | null | undefined)[]): boolean {
  const all = plain(texts.join("\n"));
  return plain(search)
    .split(/\s+/)
    .every((word) => all.includes(word));
}
