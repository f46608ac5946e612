import { entryPoints } from "./faults.ts";
import { splice, startWith } from "./syntax.ts";

const MORE_WORDS = " today";
const ATTRIBUTE = ' data-tracked="yes"';
const CLASS = " tracked";

const endOf = (match) => match.index + match[0].length;

/** Finds matches in the files that Babel does not read. A template's code is blanked out first. */
function matchesIn(files, extension, pattern) {
  return Object.entries(files)
    .filter(([file]) => file.endsWith(extension))
    .flatMap(([file, source]) => {
      const markup = source.replace(/<%.*?%>/gs, (code) => "\0".repeat(code.length));
      return [...markup.matchAll(pattern)].map((match) => ({ file, source, match }));
    });
}

function wording(nodes, files) {
  const texts = nodes.filter(({ node }) => node.type === "JSXText" && /[a-z]{2}/i.test(node.value));
  return [
    ...texts.map((place) => {
      const written = place.node.extra.raw.trimEnd();
      return { what: written.trim(), ...splice(place, place.node.start + written.length, MORE_WORDS) };
    }),
    ...matchesIn(files, ".ejs", /(?<=>)[a-z][a-z ]+[a-z](?= ?<)/gi).map((place) => ({
      what: place.match[0],
      ...splice(place, endOf(place.match), MORE_WORDS),
    })),
  ];
}

function attribute(nodes, files) {
  const tags = nodes.filter(({ node }) => node.type === "JSXOpeningElement" && /^[a-z]/.test(node.name.name ?? ""));
  return [
    ...tags.map((place) => {
      const { name, attributes } = place.node;
      const classes = attributes.find((each) => each.name?.name === "className")?.value;
      const change =
        classes?.type === "StringLiteral" ? splice(place, classes.end - 1, CLASS) : splice(place, name.end, ATTRIBUTE);
      return { what: `<${name.name}>`, ...change };
    }),
    ...matchesIn(files, ".ejs", /<[a-z]\w*/g).map((place) => ({
      what: `${place.match[0]}>`,
      ...splice(place, endOf(place.match), ATTRIBUTE),
    })),
  ];
}

const statement = (nodes) =>
  entryPoints(nodes).map(({ kind, what, place }) => ({
    what: `${kind} ${what}`,
    ...startWith(place, 'console.debug("Reached");'),
  }));

const style = (_nodes, files) =>
  matchesIn(files, ".css", /\b[1-9]\d*(?=px)/g).map((place) => {
    const { match } = place;
    return { what: `${match[0]}px`, ...splice(place, match.index, `${Number(match[0]) + 1}`, endOf(match)) };
  });

const comment = (nodes) =>
  nodes
    .filter(({ node, around }) => around.length === 1 && /^(?!Import).*(Declaration|Statement)$/.test(node.type))
    .map((place) => ({ what: "a line", ...splice(place, place.node.start, "// Read again in the spring.\n") }));

const MAKERS = { wording, attribute, statement, style, comment };

/** Lists every change of these kinds that the app has a place for. None of them alters what the app does. */
export const harmlessChangesIn = (nodes, files) =>
  Object.entries(MAKERS).flatMap(([kind, make]) => make(nodes, files).map((change) => ({ kind, ...change })));
