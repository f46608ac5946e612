// Tells an element from whatever takes its place, and a page from others at the same path.
const MAX_CHARS = 120;
const MAX_OTHERS = 30;

const clip = (text) => text.replace(/\s+/g, " ").trim().slice(0, MAX_CHARS).toWellFormed();
const textOf = (element) => clip(element.textContent.slice(0, 10 * MAX_CHARS));
const sameTag = (tag) => [...document.getElementsByTagName(tag)];

const labelOf = (element) =>
  textOf(element) ||
  clip(
    ["aria-label", "alt", "placeholder", "name", "title"].map((name) => element.getAttribute(name)).find(Boolean) ?? "",
  );

/** Reads the text around an element, as far up as it takes to find any that is not a control's. */
function rowOf(element) {
  for (let at = element.parentElement; at; at = at.parentElement) {
    const walker = document.createTreeWalker(at, NodeFilter.SHOW_TEXT);
    let text = "";
    while (text.length < MAX_CHARS && walker.nextNode()) {
      const { parentElement: parent, data } = walker.currentNode;
      if (!element.contains(parent) && !parent.closest("button, script, style") && data.trim()) text += ` ${data}`;
    }
    if (text) return clip(text);
  }
  return "";
}

const similarElements = (element) =>
  sameTag(element.localName).filter(
    (other) => other !== element && other.getAttribute("class") === element.getAttribute("class"),
  );

export function identityOf(element) {
  const own = labelOf(element);
  const hasDuplicate = sameTag(element.localName).some((other) => other !== element && labelOf(other) === own);
  const alike = similarElements(element);
  return {
    says: own,
    within: hasDuplicate || !own ? rowOf(element) : undefined,
    others: alike.length <= MAX_OTHERS ? alike.map(labelOf) : undefined,
  };
}

/** Finds an element again. The one `atSelector` counts under a new text only if all similar elements are unchanged. */
export function findAgain({ tag, text, identity }, atSelector) {
  // biome-ignore lint/performance/useDomNodeTextContent: a comment with no identity has only the text that was shown
  const shownText = (element) => clip(element.innerText ?? "");
  const hasSameLabel = (element) => (identity ? labelOf(element) === identity.says : shownText(element) === clip(text));
  const isInRow = (element) => identity?.within === undefined || rowOf(element) === identity.within;
  const same = sameTag(tag).filter((element) => hasSameLabel(element) && isInRow(element));
  if (same.includes(atSelector)) return atSelector;
  if (same.length > 0) return same.length === 1 ? same[0] : undefined;
  if (atSelector?.localName !== tag || !identity?.others || !isInRow(atSelector)) return undefined;
  const isNewText = !identity.others.includes(labelOf(atSelector));
  return isNewText && `${similarElements(atSelector).map(labelOf)}` === `${identity.others}` ? atSelector : undefined;
}

/** The order of a query, its tracking parameters and an anchor do not make another page. */
function pageKey(address) {
  const { pathname, searchParams, hash } = new URL(address, location.origin);
  const query = [...searchParams].filter(([name]) => !name.startsWith("utm_")).sort();
  return JSON.stringify([pathname, query, /^#!?\/(.*)/.exec(hash)?.[1] ?? ""]);
}

export const isOnPage = (page) => page === undefined || pageKey(page) === pageKey(location.href);
