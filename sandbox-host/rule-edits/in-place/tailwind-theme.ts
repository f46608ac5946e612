import type { Node } from "@babel/types";
import defaultTheme from "tailwindcss/defaultTheme";
import type { TextFile } from "../../source/files.ts";
import { isNode, parseScript } from "../../source/parse-script.ts";
import type { Rule } from "./css.ts";
import type { ProjectStyles } from "./stylesheets.ts";

/** `values` are named as in Tailwind 4, without the dashes: `color-brand`, `text-lg`, `spacing-4`. */
export type Theme = { major: 3 | 4; values: Map<string, string> };

const SECTIONS: Record<string, string> = {
  colors: "color",
  fontSize: "text",
  spacing: "spacing",
  padding: "spacing",
  margin: "spacing",
  screens: "breakpoint",
};

type Entry = [name: string, value: string];

const defaults = (major: number): Entry[] => [
  ["color-white", "#ffffff"],
  ["color-black", "#000000"],
  ...Object.entries(defaultTheme.fontSize).map(([name, [size]]): Entry => [`text-${name}`, `${size}`]),
  ...Object.entries(defaultTheme.spacing).map(([name, size]): Entry => [`spacing-${name}`, size]),
  // Tailwind 4 also has a utility for every whole step.
  ...Array.from({ length: major === 4 ? 101 : 0 }, (_, step): Entry => [`spacing-${step}`, `${step / 4}rem`]),
];

/** Reads the literal theme values of a Tailwind 3 config. The config is never run. */
function configEntries(node: Node, keys: string[] = []): Entry[] {
  if (node.type !== "ObjectProperty")
    return Object.values(node)
      .flat()
      .flatMap((child) => (isNode(child) ? configEntries(child, keys) : []));
  const path = [...keys, node.key.type === "Identifier" ? node.key.name : `${Object(node.key).value}`];
  const extend = path[1] === "extend";
  const [section = "", ...names] = path.slice(extend ? 2 : 1);
  const group = path[0] === "theme" && Object.hasOwn(SECTIONS, section) ? SECTIONS[section] : undefined;
  const deeper = node.value.type === "ArrayExpression" ? [] : configEntries(node.value, path);
  if (!group) return deeper;
  if (names.length === 0) return extend ? deeper : [[`${group}-*`, "initial"], ...deeper];
  const value = node.value.type === "ArrayExpression" ? node.value.elements[0] : node.value;
  const name = [group, ...names.filter((each) => each !== "DEFAULT")].join("-");
  return [[name, value?.type === "StringLiteral" ? value.value : ""], ...deeper];
}

function readConfig(config: TextFile | undefined): Entry[] {
  try {
    return config ? configEntries(parseScript(config.content, config.path)) : [];
  } catch {
    return [["*", "initial"]];
  }
}

/** Returns undefined unless a class that is added to this file will be compiled. */
export function tailwindTheme(file: TextFile, { sheets, settings }: ProjectStyles, rules: Rule[]): Theme | undefined {
  const setting = (name: RegExp) => settings.find(({ path }) => name.test(path));
  const isCompiled = !/\.html?$/i.test(file.path) || setting(/vite\.config/);
  const css = isCompiled ? sheets.map(({ content }) => content).join("\n") : "";
  const isV4 = /@import\s+["']tailwindcss["'/]/.test(css) || file.content.includes("@tailwindcss/browser");
  const isV3 = /@tailwind\s+utilities/.test(css) || file.content.includes("cdn.tailwindcss.com");
  const config = setting(/tailwind\.config/);
  const hasPrefix = /tailwindcss["'][^;]*prefix\(/.test(css) || /\bprefix:\s*["'][^"']/.test(config?.content ?? "");
  const isOld = /"tailwindcss":\s*"\D*[0-2]\./.test(setting(/package\.json$/)?.content ?? "");
  if ((!isV4 && !isV3) || hasPrefix || isOld) return undefined;

  const major = isV4 ? 4 : 3;
  const values = new Map(defaults(major));
  const fromCss = rules
    .flatMap(({ within, declarations }) => (within[0] === "theme" && within.length === 1 ? declarations : []))
    .map(({ property, value }): Entry => [property.slice(2), value]);
  for (const [name, value] of [...readConfig(config), ...fromCss]) {
    const cleared = name === "spacing" ? "spacing-" : /^(.*)\*$/.exec(name)?.[1];
    if (cleared === undefined) values.set(name, value);
    else for (const known of values.keys()) if (known.startsWith(cleared)) values.delete(known);
  }
  return { major, values };
}
