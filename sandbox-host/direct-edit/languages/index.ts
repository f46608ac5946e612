import type { PassageReader, SourceFile } from "../passage.ts";

interface Language {
  extensions: RegExp;
  /** Narrows an extension that two languages share. */
  claims?(file: SourceFile): boolean;
  /** Parsers load on first use, so that the host starts without them. */
  load(): Promise<{ passagesOf: PassageReader }>;
}

export const LANGUAGES = {
  script: { extensions: /\.(?:[cm]?[jt]s|[jt]sx)$/i, load: () => import("./script.ts") },
} satisfies Record<string, Language>;

const IN_ORDER: Language[] = Object.values(LANGUAGES);

export function hasLanguage(path: string): boolean {
  return IN_ORDER.some(({ extensions }) => extensions.test(path));
}

export function languageOf(file: SourceFile): Language | undefined {
  return IN_ORDER.find(({ extensions, claims }) => extensions.test(file.path) && (claims?.(file) ?? true));
}
