import { afterAll, describe, expect, test } from "vitest";
import { readOperatorNpm } from "../../sandbox-host/app/toolchains/node/registry-settings.ts";
import { findBrowser } from "../../sandbox-host/check/browser/find-browser.ts";
import { startInProcessHost } from "../host/in-process.ts";
import { manifest } from "../support/archives.ts";
import { addFile, run, say, toolOutputIn, useTool } from "../support/model-service.ts";
import { sqlApp } from "../support/sql-app.ts";
import { JOURNEY_TIMEOUT_MS } from "./journey.ts";

const { model, sessionOf, close } = await startInProcessHost();
const browserPath = await findBrowser();
const { registry, caFile } = await readOperatorNpm();
afterAll(close);

const LONG = { timeout: JOURNEY_TIMEOUT_MS };

async function appWith(dependencies, scripts, files) {
  const { "migrate.js": _, "migrations/1.sql": __, ...server } = sqlApp("postgres");
  const all = { scripts: { start: "node server.js", ...scripts }, dependencies: { pg: "8.23.1", ...dependencies } };
  const session = await sessionOf(
    { ...server, "package.json": manifest(all), ...files },
    { registry, caFile, browserPath },
  );
  const sql = async (text) => {
    await session.workspace.app.server.settled(new AbortController().signal);
    return session.preview(`/sql?${encodeURIComponent(text)}`);
  };
  await sql("INSERT INTO notes (title) VALUES ('one'), ('two')");
  return { session, sql, notes: async () => (await sql("SELECT * FROM notes ORDER BY id")).replace(/^\d+\|/gm, "") };
}

const TOOLS = {
  Knex: {
    dependencies: { knex: "3.3.0" },
    files: { "knexfile.js": 'module.exports = { client: "pg", connection: process.env.DATABASE_URL };' },
    migration: (at, sql) => [
      `migrations/${at}_step.js`,
      `exports.up = (db) => db.raw("${sql}"); exports.down = async () => {};`,
    ],
  },
  "node-pg-migrate": {
    dependencies: { "node-pg-migrate": "9.0.0" },
    scripts: { migrate: "node-pg-migrate up" },
    migration: (at, sql) => [`migrations/170000000000${at}_step.sql`, `-- Up Migration\n${sql};`],
  },
};

test.each(Object.keys(TOOLS))(
  "with %s, a column is undone, comes back, and later migrations run",
  LONG,
  async (name) => {
    const { dependencies, scripts, files, migration } = TOOLS[name];
    const [path, first] = migration(1, "CREATE TABLE notes (id serial PRIMARY KEY, title text NOT NULL)");
    const { session, sql, notes } = await appWith(dependencies, scripts, { ...files, [path]: first });
    const add = (at, column) => {
      model.script(addFile(...migration(at, `ALTER TABLE notes ADD ${column} text`)), say("Done."));
      return session.ask(`Add ${column}`);
    };
    const { id, verdict } = await add(2, "tag");
    expect(verdict.note).toMatch(/^No test fails without the change to \S+ and passes with it\.$/);
    await sql("INSERT INTO notes (title, tag) VALUES ('three', 'red')");
    expect((await session.goBack("undo", id)).notes).toEqual([expect.stringContaining("1 value of `tag`")]);
    expect(await notes()).toBe("one\ntwo\nthree");
    expect((await add(3, "size")).kind).toBe("changed");
    await session.goBack("restore", id);
    expect(await notes()).toBe("one|\ntwo|\nthree|red");

    model.script(useTool("generate_migration", { name: "add_owner" }), say("Done."));
    expect((await session.ask("Start on owners")).files).toEqual([
      expect.stringMatching(/^migrations\/\d+_add.owner\.js$/),
    ]);
  },
);

describe("with Drizzle", () => {
  const DRIZZLE = { "drizzle-orm": "0.45.4", "drizzle-kit": "0.31.11" };
  const schema = (columns = "title: text().notNull()") => `import { pgTable, serial, text } from "drizzle-orm/pg-core";
export const notes = pgTable("notes", { id: serial().primaryKey(), ${columns} });`;
  const FILES = {
    "drizzle.config.ts": `export default { schema: "./shared/schema.ts", out: "./drizzle", dialect: "postgresql", dbCredentials: { url: process.env.DATABASE_URL } };`,
    "shared/schema.ts": schema(),
  };
  const declare = (columns) => addFile("shared/schema.ts", schema(columns));

  test("a push that would empty a table, or that skips a rename, goes back to Codex", LONG, async () => {
    const { session, sql, notes } = await appWith(DRIZZLE, {}, FILES);
    const owner = "title: text().notNull(), owner: text().notNull()";
    model.script(declare(owner), say("Done."), declare(`${owner}.default("nobody")`), say("Done."));
    const { id, verdict } = await session.ask("Add an owner");
    expect(model.calls[2].text).toMatch(/removed rows.*notes.*2/);
    expect([verdict.repairs, await notes()]).toEqual([1, "one|nobody\ntwo|nobody"]);

    model.script(run("sed -i s/title/heading/ shared/schema.ts"), say("Done."), say("I cannot."));
    expect(await session.ask("Rename it")).toMatchObject({
      kind: "set_aside",
      verdict: { note: expect.stringContaining("notes.heading") },
    });

    await sql("UPDATE notes SET owner = title");
    await session.goBack("undo", id);
    expect(await notes()).toBe("one\ntwo");
    await session.goBack("restore", id);
    expect(await notes()).toBe("one|one\ntwo|two");
  });

  test(
    "a schema that is edited without a migration is a fault, which the project's generator mends",
    LONG,
    async () => {
      const generate = { kind: "migrate", folder: "", command: "drizzle-kit migrate" };
      const { session, sql, notes } = await appWith(DRIZZLE, {}, FILES);
      session.settings.recipe = { services: ["postgres"], processes: [], setup: [generate] };
      await session.workspace.changeData("reset");
      model.script(useTool("generate_migration", { name: "first" }), say("Done."));
      expect((await session.ask("Use migrations")).kind).toBe("changed");
      await sql("INSERT INTO notes (title) VALUES ('one')");

      const tag = declare('title: text().notNull(), tag: text().default("new")');
      model.script(tag, say("Done."), useTool("generate_migration", { name: "tags" }), say("Done."));
      expect(await session.ask("Add tags")).toMatchObject({ kind: "changed", verdict: { repairs: 1 } });
      expect(model.calls[2].text).toMatch(/notes.tag exists.*without a migration/);
      expect(toolOutputIn(model.calls[3])).toContain("drizzle/0001_tags.sql");
      expect(await notes()).toBe("one|new");
    },
  );
});
