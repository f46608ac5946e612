// @module-tag slow
import { readFile, rename, rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import { afterEach, expect, test } from "vitest";
import { register } from "../support/api-user.ts";
import { zipOf } from "../support/archives.ts";
import { addFile, DEMO_KEY, held, say, startModelService } from "../support/model-service.ts";
import { notesServer } from "../support/notes-server.ts";
import { PARTIAL_CHECK, type Product, startProduct } from "../support/product.ts";

let product: Product;
afterEach(() => product?.dispose());

async function notesSession() {
  const user = await register(product);
  const session = await user.starterSession();
  await session.import(await zipOf(notesServer()));
  return { user, session };
}

/** Visits the app until it runs, and returns what it has saved. */
async function notesOf(session) {
  await expect.poll(async () => (await session.preview("/", { accept: "text/html" })).text).toContain("My notes");
  return readFile(join(product.workspace(session.id), "notes.db"), "utf8");
}

/** The folder goes at once, although running processes still write to it. */
const removeLive = (folder) => rename(folder, join(product.dataDir, `removed-${crypto.randomUUID()}`));

test("a backup without the host's folder has all that was saved before Ctrl-C, also during a turn or after a cleanup", async () => {
  const model = await startModelService();
  product = await startProduct({ ...PARTIAL_CHECK, MODEL_BASE_URL: model.url, DEMO_API_KEY: DEMO_KEY });
  const idle = await notesSession();
  const busy = await notesSession();
  const cleaned = await notesSession();
  const thinking = held(say("Never said."));
  model.script(addFile("unfinished.txt", "x"), thinking);
  const request = await busy.session.send("Add a page");
  await thinking.reached;
  for (const [name, { session }] of Object.entries({ idle, busy, cleaned })) await session.preview(`/add/${name}`);
  await cleaned.user.call("POST", "/dev-servers/cleanup");
  await product.stop();
  thinking.release();

  await rm(join(product.dataDir, "host"), { recursive: true });
  model.script(addFile("about.txt", "About"), say("Done."));
  await product.start();
  await cleaned.user.call("POST", `/dev-servers/start/${cleaned.session.id}`);
  for (const [name, { session }] of Object.entries({ idle, busy, cleaned }))
    expect(await notesOf(session)).toBe(`${name};`);
  expect((await busy.session.replyTo(request)).result).toMatchObject({ kind: "changed", files: ["about.txt"] });
  model.close();
});

test("data is stored while the app runs, and a session's or a host's deleted folder is rebuilt with it", async () => {
  product = await startProduct({ ...PARTIAL_CHECK, STORE_DATA_SECONDS: "1" });
  const { session } = await notesSession();
  const folder = dirname(product.workspace(session.id));
  const copies = async () =>
    (await readFile(join(folder, "state/stored-as"), "utf8").catch(() => "")).split("\n").length;
  async function save(note) {
    const before = await copies();
    await session.preview(`/add/${note}`);
    await expect.poll(copies).toBeGreaterThan(before);
  }

  await save("a");
  await removeLive(folder);
  await expect.poll(() => notesOf(session)).toBe("a;");

  await save("b");
  await removeLive(join(product.dataDir, "host"));
  await expect.poll(() => notesOf(session)).toBe("a;b;");
  expect((await session.ask('Change "My notes" to "Our notes"')).result.kind).toBe("changed");
});
