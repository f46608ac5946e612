import { cp, mkdir, mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { afterAll, beforeAll, expect, test } from "vitest";
import { Checker } from "../../sandbox-host/check/browser/checker.ts";
import { newProblems } from "../../sandbox-host/check/browser/compare.ts";
import { findBrowser } from "../../sandbox-host/check/browser/find-browser.ts";
import type { AppTarget } from "../../sandbox-host/check/browser/report.ts";
import { provideTemplateModules, templateFolder } from "../../sandbox-host/demo/template-modules.ts";
import { probeMachine } from "../../sandbox-host/probe.ts";
import { type PrivateSocket, withPrivateSocket } from "../../sandbox-host/sandbox/private-socket.ts";
import { Service } from "../../sandbox-host/sandbox/sandbox.ts";
import { NODE } from "../../sandbox-host/sandbox/tools.ts";
import { prepareFolders, sessionFolders } from "../../sandbox-host/session/folders.ts";
import { inspectPages } from "./checker-app.ts";

// Says when it has seen an edit, so that no test has to guess how long that takes.
const SERVE = `
  import { createServer as createHttpServer } from "node:http";
  import { createServer } from "vite";
  const http = createHttpServer((request, response) => vite.httpServer.emit("request", request, response));
  const vite = await createServer({ logLevel: "silent", server: { host: "127.0.0.1", fs: { strict: false } } });
  await vite.listen();
  http.on("upgrade", (...upgrade) => vite.httpServer.emit("upgrade", ...upgrade)).listen({ fd: 3 });
  vite.watcher.on("change", () => setImmediate(() => console.log("changed")));
  console.log(vite.httpServer.address().port);`;

let hostFolder: string;
let appFile: string;
let starter: string;
let vite: Service;
let socket: PrivateSocket;
let lines: AsyncIterator<string>;
let target: AppTarget;
let checker: Checker;
let partial: Checker;

beforeAll(async () => {
  hostFolder = await mkdtemp(join(tmpdir(), "reshape-test-"));
  const { isolation } = await probeMachine("auto", hostFolder);
  const folders = sessionFolders(hostFolder, "app");
  await prepareFolders(folders);
  await provideTemplateModules(folders.modules.host);
  await cp(templateFolder("react-starter").host, folders.workspace.host, { recursive: true });
  await mkdir(join(folders.workspace.host, "node_modules"));
  await writeFile(join(folders.workspace.host, "serve.mjs"), SERVE);
  appFile = join(folders.workspace.host, "src/App.tsx");
  starter = await readFile(appFile, "utf8");

  const job = { command: [isolation.pathOf(NODE), "serve.mjs"], cwd: folders.workspace, mounts: [folders.modules] };
  [vite, socket] = await withPrivateSocket((fd) => new Service(isolation, job, ["ignore", "pipe", "inherit", fd]));
  lines = createInterface({ input: vite.child.stdout })[Symbol.asyncIterator]();
  target = { socketPath: socket.path, port: Number((await lines.next()).value) };
  checker = new Checker(isolation, await findBrowser(), folders.root, { timeouts: { blankMs: 300 } });
  partial = new Checker(isolation, undefined, folders.root);
});

afterAll(async () => {
  await checker?.close();
  await vite?.stop();
  await socket?.remove();
  await rm(hostFolder, { recursive: true, force: true });
});

async function edit(source) {
  // Written in place, so that the watcher reports one change.
  await writeFile(appFile, source.padEnd(2 * starter.length), { flag: "r+" });
  await lines.next();
}

const inspect = (by = checker, paths = ["/"]) =>
  inspectPages(by, { target, paths, changedFiles: ["src/App.tsx", "vite.config.ts"] });

const HEALTHY = [{ path: "/", reached: true, problems: [], links: [] }];

test("the starter is healthy on a server that has only just started", async () => {
  expect(await inspect()).toEqual({ full: true, pages: HEALTHY });
  expect(await inspect(partial)).toEqual({ full: false, pages: HEALTHY });
});

test("a syntax error is named with its file and line, with or without a browser, and is gone once mended", async () => {
  await edit("export function App() {\n  const title = ;\n  return <h1>{title}</h1>;\n}");
  for (const by of [checker, partial]) {
    const found = newProblems(HEALTHY, (await inspect(by)).pages);
    expect(found).toEqual([{ kind: "compile_error", path: "/", message: expect.stringMatching(/src\/App\.tsx:2:/) }]);
    expect(found[0].message).toContain("Unexpected token");
  }
  // No page was open for the last error, so Vite keeps it for the next visitor.
  await edit(starter);
  expect((await inspect()).pages).toEqual(HEALTHY);
});

test("a missing import is the same problem after the lines have moved", async () => {
  await edit(`import "./absent.ts";\n${starter}`);
  const before = (await inspect()).pages;
  expect(before[0].problems[0]).toEqual({ kind: "compile_error", message: expect.stringContaining("./absent.ts") });
  await edit(`// One.\nexport const two = 2;\nimport "./absent.ts";\n${starter}`);
  expect(newProblems(before, (await inspect()).pages)).toEqual([]);
});

test("a component that throws is reported with the top of its stack", async () => {
  await edit("export function App() { const homes: any = undefined; return homes.map(String); }");
  const { pages } = await inspect();
  expect(pages[0].problems.map(({ kind }) => kind)).toEqual(["exception", "blank_page"]);
  expect(pages[0].problems[0].message).toMatch(/^TypeError: .*'map'.*\n\s+at App \(\/src\/App\.tsx:\d+/);
});

test("a new dependency, which makes Vite reload, is no problem, and React Router's error screen is one", async () => {
  await edit(`
    import { createBrowserRouter, Link, RouterProvider } from "react-router";
    function Broken(): never { throw new RangeError("no such price"); }
    const router = createBrowserRouter([
      { path: "/", element: <Link to="/broken">Prices</Link> },
      { path: "/broken", element: <Broken /> },
    ]);
    export const App = () => <RouterProvider router={router} />;`);
  const [home, broken, absent] = (await inspect(checker, ["/", "/broken", "/absent"])).pages;
  expect(home).toEqual({ ...HEALTHY[0], links: ["/broken"] });
  expect(broken.problems).toEqual([
    { kind: "exception", message: expect.stringMatching(/^RangeError: no such price/) },
  ]);
  expect(absent).toMatchObject({ reached: false, whyNot: "it was not found" });
});

test("an error that the app's own boundary catches in a lazy part is reported", async () => {
  await edit(`
    import { Component, lazy, Suspense } from "react";
    const Late = lazy(async () => ({ default: () => { throw new Error("late failure"); } }));
    class Boundary extends Component<any> {
      state = { failed: false };
      static getDerivedStateFromError = () => ({ failed: true });
      render() { return this.state.failed ? "Sorry" : this.props.children; }
    }
    export const App = () => <main><h1>Shop</h1><Boundary><Suspense><Late /></Suspense></Boundary></main>;`);
  const [{ problems }] = (await inspect()).pages;
  expect(problems).toEqual([{ kind: "exception", message: expect.stringMatching(/^Error: late failure\n\s+at /) }]);
});
