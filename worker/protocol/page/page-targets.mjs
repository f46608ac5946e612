// @ts-nocheck: this runs in a page, and the DOM's types would change those of the whole host.

/**
 * Describes an element in the preview, and finds it again in the check. The function is sent to both as text, so it can
 * use nothing from outside its own body.
 */
export function pageTargets() {
  const MAX_CHARS = 200;
  const MAX_OTHERS = 10;
  const CONTROL = `a[href], button, input, select, textarea, summary, label, [contenteditable=""], [contenteditable=true],
    [onclick], [role=button], [role=link], [role=tab], [role^=menuitem], [role=option], [role=switch], [role=checkbox],
    [role=radio], [role=combobox]`;
  const FIELD = "input:not([type=button], [type=submit], [type=reset]), select, textarea, [contenteditable]";

  const tidy = (text) => (text ?? "").replace(/\s+/g, " ").trim().slice(0, MAX_CHARS).toWellFormed();
  const attribute = (element, ...names) => names.map((name) => element.getAttribute(name)).find(Boolean);
  // biome-ignore lint/performance/useDomNodeTextContent: only what is shown names an element.
  const shownText = (element) => element?.innerText?.trim().split("\n", 1)[0];

  /** A label never includes a field's content, which may be a secret. */
  function labelOf(element) {
    const own = element.matches(FIELD)
      ? shownText(element.labels?.[0]) || attribute(element, "placeholder", "name")
      : shownText(element) || (element.localName === "input" && element.value);
    return tidy(attribute(element, "aria-label") || own || element.title || element.querySelector("img")?.alt);
  }

  /** `indexes` remembers each element's place among its like, or a table of 20,000 rows would take minutes. */
  function positionOf(element, indexes = new Map()) {
    const parts = [];
    for (let node = element; node.parentElement; node = node.parentElement) {
      if (!indexes.has(node))
        for (const alike of Map.groupBy(node.parentElement.children, ({ localName }) => localName).values())
          for (const [index, sibling] of alike.entries()) indexes.set(sibling, index);
      parts.unshift(`${node.localName}${indexes.get(node)}`);
    }
    return parts.join(" ").slice(-5 * MAX_CHARS);
  }

  const identity = (element, indexes) => ({
    tag: element.localName,
    label: labelOf(element),
    // An id with a colon, a quote or a leading underscore is generated anew by each render, so it is ignored.
    key: tidy(attribute(element, "data-testid", "name", "href") ?? (/^_|[:«]/.test(element.id) ? "" : element.id)),
    classes: tidy(element.getAttribute("class")),
    position: positionOf(element, indexes),
    source: tidy(element.getAttribute("data-reshape-source")),
  });

  function describe(element) {
    const siblings = [...(element.parentElement?.children ?? [])];
    const near = siblings.slice(Math.max(0, siblings.indexOf(element) - MAX_OTHERS / 2));
    const others = near.filter((other) => other !== element && other.localName === element.localName);
    return { ...identity(element), others: others.slice(0, MAX_OTHERS).map(labelOf) };
  }

  const elementsIn = (root) =>
    [...root.querySelectorAll("*")].flatMap((element) =>
      element.shadowRoot && !/^(nextjs-portal|vite-error-overlay|astro-dev-toolbar)$/.test(element.localName)
        ? [element, ...elementsIn(element.shadowRoot)]
        : element,
    );

  function likeness(target, found) {
    // A required field's label ends in a star, which nobody says when they name it.
    const plain = (text) => text.replace(/(?<=\p{L}) ?[*:]+$/u, "");
    const same = (name) => target[name] !== "" && plain(target[name]) === plain(found[name]);
    if (!same("label") && found.label && target.others.includes(found.label)) return 0;
    const fileOf = ({ source }) => source.replace(/:\d+:\d+$/, "");
    const inSameFile = target.source !== "" && fileOf(target) === fileOf(found);
    const weights = { label: 4, key: 4, position: 2, classes: 1.5, source: 1 };
    const score = Object.entries(weights).reduce((sum, [name, weight]) => sum + (same(name) ? weight : 0), 0);
    const isBare = ["label", "key", "classes"].every((name) => target[name] === found[name]);
    return score + (inSameFile ? 0.5 : 0) + (same("tag") ? 1 : 0) + (isBare ? 1 : 0);
  }

  /** Returns the element most like the target, if its label or key matches, or else its tag and position. */
  function find(target) {
    const ENOUGH = 3;
    if (target.tag === "body") return document.body;
    let best = { score: ENOUGH - 0.1 };
    const indexes = new Map();
    for (const element of elementsIn(document)) {
      if (element.localName !== target.tag && !element.matches(CONTROL)) continue;
      if (!isShown(element)) continue;
      const alike = likeness(target, identity(element, indexes));
      // A page often has a sign-in form's words twice, and a target without a position is known by its words alone.
      const isInSignIn = alike >= ENOUGH && !target.position && element.form?.querySelector("[type=password]");
      const score = alike + (isInSignIn ? 1.5 : 0);
      if (score > best.score) best = { score, element };
    }
    return best.element;
  }

  const isShown = (element) => element.checkVisibility({ visibilityProperty: true });
  const asksForPassword = () => [...document.querySelectorAll("input[type=password]")].some(isShown);

  function controlLabels() {
    const labels = [...document.querySelectorAll(CONTROL)].slice(0, 500).filter(isShown).map(labelOf);
    return [...new Set(labels.map((label) => label.replace(/\d+/g, "")))].filter(Boolean).slice(0, 100);
  }

  return { CONTROL, FIELD, asksForPassword, controlLabels, labelOf, describe, elementsIn, find };
}
