import { wordSet } from "../names.ts";
import type { Whereabouts } from "../passage.ts";

const HIDDEN_CONTENT = wordSet("script style");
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

export function insideElement(where: Whereabouts, tagName: string): Whereabouts {
  const name = tagName.toLowerCase();
  const role = /^h[1-6]$/.test(name) ? "heading" : ROLES.get(name);
  return { ...where, area: AREAS.get(name) ?? where.area, role: role ?? where.role };
}

export function insideAttribute(where: Whereabouts, name: string): Whereabouts {
  return { ...where, role: name === "alt" ? "image description" : name.replace(/^aria-/, "screen reader ") };
}
