import { mkdir, mkdtemp, realpath, rm, symlink, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import react from "@vitejs/plugin-react";
import { compileTemplate, parse } from "@vue/compiler-sfc";
import { execa } from "execa";
import { createServer, parseSync } from "vite";
import { afterAll, expect, onTestFinished, test, vi } from "vitest";
import { lastEditWins } from "../../../sandbox-host/sandbox/inside/last-edit-wins.mjs";
import { addMarks } from "../../../sandbox-host/sandbox/inside/marks.mjs";
import { sourceMarks } from "../../../sandbox-host/sandbox/inside/marks-vite.mjs";
import { patchViteClient } from "../../../sandbox-host/sandbox/inside/patch-vite-client.mjs";
import { serveFiles } from "../../../sandbox-host/sandbox/inside/serve-files.mjs";
import { SOURCE_ATTRIBUTE } from "../../../worker/protocol/api/elements.ts";

const REVIEWER = { "x-reshape-reviewer": "1" };
const workspace = await realpath(await mkdtemp(join(tmpdir(), "marks-")));
await symlink(resolve("node_modules"), join(workspace, "node_modules"));
afterAll(() => rm(workspace, { recursive: true }));

async function write(files: Record<string, string | Buffer>) {
  for (const [path, content] of Object.entries(files)) {
    await mkdir(dirname(join(workspace, path)), { recursive: true });
    await writeFile(join(workspace, path), content);
  }
}

test.each([
  ["<div><p>a</p></div>", ["div", "p"]],
  ["<><Fragment>a</Fragment><React.Fragment>a</React.Fragment></>", []],
  ['<Link to="/"><Button>Go</Button><Header /><motion.div /></Link>', ["Link", "Button", "motion.div"]],
  ['<List<Row> className="a" />', ["List<Row>"]],
  ["<mesh><line /><Box onClick={go} /></mesh>", []],
  ['import "@react-three/drei"; <div><Text>Hi</Text></div>', ["div"]],
  ["<svg><line /></svg>", ["svg", "line"]],
  ["<div><p></div>", []],
])("in %s, marks %j", async (code, names) => {
  const marked = await addMarks(code, "/", "/a.tsx");
  expect(await addMarks(code, "/", "/a.tsx", parseSync)).toBe(marked);
  expect([...marked.matchAll(/<([\w.]+(?:<\w+>)?) data-reshape/g)].map(([, name]) => name)).toEqual(names);
  expect(marked.replace(/ data-reshape-source="[^"]+"/g, "")).toBe(code);
});

test("Vite serves React, Vue and the page with locations from the workspace's root", async () => {
  await write({
    "web/index.html": '<!doctype html>\n<body>\n  <div id="root"></div>\n</body>',
    "web/Café & co.tsx": "\ufeffexport const A = () => <p>\r\n  <b>Hi</b></p>;\r\n",
    "web/App.vue": '<template>\n  <h1>Hi <Card /><RouterLink to="/">Go</RouterLink></h1>\n</template>',
    "web/node_modules/vue/compiler-sfc.js": 'module.exports = require("@vue/compiler-sfc");',
  });
  const vue = {
    name: "vue",
    transform(code: string, id: string) {
      if (!id.endsWith(".vue")) return;
      const source = parse(code).descriptor.template?.content ?? "";
      return compileTemplate({ source, id, filename: id }).code.replace(/^import .*/, "");
    },
  };
  const vite = await createServer({
    root: join(workspace, "web"),
    configFile: false,
    plugins: [react(), vue, sourceMarks(workspace)],
    server: { middlewareMode: true, ws: false, watch: null },
  });
  const marksIn = async (url: string) => (await vite.transformRequest(url))?.code.match(/(?<=")web\/[^"]+:\d+:\d+/g);
  try {
    expect(await marksIn("/Café & co.tsx")).toEqual(["web/Café & co.tsx:1:24", "web/Café & co.tsx:2:3"]);
    expect(await marksIn("/App.vue")).toEqual(["web/App.vue:2:3", "web/App.vue:2:18"]);
    const page = await vite.transformIndexHtml(
      "/index.html",
      '<!doctype html>\n<body>\n  <div id="root"></div>\n</body>',
    );
    expect(page).toContain(`<div ${SOURCE_ATTRIBUTE}="web/index.html:3:3" id="root">`);
  } finally {
    await vite.close();
  }
});

/** Starts Vite as a project's longer script would. */
async function startByCommand(program: string) {
  await write({ "plain/index.html": "<h1>Hi</h1>", "plain/notes.txt": "Private" });
  const query = new URLSearchParams({ workspace, portsFile: join(workspace, "ports") });
  const hook = `${pathToFileURL("sandbox-host/sandbox/inside/preload.mjs")}?${query}`;
  const command = [`--import=${hook}`, program, "--host", "127.0.0.1", "--port", "0"];
  const options = { cwd: join(workspace, "plain"), env: { NO_COLOR: "1" }, reject: false };
  const vite = execa(process.execPath, command, options);
  onTestFinished(() => void vite.kill());
  for await (const line of vite.iterable()) {
    const address = /http:\S+/.exec(line)?.[0];
    if (!address) continue;
    const get = async (path: string, headers = {}) => {
      const response = await fetch(address + path, { headers });
      return `${response.status} ${await response.text()}`;
    };
    const answers = {
      page: await get(""),
      notes: await get("notes.txt"),
      reviewersPage: await get("", REVIEWER),
      reviewersNotes: await get("notes.txt", REVIEWER),
    };
    vite.kill();
    return { ...answers, warnings: (await vite).stderr };
  }
}

test("a Vite that is started as a command marks its pages, and guards its files", async () => {
  const marked = expect.stringContaining(`<h1 ${SOURCE_ATTRIBUTE}="plain/index.html:1:1">`);
  expect(await startByCommand(resolve("node_modules/.bin/vite"))).toEqual({
    page: marked,
    notes: "200 Private",
    reviewersPage: marked,
    reviewersNotes: "404 ",
    warnings: "",
  });
});

test("a Vite whose command line cannot be patched says so, serves members, and refuses reviewers", async () => {
  await write({
    "later/vite/bin/vite.js": 'import("../dist/node/cli.js");',
    "later/vite/dist/node/cli.js": `import("vite")
      .then((vite) => vite.createServer({ server: { host: "127.0.0.1", port: 0 } }))
      .then((server) => server.listen())
      .then((server) => server.printUrls());`,
  });
  const refused = expect.stringMatching(/^503 .*closed to reviewers/);
  expect(await startByCommand(join(workspace, "later/vite/bin/vite.js"))).toEqual({
    page: expect.stringContaining("<h1>Hi</h1>"),
    notes: "200 Private",
    reviewersPage: refused,
    reviewersNotes: refused,
    warnings: expect.stringContaining("reshape:vite-cli does not apply"),
  });
});

test("a patch that does not fit Vite's client is named in the log once, and the others still apply", async () => {
  const warn = vi.spyOn(console, "warn").mockImplementation(() => {});
  const stale = patchViteClient({ name: "stale", anchor: /no such code/, text: "", consequence: "it is slower" });
  const vite = await createServer({
    root: workspace,
    configFile: false,
    plugins: [lastEditWins(), stale],
    server: { host: "127.0.0.1", port: 0, watch: null },
  });
  onTestFinished(() => vite.close().finally(() => warn.mockRestore()));
  await vite.listen();
  for (const _ of ["first", "second"]) {
    const client = await fetch(`${vite.resolvedUrls.local[0]}@vite/client`);
    expect(await client.text()).toContain("!mod.callbacks.length");
  }
  expect(warn.mock.calls).toEqual([["The patch stale does not apply to this version of Vite: it is slower."]]);
});

test("a static page keeps its other bytes, whatever its encoding", async () => {
  const latin = (text: string) => Buffer.from(text, "latin1");
  const wide = Buffer.from("\ufeff<p>Hi</p>", "utf16le");
  await write({
    "site/index.html": latin("<title>é</title>\r\n<P>Café<b>x<p>y"),
    "site/about.html": "\ufeff<h1>é</h1>",
    "site/wide.html": wide,
    "site/a.txt": "<p>a</p>",
    "secret.html": "<p>Outside the site</p>",
  });
  const address = await serveFiles(join(workspace, "site/"), resolve("node_modules"), workspace);
  const get = async (path: string) =>
    Buffer.from(await (await fetch(`http://127.0.0.1:${Object(address()).port}${path}`)).arrayBuffer());
  const mark = (place: string) => ` ${SOURCE_ATTRIBUTE}="site/${place}"`;
  expect(await get("/?a=b")).toEqual(
    latin(
      `<title>é</title>\r\n<P${mark("index.html:2:1")}>Café<b${mark("index.html:2:8")}>x<p${mark("index.html:2:12")}>y`,
    ),
  );
  expect(`${await get("/about")}`).toBe(`\ufeff<h1${mark("about.html:1:1")}>é</h1>`);
  expect(await get("/wide.html")).toEqual(wide);
  expect(`${await get("/a.txt")}`).toBe("<p>a</p>");
  expect(`${await get("/..%2fsecret.html")}`).toContain("no page at this address");
});
