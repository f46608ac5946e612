import type { Role } from "../../source/file-roles.ts";
import { asWords, type ChangedFile } from "./changed-file.ts";
import { scriptChanges } from "./script-changes.ts";
import { logicPoint, templateChanges } from "./template-changes.ts";

const SCRIPT = /\.[cm]?[jt]sx?$/i;
const TEMPLATE = /\.(html?|vue|svelte|astro|mdx|ejs|hbs|handlebars|mustache|njk|liquid|twig)$/i;
const STYLE = /\.(css|s[ac]ss|less|styl)$|(^|\/)tailwind\.config\.\w+$/i;
/** Any other kind of file may be code, in whatever language. */
const DATA =
  /\.(json[c5]?|geojson|webmanifest|ya?ml|toml|xml|[ct]sv|md|markdown|txt|rst|po|xlf|properties|svg|png|jpe?g|gif|webp|avif|ico|pdf|woff2?|[ot]tf|mp[34]|webm|wav|ogg)$|(^|\/)LICEN[CS]E$/i;
const UNUSED_ROLES: (Role | undefined)[] = ["test", "document", "tooling"];

/** `after` is absent for a file that was not read as text, and `role` for the app's source. */
export type Rewrite = { path: string; before: string; after: string | undefined; role?: Role | undefined };

function describeFile({ path, before, after, role }: Rewrite): ChangedFile | undefined {
  const text = (after ?? "").replace(/^\ufeff/, "");
  const file: ChangedFile = { path, text: "", kind: "other", points: [], words: [], touchedLines: [], isWide: false };
  if (STYLE.test(path)) return { ...file, kind: "style" };
  if (TEMPLATE.test(path) && text !== "") {
    const { hasEdits, ...changes } = templateChanges(path, before.replace(/^\ufeff/, ""), text);
    return hasEdits ? { ...file, ...changes, text, kind: "template" } : undefined;
  }
  const isScript = SCRIPT.test(path) && after !== undefined;
  if (!isScript && !DATA.test(path) && !TEMPLATE.test(path)) return { ...file, kind: "unmeasured" };
  if (!isScript) {
    const old = new Set(before.split("\n"));
    const lines = text.split("\n").filter((line) => !old.has(line));
    const pieces = lines.flatMap((line) =>
      line.replace(/^\s*"?[\w.-]+"?\s*[:=]/, "").split(/["`*_#[\]{}<>|,\\]|^\s*-/),
    );
    return { ...file, words: asWords(pieces.filter(({ length }) => length > 3)) };
  }
  try {
    const changes = scriptChanges(path, before, text);
    // Settings are read as the server starts, before anything can be counted.
    const points = changes.points.filter(({ scope }) => scope === "function" || role !== "settings");
    return points.length > 0 ? { ...file, ...changes, points, text, kind: "script" } : undefined;
  } catch {
    // It does not parse, so whatever loads it fails.
    return {
      ...file,
      text,
      kind: "script",
      points: [{ ...logicPoint(path, { start: 0, end: text.length }), scope: "module" }],
    };
  }
}

/** Runs in a thread. Leaves out the files in which nothing changed that could run or show. */
export default function describeChange(rewrites: Rewrite[]): ChangedFile[] {
  const files = rewrites.flatMap((rewrite) => {
    const file = describeFile(rewrite);
    return file ? [{ ...file, seemsUnused: UNUSED_ROLES.includes(rewrite.role) }] : [];
  });
  for (const [id, point] of files.flatMap(({ points }) => points).entries()) point.id = id;
  return files;
}
