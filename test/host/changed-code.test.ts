import { Session } from "node:inspector";
import { runInThisContext } from "node:vm";
import { describe, expect, test } from "vitest";
import describeChange from "../../sandbox-host/check/changes/describe.ts";
import layOut from "../../sandbox-host/check/coverage/layout.ts";
import { ProjectPaths } from "../../sandbox-host/check/coverage/project-paths.ts";
import { ranAt } from "../../sandbox-host/check/coverage/script-run.ts";
import { Proof } from "../../sandbox-host/check/proof.ts";

const changeOf = (before, after, path = "src/Cart.tsx") => describeChange([{ path, before, after }])[0];
const pointsIn = ({ points, text }) => points.map(({ start, end }) => text.slice(start, end));

const CART = `import { total } from "./total";
const LIMIT = 3;
export function Cart({ items }: { items: Item[] }) {
  const clear = () => save([]);
  if (items.length === 0) return <p>Nothing yet</p>;
  return <main>{items.length > LIMIT && <b>Full</b>}<button onClick={clear}>Clear</button></main>;
}`;
const cartWith = (from, to) => changeOf(CART, CART.replace(from, to));

describe("what a change must run", () => {
  test.each([
    ["a comment", "const LIMIT", "// Few.\nconst LIMIT"],
    ["layout", "return <main>", "return   <main>\n"],
    ["quotes", '"./total"', "'./total'"],
    ["a type", "Item[] }", "readonly Item[]; id?: string }"],
    ["an import of types", "const LIMIT", 'import type { Item } from "./item";\nconst LIMIT'],
    ["a cast", "save([])", "save([] as Item[])"],
  ])("nothing, for %s", (_, from, to) => expect(cartWith(from, to)).toBeUndefined());

  test.each([
    ["a handler's body", "save([])", "save(items.slice(1))", ["save(items.slice(1))"]],
    ["a branch", "<b>Full</b>", "<b>{items.last.name}</b>", ["<b>{items.last.name}</b>"]],
    ["an early return", "<p>Nothing yet</p>", "<Empty />", ["return <Empty />;"]],
    ["what was cut short", "save([])", "save", ["save"]],
    [
      "every use of a removed name",
      "  const clear = () => save([]);\n",
      "",
      [expect.stringMatching(/^return <main>/), expect.stringMatching(/^if/)],
    ],
    [
      "every use of a removed parameter",
      "({ items }:",
      "({}:",
      expect.arrayContaining([expect.stringMatching(/^return <main>/)]),
    ],
  ])("%s", (_, from, to, expected) => expect(pointsIn(cartWith(from, to))).toEqual(expected));

  test("a new function takes nothing from a similar old one", () => {
    const route = (name, fields) =>
      `export function ${name}(request) {\n  const { ${fields} } = request;\n  write("${name}", slug);\n}\n`;
    const { points, text } = changeOf(
      route("drop", "slug"),
      route("patch", "slug, count") + route("drop", "slug"),
      "a.js",
    );
    expect(points.filter(({ start }) => start > text.indexOf("drop"))).toEqual([]);
  });

  test("words cannot fail, and touch no control", () => {
    expect(cartWith(">Clear<", ">Empty it<")).toMatchObject({
      words: ["Empty it"],
      touchedLines: [],
      isLogic: false,
      reworded: [["Clear", "Empty it"]],
    });
  });

  test("a new handler touches the line of its control", () => {
    expect(cartWith("onClick={clear}", "onClick={() => emptyBasket()}").touchedLines).toEqual([6]);
  });

  test.each([
    ["<b>Full</b>", '<strong className="big" style={{ color: "red", margin: 2 }}>No room</strong>', false],
    ["<p>Nothing yet</p>", '<div><h2 title="Cart">Empty</h2><img src="/a.png" alt="" /></div>', false],
    ["Clear<", '{"Clear <all>"}<', false],
    ["<b>", '<b className={isNew ? "new" : "old"}>', true],
    ["<b>", "<b hidden>", true],
    ["<b>Full</b>", '<a href="/full">Full</a>', true],
    [" onClick={clear}", "", true],
    ["> LIMIT", "< LIMIT", true],
    ["= 3", "= 4", true],
    ['"./total"', '"./sum"', true],
  ])("from %s to %s is a change of logic: %s", (from, to, isLogic) => expect(cartWith(from, to).isLogic).toBe(isLogic));

  test.each([
    ["a.js", 'show("Saved it")', 'show("All saved")', { isLogic: false, strings: ["All saved"] }],
    ["a.js", 'body.get("name")', 'body.get("fullName")', { isLogic: true }],
    ["a.js", 'list.join(",")', 'list.join(";")', { isLogic: true }],
    ["a.js", 'state === "On hold"', 'state === "In work"', { isLogic: true }],
    ["a.js", 'send("<h1>Hi there</h1>")', 'send("<h1>Hi there</h1><form></form>")', { isLogic: true }],
    ["a.html", '<input name="a">', '<input name="b">', { isLogic: true }],
    ["a.ejs", '<p class="a is-<%= b %>">', '<p class="c is-<%= b %>">', { isLogic: false, classes: ["c"] }],
    ["a.ejs", "<% if (a) { %>Hi<% } %>", "Hi", { isLogic: true }],
    ["a.json", '{\n"limit": 3\n}', '{\n"limit": 4\n}', { isLogic: true }],
    ["a.css", "a { top: 0 }", "a { top: 0 } b:hover { top: 0 }", { selectors: ["b:is(*)"], isConditional: true }],
  ])("in %s, from %s to %s", (path, before, after, facts) =>
    expect(changeOf(before, after, path)).toMatchObject(facts),
  );

  test("a changed value may reach any page, and a new one cannot", () => {
    expect(cartWith("= 3", "= limits.cart").isWide).toBe(true);
    expect(cartWith("const LIMIT", "const other = limits.cart;\nconst LIMIT").isWide).toBe(false);
  });

  test("in a template, text is to be seen and code is to run", () => {
    const page = (text, code, script) =>
      `<h1>${text}</h1>\n<p><%= ${code} %></p>\n<script>\nconst go = () => ${script};\n</script>`;
    const before = page("Orders", "count", "one()");
    expect(changeOf(before, page("All orders", "count", "one()"), "a.ejs")).toMatchObject({
      words: ["All orders"],
      points: [],
    });
    expect(pointsIn(changeOf(before, page("Orders", "count.all", "two()"), "a.ejs"))).toEqual([
      "two()",
      "<%= count.all %>",
    ]);
  });
});

/** Runs the new text under V8's own counting, and says whether that proves the change. */
async function isProvenBy(before, after) {
  const files = describeChange([{ path: "a.js", before, after }]);
  const session = new Session();
  session.connect();
  session.post("Profiler.enable");
  session.post("Profiler.startPreciseCoverage", { callCount: true, detailed: true });
  const filename = `/${crypto.randomUUID()}.js`;
  runInThisContext(after, { filename });
  let functions = [];
  session.post(
    "Profiler.takePreciseCoverage",
    (_, { result }) => ({ functions } = result.find(({ url }) => url.endsWith(filename))),
  );
  session.disconnect();
  const { offsets } = await layOut({ script: { source: after }, files });
  const points = files[0].points.filter(({ id }) => offsets.get(id)?.some((at) => ranAt(functions, at)));
  const proof = new Proof(files);
  proof.add({ ran: { points, located: ["a.js"], thrown: [], files: new Map() } });
  return proof.unproven.length === 0;
}

test.each([
  ["a function that is called", "function f(x) { return EDIT; } f(1);", true],
  ["a function that is only defined", "function f(x) { return EDIT; }", false],
  ["a branch that is taken", "function f(x) { if (x) { EDIT; } } f(1);", true],
  ["a branch that is not", "function f(x) { if (!x) { EDIT; } } f(1);", false],
  ["what follows a return", "function f(x) { if (x) return; EDIT; } f(1);", false],
  ["the other half of a choice", "const f = (x) => (x ? 0 : EDIT); f(1);", false],
  ["a callback for an empty list", "[].map((x) => EDIT);", false],
  ["a function within one that is called", "function f(x) { return () => EDIT; } f(1);", false],
  ["new code and its handling of errors", "function f(x) { try { EDIT; } catch { EDIT; } } f(1);", true],
  ["new code and its refusal of bad input", "function f(x) { EDIT; if (!x) return x.status(400, EDIT); } f(1);", true],
  ["new code and its refusal of a person", "function f(x) { EDIT; if (!x) return x.status(403, EDIT); } f(1);", false],
  ["the handling of errors alone", "function f(x) { try { 1; } catch { EDIT; } } f(1);", false],
])("V8's counts prove a change only where it ran: %s", async (_, text, expected) => {
  const [before, after] = ["0", "x.toFixed()"].map((edit) => `(() => {\n${text.replaceAll("EDIT", edit)}\n})();`);
  expect(await isProvenBy(before, after)).toBe(expected);
});

test("each of two changed strings must run", async () => {
  const script = (text, calls) => `(() => { const a = () => "${text}", b = () => "${text}"; ${calls} })();`;
  expect(await isProvenBy(script("*", "a();"), script("id", "a();"))).toBe(false);
  expect(await isProvenBy(script("*", "a(); b();"), script("id", "a(); b();"))).toBe(true);
});

test.each([
  ["views.py", 'title = "WORDS"', false],
  ["orders.rb", 'title = "WORDS"', false],
  ["report.sql", 'select "WORDS"', false],
  ["start.sh", 'echo "WORDS"', false],
  ["page.php", "<h1>WORDS</h1>", false],
  ["lazy.js", 'export const title = () => "WORDS";', false],
  ["site.config.js", 'export const title = "WORDS";', false],
  ["page.html", '<script>const go = () => open("WORDS");</script>', false],
  ["page.html", "<h1>WORDS</h1>", true],
  ["en.json", '{\n"title": "WORDS"\n}', true],
])("a page that shows the new words and asks for %s proves %j: %s", (path, text, expected) => {
  const proof = new Proof([changeOf(text.replace("WORDS", "Before"), text.replace("WORDS", "Orders"), path)]);
  proof.add({
    ran: { points: [], located: [], thrown: [], files: new Map() },
    traces: { words: ["Orders"], markedFiles: [path], selectors: [] },
    requested: new Set([path]),
  });
  expect(proof.unproven.length === 0).toBe(expected);
});

test("a source map of an earlier version proves nothing, and our own marks move no column", async () => {
  const [before, text] = ["0", "a.b"].map((body) => `const f = () => <p onClick={() => ${body}} />;`);
  const files = describeChange([{ path: "src/a.jsx", before, after: text }]);
  const marked = text.replace("<p", '<p data-reshape-source="src/a.jsx:1:17"');
  const mappings = [[[7, 0, 0, marked.indexOf("a.b")]]];
  const offsetsWith = async (content) => {
    const map = JSON.stringify({ version: 3, sources: ["a.jsx"], sourcesContent: [content], names: [], mappings });
    return [...(await layOut({ script: { source: "served a.b", map }, files })).offsets.values()];
  };
  expect(await offsetsWith(marked)).toEqual([[7]]);
  expect(await offsetsWith(before)).toEqual([]);
});

test("code is found where it runs, though its map also names an import and an indent", async () => {
  const [before, text] = ["0", "a.b"].map((value) => `const f = () => <><p id={${value}} /></>;`);
  const files = describeChange([{ path: "src/a.jsx", before, after: text }]);
  const source = 'import { Fragment, jsx } from "r"; const f = () =>  /* pure */ jsx(Fragment, jsx("p", { id: a.b }));';
  const pairs = [
    ["Fragment", "<>"],
    ["jsx }", "<p"],
    ["const", "const"],
    ["  /*", "<>"],
    ['jsx("p"', "<p"],
    ["a.b", "a.b"],
  ];
  const mappings = [pairs.map(([served, written]) => [source.indexOf(served), 0, 0, text.indexOf(written)])];
  const map = JSON.stringify({ version: 3, sources: ["a.jsx"], sourcesContent: [text], names: [], mappings });
  const { offsets } = await layOut({ script: { source, map }, files });
  expect([...offsets.values()]).toEqual([[source.indexOf("jsx(Fragment")]]);
});

test("a file is found behind any tool's name for it", () => {
  const paths = new ProjectPaths(["app/page.tsx", "app/[id]/page.tsx", "web/public/app.js"]);
  const names = [
    "webpack-internal:///(rsc)/./app/page.tsx",
    "file:///workspace/app/%5Bid%5D/page.tsx",
    "http://localhost:1/app.js?t=2",
    "/other.js",
  ];
  expect(names.map((name) => paths.find(name))).toEqual([
    "app/page.tsx",
    "app/[id]/page.tsx",
    "web/public/app.js",
    undefined,
  ]);
});
