import { manifest } from "../../support/archives.ts";
import { ACCOUNT, SIGN_IN_PAGE } from "./shared.ts";

/** `connect` must define `tickets()`, which gives the rows. */
const server = (connect) => `const express = require("express");
${connect}
const app = express().use(express.urlencoded());
app.get("/login", (_, response) => response.send(${JSON.stringify(SIGN_IN_PAGE)}));
app.post("/login", ({ body }, response) =>
  response.cookie("user", body.password === "${ACCOUNT.password}" ? "pat" : "").redirect("/"));
app.get("/", async ({ headers }, response) => {
  if (!headers.cookie?.includes("user=pat")) return response.redirect("/login");
  const lines = (await tickets()).map((ticket) => ticket.title);
  response.send('<!doctype html><html lang="en"><title>Desk</title><h1>Open tickets</h1><p>' + lines);
});
app.listen(process.env.PORT);
`;
const SHOW_OWNER = ["server.js", "=> ticket.title", '=> ticket.title + " (" + ticket.owner + ")"'];

const knexApp = (knexfile, first, dependencies, fields = {}) => ({
  files: {
    "package.json": manifest({
      scripts: { start: "node server.js" },
      dependencies: { express: "5.1.0", knex: "3.1.0", ...dependencies },
      ...fields,
    }),
    "knexfile.js": `module.exports = ${knexfile};`,
    "migrations/1.js": `exports.up = async (db) => {
  await db.schema.createTable("tickets", (table) => { table.increments(); table.text("title"); });
  await db("tickets").insert({ title: "Printer jams" });
  ${first}
};
exports.down = async () => {};`,
    "server.js": server('const db = require("knex")(require("./knexfile.js"));\nconst tickets = () => db("tickets");'),
  },
  edits: [SHOW_OWNER],
  added: {
    "migrations/2.js": `exports.up = (db) => db.schema.table("tickets", (table) => table.string("owner").defaultTo("Unassigned"));
exports.down = async () => {};`,
  },
});

/** Its database's name, user and password stand in its code alone. */
export const mysqlOnNode20 = {
  name: "Express and MySQL, on Node 20",
  runtimes: ["node=20"],
  ...knexApp(
    '{ client: "mysql2", connection: { host: "localhost", user: "desk", password: "dummy", database: "helpdesk" } }',
    'if (!process.version.startsWith("v20.")) throw new Error(process.version);',
    { mysql2: "3.15.1" },
    { engines: { node: "20.x" } },
  ),
};

const withExtensions = knexApp(
  '{ client: "pg", connection: process.env.DATABASE_URL }',
  "await db.raw(\"CREATE EXTENSION vector; CREATE EXTENSION postgis; ALTER TABLE tickets ADD meaning vector(2) DEFAULT '[1,2]', ADD place geometry DEFAULT ST_Point(1, 2)\");",
  { pg: "8.23.1" },
  { packageManager: "bun@1.2.20", scripts: { start: "bun server.js" } },
);

export const extensionsOnBun = {
  name: "pgvector and PostGIS, on Bun",
  runtimes: ["bun=1.2.20"],
  ...withExtensions,
  files: {
    ...withExtensions.files,
    "compose.yaml": "services:\n  one: { image: pgvector/pgvector }\n  other: { image: postgis/postgis }\n",
  },
  notCounted: "server.js",
};

export const mongo = {
  name: "Express and MongoDB",
  runtimes: [],
  files: {
    "package.json": manifest({
      scripts: { start: "node server.js", seed: "node seed.js" },
      dependencies: { express: "5.1.0", mongoose: "8.19.0" },
    }),
    "db.js": `const mongoose = require("mongoose");
mongoose.connect(process.env.MONGO_URL);
module.exports = mongoose.model("Ticket", { title: String });`,
    "seed.js": 'require("./db.js").create({ title: "Printer jams" }).then(() => process.exit());',
    "server.js": server('const Ticket = require("./db.js");\nconst tickets = () => Ticket.find();'),
  },
  edits: [["db.js", "String }", 'String, owner: { type: String, default: "Unassigned" } }'], SHOW_OWNER],
  hasNoColumns: true,
};

export const go = {
  name: "Go and PostgreSQL, by a recipe",
  runtimes: ["go=1.25"],
  settings: {
    start_command: "go run .",
    recipe: {
      runtimes: ["go=1.25"],
      services: ["postgres"],
      setup: [
        { kind: "generate", folder: "", command: "go mod download" },
        { kind: "migrate", folder: "", command: 'cat migrations/*.sql | psql --quiet "$DATABASE_URL"' },
      ],
      processes: [],
    },
  },
  files: {
    "go.mod": "module desk\n\ngo 1.25\n\nrequire github.com/lib/pq v1.10.9\n",
    "go.sum": `github.com/lib/pq v1.10.9 h1:YXG7RB+JIjhP29X+OtkiDnYaXQwpS4JEWq7dtCCRUEw=
github.com/lib/pq v1.10.9/go.mod h1:AlVN5x4E4T544tWzH6hKfbfQvm3HdbOxrmggDNAPY9o=
`,
    "migrations/1.sql": `CREATE TABLE IF NOT EXISTS tickets (id int PRIMARY KEY, title text);
INSERT INTO tickets VALUES (1, 'Printer jams') ON CONFLICT DO NOTHING;
`,
    "main.go": `package main

import (
	"database/sql"
	"fmt"
	"net/http"
	"os"

	_ "github.com/lib/pq"
)

func main() {
	db, _ := sql.Open("postgres", os.Getenv("DATABASE_URL"))
	http.HandleFunc("/login", func(w http.ResponseWriter, r *http.Request) {
		if r.FormValue("password") != "${ACCOUNT.password}" {
			fmt.Fprint(w, \`${SIGN_IN_PAGE}\`)
			return
		}
		http.SetCookie(w, &http.Cookie{Name: "user", Value: "pat"})
		http.Redirect(w, r, "/", http.StatusSeeOther)
	})
	http.HandleFunc("/{$}", func(w http.ResponseWriter, r *http.Request) {
		if _, err := r.Cookie("user"); err != nil {
			http.Redirect(w, r, "/login", http.StatusSeeOther)
			return
		}
		var line string
		db.QueryRow("SELECT title FROM tickets").Scan(&line)
		fmt.Fprint(w, \`<!doctype html><html lang="en"><title>Desk</title><h1>Open tickets</h1><p>\`, line)
	})
	http.ListenAndServe(":"+os.Getenv("PORT"), nil)
}
`,
  },
  edits: [["main.go", "SELECT title", "SELECT title || ' (' || owner || ')'"]],
  added: { "migrations/2.sql": "ALTER TABLE tickets ADD IF NOT EXISTS owner text DEFAULT 'Unassigned';" },
  notCounted: "main.go",
};
