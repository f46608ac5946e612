import { globSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { convertV4MiniflareOptions, Miniflare } from "miniflare";
import { parse } from "smol-toml";
import * as z from "zod";
import { ROOT } from "../boot/installation.mjs";
import { refuse } from "../boot/refusal.mjs";
import { runOnce } from "./run-once.ts";
import { workerStateFolder } from "./worker-settings.ts";

const MIGRATIONS = "migrations/*.sql";

/** The table that `wrangler d1 migrations apply` keeps, so that either can carry on from the other. */
const LEDGER = `CREATE TABLE IF NOT EXISTS d1_migrations (
  id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT UNIQUE, applied_at TIMESTAMP DEFAULT CURRENT_TIMESTAMP NOT NULL)`;

const Config = z.object({ d1_databases: z.tuple([z.object({ database_id: z.string() })]) });
const Applied = z.array(z.tuple([z.string()]));

async function applyMigrations(dataDir: string) {
  const [{ database_id }] = Config.parse(parse(readFileSync(join(ROOT, "wrangler.toml"), "utf8"))).d1_databases;
  const runtime = new Miniflare(
    convertV4MiniflareOptions({
      host: "127.0.0.1",
      port: 0,
      cf: false,
      resourcePersistencePath: join(workerStateFolder(dataDir), "v3"),
      workers: [{ name: "migrate", modules: true, script: "export default {}", d1Databases: { DB: database_id } }],
    }),
  );
  try {
    const database = await runtime.getD1Database("DB");
    await database.prepare(LEDGER).run();
    const applied = Applied.parse(await database.prepare("SELECT name FROM d1_migrations").raw()).flat();
    for (const path of globSync(MIGRATIONS, { cwd: ROOT }).sort()) {
      if (applied.includes(basename(path))) continue;
      // A batch is one transaction.
      await database.batch([
        database.prepare(readFileSync(join(ROOT, path), "utf8").trim()),
        database.prepare("INSERT INTO d1_migrations (name) VALUES (?)").bind(basename(path)),
      ]);
    }
  } finally {
    await runtime.dispose();
  }
}

/** Brings the local database up to date. wrangler's own command would take several seconds more. */
export const migrate = (dataDir: string) =>
  runOnce({
    doing: "Preparing the database.",
    inputs: [MIGRATIONS],
    stampFile: join(workerStateFolder(dataDir), ".migrated"),
    run: () =>
      applyMigrations(dataDir).catch((error) =>
        refuse(`${error}\nThe database could not be brought up to date: fix the error above, then run this again.`),
      ),
  });
