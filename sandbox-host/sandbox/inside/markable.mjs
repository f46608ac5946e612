// Decides which elements of a file can take a source mark without harm to the app.
/** @import { MarkupElement, MarkupNode } from "./markup/model.ts" */
import { createRequire } from "node:module";
import { attributeOf, elementsIn } from "./markup/elements.mjs";
import { readJsx } from "./markup/jsx.mjs";
import { parseVue } from "./markup/vue.mjs";

const INVISIBLE_TAGS = new Set("head title base script style noscript link meta".split(" "));
const DOM_TAGS = new Set(
  `a abbr address article aside audio b bdi bdo blockquote body button canvas caption center cite code col colgroup data
  dd del details dfn dialog div dl dt em embed fieldset figcaption figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr
  i iframe img input ins kbd label legend li main mark menu meter nav object ol optgroup option output p picture pre
  progress q rt ruby s samp search section select small span strong sub summary sup svg table tbody td textarea tfoot th
  thead time tr u ul var video`.split(/\s+/),
);
/** Other renderers use these names too, so they count only inside an <svg>. */
const SVG_TAGS = new Set("circle ellipse g image line path polygon polyline rect text tspan use".split(" "));
/** The components of these renderers take a dashed prop for a path into an object, and throw. */
const OTHER_RENDERER = /["'](three|@react-three\/|@react-pdf\/|@pixi\/|react-konva|react-babylonjs)/;

/** @param {MarkupNode[]} nodes @returns {MarkupElement[]} */
const visibleElements = (nodes) =>
  nodes.flatMap((node) =>
    node.kind === "element" && !INVISIBLE_TAGS.has(node.name) ? [node, ...visibleElements(node.children)] : [],
  );

/** @param {string} source */
async function markableInHtml(source) {
  const { parseHtml } = await import("./markup/html.mjs");
  return visibleElements(parseHtml(source)).filter(({ name }) => name !== "html");
}

/** This uses the project's own compiler, which Vite's plugin has loaded already. @param {string} source @param {string} file */
function markableInVue(source, file) {
  const { nodes } = parseVue(createRequire(file)("vue/compiler-sfc"), source, file);
  return elementsIn(nodes).filter((element) => {
    if (!element.isComponent) return !/^(slot|template)$/.test(element.name);
    // A component without one root element warns of attributes, so it gets a mark only if it is given some already.
    return /^(router|nuxt)-?link$/i.test(element.name)
      ? !attributeOf(element, "custom", "bind:custom")
      : attributeOf(element, "class", "bind:class", "style", "bind:style");
  });
}

/**
 * Vite 8 has a parser loaded already, which is quicker than Babel's.
 * @param {string} source @param {string} file @param {typeof import("vite").parseSync} [viteParser]
 * @returns {import("@babel/types").Program}
 */
function parseScript(source, file, viteParser) {
  const isTypeScript = file.endsWith(".tsx");
  if (viteParser) {
    const { program, errors } = viteParser(file, source, { lang: isTypeScript ? "tsx" : "jsx" });
    if (errors.length > 0) throw new SyntaxError(errors[0]?.message);
    return Object(program);
  }
  // An import would make Node scan all of Babel for exports first.
  /** @type {typeof import("@babel/parser")} */
  const { parse } = createRequire(import.meta.url)("@babel/parser");
  return parse(source, {
    sourceType: "module",
    plugins: ["jsx", isTypeScript ? "typescript" : "flow", "decorators-legacy"],
    attachComment: false,
    allowUndeclaredExports: true,
  }).program;
}

/** @param {string} source @param {import("@babel/types").Program} program */
function markableInJsx(source, program) {
  const elements = elementsIn(readJsx(program));
  const inSvg = new Set(elementsIn(elements.filter(({ name }) => /(^|\.)svg$/.test(name))));
  const hasOtherRenderer = OTHER_RENDERER.test(source);
  const fragmentAliases = program.body
    .flatMap((statement) => (statement.type === "ImportDeclaration" ? statement.specifiers : []))
    .flatMap((each) => ("imported" in each && Object(each.imported).name === "Fragment" ? each.local.name : []));
  /** React warns of any prop on a fragment. @param {MarkupElement} element */
  const mayBeFragment = ({ name, attributes }) =>
    name.endsWith("Fragment") ||
    fragmentAliases.includes(name) ||
    attributes.some(({ expression }) => expression?.type === "Identifier" && expression.name === "Fragment");
  /** A component that is given a class, an address or words most likely forwards its other props. @param {MarkupElement} element */
  const forwardsProps = (element) =>
    /(Button|Link)$/.test(element.name) ||
    attributeOf(element, "className", "class", "href", "to") ||
    element.children.some(({ kind, start, end }) => kind === "text" && source.slice(start, end).trim() !== "");

  return elements.filter((element) => {
    const tag = element.name.replace(/.*\./, "");
    if (!/^[a-z]/.test(tag)) return !hasOtherRenderer && !mayBeFragment(element) && forwardsProps(element);
    if (hasOtherRenderer && tag === "audio") return false;
    return DOM_TAGS.has(tag) || tag.includes("-") || (inSvg.has(element) && SVG_TAGS.has(tag));
  });
}

/** @param {string} source @param {string} file @param {typeof import("vite").parseSync} [viteParser] */
export async function markableElements(source, file, viteParser) {
  if (/\.(jsx?|tsx)$/.test(file)) return markableInJsx(source, parseScript(source, file, viteParser));
  return file.endsWith(".vue") ? markableInVue(source, file) : markableInHtml(source);
}
