// @module-tag slow
import { existsSync } from "node:fs";
import { mkdir, readFile, utimes } from "node:fs/promises";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { fromBufferPromise } from "yauzl";
import { fetchPreview, register } from "../support/api-user.ts";
import { manifest, zipOf } from "../support/archives.ts";
import { addFile, DEMO_KEY, held, run, say, startModelService } from "../support/model-service.ts";
import { DATA_FILES, notesServer } from "../support/notes-server.ts";
import { PARTIAL_CHECK, type Product, startProduct } from "../support/product.ts";

const model = await startModelService();
let product: Product;
beforeAll(async () => {
  product = await startProduct({ ...PARTIAL_CHECK, MODEL_BASE_URL: model.url, DEMO_API_KEY: DEMO_KEY });
});

afterAll(() => Promise.all([product?.dispose(), model.close()]));

async function notesSession() {
  const user = await register(product);
  const session = await user.starterSession();
  await session.import(await zipOf(notesServer()));
  const at = (path) => join(product.workspace(session.id), path);
  const data = async () => [...new Set(await Promise.all(DATA_FILES.map((file) => readFile(at(file), "utf8"))))];
  return { user, session, at, data };
}

test("what the owner and a reviewer save while Codex works is in neither the version, the zip nor the patch", async () => {
  const { user, session, data } = await notesSession();
  const { url } = await user.call("POST", `/sessions/${session.id}/review`);
  const { preview_url } = await user.call("GET", new URL(url).pathname);
  await expect.poll(async () => (await fetchPreview(preview_url, "/")).status).toBe(200);
  const answer = held(say("Done."));
  model.script(addFile("about.txt", "About"), answer);
  const message = await session.send("Add a page");
  await answer.reached;
  await session.preview("/add/owners");
  await fetchPreview(preview_url, "/add/reviewers");
  answer.release();
  expect((await session.replyTo(message)).result.files).toEqual(["about.txt"]);
  expect(await data()).toEqual(["owners;reviewers;"]);

  const download = (format) =>
    fetch(`${product.url}/api/sessions/${session.id}/export?format=${format}`, {
      headers: { authorization: `Bearer ${user.token}` },
    });
  const patch = await (await download("patch")).text();
  expect(patch.match(/^diff --git .*/gm)).toEqual(["diff --git a/about.txt b/about.txt"]);
  const zip = await fromBufferPromise(Buffer.from(await (await download("zip")).arrayBuffer()));
  const sizes = Object.fromEntries(
    await Array.fromAsync(zip.eachEntry(), (each) => [each.fileName, each.uncompressedSize]),
  );
  expect(Object.keys(sizes).sort()).toEqual([...Object.keys(notesServer()), "about.txt"].sort());
  expect(sizes["seed.txt"]).toBe(0);
});

test("the data outlasts a cleanup, a restart, and a sleep so long that the packages are removed", async () => {
  const { user, session, at, data } = await notesSession();
  await session.preview("/add/a");
  await user.call("POST", "/dev-servers/cleanup");
  expect(existsSync(at("server.js"))).toBe(false);
  await user.call("POST", `/dev-servers/start/${session.id}`);
  await (await session.running()).preview("/add/b");

  const recent = await notesSession();
  await recent.session.preview("/add/c");
  await product.stop();
  for (const each of [at, recent.at]) await mkdir(each("node_modules/installed"));
  await utimes(at("../lease"), 0, 0);
  await product.start();
  await expect.poll(() => existsSync(at("../history"))).toBe(false);
  expect([at, recent.at].map((each) => existsSync(each("node_modules/installed")))).toEqual([false, true]);

  for (const each of [session, recent.session]) await (await each.running()).preview("/add/d");
  expect([await data(), await recent.data()]).toEqual([["a;b;d;"], ["c;d;"]]);
});

test("the reply names an ignored file, and data that a change replaced", async () => {
  const { session } = await notesSession();
  await session.preview("/add/mine");
  model.script(run("echo SHOP=dummy > .env; echo seeded > seed.txt"), say("Done."), say("It is set up."));
  expect((await session.ask("Set up the shop")).content).toMatch(/^It is set up\.\n\n.*`\.env`.*\n\n.*`seed\.txt`/);
});

test("a second import has neither the first one's folder, variables nor data, which its own session keeps", async () => {
  const user = await register(product);
  const session = await user.starterSession();
  const project = (folder) => ({
    [`${folder}/package.json`]: manifest({ scripts: { start: "node server.js" } }),
    [`${folder}/server.js`]: `const fs = require("fs");
      require("http").createServer(({ url }, response) => {
        if (url === "/save") fs.writeFileSync("notes", "saved");
        response.setHeader("content-type", "text/html").end(["${folder}", process.env.KEY, fs.existsSync("notes")].join());
      }).listen(4567)`,
  });
  const shown = async (session) => (await (await session.running()).preview("/")).text;
  await session.import(await zipOf({ ...project("shop"), ...project("admin") }));
  await session.configure({ root: "shop", env: "KEY=dummy-secret" });
  await session.preview("/save");
  const first = user.session(session.id);

  await session.import(await zipOf({ ...project("blog"), "README.md": "" }));
  expect([await shown(session), await shown(first)]).toEqual(["blog,,false", "shop,dummy-secret,true"]);
});
