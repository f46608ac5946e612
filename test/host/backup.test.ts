// @module-tag slow
import { existsSync, globSync, statSync } from "node:fs";
import { cp, mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { parseEnv } from "node:util";
import { brotliDecompressSync } from "node:zlib";
import { execa } from "execa";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { readSession } from "../fixtures/stored-data/read.ts";
import { apiClient, fetchPreview, PASSWORD, register } from "../support/api-user.ts";
import { zipOf } from "../support/archives.ts";
import { BOARD_APP } from "../support/board-app.ts";
import { PNG } from "../support/images.ts";
import { serveOnLoopback } from "../support/loopback.ts";
import { held, run, say, startModelService } from "../support/model-service.ts";
import { npmRun, PARTIAL_CHECK, type Product, ROOT, startProduct } from "../support/product.ts";
import { step } from "../support/suites.ts";

/** The fixtures were made with these. */
const SECRETS = {
  AUTH_SECRET: "dummy-auth-secret-of-the-backups-0001",
  CREDENTIAL_SECRET: "dummy-credential-secret-of-the-backups",
};
const MODEL_KEY = "sk-dummy-backup-key";

const model = await startModelService();
model.keys.add(MODEL_KEY);
model.thoughts.has = () => true;
const scratch = await mkdtemp(join(tmpdir(), "reshape-backup-"));
const FILE = join(scratch, "my backup é.reshape");

const start = (more = {}) => startProduct({ ...PARTIAL_CHECK, ...SECRETS, MODEL_BASE_URL: model.url, ...more });

async function emptyInstance(more?) {
  const product = await start(more);
  onTestFinished(() => product.dispose());
  return product;
}

async function operate(settings, ...words) {
  const command = npmRun(["start", "--", ...words], settings);
  return { code: await command.ended, output: command.output };
}

/** Runs a command as against a deployment, and kills it when its `nth` call that matches has been answered. */
async function interrupted(product, pattern, nth, ...words) {
  const calls = [];
  const relay = await serveOnLoopback(async ({ method, url, headers: { authorization } }, response, body) => {
    const answer = await fetch(product.url + url, {
      method,
      headers: { authorization },
      body: body.length ? body : undefined,
    });
    const bytes = await answer.bytes();
    if (pattern.test(`${method} ${url}`) && calls.push(url) === nth) process.kill(-command.child.pid, "SIGKILL");
    response.writeHead(answer.status).end(bytes);
  });
  const command = npmRun(["start", "--", ...words], { ...SECRETS, PUBLIC_URL: relay.url, DATA_DIR: scratch });
  const code = await command.ended;
  relay.close();
  return { code, calls, output: command.output };
}

let source: Product;
let owner: Awaited<ReturnType<typeof register>>;
let editor: typeof owner;
const ids = {};

const post = async (session, title) =>
  fetchPreview((await session.status()).preview_url, "/api/posts", {}, JSON.stringify({ title }));

beforeAll(async () => {
  source = await start();
  [owner, editor] = [
    await register(source, "connected", "Ana", "ana@example.com"),
    await register(source, "connected"),
  ];
  await owner.connectKey(MODEL_KEY);
  const board = await owner.starterSession();
  await board.import(await zipOf(BOARD_APP));
  await board.configure({ env: "KEY=dummy-variable" });
  ids.app = (await owner.call("GET", "/apps"))[0].id;
  const { url } = await owner.call("POST", `/apps/${ids.app}/invitations`, { role: "editor" });
  ids.invitation = url.split("/").at(-1);
  await editor.call("POST", `/invitations/${ids.invitation}/accept`);
  ids.attachment = (await owner.call("POST", `/sessions/${board.id}/attachments`, Buffer.from(PNG))).id;
  model.script(run("sed -i s/Board/Wall/g page.html"), say("It is a wall.\nTitle: Call it a wall"));
  await board.ask("Remember the word zebra", { attachment_ids: [ids.attachment] });
  ids.review = (await owner.call("POST", `/sessions/${board.id}/review`)).url.split("/").at(-1);
  const comment = { id: crypto.randomUUID(), name: "Bo", text: "Nice ü 🦓", page_path: "/" };
  await apiClient(source, "").call("POST", `/review/${ids.review}/comments`, comment);

  const site = await owner.starterSession();
  await site.import(await zipOf({ "index.html": "<!doctype html><p>Published</p>" }));
  await owner.call("POST", `/sessions/${site.id}/versions/2/publish`);
  const starter = await editor.starterSession();
  await editor.call("PUT", `/sessions/${starter.id}`, { notes: "Private notes" });
  await starter.running();
  // A member's preview address is made when they first ask for it.
  await editor.session(board.id).status();
  Object.assign(ids, { board: board.id, site: site.id, starter: starter.id });
  await post(await board.running(), "Saved a moment ago");
});

afterAll(async () => {
  await source?.dispose();
  await Promise.all([model.close(), rm(scratch, { recursive: true })]);
});

/** Asks every documented read route as each person, about each session, once all the apps run. */
async function readEverything(product) {
  const { paths } = await (await fetch(`${product.url}/openapi.json`)).json();
  // A log is of one process, a download has its own time and adds to the activity, and health is of the machine.
  const routes = Object.keys(paths).filter(
    (path) => paths[path].get && !/\/ws|logs|health|\/export$|\/file$/.test(path),
  );
  const answers = {};
  for (const { token } of [owner, editor]) {
    const user = apiClient(product, token);
    for (const { id } of await user.call("GET", "/sessions")) {
      await user.call("POST", `/dev-servers/start/${id}`);
      await user.session(id).running();
    }
  }
  for (const [who, { token }] of Object.entries({ owner, editor })) {
    for (const route of routes) {
      for (const session of [ids.board, ids.site, ids.starter]) {
        const id = route.startsWith("/api/apps") ? ids.app : route.startsWith("/api/demos") ? "airbnb-clone" : session;
        const values = {
          id,
          v: 3,
          attachment_id: ids.attachment,
          token: route.includes("invitations") ? ids.invitation : ids.review,
        };
        const path = route.replace(/\{(\w+)\}/g, (_, name) => values[name] ?? "a");
        const response = await fetch(product.url + path, {
          headers: { authorization: `Bearer ${token}` },
          redirect: "manual",
        });
        const text = (await response.text()).replaceAll(`:${product.port}`, "").replace(/"port":\d+/g, "");
        answers[`${who} ${path}`] = `${response.status} ${text}`;
      }
    }
  }
  return answers;
}

const backedUp = step("a backup carries on after it is killed, and does not read again what it has", async () => {
  const first = await interrupted(source, /GET .*units\/session\//, 1, "backup", FILE);
  expect([first.code, existsSync(FILE), existsSync(`${FILE}.partial`)]).toEqual([null, false, true]);
  const second = await interrupted(source, /GET .*units\/user\//, 0, "backup", FILE);
  expect(second).toMatchObject({
    code: 0,
    calls: [],
    output: expect.stringMatching(/Carrying on.*3 of 3.*2 accounts and 3 sessions/s),
  });
  expect([globSync(join(scratch, "my*")), statSync(FILE).mode & 0o777]).toEqual([[FILE], 0o600]);
  expect((await readFile(FILE, "latin1")).includes("dummy-")).toBe(false);
  expect((await operate(source.settings, "backup", FILE)).output).toContain("exists already");
  if (process.env.KEEP_BACKUP_AS) await cp(FILE, process.env.KEEP_BACKUP_AS);
});

test("a restore carries on after it is killed, and then every read route answers as it did", async () => {
  await backedUp();
  const target = await emptyInstance();
  expect((await interrupted(target, /PUT .*file.*sessions/, 2, "restore", FILE)).code).toBe(null);
  await expect(register(target)).rejects.toThrow("being restored");
  expect(await operate(target.settings, "restore", FILE)).toMatchObject({ code: 0 });
  const [before, after] = [await readEverything(source), await readEverything(target)];
  expect(after).toEqual(before);
  expect(Object.values(after).filter((answer) => answer.startsWith("200")).length).toBeGreaterThan(100);
  expect((await operate(target.settings, "restore", FILE)).output).toContain("is not empty: it has 2 accounts");
  await expectWorking(target);
});

/** The board has its data, its variables and Codex's conversation, and the site is up. */
async function expectWorking(product) {
  const { access_token } = await apiClient(product, "").call("POST", "/auth/login", {
    email: owner.email,
    password: PASSWORD,
  });
  const user = apiClient(product, access_token);
  const work = await user.call("GET", "/work");
  const { url } = await user.call("GET", `/sessions/${work.find((each) => each.is_published).id}/publication`);
  expect((await fetchPreview(url, "/")).text).toContain("Published");
  const board = user.session(work.find(({ state }) => state === "in_review").id);
  model.script(run("sed -i s/Wall/Fence/g page.html"), say("It is a fence."));
  expect((await board.ask("Another name")).result.kind).toBe("changed");
  expect([model.calls[0].bearer, model.calls[0].text]).toEqual([MODEL_KEY, expect.stringContaining("zebra")]);
  expect((await board.preview("/")).text).toContain("Fence");
  expect((await board.preview("/api/posts")).text).toContain("Saved a moment ago");
  expect((await user.call("GET", `/projects/settings/${board.id}`)).env_names).toEqual(["KEY"]);
}

test("a damaged file and other secrets are refused by name, before anything is written", async () => {
  await backedUp();
  const target = await emptyInstance({ CREDENTIAL_SECRET: "another-dummy-credential-secret-0002" });
  const whole = await readFile(FILE);
  const path = join(scratch, "damaged");
  async function refusalOf(content, sql?) {
    await writeFile(path, content);
    if (sql) {
      using database = new DatabaseSync(path);
      database.exec(sql);
    }
    const { code, output } = await operate(target.settings, "restore", path);
    return `${code} ${output.trim().split("\n").at(-1)}`;
  }
  const flipped = Buffer.from(whole);
  flipped[whole.indexOf("Published</p>")] ^= 1;
  expect([
    await refusalOf(whole.subarray(0, whole.length / 2)),
    await refusalOf(flipped),
    await refusalOf(whole, `DELETE FROM entries WHERE name = 'session/${ids.site}'`),
    await refusalOf("Some notes"),
    await refusalOf(whole, "PRAGMA user_version = 2"),
    await refusalOf(whole),
  ]).toEqual(
    [
      "is damaged",
      "is damaged, in file/",
      "entries are missing",
      "no backup",
      "has format 2",
      "another CREDENTIAL_SECRET",
    ].map((words) => expect.stringMatching(`^1 .*${words}`)),
  );
  const stranger = { ...target.settings, AUTH_SECRET: "another-dummy-auth-secret-of-32-chars" };
  expect((await operate(stranger, "backup", join(scratch, "stolen"))).output).toContain("AUTH_SECRET is not");
  expect((await operate(target.settings, "backup", join(scratch, "empty"))).output).toContain(
    "0 accounts and 0 sessions",
  );
});

test("a turn that runs during the backup is not disturbed, and runs once after the restore", async () => {
  const busy = await emptyInstance();
  const user = await register(busy, "connected");
  await user.connectKey(MODEL_KEY);
  const session = await user.starterSession();
  await session.import(await zipOf({ "index.html": "<!doctype html><p>One</p>" }));
  const edit = run("echo '<p>More</p>' >> index.html");
  const answer = held(say("Added."));
  model.script(edit, answer);
  const message = await session.send("Add more");
  await answer.reached;
  const path = join(scratch, "busy");
  expect(await operate(busy.settings, "backup", path)).toEqual({
    code: 0,
    output: expect.stringContaining("A turn was running"),
  });
  answer.release();
  expect((await session.replyTo(message)).result.kind).toBe("changed");
  await busy.stop();
  expect((await operate({ ...busy.settings, CREDENTIAL_SECRET: "" })).output).toContain(
    "last used with your own CREDENTIAL_SECRET",
  );

  const target = await emptyInstance();
  model.script(edit, say("Added again."));
  expect((await operate(target.settings, "restore", path)).code).toBe(0);
  const restored = apiClient(target, user.token).session(session.id);
  expect((await restored.replyTo(message)).content).toContain("Added again.");
  expect((await restored.preview("/")).text.match(/More/g)).toHaveLength(1);
});

test("data of an earlier release that nobody has opened since is backed up whole", async () => {
  const fixture = (name) => readFile(join(ROOT, "test/fixtures/stored-data/e750870", name));
  const input = brotliDecompressSync(await fixture("data.tar.br"));
  const old = await startProduct(PARTIAL_CHECK, { prepareData: (cwd) => execa("tar", ["xf", "-"], { cwd, input }) });
  onTestFinished(() => old.dispose());
  const path = join(scratch, "old");
  expect((await operate(old.settings, "backup", path)).code).toBe(0);
  const target = await emptyInstance(parseEnv(await readFile(join(old.dataDir, "secrets.env"), "utf8")));
  expect(await operate(target.settings, "restore", path)).toMatchObject({ code: 0 });

  const { email } = JSON.parse(await fixture("expected.json")).me;
  async function read(product) {
    const { access_token } = await apiClient(product, "").call("POST", "/auth/login", { email, password: PASSWORD });
    const user = apiClient(product, access_token);
    const sessions = await Promise.all((await user.call("GET", "/sessions")).map(({ id }) => readSession(user, id)));
    return { sessions, apps: await user.call("GET", "/apps") };
  }
  const restored = await read(target);
  expect(restored).toEqual(await read(old));
  expect(restored.apps.length).toBeGreaterThan(2);
});

// Never rewrite one of these. The first test adds another, with KEEP_BACKUP_AS set to its path.
test.each(globSync(join(ROOT, "test/fixtures/backups/*")).map((path) => [basename(path), path]))(
  "the backup %s restores whole",
  async (_, path) => {
    const target = await emptyInstance();
    expect((await operate(target.settings, "restore", path)).code).toBe(0);
    await expectWorking(target);
  },
);
