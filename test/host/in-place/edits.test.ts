import { globSync, readFileSync } from "node:fs";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { fixedClasses } from "../../../sandbox-host/rule-edits/in-place/class-lists.ts";
import { readElements } from "../../../sandbox-host/rule-edits/in-place/elements.ts";
import { planInPlace } from "../../../sandbox-host/rule-edits/in-place/plan.ts";
import { applied, edit, locationOf, projectOf } from "./project.ts";

const V4 = {
  "a.css": '@import "tailwindcss";\n@theme { --color-brand: #C93A22; --text-hero: 5rem; --breakpoint-wide: 56rem; }',
};
const V3 = {
  "a.css": "@tailwind utilities;",
  "tailwind.config.js":
    'export default { theme: { extend: { colors: { sea: { DEFAULT: "#00f", 100: "#eeeeff" } } } } }',
};
const red = { color: "#ff0000" };
const refused = { kind: "not_safe", why: expect.any(String) };
const warned = (words: string) => ({ kind: "changes_more", warning: expect.stringContaining(words) });

describe("Tailwind", () => {
  test.each([
    ['"a text-sm text-gray-500 b"', red, '"a text-sm text-[#ff0000] b"'],
    ['"text-hero text-center"', { color: "#c93a22" }, '"text-hero text-center text-brand"'],
    ["'text-sm leading-6 wide:text-hero'", { font_size: 18 }, "'text-lg leading-6'"],
    ['"px-2 flex md:py-3"', { padding: 16, margin: 13 }, '"p-4 flex m-[13px]"'],
    ['"bg-red-50 hover:bg-red-100"', { background: "#ffffff" }, '"bg-white hover:bg-red-100"'],
    ['"flex md:grid gap-2"', { hidden: true }, '"hidden gap-2"'],
    ['{cn("p-1", on && "flex")}', { padding: 0 }, '{cn("p-0", on && "flex")}'],
    [`{\`p-1 w-\${n} a\`}`, { margin: 4 }, `{\`p-1 m-1 w-\${n} a\`}`],
    ["{names}", red, '{names} style={{ color: "#ff0000" }}'],
    ['{on ? "text-white" : "text-black"}', red, refused],
    ['"bg-gradient-to-r"', { background: "#ffffff" }, refused],
    ['"p-4"', { padding: 16 }, { kind: "unchanged" }],
  ])("className=%s with %j", async (before, style, after) => {
    const result = await edit({ ...V4, "A.tsx": `☞<p className=${before}>Hi</p>` }, { style });
    expect(result).toEqual(typeof after === "string" ? `<p className=${after}>Hi</p>` : after);
  });

  test("reads version 3's theme", async () => {
    const style = { color: "#0000ff", background: "#eeeeff", padding: 52 };
    expect(await edit({ ...V3, "A.vue": "<template>☞<p>Hi</p></template>" }, { style })).toBe(
      '<template><p class="text-sea bg-sea-100 p-[52px]">Hi</p></template>',
    );
  });

  test.each([
    [V4, "p-4!"],
    [V3, "!p-4"],
  ])("wins over a component's own classes", async (setup, name) => {
    const files = { ...setup, "A.tsx": '☞<Button className="w-4">Hi</Button>' };
    expect(await edit(files, { style: { padding: 16 }, element: { classes: "px-2 w-4" } })).toContain(`"w-4 ${name}"`);
  });
});

describe("without Tailwind", () => {
  test.each([
    ["A.jsx", "import 'a';☞<p>Hi</p>", red, "import 'a';<p style={{ color: '#ff0000' }}>Hi</p>"],
    [
      "A.jsx",
      "☞<p style={{ paddingTop: 1, top: 0, padding: 2 }} />",
      { padding: 8 },
      '<p style={{ top: 0, padding: "8px" }} />',
    ],
    ["A.jsx", "☞<p style={{ color }} />", red, refused],
    ["A.jsx", "☞<p {...props} />", red, refused],
    ["A.vue", '<template>☞<p :style="{ color }" /></template>', red, refused],
    ["a.html", "\ufeff☞<p style='top: 0;'>Hi</p>", red, "\ufeff<p style='top: 0; color: #ff0000;'>Hi</p>"],
    ["a.html", "☞<p style=top:0>Hi", red, '<p style="top:0; color: #ff0000">Hi'],
    ["a.html", "<style>div p { color: blue !important }</style>☞<p>Hi", red, refused],
  ])("%s: %s", async (path, before, style, after) => {
    expect(await edit({ [path]: before }, { style })).toEqual(after);
  });

  const page = '<link href="a.css">☞<p class="lead">Hi</p>';
  const css = ".lead {\r\n  color: blue;\r\n}\r\n";

  test("writes in the element's own rule", async () => {
    const byId = { "a.html": "<style>#x { top: 0 }</style>☞<p id=x>Hi" };
    expect(await edit(byId, { style: red, rules: [applied("#x", {}, { matches: 1 })] })).toBe(
      "<style>#x { top: 0; color: #ff0000 }</style><p id=x>Hi",
    );
    const rules = [applied(".lead", { color: "blue" }, { matches: 1 })];
    expect(await edit({ "a.html": page, "a.css": css }, { style: { ...red, margin: 0 }, rules })).toBe(
      ".lead {\r\n  color: #ff0000;\r\n  margin: 0;\r\n}\r\n",
    );
  });

  test("is not put off by rules for print, animations or other elements", async () => {
    const others = `@media print { * { color: #000 !important } } [hidden] { color: red !important }
      @keyframes a { 50% { color: red } }`;
    expect(await edit({ "a.html": page, "a.css": css + others }, { style: red })).toContain('style="color: #ff0000"');
  });

  test("goes inline when another rule might win", async () => {
    const files = { "a.html": page, "a.css": `${css}@media (width > 1px) { .lead { color: green } }` };
    const rules = [".lead", ".lead"].map((selector) => applied(selector, { color: "blue" }, { matches: 1 }));
    expect(await edit(files, { style: red, rules })).toContain('style="color: #ff0000"');
  });
});

test("a second edit replaces the first", async () => {
  const size = fc.integer({ min: 6, max: 400 });
  const colour = fc.stringMatching(/^#[0-9a-f]{6}$/);
  const style = fc.record({ color: colour, background: colour, font_size: size, padding: size, margin: size });
  const start = fc.constantFrom('<p className="a px-1 md:text-lg">Hi</p>', "<p style={{ top: 0 }}>Hi</p>");
  await fc.assert(
    fc.asyncProperty(fc.constantFrom(V4, V3, {}), start, style, style, async (setup, code, first, second) => {
      const apply = (text, style) => edit({ ...setup, "A.tsx": `☞${text}` }, { style });
      expect(await apply(await apply(code, first), second)).toBe(await apply(code, second));
    }),
    { seed: 7, numRuns: 12 },
  );
});

describe("text", () => {
  const card = "const Card = ({ home }) => ☞<h2>{home.title}</h2>";
  const header = "const Header = () => ☞<p>Old</p>";
  test.each([
    [{ "A.tsx": '<><p>Old</p>☞<p title="Old">Old</p></>' }, '<><p>Old</p><p title="Old">New</p></>'],
    [{ "A.tsx": card, "B.tsx": "<p>Old</p>", "homes.ts": 'x = [{ title: "Old" }]' }, 'x = [{ title: "New" }]'],
    [{ "A.tsx": "const Tab = ({ label }) => ☞<a>{label}</a>", "B.tsx": '<Tab label="Old" />' }, '<Tab label="New" />'],
    [{ "routes/+page.svelte": "<p>Old</p><p>Old town</p>" }, "<p>New</p><p>Old town</p>"],
    [
      { "routes/+page.svelte": "<p>Old</p><p>Old</p>" },
      { kind: "ambiguous", request: { from: "Old", to: "New" }, shared: [] },
    ],
    [{ "A.tsx": "☞<p>Other</p>", "b.ts": 'x = { title: "Old" }' }, refused],
    [{ "A.tsx": header, "B.tsx": "<><Header /><Header /></>" }, warned("2 places")],
    [{ "A.tsx": header, "B.tsx": "<><Header /><Outlet /></>" }, warned("other pages")],
    [{ "A.vue": '<template>☞<p v-for="a in b">Old</p></template>' }, warned("list")],
    [{ "A.tsx": '<>☞<p>{t("a.go")}</p>{t("a.go")}</>', "locales/en.json": '{"a":{"go":"Old"}}' }, warned("2 places")],
    [{ "A.tsx": 'const BRAND = "Old"; <>☞<p>{BRAND}</p>{BRAND}</>' }, warned("2 places")],
  ])("%j", async (files, result) => {
    expect(await edit(files, { from: "Old", to: "New" })).toEqual(result);
  });

  test.each([
    ["{n} nights", "3 nights", "3 <days>", "<p>{n} &lt;days&gt;</p>"],
    ["Become a <b>host</b>", "Become a host", "Become a guide", "<p>Become a <b>guide</b></p>"],
    ["{n} nights", "3 nights", "4 nights", refused],
    ["€{n}", "€5", "€15", refused],
  ])("in parts: %s", async (content, from, to, result) => {
    expect(await edit({ "A.tsx": `☞<p>${content}</p>` }, { from, to })).toEqual(result);
  });

  test.each([
    [undefined, warned("3 times")],
    ["everywhere", "<p>New</p>"],
    ["only_here", refused],
  ])("with copies and the scope %s", async (scope, result) => {
    expect(await edit({ "A.tsx": "☞<p>Old</p>" }, { from: "Old", to: "New", scope, element: { copies: 3 } })).toEqual(
      result,
    );
  });
});

test.each([
  { source: "../A.tsx:1:1" },
  { source: "node_modules/a/A.tsx:1:1" },
  { source: "A.tsx:9:1" },
  { source: "nonsense" },
  { source: undefined },
  { tag: "div" },
  { classes: "other" },
  { text: "Bye" },
])("a stale or forged pick is not styled: %j", async (element) => {
  const files = { "A.tsx": '☞<p className="card">Hi</p>', "node_modules/a/A.tsx": "<p>Hi</p>" };
  expect(await edit(files, { style: red, element })).toEqual(refused);
});

test("nearly all of the demo's elements can be styled, each by changing one line", async () => {
  const cwd = "sandbox-host/demo/templates/airbnb-clone";
  const paths = globSync(["package.json", "src/*.*", "src/{components,pages}/*"], { cwd });
  const texts = Object.fromEntries(paths.map((path) => [path, readFileSync(`${cwd}/${path}`, "utf8")]));
  const styles = [red, { background: "#123456" }, { font_size: 19 }, { padding: 7 }, { margin: 9 }, { hidden: true }];
  let tried = 0;
  let edited = 0;
  for (const [path, content] of Object.entries(texts)) {
    // Every third keeps this quick.
    for (const written of (await readElements({ path, content })).filter((_, index) => index % 3 === 0)) {
      if (written.isComponent && !written.name.endsWith("Link")) continue;
      const element = {
        selector: written.name,
        tag: written.name,
        text: content.slice(written.tagEnd, written.end).replace(/<.*/s, "").replaceAll("&amp;", "&"),
        classes: fixedClasses(content, written).join(" "),
        source: locationOf(path, content, written.start),
      };
      const style = styles[tried++ % styles.length];
      const plan = await planInPlace(projectOf(texts), { type: "edit_style", element, style, scope: "everywhere" });
      if (plan.kind !== "edit") continue;
      edited++;
      const before = new Set(content.split("\n"));
      expect(plan.writes[0].content.split("\n").filter((line) => !before.has(line))).toHaveLength(1);
    }
  }
  expect(edited / tried).toBeGreaterThan(0.95);
});
