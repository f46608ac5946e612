import { posix } from "node:path";
import type { TestDraft } from "../../../worker/protocol/api/acceptance-tests.ts";
import { fileStem } from "../../../worker/protocol/common/file-stem.ts";
import { PLAIN_STYLE, playwrightSpec, type SpecStyle } from "../../../worker/protocol/common/playwright-spec.ts";
import type { Files, TextFile } from "../../source/files.ts";

const MAX_SPECS_READ = 20;

const SPEC_ENDING = /\.(spec|test|e2e)[\w.-]*\.[cm]?[jt]sx?$/;
const TEST_IMPORT = /\{[^}]*\btest\b[^}]*\}\s*(from|=\s*require\()\s*(["'])(.+?)\2\)?(;?)/;

function styleOf(source: string): SpecStyle {
  const [, how = "from", quote = '"', from = PLAIN_STYLE.from, semicolon = ";"] = TEST_IMPORT.exec(source) ?? [];
  return {
    from,
    quote,
    semicolon,
    usesRequire: how !== "from",
    indent: /^(\t| {2,4})(?=\w)/m.exec(source)?.[0] ?? "  ",
  };
}

/** Writes tests as a new spec beside one of the project's, with its imports, its file ending and its punctuation. */
export async function writeSpec(files: Files, config: string, title: string, tests: TestDraft[]): Promise<TextFile> {
  const [{ content: settings = "" } = {}] = await files.read([config]);
  const testDir = /\btestDir\s*:[^,\n]*?["'`]([^"'`]+)["'`]/.exec(settings)?.[1] ?? ".";
  const folder = posix.join(posix.dirname(config), testDir, "/").replace(/^\.\/$/, "");
  const paths = await files.paths();
  const specs = paths.filter((path) => path.startsWith(folder) && SPEC_ENDING.test(path));
  const withPages = new Set(await files.pathsContaining("page"));
  const read = await files.read(specs.filter((path) => withPages.has(path)).slice(0, MAX_SPECS_READ));
  const model = read.find(({ content }) => TEST_IMPORT.test(content) && /\(\{[^}]*\bpage\b/i.test(content));

  const ending = (model && SPEC_ENDING.exec(model.path)?.[0]) ?? `.spec${posix.extname(config)}`;
  const stem = posix.join(model ? posix.dirname(model.path) : folder, fileStem(title));
  let path = stem + ending;
  for (let number = 2; paths.includes(path); number++) path = `${stem}-${number}${ending}`;
  const style = model ? styleOf(model.content) : { ...PLAIN_STYLE, usesRequire: /\brequire\(/.test(settings) };
  return { path, content: playwrightSpec(tests, style) };
}
