import { manifest } from "./archives.ts";
import { htmlPage } from "./screens.ts";

const SQL = `const { execFileSync } = require("child_process");
module.exports = (text) => execFileSync("psql", ["-qAt", "-v", "ON_ERROR_STOP=1", process.env.DATABASE_URL + "?sslmode=require", "-c", text], { stdio: "pipe" }).toString().trim();`;

const MIGRATE = `const fs = require("fs");
const sql = require("./sql.js");
sql("CREATE TABLE IF NOT EXISTS applied (name text)");
for (const name of fs.readdirSync("migrations").filter((name) => !sql("SELECT name FROM applied").includes(name)))
  sql(fs.readFileSync("migrations/" + name, "utf8") + "; INSERT INTO applied VALUES ('" + name + "')");`;

const API = `const sql = require("./sql.js");
require("http").createServer(({ url, method, headers }, response) => {
  if (url !== "/private") response.setHeader("access-control-allow-origin", "http://localhost:3000");
  if (url === "/sign-in" && method === "GET") return response.writeHead(200, { "content-type": "text/html", "x-frame-options": "DENY" })
    .end('<form method="post" action="/sign-in"><button>Continue as Pat</button></form>');
  if (url === "/sign-in") return response.writeHead(302, { "set-cookie": "user=Pat; Path=/", location: "http://localhost:3000/" }).end();
  if (url === "/add") sql("INSERT INTO notes (title) VALUES ('Added')");
  response.end(url === "/me" ? headers.cookie ?? "nobody" : url === "/pid" ? "" + process.pid : sql("SELECT * FROM notes"));
}).listen(process.env.PORT, () => console.log("Listening"));`;

const PAGE = htmlPage(
  '<h1>Notes</h1><a href="http://localhost:4100/sign-in">Sign in</a><p id="me"></p><pre id="notes"></pre><button id="add">New note</button>',
  `<script>const call = (path, method) => fetch("http://localhost:4100" + path, { method }).then((answer) => answer.text());
  const show = (text) => (notes.textContent = text);
  call("/notes").then(show);
  call("/me").then((text) => (me.textContent = text));
  add.onclick = () => call("/add", "POST").then(show);</script>`,
);

/** A page and an API on two ports, with PostgreSQL. It talks to that through psql, so that nothing needs installing. */
export const WHOLE_APP = {
  "compose.yaml": "services:\n  db:\n    image: postgres:16\n",
  "api/package.json": manifest({ scripts: { "db:migrate": "node migrate.js", "db:seed": "node seed.js" } }),
  "api/.env.example": "PORT=4100\nDATABASE_URL=postgres://shop:shop@db:5432/shop\n",
  "api/sql.js": SQL,
  "api/migrate.js": MIGRATE,
  "api/seed.js": `require("./sql.js")("INSERT INTO notes VALUES ('Seeded')")`,
  "api/migrations/1.sql": "CREATE TABLE notes (title text)",
  "api/api.js": API,
  "web/index.html": PAGE,
  "web/package.json": manifest({ scripts: { start: "node server.js" } }),
  "web/server.js": `require("http").createServer((_, response) => response.setHeader("content-type", "text/html").end(require("fs").readFileSync("index.html"))).listen(process.env.PORT);`,
};

export const WHOLE_APP_SETTINGS = {
  root: "web",
  recipe: {
    services: ["postgres"],
    setup: [
      { kind: "migrate", folder: "api", command: "node migrate.js" },
      { kind: "seed", folder: "api", command: "node seed.js" },
    ],
    processes: [{ name: "api", folder: "api", command: "node api.js", listens: true }],
  },
};
