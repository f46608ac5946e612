import type { TextFile } from "../source/files.ts";
import type { Project } from "./in-place/project.ts";
import { isTranslationFile } from "./text/paths.ts";

/** Each translation library reads this `syntax` as a placeholder, a plural, a link or a tag. */
const LIBRARIES = [
  { packages: /"(?:vue-i18n|@nuxtjs\/i18n)"/, syntax: /[{}|@]/g },
  { packages: /"(?:react-intl|next-intl|svelte-i18n|@lingui\/core)"/, syntax: /[{}<]/g },
  { packages: /"(?:i18next|@ngx-translate\/core)"/, syntax: /\{\{|\$t\(/g },
];

/** Tells whether an edit adds characters to a translation file that the project's library would read as syntax. */
export async function addsMessageSyntax(project: Project, writes: TextFile[]): Promise<boolean> {
  const after = writes.filter(({ path }) => isTranslationFile(path));
  if (after.length === 0) return false;
  const before = await project.read(after.map(({ path }) => path));
  const manifests = await project.read((await project.paths()).filter((path) => /(?:^|\/)package\.json$/.test(path)));
  const count = (files: TextFile[], syntax: RegExp) =>
    files.flatMap(({ content }) => content.match(syntax) ?? []).length;
  return LIBRARIES.some(
    ({ packages, syntax }) =>
      manifests.some(({ content }) => packages.test(content)) && count(after, syntax) > count(before, syntax),
  );
}
