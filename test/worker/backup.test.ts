import { runDurableObjectAlarm } from "cloudflare:test";
import { env } from "cloudflare:workers";
import { expect, test } from "vitest";
import { TABLES } from "../../worker/backup/rows.ts";
import { listKeys } from "../../worker/storage/blobs.ts";
import { sessionObject } from "../../worker/storage/stubs.ts";
import { ok, operator } from "./support/client.ts";
import { changed } from "./support/scripted-host.ts";
import { startedSession } from "./support/session.ts";

test("a backup has every table of D1", async () => {
  const query =
    "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT GLOB '_*' AND name NOT GLOB 'sqlite*'";
  // Sessions are migrated before they are read, and each instance keeps its own record of migrations.
  const covered = ["d1_migrations", "sessions_to_migrate", ...Object.values(TABLES).flatMap(Object.keys)];
  expect(new Set((await env.DB.prepare(query).raw()).flat())).toEqual(new Set(covered));
});

test("a replaced conversation is in no backup, and stays in R2 for a while, or until its session is deleted", async () => {
  const session = await startedSession();
  const files = [];
  async function talk() {
    files.push((await session.host.stored()).bundle);
    const conversation = { format: 1, threadId: crypto.randomUUID(), path: "sessions/a.jsonl", file: files.at(-1) };
    session.host.endTurn(await session.ask(), changed(), { conversation });
    await session.reply();
  }
  const among = (keys) => files.map(({ id }) => keys.some((key) => key.includes(id)));
  const stored = async () => among(await listKeys(session.id));
  await talk();
  await talk();
  await runDurableObjectAlarm(sessionObject(session.id));
  const unit = await ok(await operator(), "GET", `/api/operator/units/session/${session.id}`);
  expect([await stored(), among(unit.files)]).toEqual([
    [true, true],
    [false, true],
  ]);

  env.KEEP_REPLACED_HOURS = "0";
  expect([await runDurableObjectAlarm(sessionObject(session.id)), await stored()]).toEqual([true, [false, true]]);
  env.KEEP_REPLACED_HOURS = "1";
  await talk();
  await ok(session.user, "DELETE", `/api/sessions/${session.id}`);
  expect(await stored()).toEqual([false, false, false]);
});
