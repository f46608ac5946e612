// @module-tag slow
import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { register } from "../support/api-user.ts";
import { manifest, zipOf } from "../support/archives.ts";
import { serveOnLoopback } from "../support/loopback.ts";
import { addTest, DEMO_KEY, patch, run, say, startModelService } from "../support/model-service.ts";
import { startNpmRegistry } from "../support/npm-registry.ts";
import { startProduct } from "../support/product.ts";
import { step } from "../support/suites.ts";

const REGISTRY_TOKEN = "dummy-registry-token";

const model = await startModelService();
const registry = await startNpmRegistry();
const companyRegistry = await startNpmRegistry({ token: REGISTRY_TOKEN });
const allowedApi = await serveOnLoopback((_request, response) => response.end("from the API"));
const otherApi = await serveOnLoopback((_request, response) => response.end("must not be reached"));

let product: Awaited<ReturnType<typeof startProduct>>;
let user: Awaited<ReturnType<typeof register>>;
let session: Awaited<ReturnType<typeof user.starterSession>>;
let greeting: { integrity: string };

/** A plain Node server whose page is whatever the expression gives. */
const serving = (expression, listen = "4567") =>
  `require("http").createServer(async (request, response) => response.setHeader("content-type", "text/html").end(String(${expression}))).listen(${listen});`;

/** Replaces the current session by a new one that has these files. */
async function importFiles(files) {
  if (session) await user.call("DELETE", `/sessions/${session.id}`);
  session = await user.starterSession();
  return session.import(await zipOf(files));
}

const importApp = (fields, files) =>
  importFiles({ "package.json": manifest({ scripts: { start: "node server.js" }, ...fields }), ...files });

const pageText = async (path = "/") => (await session.preview(path)).text;

beforeAll(async () => {
  greeting = await registry.publish("greeting", "1.0.0", 'module.exports = "hello"');
  await registry.publish("farewell", "1.0.0", 'module.exports = "goodbye"');
  await registry.publish("picky", "1.0.0", "", { peerDependencies: { greeting: "^2" } });
  await companyRegistry.publish("@company/brand", "1.0.0", 'module.exports = "our brand"');
  product = await startProduct({
    MODEL_BASE_URL: model.url,
    DEMO_API_KEY: DEMO_KEY,
    npm_config_registry: registry.url,
    EGRESS_ALLOW: `127.0.0.1:${companyRegistry.port}, 127.0.0.1:${allowedApi.port}`,
  });
  user = await register(product);
});

afterAll(async () => {
  await product?.dispose();
  for (const server of [model, registry, companyRegistry, allowedApi, otherApi]) server.close();
});

describe("installing", () => {
  const installed = step(
    "copes with all at once: a foreign, stale lock file, a second one, engines, peers and husky",
    async () => {
      const resolved = "https://artifacts.corp.example/api/npm/virtual/greeting/-/greeting-1.0.0.tgz";
      const packages = {
        "": { dependencies: { greeting: "1.0.0" } },
        "node_modules/greeting": { version: "1.0.0", resolved, integrity: greeting.integrity },
      };
      const lock = JSON.stringify({ name: "fixture", lockfileVersion: 3, packages });
      const fields = {
        engines: { node: "14" },
        scripts: { start: "node server.js", prepare: "husky install" },
        dependencies: { greeting: "1.0.0", picky: "1.0.0" },
      };
      const files = {
        "server.js": serving('require("greeting")'),
        "package-lock.json": lock,
        "bun.lock": "{}",
        ".npmrc": "engine-strict=true\nregistry=https://artifacts.corp.example/",
      };
      expect(await importApp(fields, files), await session.logs()).toMatchObject({
        status: "running",
        port: 4567,
        blocked_hosts: [],
      });
      expect(await pageText()).toBe("hello");
      expect(await readFile(join(product.workspace(session.id), "package-lock.json"), "utf8")).toBe(lock);
    },
  );

  test("is not done again when the project is reopened on the same host", async () => {
    await installed();
    await product.stop();
    registry.requests.length = 0;
    await product.start();
    await session.running();
    expect(await pageText()).toBe("hello");
    // The pinned Node cannot be fetched here, so each host that starts tries again.
    const commands = (await session.logs()).match(/^\$ .*/gm);
    expect([registry.requests, commands]).toEqual([[], ["$ fetch node=14", "$ node server.js"]]);
  });

  test("follows a turn that adds a dependency by hand", async () => {
    await importApp({ dependencies: { greeting: "1.0.0" } }, { "server.js": serving('require("greeting")') });
    model.script(
      run("sed -i s/greeting/farewell/ package.json server.js"),
      addTest("It says goodbye", [{ expect: "goodbye" }]),
      say("It says goodbye."),
    );
    const { result } = await session.ask("Say goodbye");
    expect(result).toMatchObject({
      kind: "changed",
      files: ["package.json", "server.js"],
      verdict: { status: "passed" },
    });
    expect(await pageText()).toBe("goodbye");
    expect(model.calls[0].text).toContain("add_package");
    expect(existsSync(join(product.workspace(session.id), "package-lock.json"))).toBe(false);
  });

  test("a private package needs its registry and token, which the app never sees", async () => {
    const files = {
      "server.js": serving(
        'require("@company/brand") + JSON.stringify(process.env) + require("child_process").execSync("cat ~/.npmrc ~/.yarnrc* || true")',
      ),
    };
    const missing = await importApp({ dependencies: { "@company/brand": "1.0.0" } }, files);
    expect(missing).toMatchObject({
      error: expect.stringMatching(/@company\/brand.* was not found.*private/),
      failure: { kind: "install" },
    });
    const refused = await session.configure({ registry_url: companyRegistry.url, registry_scope: "company" });
    expect(refused.error).toMatch(/refused access.*token/);
    expect((await session.configure({ registry_token: REGISTRY_TOKEN })).error).toBeNull();
    expect(await pageText()).toMatch(/^our brand/);
    expect((await pageText()) + (await session.logs())).not.toContain(REGISTRY_TOKEN);
  });
});

describe("starting", () => {
  test("takes a hard-coded port and host, and prefers the page to an API beside it", async () => {
    const api =
      'require("http").createServer((_, response) => response.setHeader("content-type", "application/json").end("{}")).listen(4000);';
    await importApp(
      {},
      { "server.js": `${api} setTimeout(() => { ${serving('"the page"', '9123, "dev.corp.example"')} }, 200);` },
    );
    expect(await pageText()).toBe("the page");
  });

  test("a server with no watcher is restarted after an edit", async () => {
    await importApp({}, { "server.js": `const title = "Old words";\n${serving("title")}` });
    await session.ask('Change "Old words" to "New words"');
    expect(await pageText()).toBe("New words");
  });

  test("redirects, cookies and origin checks work as on the app's own localhost", async () => {
    const server = `require("http").createServer((request, response) => {
      if (request.url !== "/login") return response.setHeader("content-type", "text/html").end(request.headers.origin + " " + request.headers.host);
      response.writeHead(302, { location: "http://localhost:4567/home?a=1", "set-cookie": "id=1; Domain=localhost; SameSite=Strict; HttpOnly" }).end();
    }).listen(4567)`;
    const { preview_url } = await importApp({}, { "server.js": server });
    expect((await session.preview("/login")).headers).toMatchObject({
      location: "/home?a=1",
      "set-cookie": ["id=1; HttpOnly; SameSite=None; Secure; Partitioned"],
    });
    expect((await session.preview("/", { origin: preview_url })).text).toBe("http://localhost:4567 localhost:4567");
  });

  test("several apps are asked about, and the owner's commands are used", async () => {
    const app = (name) => ({
      [`apps/${name}/package.json`]: manifest({ name, scripts: { dev: "node server.js" } }),
      [`apps/${name}/server.js`]: serving(`"${name}"`),
    });
    const { failure } = await importFiles({ "README.md": "", ...app("shop"), ...app("admin") });
    expect(failure).toMatchObject({ kind: "choose_app", choices: [{ root: "apps/admin" }, { root: "apps/shop" }] });
    await session.configure({ root: ".\\apps\\shop\\" });
    expect(await pageText()).toBe("shop");
    await session.configure({
      build_command: "sed s/shop/built/ server.js > $HOME/built.js",
      start_command: "node $HOME/built.js",
    });
    expect(await pageText()).toBe("built");
  });

  test("a crash gives its cause, and Codex can be asked to fix it", async () => {
    const { error, failure } = await importApp({}, { "server.js": `require("./missing");\n${serving('"fixed"')}` });
    expect(error).toBe("The app stopped: it needs ./missing, which is missing.");
    model.script(run("sed -i 1d server.js"), say("It starts now."));
    expect((await session.ask(failure.fix_request)).result.kind).toBe("changed");
    expect(await pageText()).toBe("fixed");
  });

  test("a pasted .env reaches the app, and stays out of its files and logs", async () => {
    const server = `if (!process.env.API_KEY) throw new Error("API_KEY is required"); console.log("key", process.env.API_KEY);\n${serving("process.env.API_KEY + process.env.NOTE")}`;
    expect((await importApp({}, { "server.js": server })).error).toMatch(/needs the variable API_KEY/);
    await session.configure({ env: '\ufeff# keys\r\nexport API_KEY = "dummy $(secret) #1"\r\nNOTE=a=b # comment\r\n' });
    expect(await pageText()).toBe("dummy $(secret) #1a=b");
    expect(await session.logs()).toContain("key [hidden]");
    expect(JSON.stringify(await user.call("GET", `/projects/settings/${session.id}`))).not.toContain("secret");
    expect(existsSync(join(product.workspace(session.id), ".env"))).toBe(false);
  });
});

test("CRLF and a byte-order mark survive Codex's edits too", async () => {
  const original = "\ufeff<!doctype html>\r\n<h1>Old</h1>\r\n<p>More</p>\r\n";
  await importFiles({ "index.html": original, "other.html": original });
  const edit = patch("*** Update File: index.html", "@@", "-<h1>Old</h1>", "+<h1>New</h1>");
  model.script(edit, run("printf '<!doctype html>\\n<h1>New</h1>\\n<p>More</p>\\n' > other.html"), say("Done."));
  await session.ask("Make them new");
  for (const name of ["index.html", "other.html"]) {
    expect(await readFile(join(product.workspace(session.id), name), "utf8")).toBe(original.replace("Old", "New"));
  }
});

test("the app reaches what the operator allows; a public host can be allowed, a private one cannot", async () => {
  const call = (url) => `await fetch("${url}").then((answer) => answer.text(), () => "blocked")`;
  const calls = [allowedApi.url, otherApi.url, "https://api.company.example/", "http://db.internal:5432/"].map(call);
  await importApp({}, { "server.js": serving(`[${calls}]`) });
  expect(await pageText()).toBe("from the API,blocked,blocked,blocked");
  await expect
    .poll(async () => (await session.status()).blocked_hosts)
    .toEqual([
      { host: "api.company.example", can_allow: true },
      { host: "db.internal:5432", can_allow: false },
    ]);

  await session.configure({ allowed_hosts: [otherApi.url] });
  expect(await pageText()).toMatch(/^from the API,blocked/);
});
