import { globSync, readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { templateFolder } from "../../sandbox-host/demo/template-modules.ts";
import { planTextEdit } from "../../sandbox-host/rule-edits/plan.ts";
import { mergeEdits } from "../../sandbox-host/source/merge-edits.ts";
import { decodeFile, encodeFile } from "../../sandbox-host/source/page-encoding.ts";
import { edit, locationOf, projectOf } from "./in-place/project.ts";

const { host: folder } = templateFolder("airbnb-clone");
const DEMO = Object.fromEntries(
  globSync("**/*.{tsx,ts,css,html}", { cwd: folder }).map((path) => [path, readFileSync(join(folder, path), "utf8")]),
);
const pointingAt = (path, written) => ({ ...DEMO, [path]: DEMO[path].replace(written, "☞$&") });
const DETAILS = "src/components/ListingDetails.tsx";
const PAGE = "src/pages/ListingPage.tsx";
const ASKS = { kind: "changes_more", warning: expect.stringMatching(/other pages|in a list/) };
const red = { color: "#ff0000" };

describe("on a page with a parameter", () => {
  test.each([
    [DETAILS, "<li key={id}", { from: "Fast wifi", to: "Wifi" }],
    [DETAILS, '<p className="text-sm text-muted">{detail}', { from: "Check in any time after 3 pm.", to: "At 4." }],
    [PAGE, "<h1", { style: red }],
    [PAGE, "<h1", { from: "Blue dome above the sea", to: "Dome" }],
  ])("%s %s asks first", async (path, written, change) => {
    expect(await edit(pointingAt(path, written), change)).toEqual(ASKS);
  });

  test.each([
    ["app/plants/[slug]/page.tsx", "export default function Page() { return ☞<p>Hi</p> }"],
    ["app/routes/plants.$id.tsx", "export default function Page() { return ☞<p>Hi</p> }"],
    ["src/Plant.vue", "<template>☞<p>Hi</p></template><script setup>const id = route.params.id</script>"],
  ])("%s is one", async (path, text) => {
    expect(await edit({ [path]: text }, { from: "Hi", to: "Ho" })).toEqual(ASKS);
  });
});

test("a label that is passed as a prop is told apart by what was around it", async () => {
  const form = (name) =>
    `export function ${name}() { return <main><form><Field label="Email" /></form><form>{more}</form></main> }`;
  const files = {
    "Field.tsx": "export function Field({ label }) { return ☞<label>{label}</label> }",
    "Login.tsx": form("Login"),
    "Profile.tsx": form("Profile").replace("{more}", '<Field label="Email" />'),
  };
  const change = (element) => edit(files, { from: "Email", to: "Mail", element });
  expect(await change({})).toMatchObject({ kind: "ambiguous" });
  expect(await change({ components: ["Field", "Login"] })).toBe(files["Login.tsx"].replace("Email", "Mail"));
  const second = locationOf("Profile.tsx", files["Profile.tsx"], files["Profile.tsx"].lastIndexOf("<form"));
  expect(await change({ inside: [second] })).toBe(files["Profile.tsx"].replace(/(.*)Email/, "$1Mail"));
});

describe("a colour on a button that is built from variants keeps its hover", () => {
  const element = { classes: "bg-black hover:bg-gray-700" };
  const button = (joiner) =>
    `export function Button({ className, ...rest }) { return <button className={${joiner}(variants({ className }))} {...rest} /> }`;

  test.each([
    [4, "cn", "☞<Button>Hi</Button>", '<Button className="bg-[#ff0000]">Hi</Button>'],
    [3, "clsx", "☞<Button>Hi</Button>", '<Button className="!bg-[#ff0000] hover:!bg-gray-700">Hi</Button>'],
    [
      4,
      "cn",
      "☞<a className={variants()}>Hi</a>",
      `<a className={\`\${variants()} bg-[#ff0000]! hover:bg-gray-700!\`}>Hi</a>`,
    ],
  ])("Tailwind %i with %s: %s", async (major, joiner, before, after) => {
    const files = {
      "a.css": major === 4 ? '@import "tailwindcss";' : "@tailwind utilities;",
      "cn.ts": "export const cn = (...names) => twMerge(names);",
      "Button.tsx": button(joiner),
      "A.tsx": before,
    };
    expect(await edit(files, { style: { background: "#ff0000" }, element })).toBe(after);
  });
});

test("a text edit names the same word with other capitals", async () => {
  const { summary, writes } = await planTextEdit(projectOf(DEMO), { from: "tarry", to: "Nestly" });
  expect(writes.map(({ path }) => path)).toEqual(["src/components/Logo.tsx"]);
  expect(summary).toMatch(
    /“Tarry” was left as it is \(.*Footer.*\). To change that too, type Change "Tarry" to "Nestly".$/,
  );
});

describe("edits that are too close for git", () => {
  test("on different lines they join, whichever lines those are", () => {
    const lines = (sides, kept) =>
      sides.map((side, at) => `<p>${kept.includes(side) ? side : "old"} ${at}</p>\n`).join("");
    fc.assert(
      fc.property(fc.array(fc.constantFrom("old", "ours", "theirs"), { minLength: 1 }), (sides) => {
        const merged = mergeEdits(lines(sides, []), lines(sides, ["ours"]), lines(sides, ["theirs"]));
        expect(merged).toBe(lines(sides, ["ours", "theirs"]));
      }),
      { seed: 1 },
    );
  });

  test.each([
    ["<b>A</b><i>B</i>", "<b>X</b><i>B</i>", "<b>A</b><i>Y</i>", "<b>X</b><i>Y</i>"],
    ["<b>Open today</b>", "<b>Shut today</b>", "<b>Open now</b>", undefined],
    ["a\nb\nc\n", "a\nb\nuse(b)\nc\n", "a\nc\n", undefined],
  ])("%j as %j and as %j gives %j", (base, ours, theirs, merged) => {
    expect(mergeEdits(base, ours, theirs)).toBe(merged);
  });
});

test.each([
  ["windows-1252", "Fraîche € →", "Fra\xeeche \x80 &#8594;"],
  ["ISO-8859-1", "Café", "Caf\xe9"],
  ["shift_jis", "あ", "\x82\xa0"],
  ["utf-8", "é", "\xc3\xa9"],
])("a page that declares %s is written and read in it", (charset, text, bytes) => {
  const head = `<meta charset="${charset}">`;
  const written = encodeFile("a.html", head + text);
  expect(written.toString("latin1")).toBe(head + bytes);
  expect(decodeFile("a.html", written)).toBe(head + text.replace("→", "&#8594;"));
});
