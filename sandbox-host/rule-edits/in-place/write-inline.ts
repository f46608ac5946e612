import type { ObjectExpression } from "@babel/types";
import { rangeOf } from "../../sandbox/inside/markup/jsx.mjs";
import type { Splice } from "../text/rewrite.ts";
import { addAttribute, attributeQuote, withinQuotes } from "./attributes.ts";
import { readRules } from "./css.ts";
import type { Site } from "./locate.ts";
import { attributeOf, textOf } from "./elements.ts";
import { NotSafe } from "./project.ts";
import { CSS, type Declaration, declare, type Notation, rivalsIn, type Setting } from "./properties.ts";

export const WORKED_OUT = "Its style is worked out by the app's code.";
const kebabCase = (name: string) => name.replace(/[A-Z]/g, "-$&").toLowerCase();

function objectNotation(source: string): Notation {
  const quote = /(?:from|import) (["'])/.exec(source)?.[1] ?? '"';
  // Solid takes CSS's own names.
  const nameOf = (property: string) =>
    source.includes("solid-js")
      ? quote + property + quote
      : property.replace(/-(\w)/g, (_, letter: string) => letter.toUpperCase());
  return { separator: ",", write: (property, value) => `${nameOf(property)}: ${quote}${value}${quote}` };
}

function ofObject(source: string, { properties }: ObjectExpression, setting: Setting): Declaration[] {
  return properties.map((node) => {
    if (node.type !== "ObjectProperty") return { ...rangeOf(node), property: "", value: "" };
    const property = kebabCase(textOf(source, rangeOf(node.key)).replace(/["']/g, ""));
    if (setting.rivals.test(property) && !/^(?:String|Numeric)Literal$/.test(node.value.type))
      throw new NotSafe(WORKED_OUT);
    return { ...rangeOf(node), property, value: textOf(source, rangeOf(node.value)) };
  });
}

function declarationsOf({ file, element }: Site, setting: Setting): Declaration[] | undefined {
  const { value, expression } = attributeOf(element, "style") ?? {};
  if (expression?.type === "ObjectExpression") return ofObject(file.content, expression, setting);
  // An entity's semicolon would read as the end of a declaration.
  if (!value || /&#?\w+;/.test(textOf(file.content, value))) return undefined;
  const content = `${"a{".padStart(value.start)}${textOf(file.content, value)}}`;
  return readRules({ path: file.path, content })[0]?.declarations;
}

/** Whether the element's own style sets this already, which no class or rule would override. */
export function setsInline(site: Site, setting: Setting): boolean {
  const bound = attributeOf(site.element, "bind:style");
  const names = bound ? (kebabCase(textOf(site.file.content, bound)).match(/[a-z-]+/g) ?? []) : [];
  if (names.some((name) => setting.rivals.test(name))) throw new NotSafe(WORKED_OUT);
  return rivalsIn(declarationsOf(site, setting) ?? [], setting).length > 0;
}

export function writeInline(site: Site, setting: Setting): Splice[] {
  const { file, element } = site;
  const attribute = attributeOf(element, "style");
  const object = objectNotation(file.content);
  if (!attribute) {
    if (element.hasSpread) throw new NotSafe("It is given its style by the code that uses it.");
    const quote = attributeQuote(site);
    const value =
      element.language === "jsx"
        ? `{{ ${object.write(setting.css, setting.value)} }}`
        : quote + CSS.write(setting.css, setting.value) + quote;
    return [addAttribute(site, `style=${value}`)];
  }
  const declarations = declarationsOf(site, setting);
  if (!declarations) throw new NotSafe(WORKED_OUT);
  const start = attribute.expression ? rangeOf(attribute.expression).start + 1 : (attribute.value?.start ?? 0);
  const splices = declare(file.content, { start, declarations }, setting, attribute.expression ? object : CSS);
  return withinQuotes(file.content, attribute, splices);
}
