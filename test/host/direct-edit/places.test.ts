import { describe, expect, test } from "vitest";
import { findText, searchWord } from "../../../sandbox-host/rule-edits/text/find.ts";
import { replaceHits } from "../../../sandbox-host/rule-edits/text/replace.ts";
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
    expect((await findText(files, search)).map(({ text }) => text)).toEqual(expected);
  });

  test("data that another file compares with is not offered", async () => {
    const files = filesOf({
      "data.ts": 'export const categories = ["Beach", "Beach huts"]',
      "filter.ts": 'export const isSunny = (category) => category === "Beach"',
    });
    expect((await findText(files, "Beach")).map(({ text }) => text)).toEqual(["Beach huts"]);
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
    expect(places.at(-1)).toMatchObject({ path: "src/ListingCard.tsx", text: "Save for later", whole: false });
  });

  test("only the chosen one changes, even after being stored", async () => {
    const chosen = JSON.parse(JSON.stringify((await findText(files, "Save"))[4]));
    expect(await replaceHits(files, [chosen], "Keep")).toEqual(
      filesOf({ "src/routes/about/+page.svelte": "<p>Save</p><p>Keep</p>" }),
    );
    expect(await replaceHits(files, [chosen], "Save")).toEqual([]);
  });

  test("keep their ids until their file changes, and are then refused", async () => {
    const before = filesOf({ "a.html": "<p>Save</p>" });
    const after = filesOf({ "a.html": "<b>Save</b>" });
    const places = await findText(before, "Save");
    expect(await findText([...before, ...files], "Save")).toContainEqual(places[0]);
    expect((await findText(after, "Save"))[0]?.id).not.toBe(places[0]?.id);
    await expect(replaceHits(after, places, "Keep")).rejects.toMatchObject({ code: "stale" });
    await expect(replaceHits([], places, "Keep")).rejects.toMatchObject({ code: "stale" });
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
  expect((await findText(files, "Save")).map(({ path }) => path)).toEqual(["small.astro"]);
});

test.for([
  ["Become a host", "Become"],
  ["Don’t", "Don"],
  ["café & tea", "caf"],
  ["ホスト", undefined],
  ["$5", undefined],
])("the search word of %j is %j", ([text = "", word]) => expect(searchWord(text)).toBe(word));
