import { posix } from "node:path";
import { rangeOf } from "../../sandbox/inside/markup/jsx.mjs";
import { ScenarioMismatch, type SourceFile } from "./source-file.ts";

const withoutExtension = (path: string) => path.replace(/\.tsx?$/, "");

export function importsFrom(file: SourceFile, name: string, path: string): boolean {
  const declaration = file.importOf(name);
  return !!declaration && withoutExtension(file.resolve(declaration)) === withoutExtension(path);
}

/** Formatters sort imports as packages, then parent folders, then neighbours, each by name. */
function sortKey(specifier: string): string {
  const group = specifier.startsWith("./") ? 2 : specifier.startsWith("../") ? 1 : 0;
  return `${group}${specifier.toLowerCase()}`;
}

/** Imports `name` from the workspace file at `path`, in the quotes and semicolons that the file already uses. */
export function addImport(file: SourceFile, name: string, path: string): SourceFile {
  if (importsFrom(file, name, path)) return file;
  const last = file.imports.at(-1);
  if (!last) throw new ScenarioMismatch(`${file.path} has no imports`);

  const relative = posix.relative(posix.dirname(file.path), path);
  const specifier = relative.startsWith("../") ? relative : `./${relative}`;
  const quote = file.sourceOf(last.source).charAt(0);
  const line = `import { ${name} } from ${quote}${specifier}${quote}${file.sourceOf(last).endsWith(";") ? ";" : ""}`;

  const next = file.imports.find(({ source }) => sortKey(source.value) > sortKey(specifier));
  const at = next ? rangeOf(next).start : rangeOf(last).end;
  return file.with({ start: at, end: at, text: next ? line + file.newline : file.newline + line });
}

/** Drops each one-name import that was used in `before` and no longer is. */
export function removeOrphanedImports(file: SourceFile, before: SourceFile): SourceFile {
  const orphan = file.imports.find(
    ({ specifiers: [only, ...others] }) =>
      only && others.length === 0 && before.uses(only.local.name) && !file.uses(only.local.name),
  );
  if (!orphan) return file;
  const { start, end } = rangeOf(orphan);
  const lineBreak = file.text.startsWith(file.newline, end) ? file.newline.length : 0;
  return removeOrphanedImports(file.with({ start, end: end + lineBreak, text: "" }), before);
}
