import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { afterAll, beforeAll, beforeEach, expect, test } from "vitest";
import { fetchPreview, register } from "../support/api-user.ts";
import { manifest, zipOf } from "../support/archives.ts";
import { addTest, DEMO_KEY, run, say, startModelService } from "../support/model-service.ts";
import { type Product, startProduct } from "../support/product.ts";
import { SLOW } from "../support/suites.ts";

const model = await startModelService();
let product: Product;
let user: Awaited<ReturnType<typeof register>>;
let session: Awaited<ReturnType<typeof user.starterSession>>;

const write = (path, content) => run(`cat > ${path} <<'END'\n${content}\nEND`);
const read = (path) => readFile(join(product.workspace(session.id), path), "utf8");
const page = (text, script = "") =>
  `<!doctype html><h1>${text}</h1><a href="/about.html">About</a><script>${script}</script>`;
const site = (files) => zipOf({ "index.html": page("Home"), "about.html": page("About"), ...files });

beforeAll(async () => {
  product = await startProduct({ MODEL_BASE_URL: model.url, DEMO_API_KEY: DEMO_KEY, CHECK_PAGES: "2" });
});

beforeEach(async () => {
  user = await register(product);
  session = await (await user.starterSession()).running();
  const owner = user;
  const { id } = session;
  return () => owner.call("DELETE", `/sessions/${id}`);
});

afterAll(async () => {
  await product?.dispose();
  model.close();
});

test("a compile error goes back to Codex, and the repaired change is one version and one counted turn", async () => {
  const app = (body) => write("src/App.tsx", `export const App = () => ${body};\nexport default App;`);
  model.script(
    app("<h1>Hello"),
    say("Said hello."),
    app("<h1>Hello</h1>"),
    addTest("It greets", [{ expect: "Hello" }]),
    say("It says hello."),
  );
  const { content, result } = await session.ask("Say hello");
  expect([content, result.verdict]).toMatchObject([
    "It says hello.",
    { status: "passed", shown: "Opened the home page: no errors.", repairs: 1, pages: [{ path: "/", checked: true }] },
  ]);
  expect(model.calls[2].text).toMatch(/compile_error.*App\.tsx/s);
  expect(await session.versions()).toHaveLength(2);
  expect((await user.call("GET", "/auth/message-limit-status")).used).toBe(1);
});

test("after two repairs the app goes back, and the attempt is kept and can be restored", SLOW, async () => {
  await session.import(await site());
  const attempt = (name) => [write("index.html", page("New", `${name}()`)), say("Done!")];
  model.script(...["first", "second", "third", "never"].flatMap(attempt));
  const { content, result } = await session.ask("Make it new");
  expect(content).toMatch(/back at the last good version/);
  expect(result).toMatchObject({
    kind: "failed",
    verdict: { status: "broken", repairs: 2, note: expect.stringContaining("third is not defined") },
  });
  expect(model.steps).toHaveLength(2);
  expect(await read("index.html")).toBe(page("Home"));
  expect((await session.versions()).at(-1)).toMatchObject({ id: result.attempt_version_id, set_aside: true });

  model.script(say("It was taken back."));
  await session.ask("What happened?");
  expect(model.calls[0].text).toContain("Taken back, as it broke the app: Make it new");

  const { message } = await user.call("POST", `/sessions/${session.id}/versions/${result.attempt_version_id}/restore`);
  expect((await session.replyTo(message)).result.verdict.status).toBe("broken");
  expect(await read("index.html")).toContain("third()");
});

test(
  "the user's page is loaded with their cookies; behind a login it is not checked; a server error is caught",
  SLOW,
  async () => {
    const server = (account) => `const title = "Your account";
      require("http").createServer(({ url, headers }, response) => {
        response.setHeader("content-type", "text/html");
        if (url !== "/account") return response.end("<p>Welcome</p>");
        if (headers.cookie !== "user=pat") return response.writeHead(302, { location: "/login" }).end();
        response.writeHead(${account}).end(title);
      }).listen(4567)`;
    await session.import(
      await zipOf({ "package.json": manifest({ scripts: { start: "node server.js" } }), "server.js": server(200) }),
    );
    const onAccount = { page_path: "/account" };
    const locked = (await session.ask('Change "Your account" to "My account"', onAccount)).result.verdict;
    expect(locked).toMatchObject({
      status: "partial",
      note: expect.stringContaining("The page /account was not checked: it asks to sign in."),
      pages: [
        { path: "/account", checked: false },
        { path: "/", checked: true },
      ],
    });

    await session.preview("/account", { cookie: "user=pat" });
    // A reviewer's cookies must not take their place.
    const { url } = await user.call("POST", `/sessions/${session.id}/review`);
    const { preview_url } = await user.call("GET", new URL(url).pathname);
    await expect.poll(async () => (await fetchPreview(preview_url, "/", { cookie: "user=ana" })).status).toBe(200);
    model.script(write("server.js", server(500)), say("Done."), say("I cannot."));
    const { verdict } = (await session.ask("Break it", onAccount)).result;
    expect(verdict).toMatchObject({
      status: "broken",
      note: expect.stringMatching(/\/account got an error from the server/),
    });
    await session.running();
    expect(await session.preview("/account", { cookie: "user=pat" })).toMatchObject({
      status: 200,
      text: "My account",
    });
  },
);
