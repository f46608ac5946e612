import { randomUUID } from "node:crypto";
import { globSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { register } from "../support/api-user.ts";
import { zipOf } from "../support/archives.ts";
import { workspaceOf } from "../support/browser.ts";
import { alternate, compare, now, quiet } from "./measuring.ts";
import { benchProduct, watchedVisitor } from "./watched-page.ts";

const SIZES = { short: { messages: 500, versions: 50 }, long: { messages: 5_000, versions: 500 } };

/** Repeats a session's last real change in its own storage. Making thousands for real would take an hour. */
function lengthen(dataDir, marker, size) {
  for (const path of globSync(join(dataDir, "worker/v3/do/*SessionObject/*.sqlite"))) {
    using db = new DatabaseSync(path);
    const hasLog = db.prepare("SELECT 1 FROM sqlite_master WHERE name = 'messages'").get();
    const change =
      hasLog && db.prepare("SELECT * FROM messages WHERE role = 'assistant' AND content LIKE ?").get(`%${marker}%`);
    if (!change) continue;
    const count = (table) => db.prepare(`SELECT count(*) AS count FROM ${table}`).get().count;
    const columns = db.prepare("SELECT name FROM pragma_table_info('versions') WHERE name != 'id'").all();
    const names = columns.map(({ name }) => name).join();
    const addMessage = db.prepare(
      "INSERT INTO messages (id, created_at, role, content, extras) VALUES (?, ?, ?, ?, ?)",
    );
    db.exec("BEGIN");
    for (let seq = count("messages") + 1; seq < size.messages + 1; seq += 2) {
      const id = randomUUID();
      addMessage.run(id, change.created_at + seq, "user", `Request ${seq}: make the offer stand out more`, "{}");
      db.prepare("INSERT INTO turns (id, message_id, ended) VALUES (?, ?, 1)").run(randomUUID(), id);
      let result = { kind: "unchanged", made_by: "codex", message_id: id };
      if (count("versions") < (size.versions * (seq + 1)) / size.messages) {
        db.exec(`INSERT INTO versions (${names}) SELECT ${names} FROM versions ORDER BY id DESC LIMIT 1`);
        result = { ...JSON.parse(change.extras).result, message_id: id, version_id: count("versions") };
      }
      const text = `The offer is now **bolder**, in answer ${seq}.`;
      addMessage.run(randomUUID(), change.created_at + seq + 1, "assistant", text, JSON.stringify({ result }));
    }
    db.exec("COMMIT");
  }
}

/** Lets the benchmark cut the chat's socket, and hear when a new one has caught up. */
function watchSocket() {
  window.WebSocket = class extends WebSocket {
    constructor(...values) {
      super(...values);
      if (!this.url.includes("/api/chat/ws")) return;
      window.chatSocket = this;
      this.addEventListener("message", ({ data }) => {
        if (data.includes("session_status")) window.tellBench("caught up", performance.timeOrigin + performance.now());
      });
    }
  };
}

export async function history(bench) {
  const { browser, runs, note, cleanUp } = bench;
  const product = await benchProduct(bench, { DEMO_API_KEY: "" });
  const user = await register(product);
  const sessions = {};
  for (const name of Object.keys(SIZES)) {
    sessions[name] = await user.starterSession();
    await sessions[name].import(await zipOf({ "index.html": "<h1>Offer</h1>" }));
    await sessions[name].ask(`Change "Offer" to "${name} offer"`);
  }
  await product.stop();
  for (const [name, size] of Object.entries(SIZES)) lengthen(product.dataDir, `${name} offer`, size);
  await product.start();
  for (const [name, { messages, versions }] of Object.entries(SIZES)) {
    const stored = [(await sessions[name].messages()).length, (await sessions[name].versions()).length];
    if (stored[0] < messages || stored[1] < versions) throw new Error(`The ${name} session holds only ${stored}`);
  }

  const { context, when, signIn, close } = await watchedVisitor(browser, product.url);
  cleanUp.defer(close);
  await context.addInitScript(watchSocket);
  await signIn(user.token);

  async function visit({ id }) {
    const page = await context.newPage();
    await quiet();
    const start = now();
    const [shown] = await Promise.all([when("reply "), when("caught up"), page.goto(`/chat/${id}`)]);
    const { composer, preview } = workspaceOf(page);
    await preview.getByRole("heading").waitFor();

    await composer.fill("Make it stand out");
    await quiet();
    const sending = page.getByRole("button", { name: "Send", exact: true }).click();
    const [click, answered] = await Promise.all([when("click"), when("needs Codex"), sending]);

    await quiet();
    // A returning network reconnects at once, without the second's pause.
    const cutting = page.evaluate(async () => {
      await new Promise((resolve) => {
        window.chatSocket.addEventListener("close", resolve);
        window.chatSocket.close(4000);
      });
      const time = performance.timeOrigin + performance.now();
      dispatchEvent(new Event("online"));
      return time;
    });
    const [back, cut] = await Promise.all([when("caught up"), cutting]);
    await page.close();
    return { open: shown - start, send: answered - click, reconnect: back - cut };
  }

  const { short, long } = await alternate(2 * runs, {
    short: () => visit(sessions.short),
    long: () => visit(sessions.long),
  });
  const of = (measure, list) => list.map((sample) => sample[measure]);
  const parts = ["send", "open", "reconnect"].map((name) => [name, compare(of(name, long), of(name, short))]);
  note(`History: ${parts.map(([name, { ratio, product }]) => `${name} ${product.median} ms (${ratio}x)`).join(", ")}.`);
  const [[worst, result]] = parts.toSorted(([, a], [, b]) => b.ratio - a.ratio);
  return { history: { ...result, worst, ...Object.fromEntries(parts) } };
}
