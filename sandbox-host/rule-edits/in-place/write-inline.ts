import type { ObjectExpression } from "@babel/types";
import { rangeOf } from "../../sandbox/inside/markup/jsx.mjs";
import type { Splice } from "../text/rewrite.ts";
import { addAttribute, attributeQuote, withinQuotes } from "./attributes.ts";
import { readRules } from "./css.ts";
import { attributeOf, textOf } from "./elements.ts";
import type { LocatedElement } from "./locate.ts";
import { UnsafeEditError } from "./project.ts";
import { CSS, conflictsIn, type Declaration, declare, type Notation, type StyleSetting } from "./properties.ts";

export const COMPUTED_STYLE = "Its style is worked out by the app's code.";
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

function ofObject(source: string, { properties }: ObjectExpression, setting: StyleSetting): Declaration[] {
  return properties.map((node) => {
    if (node.type !== "ObjectProperty") return { ...rangeOf(node), property: "", value: "" };
    const property = kebabCase(textOf(source, rangeOf(node.key)).replace(/["']/g, ""));
    if (setting.conflicts.test(property) && !/^(?:String|Numeric)Literal$/.test(node.value.type))
      throw new UnsafeEditError(COMPUTED_STYLE);
    return { ...rangeOf(node), property, value: textOf(source, rangeOf(node.value)) };
  });
}

function declarationsOf({ file, element }: LocatedElement, setting: StyleSetting): Declaration[] | undefined {
  const { value, expression } = attributeOf(element, "style") ?? {};
  if (expression?.type === "ObjectExpression") return ofObject(file.content, expression, setting);
  // An entity's semicolon would read as the end of a declaration.
  if (!value || /&#?\w+;/.test(textOf(file.content, value))) return undefined;
  const content = `${"a{".padStart(value.start)}${textOf(file.content, value)}}`;
  return readRules({ path: file.path, content })[0]?.declarations;
}

/** Tells whether the inline style sets the property already, which no class or rule would override. */
export function setsInline(located: LocatedElement, setting: StyleSetting): boolean {
  const bound = attributeOf(located.element, "bind:style");
  const names = bound ? (kebabCase(textOf(located.file.content, bound)).match(/[a-z-]+/g) ?? []) : [];
  if (names.some((name) => setting.conflicts.test(name))) throw new UnsafeEditError(COMPUTED_STYLE);
  return conflictsIn(declarationsOf(located, setting) ?? [], setting).length > 0;
}

export function writeInline(located: LocatedElement, setting: StyleSetting): Splice[] {
  const { file, element } = located;
  const attribute = attributeOf(element, "style");
  const object = objectNotation(file.content);
  if (!attribute) {
    if (element.hasSpread) throw new UnsafeEditError("It is given its style by the code that uses it.");
    const quote = attributeQuote(located);
    const value =
      element.language === "jsx"
        ? `{{ ${object.write(setting.css, setting.value)} }}`
        : quote + CSS.write(setting.css, setting.value) + quote;
    return [addAttribute(located, `style=${value}`)];
  }
  const declarations = declarationsOf(located, setting);
  if (!declarations) throw new UnsafeEditError(COMPUTED_STYLE);
  const start = attribute.expression ? rangeOf(attribute.expression).start + 1 : (attribute.value?.start ?? 0);
  const splices = declare(file.content, { start, declarations }, setting, attribute.expression ? object : CSS);
  return withinQuotes(file.content, attribute, splices);
}
