// Finds the CSS rules that apply to an element, whatever they were compiled from. The limits are those of AppliedRule.
import { isOwnSheet } from "./page-styles.js";

const MAX_RULES = 100;
const EDITABLE = /^(?:color|display|font-size|background(?:-color|-image)?|(?:padding|margin)(?:-.+)?)$/;
const STATE = /(?<!\\):(?:hover|active|focus[\w-]*)/g;
const SIMPLE = /^[.#][\w-]+(?:\[data-v-\w+\])?$/;
/** Reading every sheet costs too much for each inspection. */
const CACHE_MS = 1_000;

function matches(element, selector) {
  try {
    return element.matches(selector);
  } catch {
    return false;
  }
}

function splitList(list) {
  const parts = [""];
  let depth = 0;
  for (const token of list.match(/\\.|"(?:\\.|[^"\\])*"|./gs) ?? []) {
    depth += Number(token === "(") - Number(token === ")");
    if (token === "," && depth === 0) parts.push("");
    else parts[parts.length - 1] += token;
  }
  return parts.map((part) => part.trim());
}

function declarationsOf(style) {
  return [...style]
    .filter((property) => EDITABLE.test(property))
    .slice(0, 30)
    .map((property) => {
      const value = style.getPropertyValue(property).slice(0, 60).toWellFormed();
      return { property, value: style.getPropertyPriority(property) ? `${value} !important` : value };
    });
}

/** A sheet from another origin cannot be read unless it was loaded with `crossorigin`. */
function childrenOf(rule) {
  try {
    return (rule.styleSheet ?? rule).cssRules ?? [];
  } catch {
    return [];
  }
}

/** Returns undefined for a rule that never applies on a screen. */
function contextInside(rule, { selector, layered, when }) {
  const media = rule.media?.mediaText;
  if (rule.disabled || media === "print" || rule instanceof CSSKeyframesRule) return undefined;
  const own = rule instanceof CSSStyleRule ? rule.selectorText : undefined;
  const isOff = media && !matchMedia(media).matches;
  return {
    selector: (selector && own?.replace(/(?<!\\)&/g, () => `:is(${selector})`)) || own || selector,
    layered: layered || rule instanceof CSSLayerBlockRule || typeof rule.layerName === "string",
    when: isOff ? (/width|height/.test(media) ? "other_screen" : "other_state") : when,
  };
}

function* rulesIn(rule, around, element) {
  const context = contextInside(rule, around);
  if (!context) return;
  const { selector: list, layered, when } = context;
  const parts = rule.style && list && matches(element, list.replace(STATE, ":is(*)")) ? splitList(list) : [];
  // The pointer is on the element while it is picked, so its states are taken out of the selector.
  const atRest = parts.filter((part) => matches(element, part.replace(STATE, ":not(*)")));
  const inState = parts.filter((part) => matches(element, part.replace(STATE, ":is(*)")));
  const selector = (atRest.length > 0 ? atRest : inState).join(", ");
  const declarations = selector ? declarationsOf(rule.style) : [];
  const isSimple = SIMPLE.test(selector);
  if (declarations.length > 0 || isSimple) {
    yield {
      selector: selector.slice(0, 300).toWellFormed(),
      matches: isSimple ? document.querySelectorAll(selector).length : undefined,
      layered,
      when: atRest.length > 0 ? when : "other_state",
      declarations,
    };
  }
  for (const child of childrenOf(rule)) yield* rulesIn(child, context, element);
}

function readRules(element) {
  const sheets = [...document.styleSheets, ...document.adoptedStyleSheets].filter((sheet) => !isOwnSheet(sheet));
  const top = { layered: false, when: "now" };
  const rules = sheets.flatMap((sheet) => [...rulesIn(sheet, top, element)]);
  if (element.style?.length > 0) rules.push({ selector: "", ...top, declarations: declarationsOf(element.style) });
  return rules.length <= MAX_RULES ? rules : undefined;
}

const cache = new WeakMap();

export function appliedRules(element) {
  const now = performance.now();
  if (!(now - cache.get(element)?.at < CACHE_MS)) cache.set(element, { at: now, rules: readRules(element) });
  return cache.get(element).rules;
}
