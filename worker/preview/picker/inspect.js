// Reads how an element and its text computed, for the workspace to edit them in its own page.
import { appliedRules } from "./applied-rules.js";
import { collapseSpaces, describe } from "./describe.js";
import { paletteOf } from "./palette.js";

const NOT_TEXT = "script, style, noscript, textarea, select, svg";
const pixel = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });

/** Paints the colours over one another, since a computed colour may be in any colour space. */
function hexOf(...colours) {
  pixel.clearRect(0, 0, 1, 1);
  for (const colour of colours) {
    pixel.fillStyle = colour;
    pixel.fillRect(0, 0, 1, 1);
  }
  const [red, green, blue, alpha] = pixel.getImageData(0, 0, 1, 1).data;
  return alpha === 0 ? null : `#${[red, green, blue].map((part) => part.toString(16).padStart(2, "0")).join("")}`;
}

function backdropOf(element) {
  const layers = [];
  for (let at = element; at; at = at.parentElement) layers.unshift(getComputedStyle(at).backgroundColor);
  return hexOf("white", ...layers);
}

function boxOf(thing) {
  const { left, top, width, height } = thing.getBoundingClientRect();
  return { left, top, width, height };
}

export const contains = ({ left, right, top, bottom }, x, y) => x >= left && x <= right && y >= top && y <= bottom;

/** A framework splits `{count} homes` into several nodes, with comments between them after server rendering. */
function runsOf(element) {
  if (element.closest(NOT_TEXT)) return [];
  const ranges = [];
  let open;
  for (const node of element.childNodes) {
    if (node.nodeType === Node.ELEMENT_NODE) open = undefined;
    if (node.nodeType !== Node.TEXT_NODE) continue;
    if (!open) {
      open = new Range();
      open.setStartBefore(node);
      ranges.push(open);
    }
    open.setEndAfter(node);
  }
  return ranges.filter((range) => collapseSpaces(range.toString())).map((range, index) => ({ element, range, index }));
}

function describeRun({ element, range, index }, selector) {
  const value = collapseSpaces(range.toString());
  if (value.length > 5000) return null;
  const style = getComputedStyle(element);
  const size = Number.parseFloat(style.fontSize);
  const font = {
    family: style.fontFamily.slice(0, 500),
    size,
    weight: Number(style.fontWeight),
    italic: style.fontStyle !== "normal",
    lineHeight: Number.parseFloat(style.lineHeight) || size * 1.2,
    color: hexOf(style.color) ?? "#000000",
    backdrop: backdropOf(element),
  };
  return { element: describe(element, selector, value), index, value, box: boxOf(range), font };
}

export function textAt(element, x, y) {
  const run = runsOf(element).find(({ range }) => [...range.getClientRects()].some((line) => contains(line, x, y)));
  return run ? describeRun(run) : null;
}

/** Gives the element's own text, or else the only text inside it, as in a button that wraps its label. */
function textOf(element, selector, index = 0) {
  const own = runsOf(element)[index];
  if (own) return describeRun(own, selector);
  const inside = element.querySelectorAll("*");
  const runs = inside.length > 50 ? [] : [...inside].flatMap(runsOf);
  return runs.length === 1 ? describeRun(runs[0]) : null;
}

/** The palette is read once for each element, and so before any colour is tried on it. */
const palettes = new WeakMap();

export function inspect(element, { selector, run }) {
  if (!palettes.has(element)) palettes.set(element, paletteOf(hexOf));
  const style = getComputedStyle(element);
  const pixels = (name) => Math.round(Number.parseFloat(style[name])) || 0;
  const sides = (name) => ["Top", "Right", "Bottom", "Left"].map((side) => pixels(name + side));
  const computed = {
    color: hexOf(style.color),
    background: hexOf(style.backgroundColor),
    font_size: pixels("fontSize"),
    padding: sides("padding"),
    margin: sides("margin"),
  };
  const parent = document.body.contains(element.parentElement) ? describe(element.parentElement) : null;
  return {
    element: describe(element, selector),
    parent,
    box: boxOf(element),
    computed,
    rules: appliedRules(element),
    palette: palettes.get(element),
    text: textOf(element, selector, run),
  };
}
