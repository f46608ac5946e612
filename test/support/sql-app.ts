import { manifest } from "./archives.ts";

export const ENGINES = ["sqlite", "postgres"];

const CLIENTS = {
  postgres: `module.exports = (text) => require("child_process")
    .execFileSync("psql", ["-qAt", "-v", "ON_ERROR_STOP=1", process.env.DATABASE_URL, "-c", text], { stdio: "pipe" }).toString().trim();`,
  sqlite: `const db = new (require("node:sqlite").DatabaseSync)("app.db", { timeout: 5000 });
    module.exports = (text) => /^SELECT/.test(text)
      ? db.prepare(text).all().map((row) => Object.values(row).join("|")).join("\\n")
      : db.exec(text) ?? "";`,
};
const KEYS = { postgres: "serial PRIMARY KEY", sqlite: "integer PRIMARY KEY AUTOINCREMENT" };

/** Like Knex, it refuses a database that has run a migration which it lacks. */
const MIGRATE = `const fs = require("fs");
const sql = require("./sql.js");
sql("CREATE TABLE IF NOT EXISTS applied (name text)");
const [applied, names] = [sql("SELECT name FROM applied").split("\\n").filter(Boolean), fs.readdirSync("migrations")];
if (applied.some((name) => !names.includes(name))) throw new Error("The migration directory is corrupt");
for (const name of names.filter((name) => !applied.includes(name)))
  sql(fs.readFileSync("migrations/" + name, "utf8") + "; INSERT INTO applied VALUES ('" + name + "')");`;

/** `/sql?<statement>` answers with its rows, one on each line. Nothing needs installing. */
export const sqlApp = (engine, more = {}) => ({
  "package.json": manifest({ scripts: { start: "node server.js", migrate: "node migrate.js" } }),
  ...(engine === "postgres" && { ".env.example": "DATABASE_URL=postgres://db/shop\n" }),
  "sql.js": CLIENTS[engine],
  "migrate.js": MIGRATE,
  "migrations/1.sql": `CREATE TABLE notes (id ${KEYS[engine]}, title text NOT NULL)\n`,
  "server.js": `const sql = require("./sql.js");
require("http").createServer(({ url }, response) => {
  response.setHeader("content-type", "text/html");
  try {
    response.end(url.startsWith("/sql?") ? sql(decodeURIComponent(url.slice(5))) : "<h1>Notes</h1>");
  } catch (error) {
    response.end(String(error));
  }
}).listen(4567);
`,
  ...more,
});
