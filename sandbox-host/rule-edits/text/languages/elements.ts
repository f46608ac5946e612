import { type Tag, type Usage, usageOfAttribute, wordSet } from "../names.ts";
import { isVisible } from "../prose.ts";
import type { Range, TextContext, TextSpan } from "../span.ts";
import { htmlAttribute } from "../syntax/entities.ts";

/** A scope is what is known about a node from the nodes above it. */
export interface Scope {
  usage: Usage;
  where: TextContext;
  /** In a translation file every value is text, whatever its key. */
  isTranslation?: boolean;
  /** The attributes of this element are being read. */
  tag?: Tag;
  /** This is true within the argument of Angular's `@Component`. */
  isComponentMetadata?: boolean;
}

const HIDDEN_CONTENT = wordSet("script style iframe noembed noframes xmp");
const AREAS = new Map(
  Object.entries({
    header: "header",
    footer: "footer",
    nav: "navigation",
    aside: "sidebar",
    dialog: "dialog",
    form: "form",
    table: "table",
  }),
);
const ROLES = new Map(
  Object.entries({
    a: "link",
    link: "link",
    navlink: "link",
    button: "button",
    label: "label",
    li: "list item",
    option: "option",
    p: "paragraph",
    th: "column heading",
    title: "page title",
  }),
);

export function hidesContent(tagName: string): boolean {
  return HIDDEN_CONTENT.has(tagName.toLowerCase());
}

export function insideElement(where: TextContext, tagName: string): TextContext {
  const name = tagName.toLowerCase();
  const role = /^h[1-6]$/.test(name) ? "heading" : ROLES.get(name);
  return { ...where, area: AREAS.get(name) ?? where.area, role: role ?? where.role };
}

export function attributeScope(tag: Tag, name: string, where: TextContext): Scope {
  const role = name === "alt" ? "image description" : name.replace(/^aria-/, "screen reader ");
  return { usage: usageOfAttribute(tag, name), where: { ...where, role } };
}

/** Finds the text in an attribute's value. The literal `parts` are the whole value, unless it holds expressions. */
export function attributeSpans(
  source: string,
  value: Range,
  { usage, where }: Scope,
  parts = [value],
  syntaxFor = htmlAttribute,
): TextSpan[] {
  if (!isVisible(parts.map(({ start, end }) => source.slice(start, end)).join("0"), usage)) return [];
  const kind = usage === "rendered" ? undefined : "data";
  const quote = source.charAt(value.start - 1);
  if (quote === '"' || quote === "'") {
    return parts.map((part) => ({ ...part, syntaxes: [syntaxFor(quote)], where, kind }));
  }
  if (parts[0]?.start !== value.start || parts[0].end !== value.end) return [];
  const syntax = syntaxFor('"');
  const requote = { ...value, isNeededFor: () => true, write: (text: string) => `"${syntax.encode(text)}"` };
  return [{ ...value, syntaxes: [syntax], where, kind, requote }];
}
