import { readdirSync, readFileSync } from "node:fs";
import { copyFile, mkdir, mkdtemp, readdir, rm, symlink, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join, posix, relative } from "node:path";
import { execa } from "execa";
import fc from "fast-check";
import { assert, describe, expect, it, onTestFinished } from "vitest";
import { planScenario } from "../../sandbox-host/demo/scenarios/plan.ts";
import { SCENARIOS, type ScenarioName } from "../../worker/protocol/api/demos.ts";
import { SLOW } from "../support/suites.ts";

type Files = Record<string, string>;

const ROOT = join(import.meta.dirname, "../..");
const TEMPLATE = join(ROOT, "sandbox-host/demo/templates/airbnb-clone");
const NAMES = SCENARIOS.map(({ name }) => name);
const HEADER = "src/components/Header.tsx";
const CARD = "src/components/ListingCard.tsx";
const HOME = "src/pages/HomePage.tsx";

const DEMO: Files = Object.fromEntries(
  readdirSync(TEMPLATE, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name))
    .map((file) => [relative(TEMPLATE, file), readFileSync(file, "utf8")]),
);

const plan = (files: Files, name: ScenarioName) => planScenario(name, async (path) => files[path]);

async function apply(start: Files, names: ScenarioName[]): Promise<Files> {
  const files = { ...start };
  for (const name of names) {
    const result = await plan(files, name);
    assert(result.kind === "ready", `${name} is ${result.kind}`);
    for (const { path, content } of result.writes) files[path] = content;
    for (const { path, content } of result.writes) {
      for (const [, specifier = ""] of content.matchAll(/^import .*?["'](\.[^"']+)["']/gm)) {
        assert(posix.join(posix.dirname(path), specifier) in files, `${path} lacks ${specifier}`);
      }
    }
  }
  return files;
}

function edit(files: Files, path: string, from: string | RegExp, to: string): Files {
  const text = files[path]?.replace(from, to);
  assert(text !== undefined && text !== files[path], `${path} has no ${from}`);
  return { ...files, [path]: text };
}

function mapSources(files: Files, change: (text: string) => string): Files {
  return Object.fromEntries(
    Object.entries(files).map(([path, text]) => [path, /\.tsx?$/.test(path) ? change(text) : text]),
  );
}

async function checkOut(files: Files): Promise<string> {
  const folder = await mkdtemp(join(tmpdir(), "scenario-"));
  onTestFinished(() => rm(folder, { recursive: true }));
  for (const [path, text] of Object.entries(files)) {
    await mkdir(dirname(join(folder, path)), { recursive: true });
    await writeFile(join(folder, path), text);
  }
  await symlink(join(ROOT, "node_modules"), join(folder, "node_modules"));
  return folder;
}

async function expectToPass(cwd: string, command: string, ...args: string[]) {
  const { all, exitCode } = await execa(command, args, { cwd, preferLocal: true, all: true, reject: false });
  expect(exitCode, all).toBe(0);
}

describe("applying scenarios", () => {
  it.each(NAMES)("%s type-checks on its own", SLOW, async (name) => {
    await expectToPass(await checkOut(await apply(DEMO, [name])), "tsc");
  });

  it("all together type-check, build, and need no tidying", async () => {
    const folder = await checkOut(await apply(DEMO, NAMES));
    await copyFile(join(ROOT, "biome.json"), join(folder, "biome.json"));
    await expectToPass(folder, "tsc");
    await expectToPass(
      folder,
      "biome",
      "check",
      "--vcs-enabled=false",
      "--skip=noImportCycles",
      "--error-on-warnings",
      "src",
    );
    await expectToPass(folder, "vite", "build", "--configLoader", "native");
    expect(await readdir(join(folder, "dist"))).toContain("index.html");
  });

  it("gives the same code in any order, and then knows which ones are there", SLOW, async () => {
    const property = fc.asyncProperty(fc.shuffledSubarray(NAMES, { minLength: 1 }), async (order) => {
      const files = await apply(DEMO, order);
      expect(files).toEqual(await apply(DEMO, order.toSorted()));
      for (const name of NAMES) {
        expect((await plan(files, name)).kind).toBe(order.includes(name) ? "already_applied" : "ready");
      }
    });
    await fc.assert(property, { seed: 7, numRuns: 30, examples: [[NAMES.toReversed()]] });
  });

  it.each(NAMES)("%s is completed after stopping at any write", async (name) => {
    const result = await plan(DEMO, name);
    assert(result.kind === "ready");
    const finished = await apply(DEMO, [name]);
    const partial = { ...DEMO };
    for (const { path, content } of result.writes.slice(0, -1)) {
      partial[path] = content;
      expect(await apply(partial, [name])).toEqual(finished);
    }
  });

  it("puts back a control that was removed by hand, without importing it twice", async () => {
    const dark = await apply(DEMO, ["dark-mode"]);
    expect(await apply(edit(dark, HEADER, /<ThemeToggle \/>\s+/, ""), ["dark-mode"])).toEqual(dark);
  });

  it("still counts as applied once its own text is reworded", async () => {
    const files = edit(await apply(DEMO, ["promo-banner"]), "src/components/PromoBanner.tsx", "Stay a week", "Linger");
    expect(await plan(files, "promo-banner")).toEqual({ kind: "already_applied" });
  });

  it("passes on a failure to read the workspace", async () => {
    await expect(planScenario("dark-mode", () => Promise.reject(new Error("gone")))).rejects.toThrow("gone");
  });
});

describe("after other edits", () => {
  it("keeps reworded text, even text that looks like an anchor", async () => {
    const lookalikes = fc.constantFrom("<MainNav />", "ThemeToggle", "filterListings(", "$& $1", "🏡 ", '"', "\n");
    const property = fc.asyncProperty(fc.string({ unit: lookalikes, minLength: 1 }), async (text) => {
      const literal = `{${JSON.stringify(text)}}`;
      const reword = (files: Files) =>
        mapSources(files, (source) => source.replace(/Become a host|Start over|per night(?=<)/g, () => literal));
      const files = await apply(reword(DEMO), NAMES);
      expect(files[HEADER]).toContain(literal);
      expect(files).toEqual(reword(await apply(DEMO, NAMES)));
    });
    await fc.assert(property, { seed: 11, numRuns: 10 });
  });

  it("follows a reformatted project's style", SLOW, async () => {
    const style = [
      "--css-parse-tailwind-directives=true",
      "--indent-style=tab",
      "--line-width=50",
      "--line-ending=crlf",
      "--semicolons=as-needed",
      "--javascript-formatter-quote-style=single",
    ];
    const folder = await checkOut(DEMO);
    await expectToPass(folder, "biome", "format", "--write", ...style, "src");
    const reformatted = Object.fromEntries(
      Object.keys(DEMO).map((path) => [path, readFileSync(join(folder, path), "utf8")]),
    );

    const files = await apply(reformatted, NAMES);
    expect(files[HEADER]).toContain("import { ThemeToggle } from './ThemeToggle.tsx'\r\n");
    expect(files[HEADER]).toMatch(/\r\n(\t+)<ThemeToggle \/>\r\n\1<MainNav \/>/);
    await expectToPass(await checkOut(files), "tsc");
  });

  it("uses a variable's new name", async () => {
    const files = await apply(edit(DEMO, HOME, /\bresults\b/g, "homes"), ["map-view"]);
    expect(files[HOME]).toContain("<ResultsMap listings={homes} />");
  });
});

describe("a scenario does not fit when", () => {
  const { [HEADER]: _header, ...withoutHeader } = DEMO;

  it.each<[string, ScenarioName, Files]>([
    ["its anchor is gone", "dark-mode", edit(DEMO, HEADER, "<MainNav />", "")],
    ["its anchor is only in a comment", "dark-mode", edit(DEMO, HEADER, "<MainNav />", "{/* <MainNav /> */}")],
    ["its anchor is there twice", "dark-mode", edit(DEMO, HEADER, "<MainNav />", "<MainNav /><MainNav />")],
    ["its anchor cannot take a sibling", "dark-mode", edit(DEMO, HEADER, "<MainNav />", "{true && <MainNav />}")],
    ["the file to edit is gone", "dark-mode", withoutHeader],
    ["the file to edit does not parse", "dark-mode", edit(DEMO, HEADER, "</header>", "")],
    ["a new file's path is taken", "dark-mode", { ...DEMO, "src/dark-theme.css": "body {}" }],
    ["its name is taken", "dark-mode", edit(DEMO, HEADER, /^/, "const ThemeToggle = 1;\n")],
    [
      "its name is imported from elsewhere",
      "dark-mode",
      edit(DEMO, HEADER, /^/, 'import { ThemeToggle } from "ui";\n'),
    ],
    ["an export that it needs is gone", "map-view", edit(DEMO, "src/lib/format.ts", "formatPlace", "placeName")],
    ["only its last anchor is gone", "total-price", edit(DEMO, HOME, "<FilterButton />", "")],
    ["it would drop someone's prop", "total-price", edit(DEMO, CARD, "<NightlyPrice ", "<NightlyPrice bold ")],
    ["a prop to copy is gone", "map-view", edit(DEMO, HOME, "listings={results}", "homes={results}")],
    ["a variable that it needs is renamed", "promo-banner", edit(DEMO, "src/lib/pricing.ts", /lodging/g, "rent")],
    [
      "its hook would follow a return",
      "sort-control",
      edit(DEMO, HOME, "const results", "if (!search) return null;\nconst results"),
    ],
    [
      "its hook would be in a callback",
      "sort-control",
      edit(DEMO, HOME, /filterListings\(.*\)/, "useMemo(() => $&, [search])"),
    ],
  ])("%s", async (_case, name, files) => {
    expect(await plan(files, name)).toEqual({ kind: "does_not_fit" });
  });

  it.each(NAMES)("%s meets another project", async (name) => {
    expect(await plan({ "src/App.tsx": "export const App = () => <p>Hello</p>;" }, name)).toEqual({
      kind: "does_not_fit",
    });
  });
});
