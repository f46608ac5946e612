import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, describe, expect, test } from "vitest";
import { addFile, held, run, say, toolOutputIn, useTool } from "../support/model-service.ts";
import { ENGINES, sqlApp } from "../support/sql-app.ts";
import { SLOW } from "../support/suites.ts";
import { startInProcessHost } from "./in-process.ts";

const { model, sessionOf, close } = await startInProcessHost();
afterAll(close);

async function shop(engine, more = {}) {
  const session = await sessionOf(sqlApp(engine, more));
  const { server } = session.workspace.app;
  const sql = async (text) => {
    await server.settled(new AbortController().signal);
    return session.preview(`/sql?${encodeURIComponent(text)}`);
  };
  await sql("INSERT INTO notes (title) VALUES ('one'), ('two')");
  const migrate = (number, text, ...answers) => {
    model.script(addFile(`migrations/${number}.sql`, text), say("Done."), ...answers);
    return session.ask("Change it");
  };
  // PostgreSQL skips ids after a restart.
  const notes = async () => (await sql("SELECT * FROM notes ORDER BY id")).replace(/^\d+\|/gm, "");
  return { session, server, sql, migrate, notes };
}

describe.each(ENGINES)("with %s", (engine) => {
  const options = engine === "postgres" ? SLOW : {};

  test(
    "an undo keeps the rows, says what did not fit, and going forward brings that back, on another host too",
    options,
    async () => {
      const { session, sql, migrate, notes } = await shop(engine);
      const { id } = await migrate(
        2,
        "ALTER TABLE notes ADD tag text; CREATE TABLE tags (name text); INSERT INTO tags VALUES ('given')",
      );
      await sql(
        "UPDATE notes SET tag = 'red'; INSERT INTO notes (title, tag) VALUES ('three', 'blue'); INSERT INTO tags VALUES ('mine')",
      );

      expect((await session.goBack("undo", id)).notes).toEqual([
        expect.stringContaining("no place for 3 values of `tag` in `notes` and 2 rows of `tags`"),
      ]);
      expect(await notes()).toBe("one\ntwo\nthree");
      await sql(
        "DELETE FROM notes WHERE id > 1; UPDATE notes SET title = 'first'; INSERT INTO notes (title) VALUES ('four')",
      );
      await session.workspace.data.store();
      await session.reopen(session.loseDisk);

      expect((await session.goBack("restore", id)).notes).toEqual([
        expect.stringContaining("is back: 1 value of `tag`"),
      ]);
      expect([await notes(), await sql("SELECT * FROM tags ORDER BY name")]).toEqual([
        "first|red\nfour|",
        "given\nmine",
      ]);

      await session.goBack("restore", 2);
      expect((await migrate(3, "ALTER TABLE notes ADD size int DEFAULT 7")).kind).toBe("changed");
      expect(await notes()).toBe("first|7\nfour|7");
    },
  );

  test("a rename loses nothing either way, and a table that the app made itself stays", SLOW, async () => {
    const { session, sql, migrate } = await shop(engine);
    await sql("CREATE TABLE visits (page text); INSERT INTO visits VALUES ('home')");
    const change = await migrate(
      2,
      "ALTER TABLE notes RENAME COLUMN title TO heading; ALTER TABLE notes RENAME TO memos",
    );
    await sql("INSERT INTO memos (heading) VALUES ('three')");
    const undone = await session.goBack("undo", change.id);
    expect([change.notes, undone.notes]).toEqual([[], []]);
    expect([await sql("SELECT title FROM notes ORDER BY id"), await sql("SELECT * FROM visits")]).toEqual([
      "one\ntwo\nthree",
      "home",
    ]);
  });

  test("a loss goes back to Codex, and then needs the user's word before their data is touched", SLOW, async () => {
    const { session, sql, migrate, notes } = await shop(engine, {
      "migrations/1b.sql": "ALTER TABLE notes ADD city text DEFAULT 'Oslo'",
    });
    await sql("UPDATE notes SET city = 'Rome' WHERE id = 2");
    const LOSSY = "ALTER TABLE notes DROP COLUMN city; DELETE FROM notes WHERE id = 1";
    async function answered(isGranted) {
      session.events.length = 0;
      const outcome = migrate(2, LOSSY, say("That is what was asked."));
      await expect.poll(() => session.events.find(({ type }) => type === "asked")).toBeDefined();
      const { askId, text } = session.events.find(({ type }) => type === "asked");
      expect(text).toContain("removes 1 row of “notes” and 2 values of “city” in “notes”");
      expect(model.calls.at(-1).text).toContain("removed rows or filled values");
      expect(await notes()).toBe("one|Oslo\ntwo|Rome");
      session.workspace.turns.onAnswer({ askId, text: "", isGranted });
      return outcome;
    }
    expect(await answered(false)).toMatchObject({ kind: "set_aside", losesData: true });
    const { id } = await answered(true);
    expect(await notes()).toBe("two");
    await migrate(3, "CREATE TABLE more (name text)");
    expect(await notes()).toBe("two");
    await session.goBack("undo", id);
    expect(await notes()).toBe("one|Oslo\ntwo|Rome");
  });

  test("rows that a migration replaces with more are a loss, and come back with an undo", SLOW, async () => {
    const { session, migrate, notes } = await shop(engine);
    const REPLACE = "DELETE FROM notes; INSERT INTO notes (title) VALUES ('a'), ('b'), ('c')";
    const outcome = migrate(2, REPLACE, say("That is what was asked."));
    await expect.poll(() => session.events.find(({ type }) => type === "asked")).toBeDefined();
    const { askId, text } = session.events.find(({ type }) => type === "asked");
    expect(text).toContain("removes 2 rows of “notes” from");
    session.workspace.turns.onAnswer({ askId, text: "", isGranted: true });
    await session.goBack("undo", (await outcome).id);
    expect(await notes()).toBe("one\ntwo\na\nb\nc");
  });

  test("values that a migration rewrites go back with an undo, and are never rewritten twice", SLOW, async () => {
    const { session, sql, migrate, notes } = await shop(engine);
    const change = await migrate(2, "UPDATE notes SET title = title || '!'");
    expect(change.notes).toEqual([expect.stringContaining("rewrote 2 values of `title`")]);
    await sql("UPDATE notes SET title = 'second!' WHERE id = 2; INSERT INTO notes (title) VALUES ('three!')");
    await session.goBack("undo", change.id);
    expect(await notes()).toBe("one\nsecond!\nthree!");
    await sql("INSERT INTO notes (title) VALUES ('four')");
    await session.goBack("restore", change.id);
    expect(await notes()).toBe("one!\nsecond!\nthree!\nfour!");
    await session.goBack("restore", 2);
    expect(await notes()).toBe("one\nsecond!\nthree!\nfour");
  });

  test("a migration that is cut off leaves the rows as they were", SLOW, async () => {
    const { session, notes } = await shop(engine);
    const { databases } = session.workspace.app.copy;
    await session.reopen(async () => {
      const progress = await databases.progress();
      await new Promise((died) =>
        databases.transaction(progress, () => {
          const file = engine === "postgres" ? "cache/services/postgres/PG_VERSION" : "workspace/app.db";
          writeFileSync(join(session.folders.root, file), "half");
          return new Promise(died);
        }),
      );
    });
    expect(await notes()).toBe("one\ntwo");
  });
});

test("an app that uses PostgreSQL's default database is looked after too", SLOW, async () => {
  const client = sqlApp("postgres")["sql.js"].replace("DATABASE_URL", 'DATABASE_URL.replace(/\\w+$/, "postgres")');
  const { session, sql, migrate, notes } = await shop("postgres", { "sql.js": client });
  expect(await sql("SELECT current_database()")).toBe("postgres");
  const { id } = await migrate(2, "ALTER TABLE notes ADD tag text DEFAULT 'red'");
  expect((await session.goBack("undo", id)).notes).toEqual([expect.stringContaining("2 values of `tag`")]);
  expect(await notes()).toBe("one\ntwo");
});

test("no more rows are removed than were confirmed", SLOW, async () => {
  const { session, server, sql, migrate, notes } = await shop("sqlite");
  const outcome = migrate(2, "DELETE FROM notes", say("That is what was asked."));
  await expect.poll(() => session.events.find(({ type }) => type === "asked")).toBeDefined();
  await sql("INSERT INTO notes (title) VALUES ('three')");
  const { askId } = session.events.find(({ type }) => type === "asked");
  session.workspace.turns.onAnswer({ askId, text: "", isGranted: true });
  await outcome;
  expect([await notes(), server.state.data_loss]).toEqual(["one\ntwo\nthree", [{ table: "notes", count: 3 }]]);
});

test("a row that is saved while a change is tried is kept, though the change would remove it", SLOW, async () => {
  const { session, server, sql } = await shop("sqlite", { "migrations/1b.sql": "CREATE TABLE drafts (text text)" });
  const thinking = held(say("Done."));
  model.script(addFile("migrations/2.sql", "DROP TABLE drafts"), useTool("server_log"), thinking);
  const outcome = session.ask("Drop the drafts");
  await thinking.reached;
  await sql("INSERT INTO drafts VALUES ('mine')");
  thinking.release();
  expect((await outcome).notes).toEqual([expect.stringContaining("by now that would remove 1 row of `drafts`")]);
  expect([await sql("SELECT * FROM drafts"), server.state.data_loss]).toEqual([
    "mine",
    [{ table: "drafts", count: 1 }],
  ]);
  await session.workspace.changeData("migrate");
  expect([await sql("SELECT * FROM drafts"), server.state.data_loss]).toEqual([
    expect.stringContaining("Error"),
    undefined,
  ]);
});

test(
  "an edit to a migration that has run is a fault, and each draft of a new one starts from the copy",
  SLOW,
  async () => {
    const { session, notes } = await shop("sqlite");
    const EDIT = run("echo '; ALTER TABLE notes ADD tag text' >> migrations/1.sql");
    const MEND = run("sed -i '$d' migrations/1.sql; echo 'ALTER TABLE notes ADD tab text' > migrations/2.sql");
    model.script(
      EDIT,
      say("Done."),
      MEND,
      useTool("server_log"),
      addFile("migrations/2.sql", "ALTER TABLE notes ADD tag text DEFAULT 'new'"),
      say("Done."),
    );
    expect(await session.ask("Add tags")).toMatchObject({ kind: "changed", verdict: { repairs: 1 } });
    expect(model.calls[2].text).toContain("notes.tag exists");
    expect(toolOutputIn(model.calls[4])).toContain("server is running");
    expect(await notes()).toBe("one|new\ntwo|new");
  },
);

test("a server that drops a column as it starts never does so to the user's data unasked", SLOW, async () => {
  const { session, notes } = await shop("postgres");
  model.script(
    run(`sed -i '1a sql("ALTER TABLE notes DROP COLUMN title");' server.js`),
    say("Done."),
    run("sed -i 2d server.js"),
    say("Left it."),
  );
  expect((await session.ask("Tidy up")).kind).toBe("unchanged");
  expect(model.calls[2].text).toMatch(/removed rows or filled values.*title/);
  expect(await notes()).toBe("one\ntwo");
});

test("databases that format 2 left ahead of their version go back to it", SLOW, async () => {
  const { session, sql, migrate, notes } = await shop("sqlite");
  const { schema } = await session.workspace.app.copy.databases.progress();
  await sql("ALTER TABLE notes ADD tag text DEFAULT 'old'; INSERT INTO applied VALUES ('2.sql')");
  const state = { schema, isMigrated: true, isSeeded: true };
  const snapshots = [{ ...state, at: new Date().toISOString() }];
  await session.reopen(() =>
    writeFileSync(join(session.folders.state, "databases.json"), JSON.stringify({ ...state, snapshots })),
  );
  expect(await notes()).toBe("one\ntwo");
  await migrate(2, "ALTER TABLE notes ADD tag text");
  expect(await notes()).toBe("one|old\ntwo|old");
});
