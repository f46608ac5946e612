import { hash } from "node:crypto";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { jsxTags } from "./marks-jsx.mjs";

/**
 * Finds a script's tags once for each text of it, since parsing them all again is a tenth of a warm start.
 * @param {string} folder @returns {typeof jsxTags}
 */
export function keptJsxTags(folder) {
  // Another release may mark other tags.
  const rules = hash("sha1", readFileSync(new URL("./marks-jsx.mjs", import.meta.url)));
  return async (source, file, viteParser) => {
    const [keptFile, key] = [`${folder}/${hash("sha1", file)}`, hash("sha1", rules + source)];
    try {
      const kept = JSON.parse(readFileSync(keptFile, "utf8"));
      if (kept.key === key) return kept.tags;
    } catch {
      // There is none yet, or half of one.
    }
    const tags = await jsxTags(source, file, viteParser);
    try {
      mkdirSync(folder, { recursive: true });
      writeFileSync(keptFile, JSON.stringify({ key, tags }));
    } catch {
      // The marks matter more than keeping them.
    }
    return tags;
  };
}
