// Turns an element into a PickedElement. The attribute and the lengths are those of protocol/api/elements.ts.
const SOURCE_ATTRIBUTE = "data-reshape-source";
const MAX_SAME_TEXT_SOURCES = 10;

/** Classes are left out, because a change of style would change them. */
const NAMING_ATTRIBUTES = ["data-testid", "name", "href", "aria-label", "alt"];
/** Frameworks number their ids anew on each load. */
const STABLE_ID = /^[a-z][a-z_-]*\d?$/i;

export const collapseSpaces = (text) => text.replace(/\s+/g, " ").trim();
const truncate = (text, length) => text?.slice(0, length).toWellFormed() || undefined;
const isUnique = (selector) => document.querySelectorAll(selector).length === 1;

function stepTo(element) {
  const id = element.getAttribute("id") ?? "";
  if (STABLE_ID.test(id) && isUnique(`#${id}`)) return `#${id}`;
  const tag = CSS.escape(element.localName);
  if (isUnique(tag)) return tag;
  for (const name of NAMING_ATTRIBUTES) {
    const value = element.getAttribute(name) ?? "";
    const step = `${tag}[${name}="${value}"]`;
    if (/^[^"\\\p{Cc}]{1,60}$/u.test(value) && isUnique(step)) return step;
  }
  const alike = [...element.parentNode.children].filter(({ localName }) => localName === element.localName);
  return alike.length > 1 ? `${tag}:nth-of-type(${alike.indexOf(element) + 1})` : tag;
}

/** Climbs to an element with a name of its own: a mere position that is unique now may not be after an edit. */
export function selectorOf(element) {
  const steps = [];
  for (let at = element; at; at = at.parentElement) {
    steps.unshift(stepTo(at));
    if (!steps[0].includes(":nth-of-type(") && isUnique(steps[0])) break;
  }
  const short = `${steps[0]} ${steps.at(-1)}`;
  return steps.length > 2 && isUnique(short) ? short : steps.join(" > ");
}

/** React and Vue know which component drew an element, and which drew that one. */
function componentsOf(element) {
  const names = [];
  const fiber = element[Object.keys(element).find((key) => key.startsWith("__reactFiber"))];
  for (let owner = fiber?._debugOwner; owner; owner = owner._debugOwner ?? owner.owner) {
    const { displayName, name, render } = owner.type ?? owner;
    names.push(displayName || name || render?.displayName || render?.name);
  }
  for (let owner = element.__vueParentComponent; owner; owner = owner.parent)
    names.push(/([^/]+)\.vue$/.exec(owner.type.__file ?? "")?.[1] ?? owner.type.name);
  const known = names.filter((name) => typeof name === "string" && /^[\w$-]{1,100}$/.test(name));
  return known.length > 0 ? known.slice(0, 8) : undefined;
}

function marksAround(element, source) {
  const fileOf = (mark) => mark?.replace(/:\d+:\d+$/, "");
  const nearest = new Map([[fileOf(source), source]]);
  for (let at = element.parentElement; at && nearest.size <= 3; at = at.parentElement) {
    const mark = at.getAttribute(SOURCE_ATTRIBUTE);
    if (mark && !nearest.has(fileOf(mark))) nearest.set(fileOf(mark), truncate(mark, 600));
  }
  return nearest.size > 1 ? [...nearest.values()].slice(1) : undefined;
}

/** Counts the other elements that hold a text, hidden ones too, by their source. */
function sameText(element, text) {
  const escaped = text.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&").replaceAll(" ", "\\s+");
  const pattern = new RegExp(`(?<![a-z\\d])${escaped}(?![a-z\\d])`, "i");
  const counts = new Map();
  const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) {
    const { data, parentElement: parent } = walker.currentNode;
    if (!pattern.test(data) || element.contains(parent) || parent.closest("script, style, noscript")) continue;
    const mark = truncate(parent.getAttribute(SOURCE_ATTRIBUTE), 600);
    const source = counts.has(mark) || counts.size < MAX_SAME_TEXT_SOURCES - 1 ? mark : undefined;
    counts.set(source, (counts.get(source) ?? 0) + 1);
  }
  return [...counts].map(([source, count]) => ({ source, count }));
}

/** `run` is the part of its text that is being edited. */
export function describe(element, selector = selectorOf(element), run = undefined) {
  const source = element.getAttribute(SOURCE_ATTRIBUTE);
  // biome-ignore lint/performance/useDomNodeTextContent: only what is rendered counts
  const text = truncate(collapseSpaces(element.innerText ?? ""), 300) ?? "";
  return {
    selector,
    tag: truncate(element.localName, 100),
    text,
    source: truncate(source, 600),
    components: componentsOf(element),
    inside: marksAround(element, source),
    classes: truncate(element.getAttribute("class"), 2000),
    copies: source ? document.querySelectorAll(`[${SOURCE_ATTRIBUTE}="${CSS.escape(source)}"]`).length : undefined,
    same_text: run || text ? sameText(element, run ?? text) : undefined,
  };
}
