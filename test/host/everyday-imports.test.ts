import { get } from "node:http";
import { buffer } from "node:stream/consumers";
import { afterAll, describe, expect, test } from "vitest";
import { fromBufferPromise } from "yauzl";
import { listProject } from "../../sandbox-host/import-export/import/zip-entries.ts";
import { manifest, zipOf } from "../support/archives.ts";
import { addFile, say } from "../support/model-service.ts";
import { SLOW } from "../support/suites.ts";
import { startInProcessHost } from "./in-process.ts";

const host = await startInProcessHost();
afterAll(() => host.close());

const SERVER =
  'require("http").createServer((_, out) => out.setHeader("content-type", "text/html").end("RunningServer")).listen(4567);';

async function answer(session, path) {
  const { socketPath } = await session.workspace.app.target();
  const response = await new Promise((resolve) => get({ socketPath, path, agent: false }, resolve));
  return {
    status: response.statusCode,
    type: response.headers["content-type"],
    text: (await buffer(response)).toString("latin1"),
  };
}

describe("what runs", SLOW, () => {
  test.each([
    ["main with no start script", { "package.json": manifest({ main: "index.js" }), "index.js": SERVER }],
    [
      "main beside public/",
      { "package.json": manifest({ main: "./app" }), "app.js": SERVER, "public/index.html": "No" },
    ],
    [
      "a page's script as main",
      { "package.json": manifest({ main: "index.js" }), "index.js": "alert(1)", "index.html": "RunningServer" },
    ],
    ["index.htm", { "index.htm": "RunningServer", "a.css": "" }],
    ["Index.html", { "site/Index.html": "RunningServer", "README.md": "" }],
    [
      "a server that drops our preload, on a port of its own",
      { "package.json": manifest({ scripts: { dev: "NODE_OPTIONS= node app.js" } }), "app.js": SERVER },
    ],
    [
      "a compiler whose private port must be left alone, as Turbopack's",
      {
        "package.json": manifest({ scripts: { dev: "NODE_OPTIONS= node compiler.js" } }),
        "compiler.js": `require("net").createServer(() => process.exit(1)).listen(0, () => setTimeout(require, 1000, "./app.js"))`,
        "app.js": SERVER,
      },
    ],
  ])("%s", async (_, files) => {
    expect(await (await host.sessionOf(files)).preview("/")).toBe("RunningServer");
  });
});

test(
  "a static site keeps its declared encoding through edits and undo, and has a page for a missing one",
  SLOW,
  async () => {
    const page = (first, second) =>
      `<meta charset="windows-1252">\n<h1>Fra\xeeche</h1>\n<p>${first}</p>\n<p>${second}</p>\n`;
    const session = await host.sessionOf({
      "index.html": Buffer.from(page("Open today", "Come in"), "latin1"),
      "plain.html": '<meta charset="windows-1252">',
    });
    const shown = async (path = "/") => {
      const { text, ...rest } = await answer(session, path);
      return { ...rest, text: text.replace(/ data-reshape-source="[^"]*"/g, "") };
    };
    const first = await session.ask('Change "Open today" to "Café ouvert"');
    await session.ask('Change "Come in" to "Entrez"');
    expect(await shown()).toEqual({ status: 200, type: "text/html", text: page("Caf\xe9 ouvert", "Entrez") });

    const undone = await session.goBack("undo", first.id);
    expect(undone.summary).toBe(`Took out version ${first.id}, and kept the later changes.`);
    expect((await shown()).text).toBe(page("Open today", "Entrez"));
    expect((await session.goBack("undo", undone.id)).summary).toBe(`Took out version ${undone.id}.`);

    host.model.script(addFile("plain.html", '<meta charset="windows-1252">Thé'), say("Done."));
    await session.ask("Add tea");
    expect((await shown("/plain")).text).toContain("Th\xe9");
    expect(await shown("/gone")).toMatchObject({
      status: 404,
      type: "text/html",
      text: expect.stringContaining("no page"),
    });
  },
);

describe("a zip", () => {
  const list = async (zip) =>
    listProject(await fromBufferPromise(zip, { decodeStrings: false }), new AbortController().signal);
  const utf16 = (text) => Buffer.from(`\ufeff${text}`, "utf16le");

  test("from Windows gives its variables, or says which it cannot", async () => {
    const { items, variables, notices } = await list(
      await zipOf({
        "index.html": '<link href="./css/site.css?v=2">',
        ".gitignore": utf16(".env\r\ncss/\r\n*.log\r\n"),
        ".env": utf16('SHOP=Café\r\nset X=5\r\nKEY="one\r\ntwo"\r\n'),
        ".env.local": Buffer.from("# é\nTOWN=Orl\xe9ans\nPLAIN=1", "latin1"),
        "css/site.css": "",
        "a.log": "",
      }),
    );
    expect(items.map(({ path }) => path)).toEqual(["index.html", ".gitignore"]);
    expect(variables).toEqual({ SHOP: "Café", KEY: "one\ntwo", PLAIN: "1" });
    expect(notices).toEqual([
      "In .env, line 2 is not written as NAME=value, and was left out.",
      ".env.local is not saved as UTF-8, so enter TOWN in the settings yourself.",
      "Left out because .gitignore ignores them: css/site.css, a.log.",
      expect.stringContaining("A page links to css/site.css."),
    ]);
  });

  test("in Deflate64 is called that", async () => {
    const zip = await zipOf({ ".gitignore": "a", "index.html": "" });
    zip.writeUInt16LE(9, zip.indexOf("504b0102", 0, "hex") + 10);
    await expect(list(zip)).rejects.toMatchObject({ detail: expect.stringContaining("Deflate64") });
  });
});
