import type { TextFile } from "../source/files.ts";
import type { Project } from "./in-place/project.ts";
import { isTranslationFile } from "./text/paths.ts";

/** What each translation library reads as a placeholder, a plural, a link or a tag. */
const LIBRARIES = [
  { packages: /"(?:vue-i18n|@nuxtjs\/i18n)"/, signs: /[{}|@]/g },
  { packages: /"(?:react-intl|next-intl|svelte-i18n|@lingui\/core)"/, signs: /[{}<]/g },
  { packages: /"(?:i18next|@ngx-translate\/core)"/, signs: /\{\{|\$t\(/g },
];

/** Whether an edit puts signs into a translation file that the project's library would not show as they are. */
export async function addsMessageSyntax(project: Project, writes: TextFile[]): Promise<boolean> {
  const after = writes.filter(({ path }) => isTranslationFile(path));
  if (after.length === 0) return false;
  const before = await project.read(after.map(({ path }) => path));
  const manifests = await project.read((await project.paths()).filter((path) => /(?:^|\/)package\.json$/.test(path)));
  const count = (files: TextFile[], signs: RegExp) => files.flatMap(({ content }) => content.match(signs) ?? []).length;
  return LIBRARIES.some(
    ({ packages, signs }) =>
      manifests.some(({ content }) => packages.test(content)) && count(after, signs) > count(before, signs),
  );
}
