// @ts-nocheck: this runs in the checked page, and the DOM's types would change those of the whole host.
// Each function is sent as text, so it can use nothing from outside its own body.

/** Reads what the page shows of a change outside scripts, and what it shows that no page should. */
export function readTraces({ words, selectors, classes }) {
  const BAD_TEXT = /\b(NaN|undefined|Invalid Date)\b|\[object Object\]/;
  const SHOWN_ATTRIBUTE = /^(class|style|title|alt|placeholder|aria-label|src|content|value)$/;
  const tidy = (text) => text.replace(/\s+/g, " ").trim();
  const hash = (text, start = 0) => {
    let sum = start;
    for (let at = 0; at < text.length; at++) sum = (Math.imul(sum, 31) + text.charCodeAt(at)) | 0;
    return sum;
  };
  const { targets, messages } = window[Symbol.for("reshape.controls")];
  const elements = targets
    .elementsIn(document)
    .filter((element) => !element.matches("script, style, template, noscript"));
  const ownText = ({ childNodes }) =>
    [...childNodes].flatMap((node) => (node.nodeType === Node.TEXT_NODE ? node.data : [])).join("");
  const texts = elements.map(ownText);
  const values = (words.length > 0 ? elements : []).flatMap(({ attributes }) =>
    [...attributes].flatMap(({ name, value }) => (SHOWN_ATTRIBUTE.test(name) ? value.slice(0, 2_000) : [])),
  );
  const all = words.length > 0 ? tidy([...texts, ...values].join(" ")) : "";

  const sheets = [...document.styleSheets, ...document.adoptedStyleSheets];
  const readable = sheets.filter(({ href }) => !href || href.startsWith(location.origin));
  const rules = readable.flatMap(({ cssRules }) => [...cssRules].map(({ cssText }) => cssText)).join("");
  const isStyled = (name) => RegExp(`\\.${RegExp.escape(CSS.escape(name))}(?![\\w-])`).test(rules);
  // An imported sheet, or another host's, may style any class.
  const knowsAllRules = readable.length === sheets.length && !/@import (?!url\("https:\/\/fonts\.)/.test(rules);
  /** A list and its items are often called "posts" and "post", so the classes around an element are no candidates. */
  function styledLike(name) {
    const element = document.getElementsByClassName(name)[0];
    const styled = new Set([...rules.matchAll(/\.([a-z][\w-]{3,60})/gi)].map(([, known]) => known));
    return [...styled]
      .filter((known) => Math.abs(known.length - name.length) <= 1)
      .filter((known) => !element.closest(`.${known}`) && !element.querySelector(`.${known}`))
      .slice(0, 2_000);
  }
  function matches(selector) {
    try {
      return document.querySelector(selector) !== null;
    } catch {
      // It is one that only a compiler understands.
      return true;
    }
  }

  const badTexts = elements.flatMap((element, at) => {
    const text = element.localName === "input" && element.type !== "password" ? element.value : texts[at];
    const [word] = BAD_TEXT.exec(text) ?? [];
    const isShown = word && !element.closest("code, pre, textarea") && element.checkVisibility();
    return isShown ? { word, line: tidy(text).slice(0, 100).toWellFormed() } : [];
  });
  const brokenImages = [...document.images].filter(
    (image) =>
      image.complete && image.naturalWidth === 0 && image.src.startsWith(location.origin) && image.checkVisibility(),
  );
  const marks = elements.flatMap((element) => element.getAttribute("data-reshape-source") ?? []);
  return {
    words: words.filter((word) => all.includes(word)),
    selectors: selectors.filter(matches),
    unstyled: classes
      .filter((name) => knowsAllRules && document.getElementsByClassName(name)[0] && !isStyled(name))
      .slice(0, 20)
      .map((name) => ({ name, candidates: styledLike(name) })),
    markedFiles: [...new Set(marks.map((mark) => mark.replace(/:\d+:\d+$/, "")))].slice(0, 1_000),
    styles: hash(rules),
    text: hash(tidy(texts.join(" ")).replaceAll(location.pathname, "")),
    badTexts: badTexts.slice(0, 20),
    brokenImages: brokenImages.slice(0, 20).map((image) => new URL(image.src).pathname.slice(0, 200)),
    messages,
  };
}

/** Finds the controls that a fixed bar covers however the page is scrolled, and whether it scrolls sideways. */
export function readLayout() {
  const MAX_CONTROLS = 60;
  const { targets } = window[Symbol.for("reshape.controls")];
  const { scrollX: left, scrollY: top } = window;
  function barOf(element) {
    for (let node = element; node; node = node.parentElement)
      if (/fixed|sticky/.test(getComputedStyle(node).position)) return node;
  }
  function isCovered(control) {
    const { x, y, width, height } = control.getBoundingClientRect();
    const bar = barOf(document.elementFromPoint(x + width / 2, y + height / 2));
    if (!bar || bar.contains(control) || bar.closest("[role=dialog], [role=menu], [role=alert], [role=status], dialog"))
      return false;
    const box = bar.getBoundingClientRect();
    // A backdrop is meant to cover the page, and a notice at the bottom can usually be dismissed.
    const isBackdrop = box.width * box.height > 0.8 * innerWidth * innerHeight;
    return !isBackdrop && (box.top <= 0 || (control.form && !bar.querySelector("button")));
  }
  const covered = [...document.querySelectorAll(targets.CONTROL)]
    .slice(0, MAX_CONTROLS)
    .filter((control) => control.checkVisibility({ visibilityProperty: true }) && control.offsetHeight > 1)
    .filter((control) => control.localName !== "label" && !barOf(control))
    .filter((control) =>
      ["center", "end"].every((block) => {
        control.scrollIntoView({ block, behavior: "instant" });
        return isCovered(control);
      }),
    );
  scrollTo({ left, top, behavior: "instant" });
  const { scrollWidth, clientWidth } = document.documentElement;
  const isClipped = [document.documentElement, document.body].some((root) =>
    /hidden|clip/.test(getComputedStyle(root).overflowX),
  );
  return {
    covered: covered.map((control) => ({ label: targets.labelOf(control), tag: control.localName })),
    overflows: scrollWidth > clientWidth + 1 && !isClipped,
  };
}

/** Runs axe, which must be loaded, on the elements from these files, or on the whole page if there are none. */
export async function findViolations(files) {
  const MAX_ELEMENTS = 5_000;
  if (document.getElementsByTagName("*").length > MAX_ELEMENTS) return [];
  const marked = files.map((file) => `[data-reshape-source^=${JSON.stringify(`${file}:`)}]`).join();
  const context = marked && document.querySelector(marked) ? marked : document;
  const options = { runOnly: ["wcag2a", "wcag2aa"], resultTypes: ["violations"], iframes: false, elementRef: true };
  const { violations } = await window.axe.run(context, { ...options, preload: false });
  return violations
    .filter(({ impact }) => impact === "serious" || impact === "critical")
    .flatMap(({ id, help, nodes }) =>
      nodes.slice(0, 50).map(({ element, any: [check], html }) => {
        const { fgColor, bgColor } = check?.data ?? {};
        // More of what the app already has, such as its own grey, is nothing new.
        const subject = fgColor ? `${fgColor} on ${bgColor}` : `${element.localName} ${element.getAttribute("type")}`;
        return {
          id,
          help,
          subject,
          html: html
            .replace(/ data-reshape-source="[^"]*"/g, "")
            .slice(0, 200)
            .toWellFormed(),
        };
      }),
    );
}

/** Takes the middle out of each long list, until the function that it leaves on the window puts it back. */
export function foldLists() {
  const MAX_ITEMS = 25;
  const [HEAD, TAIL] = [6, 2];
  const { scrollX: left, scrollY: top } = window;
  const folded = [];
  function fold(parent) {
    const items = [...parent.children];
    const middle = items.slice(HEAD, -TAIL);
    const isAlike = ({ localName, childElementCount }) =>
      localName === middle[0].localName && Math.abs(childElementCount - middle[0].childElementCount) <= 1;
    if (
      items.length > MAX_ITEMS &&
      middle.every(isAlike) &&
      !middle.some((item) => item.contains(document.activeElement))
    ) {
      const note = document.createElement(middle[0].localName);
      note.textContent = `(${middle.length} more like these are left out. Name one by its label)`;
      const rest = new DocumentFragment();
      middle[0].before(note);
      for (const item of middle) rest.append(item);
      folded.push({ note, rest });
    }
    for (const child of parent.children) if (child.localName !== "svg") fold(child);
  }
  if (document.body) fold(document.body);
  window[Symbol.for("reshape.unfold")] = () => {
    for (const { note, rest } of folded.splice(0)) note.replaceWith(rest);
    scrollTo({ left, top, behavior: "instant" });
  };
}

export const unfoldLists = () => window[Symbol.for("reshape.unfold")]?.();
