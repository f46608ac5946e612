// @module-tag slow
import { readFile, rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import { afterEach, expect, test } from "vitest";
import { register } from "../support/api-user.ts";
import { manifest, zipOf } from "../support/archives.ts";
import { notesServer } from "../support/notes-server.ts";
import { processTable, survivors } from "../support/processes.ts";
import { startProduct } from "../support/product.ts";

let product: Awaited<ReturnType<typeof startProduct>>;

afterEach(() => product?.dispose());

const commandsOf = (processes) => processes.map(({ command }) => command);
const visit = (session) => session.preview("/", { accept: "text/html" });
const server = (code) =>
  zipOf({
    "package.json": manifest({ scripts: { start: "node server.js" } }),
    "server.js": `require("http").createServer(({ url }, response) => { response.setHeader("content-type", "text/html").end("up"); ${code} }).listen(4567)`,
  });

test("an idle session sleeps with no process; polling leaves it asleep, and a visit or a message wakes it", async () => {
  product = await startProduct({ IDLE_SLEEP_SECONDS: "2" });
  const session = await (await register(product)).starterSession();

  // An orphan has left the product's family, so it is known by having been seen before, or by the session's folder.
  async function fallsAsleep() {
    let awake = [];
    const lookWhileAwake = async () => {
      await visit(session);
      awake = product.processesOf(session.id);
      return commandsOf(awake);
    };
    await expect.poll(lookWhileAwake).toContainEqual(expect.stringMatching(/^\S*node .*serve\.mjs/));
    await expect.poll(session.status).toMatchObject({ status: "stopped", asleep: true });
    await expect.poll(() => [...survivors(awake), ...product.processesOf(session.id)]).toEqual([]);
    expect(commandsOf(product.processes())).not.toContainEqual(expect.stringMatching(/bwrap|serve\.mjs/));
  }

  for (const wake of [visit, () => session.send('Change "Welcome to your new app" to "Awake"')]) {
    await fallsAsleep();
    await session.preview("/src/App.tsx");
    expect((await session.status()).asleep).toBe(true);
    await wake(session);
    await session.running();
  }
  await expect.poll(session.versions).toHaveLength(2);
  // This time there was a turn, and so a browser.
  await fallsAsleep();
});

test("what an app saved before it slept outlasts the host's disk", async () => {
  product = await startProduct({ IDLE_SLEEP_SECONDS: "2" });
  const session = await (await register(product)).starterSession();
  await session.import(await zipOf(notesServer()));
  await session.preview("/add/kept");
  await expect.poll(session.status).toMatchObject({ asleep: true });
  await expect.poll(() => product.processesOf(session.id)).toEqual([]);
  await rm(dirname(product.workspace(session.id)), { recursive: true });
  await expect.poll(async () => (await visit(session)).text).toContain("My notes");
  expect(await readFile(join(product.workspace(session.id), "notes.db"), "utf8")).toBe("kept;");
});

test("a full host puts the longest-idle session to sleep, or says that it is busy", async () => {
  product = await startProduct({ MAX_LIVE_SESSIONS: "2" });
  const user = await register(product);
  const start = async () => (await user.starterSession()).running();
  const used = await start();
  const idle = await start();
  await used.preview("/");
  const third = await start();
  expect([(await idle.status()).asleep, (await used.status()).running]).toEqual([true, true]);

  for (const { id } of [used, third])
    await fetch(`${product.url}/api/preview/proxy/${id}/`, {
      headers: { authorization: `Bearer ${user.token}` },
      redirect: "manual",
    });
  const fourth = await user.starterSession();
  expect(await fourth.status()).toMatchObject({ error: expect.stringContaining("busy"), failure: { kind: "busy" } });
  await user.call("DELETE", `/sessions/${third.id}`);
  await fourth.running();
});

test("a crashed server restarts; one over its budget is stopped while its neighbour keeps working", async () => {
  product = await startProduct({ SANDBOX_PROCESSES: "12" });
  const user = await register(product);
  const session = await user.starterSession();
  const neighbour = await user.starterSession();
  // No other run's programs have this number.
  const seconds = `985.${process.pid}`;
  const swarm = `for (let count = 0; count < 20; count++) require("child_process").spawn("sleep", ["${seconds}"]);`;
  await session.import(await server(`if (url === "/crash") process.exit(1); if (url === "/swarm") { ${swarm} }`));

  await session.preview("/crash");
  await expect.poll(session.logs).toContain("being started again");
  await session.running();
  expect((await session.preview("/")).text).toBe("up");

  await session.preview("/swarm");
  await expect
    .poll(session.status)
    .toMatchObject({ status: "error", error: expect.stringContaining("more than 12 programs") });
  await expect.poll(() => commandsOf(processTable())).not.toContain(`sleep ${seconds}`);
  expect((await (await neighbour.running()).preview("/")).status).toBe(200);
});
