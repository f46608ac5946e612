import { describe, expect, test } from "vitest";
import { planEditInPlace, planUnquotedEdit } from "../../../sandbox-host/rule-edits/plan.ts";
import { applied, edit, planFor, pointAt, resultOf } from "./project.ts";

const red = { color: "#ff0000" };
const retype = { from: "Old", to: "New" };
const INLINE = expect.stringMatching(/style=.*#ff0000/);
const CHANGED = expect.stringContaining("New");
const refused = (words: string) => ({ kind: "not_safe", why: expect.stringContaining(words) });
const warned = (words: string) => ({ kind: "changes_more", warning: expect.stringContaining(words) });

describe("a style", () => {
  const SITE = { "a.html": '<link href="a.css">☞<p class="tag-hot">Hi</p>', "a.css": ".tag-hot { color: blue }" };
  const seen = (matches) => [applied(".tag-hot", { color: "blue" }, { matches })];

  test("goes in a rule that nothing else has", async () => {
    expect(await edit(SITE, { style: red, rules: seen(1) })).toBe(".tag-hot { color: #ff0000 }");
  });

  test.each([
    ["the page has others", {}, seen(3)],
    ["the page has not said", {}, undefined],
    ["another page has it", { "b.html": '<p class="big tag-hot">' }, seen(1)],
    ["a script hands it out", { "a.js": 'row.classList.add("tag-hot")' }, seen(1)],
    ["a server's template has it", { "views/a.pug": "p.tag-hot" }, seen(1)],
    ["code may join it from a start", { "a.js": 'row.className = "tag-" + kind' }, seen(1)],
    ["code may join it from an end", { "a.js": 'row.className = kind + "-hot"' }, seen(1)],
    ["a rule that is not in the project's CSS wins", {}, [...seen(1), applied(".x1 p", { color: "grey" })]],
  ])("goes on the element alone when %s", async (_, more, rules) => {
    expect(await edit({ ...SITE, ...more }, { style: red, rules })).toEqual(INLINE);
  });

  test("that can only go in a shared rule is asked about, and the reply then says how far it went", async () => {
    const files = { "A.jsx": 'import "a.css"; ☞<p className="tag-hot" {...rest}>Hi</p>', "a.css": SITE["a.css"] };
    const request = { style: red, rules: seen(2) };
    expect(await edit(files, request)).toEqual(warned("other elements"));
    expect(await edit(files, { ...request, scope: "only_here" })).toEqual(refused("only here"));
    expect(await planFor(files, { ...request, scope: "everywhere" })).toMatchObject({
      title: expect.stringContaining("everywhere"),
      summary: expect.stringContaining("Every other place"),
      writes: [{ path: "a.css" }],
    });
  });

  test("for everywhere reaches the rule, unless the question was about the element's own copies", async () => {
    const request = { style: red, rules: seen(5), scope: "everywhere" };
    expect(await edit(SITE, request)).toBe(".tag-hot { color: #ff0000 }");
    expect(await edit(SITE, { ...request, element: { copies: 2 } })).toEqual(INLINE);
  });

  test.each([
    [applied(".text-muted", { color: "grey !important" }), red, refused("insists")],
    [applied("p", { color: "grey !important" }), red, refused("insists")],
    [applied("", { color: "grey" }), red, refused("worked out")],
    [applied(".x1", { "background-image": 'url("a.png")' }), { background: "#ffffff" }, refused("picture")],
  ])("that would not show is not written: %j", async (rule, style, result) => {
    expect(await edit(SITE, { style, rules: [rule, ...seen(1)] })).toEqual(result);
  });

  test("says when it takes the place of a hover", async () => {
    const rules = [...seen(2), applied(".tag-hot:hover", { color: "navy" }, { when: "other_state" })];
    expect((await planFor(SITE, { style: red, rules })).summary).toContain("when pointed at");
  });

  const size = (selector, more = {}) => applied(selector, { "font-size": "1rem" }, more);
  const off = { when: "other_screen" };
  test.each([
    [
      "a phone",
      [size(".text-sm"), size(".md\\:text-lg", off), size(".\\32 xl\\:text-5xl", off)],
      "text-xl md:text-lg 2xl:text-5xl",
    ],
    [
      "a laptop",
      [size(".text-sm"), size(".md\\:text-lg"), size(".\\32 xl\\:text-5xl", off)],
      "text-sm md:text-xl 2xl:text-5xl",
    ],
    [
      "a wide screen",
      [size(".text-sm"), size(".md\\:text-lg"), size(".\\32 xl\\:text-5xl")],
      "text-sm md:text-lg 2xl:text-xl",
    ],
    ["a page whose own rule wins", [size(".text-sm"), size("._card_1x p")], "!text-xl"],
  ])("in Tailwind changes the class that decides on %s", async (_, rules, after) => {
    const classes = "text-sm md:text-lg 2xl:text-5xl";
    const files = { "a.css": "@tailwind utilities;", "A.tsx": `☞<p className="${classes}">Hi</p>` };
    expect(await edit(files, { style: { font_size: 20 }, rules, element: { classes } })).toBe(
      `<p className="${after}">Hi</p>`,
    );
  });
});

test("in dark mode, Tailwind's class for that is changed, and the reply says so", async () => {
  const classes = "text-black dark:text-white";
  const files = { "a.css": "@tailwind utilities;", "A.tsx": `☞<p className="${classes}">Hi</p>` };
  const rules = [".text-black", ".dark\\:text-white:is(.dark *)"].map((selector) => applied(selector, { color: "x" }));
  const plan = await planFor(files, { style: red, rules, element: { classes } });
  expect(resultOf(plan)).toContain('"text-black dark:text-[#ff0000]"');
  expect(plan.summary).toContain("only for the state");
});

describe("an element that shows once on this page", () => {
  const note = "export function Note() { return ☞<p>Old</p> }";
  const home = 'import { Note } from "./note"; export const Home = () => <Note />';

  test.each([
    [
      "under another name",
      { "note.tsx": note, "Home.tsx": home, "B.tsx": 'import { Note as Tip } from "./note"; <Tip />' },
      "2 places",
    ],
    ["through a namespace", { "note.tsx": note, "Home.tsx": home, "B.tsx": "<ui.Note />" }, "2 places"],
    [
      "in a wrapper",
      { "note.tsx": `${note}\nexport const Tip = memo(Note);`, "Home.tsx": home, "B.tsx": "<Tip />" },
      "2 places",
    ],
    [
      "as a default export",
      {
        "note/index.tsx": "export default () => ☞<p>Old</p>",
        "A.tsx": 'import Hint from "./note"; <Hint />',
        "B.tsx": 'const Tip = lazy(() => import("./note")); <Tip />',
      },
      "2 places",
    ],
    [
      "by two names in Vue",
      {
        "Note.vue": "<template>☞<p>Old</p></template>",
        "A.vue": "<template><Note /></template>",
        "B.vue": '<script setup>import SmallTip from "./Note.vue"</script><template><small-tip /></template>',
      },
      "2 places",
    ],
    [
      "as a value",
      { "note.tsx": note, "Home.tsx": home, "b.ts": 'import { Note } from "./note"; x = [Note];' },
      "other places",
    ],
    ["from Astro", { "note.tsx": note, "a.astro": "<Note />" }, "other places"],
    [
      "by an import that a framework adds",
      { "components/Note.vue": "<template>☞<p>Old</p></template>" },
      "other places",
    ],
    [
      "by two routes that draw different things",
      { "note.tsx": note, "A.tsx": "<><Route element={<Note a />} /><Route element={<Note b />} /></>" },
      "2 places",
    ],
    [
      "by a route with a parameter",
      { "note.tsx": note, "r.ts": 'import { Note } from "./note"; x = [{ path: "/n/:id", component: Note }]' },
      "other pages",
    ],
    ["by a helper", { "A.tsx": "const cell = () => ☞<p>Old</p>" }, "more than once"],
    ["by a loop", { "A.tsx": "function A() { for (const b of c) d.push(☞<p>Old</p>) }" }, "more than once"],
    ["by a callback", { "A.tsx": "const A = () => <List item={() => ☞<p>Old</p>} />" }, "more than once"],
    ["from a module's variable", { "A.tsx": "export const empty = ☞<p>Old</p>" }, "more than once"],
    ["in a layout", { "app/layout.tsx": "export default () => <p>Old</p>" }, "other pages"],
    ["as a part that pages load", { "top.html": "☞<p>Old</p>", "a.js": 'fetch("/top.html")' }, "other pages"],
    [
      "as a server's base template",
      { "base.html": "<html><p>Old</p>", "a.html": '{% extends "base.html" %}' },
      "other pages",
    ],
    ["by a template's loop", { "a.html": "{% for a in b %}<p>Old</p>{% endfor %}" }, "more than once"],
    [
      "by the outer of two loops",
      { "a.html": "{% for a in b %}{% for c in a %}{% endfor %}<p>Old</p>{% endfor %}" },
      "more than once",
    ],
    ["by Svelte's loop", { "routes/+page.svelte": "{#each a as b}<p>Old</p>{/each}" }, "more than once"],
  ])("is asked about if it is also drawn %s", async (_, files, words) => {
    expect(await edit(files, retype)).toEqual(warned(words));
  });

  test.each([
    ["one use", { "note.tsx": note, "Home.tsx": home, "main.tsx": "start().then(() => root.render(<Home />))" }],
    ["a namesake", { "note.tsx": note, "Home.tsx": home, "B.tsx": "function Note() {}; <Note />" }],
    [
      "an icon of its name",
      { "note.tsx": note, "Home.tsx": home, "b.ts": 'import { Note } from "icons"; x = [Note];' },
    ],
    [
      "a wrapper around its body",
      { "A.tsx": "const A = memo(forwardRef(() => ☞<p>Old</p>)); export default memo(A);" },
    ],
    ["a class", { "A.tsx": "class A extends B { render() { return ☞<p>Old</p> } }" }],
    [
      "two addresses",
      { "note.tsx": note, "A.tsx": '<><Route path="/" element={<Note />} /><Route path="/n" element={<Note />} /></>' },
    ],
    [
      "Vue's root",
      {
        "App.vue": "<template>☞<p>Old</p></template>",
        "m.js": 'import App from "./App.vue"; createApp(App).mount("#a")',
      },
    ],
    [
      "a template's loops before and after it",
      {
        "a.html": '{% extends "b.html" %}{% for a in b %}{% endfor %}<p>Old</p>{% for a in b %}{% endfor %}',
        "views.py": 'render_template("a.html")',
      },
    ],
    ["a link to its page", { "a.html": "☞<p>Old</p>", "b.html": '<a href="a.html">A</a>' }],
  ])("changes at once with %s", async (_, files) => {
    expect(await edit(files, retype)).toEqual(CHANGED);
  });
});

describe("a text that is not written in its element", () => {
  const page = '<!doctype html><script src="a.js"></script>';
  const once = { "a.html": page, "a.js": 'box.innerHTML = "<p>Old</p>"' };
  const rows = 'const rows = [{ label: "Old" }, { label: "Other" }];';
  const list = `${rows} export const A = () => rows.map((row) => ☞<p>{row.label}</p>)`;
  const tabs = {
    "Tab.tsx": "const Tab = ({ label }) => ☞<a>{label}</a>",
    "A.tsx": '<><h1>Old</h1><Tab label="Old" /></>',
  };

  test.each([
    ["a script that draws it once", once, {}, CHANGED],
    [
      "a script in the page",
      { "a.html": '<body><p>Old</p><script>box.innerHTML = "<p>Old</p>"</script>' },
      { inside: ["a.html:1:1"] },
      expect.stringContaining('"<p>New</p>"'),
    ],
    ["a script, twice on the page", once, { same_text: [{ count: 1 }] }, warned("2 times")],
    ["a script of two pages", { ...once, "b.html": page }, {}, warned("other places")],
    ["a script's loop with one item", { ...once, "a.js": 'a.map(() => "<p>Old</p>")' }, {}, warned("every item")],
    ["a row that one list shows", { "A.tsx": list }, { copies: 2 }, CHANGED],
    [
      "a row that another page shows",
      { "A.tsx": list, "B.tsx": "<h1>{chosen.label}</h1>" },
      { copies: 2 },
      warned("data"),
    ],
    ["a list that is read twice", { "A.tsx": list, "B.tsx": "<Menu items={rows} />" }, { copies: 2 }, warned("data")],
    [
      "a table that is looked up",
      { "A.tsx": 'const LABELS = { paid: "Old" }; ☞<p>{LABELS[state]}</p>' },
      {},
      warned("data"),
    ],
    [
      "a constant in a condition",
      { "A.tsx": 'const TITLE = "Old"; ☞<p>{TITLE}</p>; a ? TITLE : b' },
      {},
      warned("2 places"),
    ],
    [
      "a constant in a shared component",
      { "A.tsx": 'const TITLE = "Old"; const A = () => ☞<p>{TITLE}</p>; <><A /><A /></>' },
      {},
      warned("other pages"),
    ],
    [
      "a translation whose key is put together",
      { "A.tsx": "☞<p>{t(key)}</p>", "locales/en.json": '{"go":"Old"}' },
      {},
      warned("data"),
    ],
    ["a prop that is shown twice", tabs, { same_text: [{ source: "Tab.tsx:1:28", count: 1 }] }, warned("2 times")],
    ["a prop, beside a heading that says the same", tabs, { same_text: [{ source: "A.tsx:1:3", count: 1 }] }, CHANGED],
    [
      "the app's database, while another element says the same",
      { "a.html": "<p>Old</p>" },
      { inside: ["a.html:1:1"] },
      refused("data"),
    ],
  ])("from %s", async (_, files, element, result) => {
    expect(await edit(files, { ...retype, element })).toEqual(result);
  });

  test("in one of several places says which of them show more than once", async () => {
    const files = { ...once, "a.html": `${page}<script src="b.js"></script>`, "b.js": 'a.map(() => "<p>Old</p>")' };
    const { project, elements } = await pointAt(files, "Old");
    const { outcome } = await planEditInPlace(project, { type: "edit_text", element: elements[0], ...retype });
    expect(outcome.places.map(({ label }) => label)).toEqual(["A", "B, everywhere it shows"]);
  });
});

test.each([{ style: red }, retype])("with no word from the page, the reply to %j allows for copies", async (change) => {
  const files = { "a.html": `☞<p>${change.from ?? "Hi"}</p>` };
  const element = { copies: undefined, same_text: undefined };
  expect((await planFor(files, { ...change, element })).summary).toContain("in other places too");
  expect((await planFor(files, change)).summary).not.toContain("other places");
});

describe("a typed change with a selection", () => {
  async function typed(files, ...texts) {
    const { project, elements: pointed } = await pointAt(files, "");
    const elements = pointed.map((element, index) => ({ ...element, text: texts[index] }));
    const plan = await planEditInPlace(project, { type: "replace_in_selection", elements, ...retype });
    return plan.outcome ?? resultOf(plan);
  }

  test.each([
    ["<p>Old</p>☞<p>Old</p>", ["Old"], "<p>Old</p><p>New</p>"],
    [
      "☞<p>Old</p><p>Old</p>☞<b>The Old one</b>☞<i>No</i>",
      ["Old", "The Old one", "No"],
      "<p>New</p><p>Old</p><b>The New one</b><i>No</i>",
    ],
    ["☞<div><p>Old</p><p>Old</p></div><p>Old</p>", ["Old Old"], "<div><p>New</p><p>New</p></div><p>Old</p>"],
    ['☞<input placeholder="Old"><p>Old</p>', [""], '<input placeholder="New"><p>Old</p>'],
    [
      "☞<p>No</p><p>Old</p>",
      ["No"],
      expect.objectContaining({ kind: "which_place", total: 1, isOutsideSelection: true }),
    ],
    ["☞<p>No</p>", ["No"], { kind: "needs_model", miss: { type: "text_not_found", text: "Old" } }],
    ["☞<p></p><p>Old</p>", ["Old"], expect.objectContaining({ kind: "needs_model" })],
  ])("%s", async (page, texts, result) => {
    expect(await typed({ "a.html": page }, ...texts)).toEqual(result);
  });

  test("follows a prop, and asks before it changes every item", async () => {
    const tab = { "Tab.tsx": "const Tab = ({ label }) => ☞<a>{label}</a>" };
    expect(await typed({ ...tab, "A.tsx": '<><Tab label="Old news" /><Tab label="Old hat" /></>' }, "Old hat")).toBe(
      '<><Tab label="Old news" /><Tab label="New hat" /></>',
    );
    expect(await typed({ "A.tsx": "rows.map(() => ☞<p>Old</p>)" }, "Old")).toMatchObject({
      kind: "changes_more",
      edit: { type: "replace_in_selection", ...retype },
    });
  });

  test("needs no quotes", async () => {
    const { project, elements } = await pointAt({ "a.html": "<p>Old</p>☞<p>Old</p>" }, "Old");
    expect(resultOf(await planUnquotedEdit(project, "change Old to New", elements))).toBe("<p>Old</p><p>New</p>");
  });
});
