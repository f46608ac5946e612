const TRANSLATION_FOLDER = /^(?:_?locales?|i18n|l10n|intl|lang|langs|languages|translations?|messages|dictionaries)$/i;
const LOCALE = /^([a-z]{2})(?:[-_][a-z]{2,4})?$/i;
const languageNames = new Intl.DisplayNames("en", { type: "language", fallback: "none" });

/** Names the language of a translation file, such as "French" for `locales/fr/common.json` or `messages.fr-CA.yml`. */
export function translationLanguage(path: string): string | undefined {
  const parts = path.split(/[/.]/).slice(0, -1);
  const folder = parts.findIndex((part) => TRANSLATION_FOLDER.test(part));
  if (folder === -1) return undefined;
  return parts
    .slice(folder + 1)
    .map((part) => LOCALE.exec(part)?.[1])
    .map((code) => code && languageNames.of(code))
    .find(Boolean);
}

export function isTranslationFile(path: string): boolean {
  return translationLanguage(path) !== undefined;
}
