import type { Role } from "../../source/file-roles.ts";
import { asWords, type ChangedFile, changedFile } from "./changed-file.ts";
import { pythonChanges } from "./python-changes.ts";
import { scriptChanges } from "./script-changes.ts";
import { styleChanges } from "./style-changes.ts";
import { logicPoint, templateChanges } from "./template-changes.ts";

const SCRIPT = /\.[cm]?[jt]sx?$/i;
const TEMPLATE = /\.(html?|vue|svelte|astro|mdx|ejs|hbs|handlebars|mustache|njk|liquid|twig|jinja2?|j2)$/i;
const STYLE = /\.(css|s[ac]ss|less|styl)$|(^|\/)tailwind\.config\.\w+$/i;
const MEDIA = /\.(svg|png|jpe?g|gif|webp|avif|ico|pdf|woff2?|[ot]tf|mp[34]|webm|wav|ogg)$/i;
/** Any other kind of file may be code, in whatever language. */
const DATA =
  /\.(json[c5]?|geojson|webmanifest|ya?ml|toml|xml|[ct]sv|md|markdown|txt|rst|po|xlf|properties)$|(^|\/)LICEN[CS]E$/i;
const UNUSED_ROLES: (Role | undefined)[] = ["test", "document", "tooling"];

/** `after` is absent for a file that was not read as text, and `role` for the app's source. */
export type Rewrite = { path: string; before: string; after: string | undefined; role?: Role | undefined };

const valueIn = (line: string) => line.replace(/^\s*"?[\w.-]+"?\s*[:=]/, "").replace(/^[\s"'-]+|[\s"',]+$/g, "");

/** Changed data is mere words only as far as a page shows it. */
function dataChanges(before: string, after: string): Partial<ChangedFile> {
  const old = new Set(before.split("\n"));
  const now = new Set(after.split("\n"));
  const added = [...now.difference(old)].map(valueIn);
  const removed = [...old.difference(now)].map(valueIn);
  const words = asWords(added.flatMap((value) => value.split(/["`*_#[\]{}<>|,\\]/)).filter(({ length }) => length > 3));
  const reworded = removed.flatMap((text, at): ChangedFile["reworded"] => (added[at] ? [[text, added[at]]] : []));
  return { words, strings: words, isLogic: words.length === 0, reworded: reworded.slice(0, 20) };
}

function describeFile({ path, before, after, role }: Rewrite): ChangedFile | undefined {
  const text = (after ?? "").replace(/^\ufeff/, "");
  if (STYLE.test(path)) return changedFile(path, "style", { isRestyled: true, ...styleChanges(path, before, text) });
  if (TEMPLATE.test(path) && text !== "") {
    const { hasEdits, ...changes } = templateChanges(path, before.replace(/^\ufeff/, ""), text);
    return hasEdits ? changedFile(path, "template", { ...changes, text }) : undefined;
  }
  if (MEDIA.test(path)) return changedFile(path, "other", { isRestyled: true });
  if (DATA.test(path) || TEMPLATE.test(path)) return changedFile(path, "other", dataChanges(before, text));
  if (path.endsWith(".py") && after !== undefined) {
    const changes = pythonChanges(path, before.replace(/^\ufeff/, ""), text);
    return changes.points.length > 0 ? changedFile(path, "script", { ...changes, text }) : undefined;
  }
  if (!SCRIPT.test(path) || after === undefined) return changedFile(path, "unmeasured", { isLogic: true });
  try {
    const changes = scriptChanges(path, before, text);
    // Settings are read as the server starts, before anything can be counted.
    const points = changes.points.filter(({ scope }) => scope === "function" || role !== "settings");
    return points.length > 0 ? changedFile(path, "script", { ...changes, points, text }) : undefined;
  } catch {
    // It does not parse, so whatever loads it fails.
    const whole = logicPoint(path, { start: 0, end: text.length });
    return changedFile(path, "script", { text, isLogic: true, points: [{ ...whole, scope: "module" }] });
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
