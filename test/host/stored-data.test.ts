import { mkdir, readdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { execa } from "execa";
import { afterAll, afterEach, expect, test } from "vitest";
import { apiClient, PASSWORD, register } from "../support/api-user.ts";
import { zipOf } from "../support/archives.ts";
import { addFile, run, say, startModelService } from "../support/model-service.ts";
import { ROOT, startProduct } from "../support/product.ts";

// Each folder is a data folder as one release wrote it. Never rewrite one: add another with KEEP_STORED_DATA=<name>.
const FIXTURES = join(ROOT, "test/fixtures/stored-data");
const KEY = "sk-dummy-stored-key";

const model = await startModelService();
model.keys.add(KEY);
let product: Awaited<ReturnType<typeof startProduct>>;

afterEach(() => product?.dispose());
afterAll(() => model.close());

const everythingAbout = async (user, session) => ({
  me: await user.call("GET", "/auth/me"),
  session: await user.call("GET", `/sessions/${session.id}`),
  versions: await session.versions(),
  settings: await user.call("GET", `/projects/settings/${session.id}`),
});

test.runIf(process.env.KEEP_STORED_DATA)("a new fixture is written", async () => {
  product = await startProduct({ MODEL_BASE_URL: model.url });
  const user = await register(product, "connected");
  await user.call("POST", "/codex-auth/auth/api-key", { api_key: KEY });
  const session = await user.starterSession();
  await session.import(await zipOf({ "index.html": "<h1>Old words</h1>" }));
  await session.configure({ env: "NAME=dummy-value", allowed_hosts: ["api.company.example"] });
  model.script(addFile("notes.txt", "remember me"), say("Added the notes."));
  await session.ask("Add notes about pelicans");
  model.script(run("echo '<script>broken()</script>' >> index.html"), say("Done."), say("I cannot."));
  await session.ask("Break it");
  await session.ask('Change "Old words" to "New words"');
  const expected = await everythingAbout(user, session);
  await product.stop();

  const folder = join(FIXTURES, process.env.KEEP_STORED_DATA);
  await mkdir(folder);
  await writeFile(join(folder, "expected.json"), `${JSON.stringify(expected, null, 2)}\n`);
  await execa("tar", ["czf", join(folder, "data.tar.gz"), "worker", "secrets.env"], { cwd: product.dataDir });
});

test.each(await readdir(FIXTURES))("data stored by %s opens whole", async (name) => {
  const expected = JSON.parse(await readFile(join(FIXTURES, name, "expected.json"), "utf8"));
  const unpack = (dataDir) => execa("tar", ["xzf", join(FIXTURES, name, "data.tar.gz")], { cwd: dataDir });
  product = await startProduct({ MODEL_BASE_URL: model.url }, "start", unpack);

  const { access_token } = await apiClient(product, "").call("POST", "/auth/login", {
    email: expected.me.email,
    password: PASSWORD,
  });
  const user = apiClient(product, access_token);
  const session = await user.session(expected.session.id).running();
  expect(await everythingAbout(user, session)).toMatchObject(expected);
  expect((await session.preview("/")).text).toContain("New words");
  expect((await session.preview("/notes.txt")).text).toBe("remember me\n");

  model.script(say("Pelicans."));
  await session.ask("What were the notes about?");
  expect(model.calls).toMatchObject([{ bearer: KEY, text: expect.stringContaining("about pelicans") }]);
  const attempt = expected.versions.find(({ set_aside }) => set_aside);
  await session.replyTo((await user.call("POST", `/sessions/${session.id}/versions/${attempt.id}/restore`)).message);
  expect((await session.preview("/")).text).toContain("broken()");
});
