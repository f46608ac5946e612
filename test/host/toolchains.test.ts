import { describe, expect, test } from "vitest";
import { analyseProject } from "../../sandbox-host/app/analyse.ts";
import { planLaunch } from "../../sandbox-host/app/plan.ts";
import { ProjectTree } from "../../sandbox-host/app/project-tree.ts";
import { expandVariables } from "../../sandbox-host/app/recipe/expand.ts";
import { variablesFor } from "../../sandbox-host/app/recipe/variables.ts";
import { namesIn } from "../../sandbox-host/app/services/names.ts";
import { pythonChanges } from "../../sandbox-host/check/changes/python-changes.ts";
import { DEFAULT_PROJECT_SETTINGS } from "../../worker/protocol/host/launch.ts";
import { projectOf } from "./in-place/project.ts";

const treeOf = (files) => ProjectTree.read(projectOf(files), null);
const planOf = async (files, settings = {}) =>
  planLaunch(await treeOf(files), { ...DEFAULT_PROJECT_SETTINGS, ...settings });
const manifest = (dependencies, scripts = {}, fields = {}) => JSON.stringify({ dependencies, scripts, ...fields });

const EXPRESS = manifest({ express: "4" }, { start: "node server.js" });
const vite = (folder) => ({
  [`${folder}/package.json`]: manifest({ vite: "8" }, { dev: "vite" }),
  [`${folder}/index.html`]: "",
});
const DJANGO = { "requirements.txt": "Django>=5\n", "manage.py": "import django" };

describe("runtimes", () => {
  test.each([
    [{ ".nvmrc": "\ufeffv20.11.1\r\n" }, ["node=20"]],
    [{ ".nvmrc": "# ours\nlts/hydrogen" }, ["node=18"]],
    [{ ".nvmrc": "lts/*" }, []],
    [{ ".node-version": "24.1.0" }, []],
    [{ ".tool-versions": "ruby 3.3.0\nnodejs 22.4.0" }, ["node=22"]],
    [{ "package.json": manifest({}, { start: "node a.js" }, { engines: { node: ">=14" } }) }, []],
    [{ "package.json": manifest({}, { start: "node a.js" }, { engines: { node: "^18 || ^20" } }) }, ["node=20"]],
    [{ "package.json": manifest({ "react-scripts": "3.4.1" }) }, ["node=16"]],
    [{ ".nvmrc": "18", "package.json": manifest({ vite: "^5.4.0" }, { dev: "vite" }) }, ["node=18"]],
    [{ ".nvmrc": "18", "package.json": manifest({ vite: "^8.0.0" }, { dev: "vite" }) }, []],
    [{ "package.json": manifest({ next: "15.0.0" }, { dev: "next" }, { engines: { node: "16.x" } }) }, []],
    [{ "package-lock.json": '{\n  "lockfileVersion": 1' }, ["node=20"]],
    [{ "bun.lock": "" }, ["bun=1"]],
    [{ "bun.lockb": "", "package-lock.json": "" }, []],
    [{ "package.json": manifest({}, { dev: "bun run web" }, { packageManager: "bun@1.2.20" }) }, ["bun=1.2.20"]],
    [{ "requirements.txt": "mkdocs" }, []],
  ])("a Node app with %j runs on %j", async (files, runtimes) => {
    expect((await planOf({ "package.json": EXPRESS, ...files })).runtimes).toEqual(runtimes);
  });

  test.each([
    [{}, "3.12"],
    [{ "runtime.txt": "python-3.10.4" }, "3.10"],
    [{ Dockerfile: "FROM python:3.11-slim" }, "3.11"],
    [{ "requirements.txt": "\ufffd\ufffdD\0j\0a\0n\0g\0o\0=\0=\x002\0.\x002\0\r\0\n\0" }, "3.9"],
    [{ "pyproject.toml": '[project]\nrequires-python = ">=3.13, <4"' }, "3.13"],
    [{ "pyproject.toml": '[tool.poetry.dependencies]\npython = "~3.10"' }, "3.10"],
  ])("a Python app with %j runs on %s", async (files, version) => {
    expect((await planOf({ ...DJANGO, ...files })).runtimes).toEqual([`python=${version}`, "uv"]);
  });

  test("the recipe's release wins, and an old Node is not given a flag that it lacks", async () => {
    const files = { "package.json": manifest({}, { start: "node --env-file=.env a.js" }), ".nvmrc": "22" };
    const recipe = { runtimes: ["node=20", "pgvector"], services: [], setup: [], processes: [] };
    expect(await planOf(files, { recipe })).toMatchObject({
      runtimes: ["node=20"],
      commands: { start: "node $([ ! -f .env ] || echo --env-file=.env) a.js" },
    });
  });
});

test.each([
  ["fastapi", { "app/main.py": "from app.db import x\napi = FastAPI()" }, "", "uvicorn app.main:api --port"],
  ["fastapi", { "src/main.py": "def create_app():" }, "src", "uvicorn main:create_app --factory"],
  [
    "flask",
    { "shop.py": "app = create_app()", "app/__init__.py": "def create_app():" },
    "",
    "FLASK_APP=shop:app flask",
  ],
  ["flask", { "app.py": 'app = Flask("a")\nif __name__ == "__main__":\n  app.run()' }, "", "python app.py"],
  [
    "-r requirements/web.txt",
    { "requirements/web.txt": "-r ../requirements.txt\nFlask", "a.py": "app = Flask()" },
    "",
    "flask run",
  ],
  ["django", { "site/manage.py": "import django" }, "site", "python manage.py runserver"],
])("%s with %j starts in %j as %s", async (name, files, root, start) => {
  expect(await planOf({ "requirements.txt": name, ...files })).toMatchObject({
    app: { root },
    installFolder: "",
    commands: { start: expect.stringContaining(start) },
  });
});

test.each([
  [
    "-r lint.txt",
    "-r requirements.txt -r requirements/live.txt -r requirements/base.txt -r requirements/dev.txt -r requirements/lint.txt",
    "requirements.txt",
  ],
  ["-r base.txt", "-r requirements/base.txt -r requirements/dev.txt", "requirements/base.txt"],
  [
    "ruff",
    "-r requirements.txt -r requirements/live.txt -r requirements/base.txt -r requirements/dev.txt",
    "requirements.txt",
  ],
])("with %j as the developers' list, the install reads %s", async (list, lists, manifest) => {
  const { manager } = await planOf({
    ...DJANGO,
    "requirements.txt": "-r requirements/live.txt",
    "requirements/live.txt": "-r base.txt\nuwsgi",
    "requirements/base.txt": "django",
    "requirements/dev.txt": list,
  });
  expect(manager).toMatchObject({ install: `uv pip install ${lists}`, manifest });
});

test.each([
  ['@click.command("seed")\n@with_appcontext\ndef fill():', "seed"],
  ["@app.cli.command()\ndef wipe():\n  pass\n@app.cli.command()\ndef seed_db():", "seed-db"],
])("Flask's command %j seeds the app", async (code, name) => {
  const { recipe } = await planOf({ "requirements.txt": "flask", "a.py": "app = Flask()", "shop/cli.py": code });
  expect(recipe.setup).toEqual([{ kind: "seed", folder: "", command: `FLASK_APP=a:app flask ${name}` }]);
});

describe("the right app", () => {
  const DOCS = { "docs/package.json": manifest({ astro: "5" }) };
  const api = (folder) => ({ [`${folder}/package.json`]: EXPRESS });

  test.each([
    ["Django beside its documentation", { ...DJANGO, ...DOCS }, "", []],
    ["Django with scripts to build", { ...DJANGO, "package.json": manifest({ vite: "8" }, { dev: "vite" }) }, "", []],
    ["Django behind a front end", { ...DJANGO, ...vite("frontend") }, "frontend", ["server"]],
    ["api/ beside client/", { ...api("api"), ...vite("client"), ...DOCS }, "client", ["api"]],
    ["api/ beside plain pages", { ...api("api"), "client/index.html": "" }, "client", ["api"]],
    ["a server above its client", { "package.json": EXPRESS, ...vite("client") }, "client", ["server"]],
  ])("%s", async (_name, files, root, processes) => {
    const { app, recipe, shortfall } = await planOf(files);
    expect([app.root, recipe.processes.map(({ name }) => name), shortfall]).toEqual([root, processes, undefined]);
  });

  test.each([
    [{ artisan: "", "package.json": manifest({ vite: "8" }, { dev: "vite" }) }, "a PHP server"],
    [{ "go.mod": "", ...DOCS }, "a Go server"],
    [{ "api/pom.xml": "" }, "a Java server in api/"],
  ])("with %j nothing else is passed off as %s", async (files, server) => {
    await expect(planOf(files)).rejects.toThrow(`This project's app is ${server},`);
  });

  test.each([
    [{ "api/go.mod": "", ...vite("web") }, "also has a Go server in api/"],
    [{ ...vite("web"), "web/vite.config.js": 'proxy: { "/api": "http://localhost:8080" }' }, "back end on port 8080"],
    [DOCS, "the documentation site"],
  ])("with %j the user is told that it %s", async (files, words) => {
    expect((await planOf(files)).shortfall).toContain(words);
  });

  test("each side's checks are found", async () => {
    const files = {
      ...DJANGO,
      ...vite("frontend"),
      "requirements-dev.txt": "pytest-django\nruff",
      "shop/tests.py": "",
    };
    expect(analyseProject(await treeOf(files), DEFAULT_PROJECT_SETTINGS).checks).toMatchObject([
      { name: "Lint (top folder)" },
      { name: "Tests (top folder)", command: "python -m pytest -q" },
    ]);
  });
});

test("Prisma 8 is given its own commands", async () => {
  const files = { "package.json": manifest({ next: "16", prisma: "^8.0.1" }), "prisma.config.ts": "" };
  const commands = async (more) => (await planOf({ ...files, ...more })).recipe.setup.map(({ command }) => command);
  expect(await commands({})).toEqual(["prisma contract emit", "prisma db update"]);
  expect(await commands({ "migrations/app/1/ops.json": "" })).toEqual(["prisma contract emit", "prisma db migrate"]);
});

describe("services", () => {
  test.each([
    ["django", []],
    ["django\npsycopg[binary]", ["postgres"]],
  ])("settings that fall back on SQLite get, with the packages %j, the services %j", async (list, services) => {
    const files = {
      ...DJANGO,
      "requirements.txt": list,
      "compose.yaml": "services: { db: { image: postgres } }",
      "shop/settings.py": '"ENGINE": "django.db.backends.sqlite3"',
    };
    expect((await planOf(files)).recipe.services).toEqual(services);
  });

  test("the one SQL database that the example chooses runs, with the names that the code gives", async () => {
    const files = {
      "package.json": manifest({ express: "4", pg: "8", mysql2: "3", nodemailer: "7" }, { start: "node a.js" }),
      ".env.example": "DB_DIALECT=mysql\nSMTP_HOST=smtp.example.com\nEMAIL_FROM=a@example.com",
      "db.js": 'require("mysql2").createPool({ host: process.env.DB_HOST, database: process.env.DB_NAME || "shop" })',
    };
    const tree = await treeOf(files);
    const { services } = (await planOf(files)).recipe;
    expect([services, namesIn(tree, "databases")]).toEqual([
      ["mysql", "mail"],
      ["app", "shop"],
    ]);
    const { given } = variablesFor({ tree, services, settings: { env: { SMTP_HOST: "smtp.example.com" } } }, "");
    expect(given).toMatchObject({ DB_HOST: "127.0.0.1", SMTP_HOST: "127.0.0.1", EMAIL_FROM: "a@example.com" });
    expect(given.DB_NAME).toBeUndefined();
  });
});

const MONGOOSE = manifest({ express: "4", mongoose: "8", nodemailer: "7" }, { start: "node a.js" });
test.each([
  [{ "package.json": MONGOOSE, "utils/makeToken.js": "sign(process.env.JWT_SECRET)" }, "JWT_SECRET", /^\w{64}$/],
  [{ "package.json": MONGOOSE, "server.js": "connect(process.env.DATABASE)" }, "DATABASE", /^mongodb:/],
  [{ "package.json": MONGOOSE, ".env.example": "DATABASE=shop" }, "DATABASE", /^shop$/],
  [{ "package.json": MONGOOSE, ".env.example": "EMAIL_USE_TLS=True" }, "EMAIL_USE_TLS", /^False$/],
  [{ "package.json": MONGOOSE, ".env.example": "SMTP_SECURE=1" }, "SMTP_SECURE", /^0$/],
  [{ ...DJANGO, "shop/settings/dev.py": "" }, "DJANGO_SETTINGS_MODULE", /^shop\.settings\.dev$/],
])("with %j the app's %s is %s", async (files, name, value) => {
  const { services } = (await planOf(files)).recipe;
  const sources = { tree: await treeOf(files), services, settings: { env: {}, secret_seed: "seed" } };
  expect(variablesFor(sources, "").given[name]).toMatch(value);
});

test("a page whose bundler reads only a .env file gets the example as one", async () => {
  const files = { "package.json": manifest({ "dotenv-webpack": "8" }, { dev: "webpack serve" }), ".env.example": "" };
  expect((await planOf(files)).recipe.setup).toEqual([
    { kind: "generate", folder: "", command: "cp .env.example .env" },
  ]);
});

test("an example's references are expanded, and none can go on for ever", () => {
  const file = {
    SITE: "\u0024{NAME:-Corner shop}",
    TITLE: "$SITE on $PORT",
    PRICE: "\\$5 or $ 6",
    A: "x$B",
    B: "y$A",
    KEY: "$SECRET",
  };
  expect(expandVariables(file, { PORT: "80", SECRET: "a$'$A" })).toEqual({
    SITE: "Corner shop",
    TITLE: "Corner shop on 80",
    PRICE: "$5 or $ 6",
    A: "x",
    B: "yx",
    KEY: "a$'$A",
  });
});

describe("a change to Python", () => {
  const BEFORE = `def show(user, id):
    """Shows one."""
    found = find(id)
    log(found)
    return render("Your order", found)
`;
  function changesTo(from, to) {
    const after = BEFORE.replace(from, to);
    const { points, ...facts } = pythonChanges("a.py", BEFORE, after);
    const lines = points.map(
      ({ start, handlesError }) => (handlesError ? "?" : "") + after.slice(start).split("\n")[0],
    );
    return { ...facts, lines };
  }

  test.each([
    ["Shows one.", "Shows it.", []],
    ["find(id)", "find(\n        id\n    )  # Fast", []],
    ["    log(found)\n", "", ["found = find(id)"]],
    ["    log(found)", "    if not found:\n        abort(404)\n    log(found)", ["if not found:", "?abort(404)"]],
    ["    log(found)", "    if not user:\n        abort(403)\n    log(found)", ["if not user:", "abort(403)"]],
    ["    log(found)", "    if user:\n        log(found)", ["if user:", "log(found)"]],
  ])("from %j to %j must run %j", (from, to, lines) => {
    expect(changesTo(from, to).lines).toEqual(lines);
  });

  test("of a text alone is one of words", () => {
    expect(changesTo("Your order", "Your basket")).toMatchObject({ isLogic: false, strings: ["Your basket"] });
    expect(changesTo("find(id)", "find(user)").isLogic).toBe(true);
  });
});
