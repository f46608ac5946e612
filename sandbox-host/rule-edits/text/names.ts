import type { Attribute } from "../../sandbox/inside/markup/model.ts";

/**
 * A string's position in the code says how it is used:
 * - `rendered`: it is put on the page, whatever it looks like.
 * - `labelled`: its name suggests text, so it counts unless it looks like code.
 * - `unknown`: it counts only if it looks like prose.
 * - `code`: it does not count, though something named inside it may.
 * - `compared`: like `code`, and the program depends on this exact value.
 * - `sealed`: nothing inside it counts.
 */
export type Usage = "rendered" | "labelled" | "unknown" | "code" | "compared" | "sealed";

export const wordSet = (words: string) => new Set(words.trim().split(/\s+/));

const STYLE_WORDS = wordSet("class classes classname classnames cls css style styles sx tw variants selector");
const TEXT_WORDS = wordSet(`
  label labels title text placeholder alt heading headline subheading subtitle caption description message tooltip
  hint cta tagline summary legend question answer body blurb copy eyebrow children`);
const CODE_WORDS = wordSet(`
  id ids key keys slug href src srcset url uri path pathname route to as for ref rel variant icon value
  color colour font family fill stroke d viewbox transform method target testid test cy qa locale
  lang format pattern token secret env provide sql zone slot is`);
const TEXT_ATTRIBUTES = wordSet(`
  placeholder title alt label aria-label aria-description aria-placeholder aria-roledescription aria-valuetext
  data-tooltip data-title data-label data-placeholder data-confirm`);
const TEXT_META = /^(?:(?:og|twitter):)?(?:description|title|site_name)$/;

export function wordsOf(name: string): string[] {
  return name
    .replace(/(\p{Ll}|\d)(\p{Lu})/gu, "$1 $2")
    .toLowerCase()
    .split(/[^\p{L}\p{N}]+/u)
    .filter(Boolean);
}

/** The last word of a name says what it holds: `buttonLabel` a label, `labelId` an id. */
export function usageOfName(name: string): Usage {
  const words = wordsOf(name);
  const last = words.at(-1) ?? "";
  const lastTwo = words.slice(-2).join("");
  if (STYLE_WORDS.has(last) || /^class(?:names?|list|map)$/.test(lastTwo)) return "sealed";
  if (TEXT_WORDS.has(last)) return "labelled";
  return CODE_WORDS.has(last) ? "code" : "unknown";
}

/** Angular, Svelte and Astro are not read into the element model, and give only this part of it. */
export type Tag = { name: string; attributes: Pick<Attribute, "name" | "literal">[] };

export const literalOf = ({ attributes }: Tag, wanted: string) =>
  attributes.find(({ name }) => name === wanted)?.literal;

export function usageOfAttribute(tag: Tag, attribute: string): Usage {
  const name = attribute.toLowerCase();
  if (TEXT_ATTRIBUTES.has(name)) return "rendered";
  if (tag.name === "input" && name === "value") {
    return /^(?:submit|button|reset)$/.test(literalOf(tag, "type") ?? "") ? "rendered" : "code";
  }
  if (tag.name === "meta" && name === "content") {
    return TEXT_META.test(literalOf(tag, "name") ?? literalOf(tag, "property") ?? "") ? "rendered" : "code";
  }
  if (/^(?:style|class)[:.]/.test(name)) return "sealed";
  const usage = usageOfName(attribute);
  const isComponent = /[A-Z.-]/.test(tag.name);
  if (usage === "sealed") return usage;
  // On a component `name` picks an icon, a field or a slot far more often than it is shown.
  return isComponent && name !== "name" && !/^(?:data-|aria-|i18n)/.test(name) ? usage : "code";
}

const CODE_CALLS = wordSet(`
  require import fetch navigate redirect goto querySelector querySelectorAll getElementById closest
  matchMedia createElement addEventListener removeEventListener getAttribute getItem setItem removeItem emit $emit on
  off once track inject provide defineStore defineEmits query prepare exec setHeader header t $t tc $tc _ $_ __ gettext
  ngettext translate instant formatMessage useTranslation useTranslations getTranslations Symbol RegExp URL Event
  CustomEvent`);
const COMPARING_CALLS = wordSet("includes startsWith endsWith indexOf has get match split replace localeCompare");
const STYLE_CALLS = wordSet("clsx cn cx cva tv classNames classnames twMerge twJoin css styled makeStyles setProperty");
const SILENT_OBJECTS = wordSet("console logger log classList StyleSheet");

export function usageOfArgument(object: string, callee: string, position: number): Usage {
  if (STYLE_CALLS.has(callee) || SILENT_OBJECTS.has(object)) return "sealed";
  if (position > 0) return "unknown";
  if (COMPARING_CALLS.has(callee)) return "compared";
  if (CODE_CALLS.has(callee)) return "code";
  return /^(?:alert|confirm|prompt|toast)$/.test(callee) || object === "toast" ? "labelled" : "unknown";
}
