import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { Checker } from "../../sandbox-host/check/browser/checker.ts";
import { newProblems } from "../../sandbox-host/check/browser/compare.ts";
import { findBrowser } from "../../sandbox-host/check/browser/find-browser.ts";
import { type Machine, probeMachine } from "../../sandbox-host/probe.ts";
import { sendJson } from "../support/loopback.ts";
import { SLOW } from "../support/suites.ts";
import { html, inspectPages, redirect, script, serveApp } from "./checker-app.ts";

let hostFolder: string;
let machine: Machine;
let app: Awaited<ReturnType<typeof serveApp>>;
let checker: Checker;
let partial: Checker;

beforeAll(async () => {
  hostFolder = await mkdtemp(join(tmpdir(), "reshape-test-"));
  machine = await probeMachine("auto", hostFolder);
  app = await serveApp(join(hostFolder, "app"));
  checker = new Checker(machine.isolation, await findBrowser(), hostFolder, { timeouts: { blankMs: 200 } });
  partial = new Checker(machine.isolation, undefined, hostFolder);
});

afterAll(async () => {
  await checker.close();
  app.close();
  await rm(hostFolder, { recursive: true, force: true });
});

/** Serves these pages and inspects them in order. */
async function inspect(pages, { by = checker, cookie = "", target = app.target } = {}) {
  Object.assign(app.routes, pages);
  const result = await inspectPages(by, { target, paths: Object.keys(pages), cookie });
  expect(result.full).toBe(by !== partial);
  return result.pages;
}

const messages = (pages) => pages.map(({ problems }) => problems.map(({ message }) => message));

test("the user's cookies open a page, and are forgotten afterwards", async () => {
  app.routes["/login"] = html("Who are you?");
  const account = (request, response) =>
    (/a=1=2.*__Host-id=x/.test(request.headers.cookie) ? html("Yours") : redirect("/login"))(request, response);
  for (const by of [checker, partial]) {
    const [signedIn] = await inspect({ "/account": account }, { by, cookie: "a=1=2; broken; __Host-id=x" });
    expect(signedIn).toMatchObject({ reached: true, problems: [] });
    const [signedOut] = await inspect({ "/account": account }, { by });
    expect(signedOut).toMatchObject({ reached: false, whyNot: "it asks to sign in" });
  }
});

test("a page that is refused, missing or elsewhere is not reached", async () => {
  const pages = {
    "/private": (_request, response) => response.writeHead(401).end(),
    "/admin": html("No", 403),
    "/gone": html("", 404),
    "/away": redirect("http://accounts.invalid/"),
  };
  for (const by of [checker, partial]) {
    expect((await inspect(pages, { by })).map(({ whyNot }) => whyNot)).toEqual([
      "it asks to sign in",
      "access to it is refused",
      "it was not found",
      "it leads to another site",
    ]);
  }
});

test("redirects in the client are followed", async () => {
  app.routes["/home"] = html("Home");
  const pages = await inspect({
    "/guarded": script(`history.replaceState(0, "", "/welcome")`, '<input type="password">'),
    "/leaves": script(`location.href = "http://accounts.invalid/"`),
    "/moves": script(`location.href = "/home"`),
    "/file": (_request, response) => response.writeHead(200, { "content-disposition": "attachment" }).end("text"),
  });
  expect(pages).toMatchObject([
    { whyNot: "it asks to sign in" },
    { whyNot: "it leads to another site" },
    { reached: true, problems: [] },
    { whyNot: "it is a file, not a page" },
  ]);
});

test("server errors and unhandled rejections are found, bounded in number and length", async () => {
  app.routes["/api/homes"] = (_request, response) => sendJson(response, 500, { error: "no such table" });
  const [crashed, calls, noisy] = messages(
    await inspect({
      "/crashed": (_request, response) => response.writeHead(503).end(),
      "/calls": script(`fetch("/api/homes").then(function show() { throw new TypeError("no homes") })`, "Homes"),
      "/noisy": script(`for (const letter of "ghijklmnopqrstuv") reportError(Error(letter.repeat(9000)))`, "Noise"),
    }),
  );
  expect(crashed[0]).toBe("GET /crashed answered 503");
  expect(calls).toEqual([
    'GET /api/homes answered 500\n| {"error":"no such table"}',
    expect.stringMatching(/^TypeError: no homes\n\s+at show \(\/calls:/),
  ]);
  expect(noisy.map(({ length }) => length)).toEqual(Array(10).fill(1_500));
});

test("a page that waits for its data, polls or draws in a shadow tree is not blank", async () => {
  app.routes["/api/slow"] = (_request, response) => setTimeout(sendJson, 600, response, 200, "Arrived");
  app.routes["/api/poll"] = (_request, response) => sendJson(response, 200, 1);
  const pages = await inspect({
    "/slow": script(`await fetch("/api/slow"); document.body.append(await (await fetch("/api/slow")).json())`),
    "/polls": script(`for (;;) await fetch("/api/poll?" + Math.random())`, "Live"),
    "/shadow": script(`document.querySelector("div").attachShadow({ mode: "open" }).append("Inside")`, "<div></div>"),
    "/empty": html('<div style="height: 100vh"></div><p hidden>Unseen</p>'),
  });
  expect(messages(pages)).toEqual([[], [], [], ["The page is blank."]]);
});

test("data that a service worker gives in another host's name is waited for", async () => {
  app.routes["/api/until-installed"] = () => {};
  app.routes["/mock.js"] = (_request, response) =>
    response.setHeader("content-type", "text/javascript").end(`
      onactivate = () => clients.claim();
      onfetch = (event) => {
        if (event.request.url.startsWith("http://mocked.test"))
          event.respondWith(new Promise((resolve) => setTimeout(resolve, 1500, new Response("Mocked"))));
      };`);
  const pages = await inspect({
    "/mocked": script(
      `const installing = new AbortController();
      fetch("/api/until-installed", installing).catch(() => {});
      navigator.serviceWorker.register("/mock.js");
      await new Promise((resolve) => (navigator.serviceWorker.oncontrollerchange = resolve));
      const answer = fetch("http://mocked.test/notes");
      installing.abort();
      throw new Error(await (await answer).text());`,
      "Loading",
    ),
  });
  expect(messages(pages)).toEqual([[expect.stringMatching(/^Error: Mocked/)]]);
});

test("the button of a library's devtools does not keep a page from being blank", async () => {
  const pages = await inspect({
    "/query": html('<div class="tsqd-parent-container"><button>Open</button></div>'),
    "/router": html('<footer class="TanStackRouterDevtools"><button>Open</button></footer>'),
    "/own": html("<div><button>Open</button></div>"),
  });
  expect(messages(pages)).toEqual([["The page is blank."], ["The page is blank."], []]);
});

test("work that a page has queued is waited for, and work that never ends is no problem", SLOW, async () => {
  // As React's scheduler does: slices of work, each of which queues the next.
  const inSlices = (count, then) =>
    script(
      `const { port1, port2 } = new MessageChannel();
      let left = ${count};
      port1.onmessage = () => {
        for (const end = performance.now() + 60; performance.now() < end; );
        if (--left > 0) port2.postMessage(0);
        else { ${then} }
      };
      port2.postMessage(0);`,
      "Shop",
    );
  const pages = await inspect({
    "/sliced": inSlices(8, 'setTimeout(() => { throw new Error("late failure") }, 200)'),
    "/endless": inSlices(Infinity, ""),
  });
  expect(messages(pages)).toEqual([[expect.stringMatching(/^Error: late failure/)], []]);
});

test("other hosts that cannot be reached are no problem of a change", async () => {
  const pages = {
    "/analytics": script(`await fetch("http://metrics.invalid/")`, '<img src="http://images.invalid/a.png">Shop'),
    "/from-cdn": html('<script src="http://cdn.invalid/app.js"></script>'),
  };
  const before = await inspect(pages);
  expect(before[0].problems).toEqual([]);
  expect(newProblems(before, await inspect(pages))).toEqual([]);
});

test("links leave out what would sign out, delete or download", async () => {
  const links = [
    '<a href="/trips?page=2#top">Trips</a><a href="/trips?page=2">Again</a><a href="#/help">Help</a>',
    '<a href="#top">Top</a><a href="http://other.invalid/">Other</a><a href="mailto:a@other.invalid">Mail</a>',
    '<a href="/logout">Bye</a><a href="/trips/1/delete">x</a>',
    '<a href="/report" download>Report</a><a href="/terms.pdf">Terms</a>',
    ...Array.from({ length: 120 }, (_, index) => `<a href="homes/${index}">Home</a>`),
  ];
  for (const by of [checker, partial]) {
    const [page] = await inspect({ "/": html(links.join("")) }, { by });
    expect(page.links.slice(0, 3)).toEqual(["/trips?page=2", "/#/help", "/homes/0"]);
    expect(page.links).toHaveLength(100);
  }
});

test("the error pages of Next.js and webpack are read", async () => {
  const data = JSON.stringify({ err: { message: "Module not found: Can't resolve './absent'" } });
  const dialog = "<div data-nextjs-dialog>1/1 <h1>Build Error</h1>./app/page.tsx:3:1</div>";
  const frame = '<iframe id="webpack-dev-server-client-overlay" srcdoc="Compiled with problems: ERROR in ./a.js">';
  const pages = await inspect({
    "/next-page": html(`<script id="__NEXT_DATA__" type="application/json">${data}</script>`, 500),
    "/next-overlay": html(`<nextjs-portal><template shadowrootmode="open">${dialog}</template></nextjs-portal>`),
    "/webpack": html(`${frame}</iframe>`),
  });
  expect(pages.map(({ problems }) => problems[0])).toEqual(
    ["Module not found: Can't resolve './absent'", "./app/page.tsx:3:1", "ERROR in ./a.js"].map((message) => ({
      kind: "compile_error",
      message,
    })),
  );
});

test("a server that is down is a server error", async () => {
  for (const by of [checker, partial]) {
    const [page] = await inspect(
      { "/": html("") },
      { by, target: { socketPath: join(hostFolder, "none"), port: 4321 } },
    );
    expect(page.problems.map(({ kind }) => kind)).toEqual(["server_error"]);
  }
});

test("a busy loop and a server that never answers both end", SLOW, async () => {
  const by = new Checker(machine.isolation, await findBrowser(), hostFolder, {
    timeouts: { frozenMs: 1_000, loadMs: 3_000 },
  });
  const pages = await inspect({ "/loop": script("for (;;);"), "/silent": () => {} }, { by }).finally(() => by.close());
  expect(pages.map(({ reached, problems }) => [reached, problems.length])).toEqual([
    [true, 1],
    [true, 1],
  ]);
  expect(pages[1].problems[0].message).toBe("The development server did not answer.");
});
