import type { TextFile } from "../../../source/files.ts";
import type { SpanExtractor } from "../span.ts";

interface Language {
  extensions: RegExp;
  /** This test narrows an extension that two languages share. */
  claims?(file: TextFile): boolean;
  /** Parsers load on first use, so that the host starts without them. */
  load(): Promise<{ extractSpans: SpanExtractor }>;
}

const ANGULAR_PATH = /\.(?:component|ng)\.html$|(?:^|\/)src\/app\//;
const ANGULAR_SYNTAX = /\s\*ng[A-Z]|@(?:if|for|switch) ?\(|\s[[(]{1,2}[\w.-]+[\])]{1,2}="|<ng-/;

function isAngularTemplate({ path, content }: TextFile): boolean {
  return !/<!doctype/i.test(content) && (ANGULAR_PATH.test(path) || ANGULAR_SYNTAX.test(content));
}

export const LANGUAGES = {
  script: { extensions: /\.(?:[cm]?[jt]s|[jt]sx)$/i, load: () => import("./script.ts") },
  angular: { extensions: /\.html$/i, claims: isAngularTemplate, load: () => import("./angular.ts") },
  html: {
    extensions: /\.(?:html?|ejs|hbs|handlebars|mustache|njk|jinja2?|j2|liquid|twig)$/i,
    load: () => import("./html.ts"),
  },
  vue: { extensions: /\.vue$/i, load: () => import("./vue.ts") },
  svelte: { extensions: /\.svelte$/i, load: () => import("./svelte.ts") },
  astro: { extensions: /\.astro$/i, load: () => import("./astro.ts") },
  json: { extensions: /\.json$/i, load: () => import("./json.ts") },
  yaml: { extensions: /\.ya?ml$/i, load: () => import("./yaml.ts") },
  markdown: { extensions: /\.(?:md|markdown)$/i, load: () => import("./markdown.ts") },
} satisfies Record<string, Language>;

const IN_ORDER: Language[] = Object.values(LANGUAGES);

export function hasLanguage(path: string): boolean {
  return IN_ORDER.some(({ extensions }) => extensions.test(path));
}

export function languageOf(file: TextFile): Language | undefined {
  return IN_ORDER.find(({ extensions, claims }) => extensions.test(file.path) && (claims?.(file) ?? true));
}
