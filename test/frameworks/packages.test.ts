import { randomUUID } from "node:crypto";
import { afterAll, expect, test } from "vitest";
import { startInProcessHost } from "../host/in-process.ts";
import { manifest } from "../support/archives.ts";
import { run, say, toolOutputIn, useTool } from "../support/model-service.ts";
import { JOURNEY_TIMEOUT_MS } from "./journey.ts";
import { ONLINE } from "./stacks/online.ts";

const { model, sessionOf, close } = await startInProcessHost();
afterAll(close);

const LONG = { timeout: JOURNEY_TIMEOUT_MS };
const imported = (files) => sessionOf(files, { ...ONLINE, project: { app_id: randomUUID(), secret_seed: "seed" } });

const JS = {
  server: `require("http").createServer((_, out) => out.setHeader("content-type", "text/html").end("<h1>" + "Hello")).listen(process.env.PORT);`,
  name: "ms",
  edit: `s/"Hello"/require("ms")(60000)/`,
  shows: "1m",
};
const PYTHON = {
  server: `import os
from wsgiref.simple_server import make_server

def app(_, start):
    start("200 OK", [("content-type", "text/html")])
    return [("<h1>" + "Hello").encode()]

make_server("127.0.0.1", int(os.environ["PORT"]), app).serve_forever()
`,
  name: "humanize",
  edit: `s/"Hello"/__import__("humanize").apnumber(2)/`,
  shows: "two",
};

const PROJECTS = {
  "Yarn 4.9": {
    ...JS,
    file: "server.js",
    lock: "yarn.lock",
    keeps: "__metadata:\n  version: 8\n",
    files: {
      "package.json": manifest({ name: "app", packageManager: "yarn@4.9.2", scripts: { start: "node server.js" } }),
      "yarn.lock": `__metadata:
  version: 8
  cacheKey: 10c0

"app@workspace:.":
  version: 0.0.0-use.local
  resolution: "app@workspace:."
  languageName: unknown
  linkType: soft
`,
    },
  },
  "Bun's workspaces": {
    ...JS,
    file: "web/server.js",
    folder: "web",
    lock: "bun.lock",
    keeps: '"web@workspace:web"',
    files: {
      "package.json": manifest({ name: "app", workspaces: ["web"] }),
      "web/package.json": manifest({ name: "web", scripts: { start: "bun server.js" } }),
      "bun.lock": JSON.stringify({
        lockfileVersion: 1,
        workspaces: { "": { name: "app" }, web: { name: "web" } },
        packages: { web: ["web@workspace:web"] },
      }),
    },
  },
  uv: {
    ...PYTHON,
    file: "server.py",
    lock: "uv.lock",
    keeps: 'registry = "https://pypi.org/simple"',
    files: {
      Procfile: "web: python server.py",
      "pyproject.toml": '[project]\nname = "app"\nversion = "0.1.0"\nrequires-python = ">=3.12"\ndependencies = []\n',
      "uv.lock": `version = 1
revision = 3
requires-python = ">=3.12"

[[package]]
name = "app"
version = "0.1.0"
source = { virtual = "." }
`,
    },
  },
  Poetry: {
    ...PYTHON,
    file: "server.py",
    lock: "poetry.lock",
    keeps: 'lock-version = "2.1"',
    files: {
      Procfile: "web: python server.py",
      "pyproject.toml": '[tool.poetry]\npackage-mode = false\n\n[tool.poetry.dependencies]\npython = "^3.12"\n',
      "poetry.lock": `package = []

[metadata]
lock-version = "2.1"
python-versions = "^3.12"
content-hash = "34e39677d8527182346093002688d17a5d2fc204b9eb3e094b2e6ac519028228"
`,
    },
  },
};

test.each(Object.entries(PROJECTS))(
  "with %s, an added package runs, and is in the lock file",
  LONG,
  async (_, project) => {
    const { files, file, server, name, folder, edit, shows, lock, keeps } = project;
    const session = await imported({ ...files, [file]: server });
    const { state, logs } = session.workspace.app.server;
    expect(state.error, logs.lines.join("\n")).toBeNull();
    model.script(useTool("add_package", { names: [name], folder }), run(`sed -i '${edit}' ${file}`), say("Done."));
    const reply = await session.ask("Use a package");
    expect(reply, toolOutputIn(model.calls[1])).toMatchObject({ files: expect.arrayContaining([lock]), notes: [] });
    expect(await session.preview("/")).toContain(shows);
    const locked = await session.running(lock);
    expect([locked.includes(name), locked.includes(keeps)], locked).toEqual([true, true]);
  },
);

test("Vite runs on the Node that .nvmrc pins, and a change of words is checked there", LONG, async () => {
  const session = await imported({
    ".nvmrc": "18\n",
    "package.json": manifest({
      scripts: { dev: "vite" },
      dependencies: { react: "^18.3.0", "react-dom": "^18.3.0", vite: "^5.4.0" },
    }),
    "vite.config.mjs": `export default { plugins: [{ transformIndexHtml: (html) => html + process.version }] };`,
    "index.html": '<!doctype html><main></main><script type="module" src="/main.jsx"></script>',
    "main.jsx": `import React from "react";
import { createRoot } from "react-dom/client";
createRoot(document.querySelector("main")).render(<h1>Open tickets</h1>);`,
  });
  expect(await session.preview("/")).toContain("v18.");
  expect(await session.preview("/main.jsx")).toContain("main.jsx:3:");
  expect(await session.ask('Change "Open tickets" to "To do"')).toMatchObject({ verdict: { status: "passed" } });
});

test("Python 3.6 gets its packages", LONG, async () => {
  const session = await imported({
    "runtime.txt": "python-3.6.15",
    "requirements.txt": "Flask==1.1.4",
    "app.py": 'import sys, flask\napp = flask.Flask("a")\napp.route("/")(lambda: sys.version)',
  });
  expect(await session.preview("/")).toMatch(/^3\.6\./);
});

test("Node 16 has the hash that webpack 4 needs, and a release that does not exist is named", LONG, async () => {
  const server = JS.server.replace('"Hello"', 'require("crypto").createHash("md4").digest("hex") + process.version');
  const session = await imported({
    ".nvmrc": "16",
    "package.json": manifest({ scripts: { start: "node server.js" } }),
    "server.js": server,
  });
  expect(await session.preview("/")).toMatch(/^<h1>31d6cfe0d16ae931b73c59d7e0c089c0v16\./);

  session.settings.recipe = { runtimes: ["go=0.1"], services: [], setup: [], processes: [] };
  await session.start();
  expect(session.workspace.app.server.state.error).toContain("no such package or release");
});
