import { manifest } from "../../../support/archives.ts";
import { inFolder } from "../../file-edits.ts";
import { ACCOUNT, addAColumn, SIGN_IN_FIELDS } from "./add-a-column.ts";

const migration = (steps) => `module.exports = {
  async up(db, { INTEGER, STRING }) {
    ${steps}
  },
};
`;

const SERVER = `require("dotenv").config({ quiet: true });
const express = require("express");
const { User, Ticket } = require("./models");

const app = express();
app.use(require("cors")({ origin: process.env.CLIENT_URL, credentials: true }), express.json());
app.use(require("cookie-session")({ secret: process.env.SESSION_SECRET }));
app.post("/api/login", async ({ body: { email, password }, session }, response) => {
  session.userId = (await User.findOne({ where: { email, password } }))?.id;
  response.sendStatus(session.userId ? 204 : 401);
});
app.get("/api/tickets", async ({ session }, response) => response.json(session.userId ? await Ticket.findAll() : null));
app.listen(process.env.PORT);
`;

const MODELS = `const { Sequelize, STRING } = require("sequelize");

const db = new Sequelize(require("../config/database").development);
exports.User = db.define("User", { email: STRING, password: STRING }, { timestamps: false });
exports.Ticket = db.define("Ticket", { title: STRING }, { timestamps: false });
`;

const DATABASE = `require("dotenv").config({ quiet: true });
const { DB_HOST: host, DB_USER: username, DB_PASSWORD: password, DB_NAME: database } = process.env;

exports.development = { dialect: "postgres", host, username, password, database, logging: false };
`;

const PAGE = `<!doctype html>
<html lang="en">
  <body>
    <h1>Help desk</h1>
    <form hidden>
      ${SIGN_IN_FIELDS}
    </form>
    <ul></ul>
    <script type="module" src="/src/main.js"></script>
  </body>
</html>
`;

const MAIN = `const api = (path, init) => fetch(import.meta.env.VITE_API_URL + path, { credentials: "include", ...init });
const form = document.querySelector("form");
const row = (ticket) => Object.assign(document.createElement("li"), { textContent: ticket.title });

async function show() {
  const tickets = await (await api("/tickets")).json();
  form.hidden = tickets !== null;
  document.querySelector("ul").replaceChildren(...(tickets ?? []).map(row));
}

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  const body = JSON.stringify(Object.fromEntries(new FormData(form)));
  await api("/login", { method: "POST", headers: { "content-type": "application/json" }, body });
  await show();
});
show();
`;

const ID = "id: { type: INTEGER, primaryKey: true, autoIncrement: true }";

const files = () => ({
  "package.json": manifest({
    workspaces: ["server", "client"],
    scripts: { dev: 'concurrently "npm run dev -w server" "npm run dev -w client"' },
    devDependencies: { concurrently: "10.1.0" },
  }),
  ".gitignore": "node_modules\n.env\n",
  ...inFolder("server", {
    "package.json": manifest({
      name: "server",
      scripts: { dev: "node --watch index.js" },
      dependencies: {
        cors: "2.8.6",
        dotenv: "18.0.10",
        express: "5.3.0",
        "cookie-session": "2.1.1",
        pg: "8.23.1",
        sequelize: "6.37.8",
      },
      devDependencies: { "sequelize-cli": "6.6.5" },
    }),
    ".env.example":
      "PORT=3001\nCLIENT_URL=http://localhost:5173\nSESSION_SECRET=\nDB_HOST=localhost\nDB_USER=desk\nDB_PASSWORD=\nDB_NAME=desk_dev\n",
    ".sequelizerc": 'module.exports = { config: "config/database.js" };\n',
    "config/database.js": DATABASE,
    "index.js": SERVER,
    "models/index.js": MODELS,
    "migrations/20260101-tables.js":
      migration(`await db.createTable("Users", { ${ID}, email: STRING, password: STRING });
    await db.createTable("Tickets", { ${ID}, title: STRING });`),
    "seeders/20260101-demo.js": migration(`await db.bulkInsert("Users", [${JSON.stringify(ACCOUNT)}]);
    await db.bulkInsert("Tickets", [{ title: "Printer jams" }]);`),
  }),
  ...inFolder("client", {
    "package.json": manifest({ name: "client", scripts: { dev: "vite" }, devDependencies: { vite: "8.4.6" } }),
    ".env.example": "VITE_API_URL=http://localhost:3001/api\n",
    "index.html": PAGE,
    "src/main.js": MAIN,
  }),
});

export const expressSequelize = (model) => ({
  name: "Express, Sequelize and Vite",
  manager: "npm",
  from: "git",
  detected: { package_manager: "npm", root: "client" },
  edit: { text: "Help desk", file: "client/index.html" },
  files,
  more: addAColumn(model, {
    files: {
      "server/migrations/20260201-owner.js": migration(
        'await db.addColumn("Tickets", "owner", { type: STRING, defaultValue: "Unassigned" });',
      ),
    },
    command: `sed -i 's/title: STRING/&, owner: STRING/' server/models/index.js
      sed -i 's/ticket.title/& + " (" + ticket.owner + ")"/' client/src/main.js`,
  }),
});
