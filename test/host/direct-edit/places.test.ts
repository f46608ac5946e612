import { describe, expect, test } from "vitest";
import { planTextEdit } from "../../../sandbox-host/rule-edits/plan.ts";
import { findText, searchWord } from "../../../sandbox-host/rule-edits/text/find.ts";
import { projectOf } from "../in-place/project.ts";
import { edit } from "./edit.ts";

const filesOf = (contents: Record<string, string>) =>
  Object.entries(contents).map(([path, content]) => ({ path, content }));

describe("matching", () => {
  test.for<[string, string[], string[]]>([
    ["Save", ["Save 20% today", "Save", "SAVE", "Saved"], ["Save", "Save 20% today"]],
    ["save", ["Save", "SAVE"], ["Save", "SAVE"]],
    ["save", ["Book and save", "Save", "Save more"], ["Save", "Book and save"]],
    ["caf", ["café"], []],
    ["host", ["ghost", "hosts", "the host’s home"], ["the host’s home"]],
    ["ホスト", ["今すぐホストになる"], ["今すぐホストになる"]],
    ["izmir", ["İİ Izmir"], ["İİ Izmir"]],
    ["  ", ["Save now"], []],
  ])("%j among %j", async ([search, texts, expected]) => {
    const files = filesOf({ "index.html": texts.map((text) => `<p>${text}</p>`).join("") });
    expect((await findText(files, search)).map(({ excerpt }) => excerpt)).toEqual(expected);
  });

  test("data that another file compares with is not offered", async () => {
    const files = filesOf({
      "data.ts": 'export const categories = ["Beach", "Beach huts"]',
      "filter.ts": 'export const isSunny = (category) => category === "Beach"',
    });
    expect((await findText(files, "Beach")).map(({ excerpt }) => excerpt)).toEqual(["Beach huts"]);
  });
});

describe("places", () => {
  const files = filesOf({
    "src/ListingCard.tsx": "export const ListingCard = () => (\n  <p>\n    Save for later</p>)",
    "src/App.jsx":
      "function App() { return <><header><a>Save</a></header><footer><a>Save</a><button>Save</button></footer></> }",
    "src/routes/about/+page.svelte": "<p>Save</p><p>Save</p>",
    "public/locales/fr/common.json": '{ "save": "Save" }',
  });

  test("are named in plain words, whole texts first", async () => {
    const places = await findText(files, "Save");
    expect(places.map(({ context }) => context)).toEqual([
      "Main page, header",
      "Main page, footer, link",
      "Main page, footer, button",
      "About page (1 of 2)",
      "About page (2 of 2)",
      "French translation",
      "Listing card",
    ]);
    expect(places.at(-1)).toMatchObject({ file: files[0], excerpt: "Save for later", whole: false });
  });

  const choose = (among, id, to) => {
    const project = projectOf(Object.fromEntries(among.map(({ path, content }) => [path, content])));
    return planTextEdit(project, { from: "Save", to }, [id]);
  };

  test("only the one whose id is chosen changes", async () => {
    const { id } = (await findText(files, "Save"))[4];
    expect((await choose(files, id, "Keep")).writes).toEqual(
      filesOf({ "src/routes/about/+page.svelte": "<p>Save</p><p>Keep</p>" }),
    );
    expect((await choose(files, id, "Save")).outcome.reply).toContain("already says");
  });

  test("keep their ids until their file changes, and are then refused", async () => {
    const before = filesOf({ "a.html": "<p>Save</p>" });
    const after = filesOf({ "a.html": "<b>Save</b>" });
    const [hit] = await findText(before, "Save");
    expect(await findText([...before, ...files], "Save")).toContainEqual(hit);
    expect((await findText(after, "Save"))[0].id).not.toBe(hit.id);
    expect((await choose(after, hit.id, "Keep")).outcome.reply).toContain("has changed since");
    expect(await choose([], hit.id, "Keep")).toMatchObject({ miss: { type: "text_not_found" } });
  });
});

test.for([
  ["a.jsx", (line: string) => `<>${line}</>`, "<p>Save</p>\n"],
  ["a.html", (line: string) => `<p>${line}</p>`, "Save &amp; "],
  ["a.yml", (line: string) => line, "title: Save\n"],
] as const)("10,000 places in %s are edited", async ([path, wrap, line]) => {
  const source = wrap(line.repeat(10_000));
  expect(await edit(path, source, "Save", "Keep")).toBe(source.replaceAll("Save", "Keep"));
});

test("an Astro file that overwhelms its parser is skipped, and the next one is still read", async () => {
  const files = filesOf({ "huge.astro": "<p>Save {a}</p>\n".repeat(20_000), "small.astro": "<p>Save</p>" });
  expect((await findText(files, "Save")).map(({ file }) => file.path)).toEqual(["small.astro"]);
});

test.for([
  ["Become a host", "Become"],
  ["Don’t", "Don"],
  ["café & tea", "caf"],
  ["ホスト", undefined],
  ["$5", undefined],
])("the search word of %j is %j", ([text = "", word]) => expect(searchWord(text)).toBe(word));
