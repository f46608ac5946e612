import { describe, expect, test } from "vitest";
import { ownsDatabase } from "../../sandbox-host/app/parts.ts";
import { planLaunch } from "../../sandbox-host/app/plan.ts";
import { ProjectTree } from "../../sandbox-host/app/project-tree.ts";
import { variablesFor } from "../../sandbox-host/app/recipe/variables.ts";
import { effectOf } from "../../sandbox-host/app/refresh.ts";
import { redirectWithin, routeOf } from "../../sandbox-host/http/app-ports.ts";
import { missingVariables } from "../../worker/protocol/common/missing-variables.ts";
import { DEFAULT_PROJECT_SETTINGS } from "../../worker/protocol/host/launch.ts";
import { projectOf } from "./in-place/project.ts";

const using = (packages, scripts = {}, fields = {}) =>
  JSON.stringify({ dependencies: Object.fromEntries(packages.map((name) => [name, "1"])), scripts, ...fields });

async function planOf(files, given = {}) {
  const settings = { ...DEFAULT_PROJECT_SETTINGS, env: {}, secret_seed: "seed", ...given };
  const tree = await ProjectTree.read(projectOf(files), settings.root);
  const plan = planLaunch(tree, settings);
  const variables = (folder = "") => variablesFor({ tree, settings, services: plan.recipe.services }, folder);
  return { ...plan, settings, variables };
}

const WORKSPACE = {
  "package.json": using(["concurrently"], { dev: 'concurrently "npm:api" "npm:web"' }, { workspaces: ["api", "web"] }),
  "api/package.json": using(["express", "sequelize-cli", "pg"], { dev: "nodemon index.js" }),
  "api/migrations/1.js": "",
  "api/seeders/1.js": "",
  "web/package.json": using(["vite", "react"], { dev: "vite" }),
  "web/index.html": "",
};

describe("the recipe", () => {
  test("of a workspace with a back end and a front end is one app, unless the owner has named a folder", async () => {
    expect(await planOf(WORKSPACE)).toMatchObject({
      app: { root: "web" },
      furtherInstalls: [],
      recipe: {
        services: ["postgres"],
        setup: [
          { kind: "migrate", folder: "api", command: "sequelize-cli db:migrate" },
          { kind: "seed", folder: "api", command: "sequelize-cli db:seed:all" },
        ],
        processes: [{ name: "api", folder: "api", command: "nodemon index.js" }],
      },
    });
    expect((await planOf(WORKSPACE, { root: "web" })).recipe).toEqual({ services: [], setup: [], processes: [] });
  });

  test("of a back end at the top, with a client below it, installs both", async () => {
    const scripts = { server: "nodemon server", dev: 'concurrently "npm run server" "npm run client"' };
    expect(
      await planOf({ "package.json": using(["express"], scripts), "client/package.json": using(["react-scripts"]) }),
    ).toMatchObject({
      installFolder: "client",
      furtherInstalls: [{ folder: "" }],
      recipe: { processes: [{ name: "server", command: "nodemon server" }] },
    });
  });

  test.each([
    [
      {
        "package.json": using(["next", "drizzle-kit"]),
        "drizzle.config.ts": "",
        "drizzle/meta/_journal.json": '{"entries":[]}',
        "compose.yaml": "x-db: &db { image: postgres:16 }\nservices:\n  db:\n    <<: *db\n#   image: redis",
      },
      { services: ["postgres"], setup: [{ command: "drizzle-kit push --force" }] },
    ],
    [
      {
        "package.json": using(["@react-router/dev", "prisma", "ioredis"], {}, { prisma: { seed: "tsx seed.ts" } }),
        "prisma/schema.prisma": 'provider = "sqlite"',
        "prisma/migrations/1/migration.sql": "",
      },
      {
        services: ["redis"],
        setup: ["prisma generate", "prisma migrate deploy", "tsx seed.ts"].map((command) => ({ command })),
      },
    ],
    [
      {
        "package.json": using(["next", "drizzle-kit"], { "db:push": "dotenv drizzle-kit push:pg" }),
        "drizzle.config.ts": "",
      },
      { setup: [{ command: "drizzle-kit push:pg" }] },
    ],
    [
      { "package.json": using(["next", "drizzle-kit"]), "drizzle.config.ts": "", "db/0000_first.sql": "" },
      { setup: [{ command: "drizzle-kit migrate" }] },
    ],
    [
      { Procfile: "web: python3 app.py\nworker: python3 jobs.py\nrelease: python3 migrate.py", "app.py": "" },
      { setup: [{ kind: "migrate" }], processes: [{ name: "worker", listens: false }] },
    ],
  ])("comes from %j", async (files, recipe) => {
    expect((await planOf(files)).recipe).toMatchObject(recipe);
  });
});

test.each([
  [["next", "better-sqlite3"], {}, true],
  [["next", "better-sqlite3"], { pnpm: { onlyBuiltDependencies: [] } }, false],
  [["next"], {}, false],
])("pnpm, with %j and %j, is told to build packages: %s", async (packages, fields, builds) => {
  const { commands } = await planOf({ "package.json": using(packages, {}, fields), "pnpm-workspace.yaml": "" });
  expect(commands.install.includes("allow-all-builds")).toBe(builds);
});

describe("variables", () => {
  const example = `DATABASE_URL=postgresql://***\nDB_HOST=db\nDB_PASSWORD=\nTEST_DB_NAME=t\nJWT_SECRET=change-me\nGITHUB_CLIENT_SECRET=\nPORT=4000\nAPI_URL=http://localhost:\${PORT}\nTHEME=light\nSHOP=a`;
  const files = { ...WORKSPACE, "api/.env.example": example, "api/.env": "THEME=dark" };

  test("come from the example, a generator, the owner and our services, and leave the app's own file be", async () => {
    const { variables } = await planOf(files, { env: { SHOP: "b" } });
    expect(variables("api").given).toEqual({
      ...{
        DATABASE_URL: "postgresql://postgres:postgres@127.0.0.1:5432/app",
        DB_HOST: "127.0.0.1",
        DB_PASSWORD: "postgres",
      },
      ...{ TEST_DB_NAME: "t", PORT: "4000", API_URL: "http://localhost:4000", SHOP: "b" },
      JWT_SECRET: expect.stringMatching(/^\w{64}$/),
    });
    expect(variables("web").given.PORT).toBeUndefined();
  });

  test.each([
    [{ DATABASE_URL: "postgres://u:p@db.company.example/app" }, [], false],
    [{ DB_HOST: "10.0.0.5" }, [], false],
    [{ TURSO_URL: "libsql://shop.turso.example" }, [], false],
    [{ DATABASE_URL: "postgres://u:p@localhost:5432/app" }, ["localhost:5432"], false],
    [{ DATABASE_URL: "postgres://u:p@localhost:5433/app" }, ["localhost:5433"], false],
    [{ DATABASE_URL: "postgres://u:p@localhost:5432/app" }, ["localhost:9000"], true],
  ])("with %j and the operator's %j, migrations may run: %s", async (env, egressAllow, mayRun) => {
    const plan = await planOf(files, { env });
    const scene = { host: { isolation: { isolated: true }, egressAllow }, settings: plan.settings };
    expect(ownsDatabase(scene, plan, () => env)).toBe(mayRun);
  });

  test.each([
    [
      'if (!process.env.STRIPE_KEY) throw new Error("STRIPE_KEY is required");\nError: SHOP_NAME is required',
      ["SHOP_NAME"],
    ],
    ["Error: STRIPE_KEY is required", []],
    ["SENTRY_DSN is not set\nTypeError: Cannot read properties of undefined (reading 'a')", []],
    ["Warning: SENTRY_DSN is missing", []],
    ["Error: Missing variables: SHOP_NAME, MAPS_KEY", ["SHOP_NAME", "MAPS_KEY"]],
    [
      "Invalid env provided.\nThe following are missing:\n- API_URL: Required\n- APP_NAME: Required",
      ["API_URL", "APP_NAME"],
    ],
    [
      "Invalid environment variables: {\n  AUTH_URL: [ 'Required' ]\n}\nError: Invalid environment variables",
      ["AUTH_URL"],
    ],
    ["ReferenceError: MAX_ROWS is not defined", []],
  ])("%j asks for %j", (log, names) => {
    expect(missingVariables(log.split("\n"), ["STRIPE_KEY"])).toEqual(names);
  });
});

test.each([
  [["api/routes.js"], { parts: ["api"], restartsAll: false }],
  [["web/src/App.jsx"], { parts: [], restartsAll: false }],
  [["shared/money.js"], { parts: ["api"], restartsAll: false }],
  [["api/routes/licenses.js"], { parts: ["api"] }],
  [["api/README.md"], { parts: ["api"] }],
  [["web/src/tax.js"], { parts: ["api"], restartsAll: false }],
  [["web/src/orders.jsx"], { parts: [] }],
  [["api/example.env"], { restartsAll: true }],
])("a change to %j has the effect %j", async (paths, effect) => {
  const app = {
    root: "web",
    refresh: "hot",
    restartsPartsAlone: true,
    processes: [{ name: "api", folder: "api" }],
  };
  const files = projectOf({
    "api/routes.js": 'import "../web/src/price.js"; app.get("/orders");',
    "web/src/price.js": 'import "./tax";',
    "web/src/tax.js": "",
    "web/src/orders.jsx": "",
  });
  expect(await effectOf(paths, app, files)).toMatchObject(effect);
});

describe("other ports", () => {
  const signIn = "http://preview/login?__reshape_port=4000";

  test.each([
    ["/a?b=1&__reshape_port=3001", undefined, { port: 3001, from: 5173, path: "/a?b=1", sendOnTo: undefined }],
    ["/style.css", signIn, { sendOnTo: "/style.css?__reshape_port=4000" }],
    ["/home?__reshape_port=0", signIn, { port: 5173, from: 4000, path: "/home" }],
  ])("%s from %s", (url, referer, route) => {
    expect(routeOf({ url, headers: { referer } }, 5173)).toMatchObject(route);
  });

  test.each([
    ["http://localhost:5173//a", 5173, "/a"],
    ["http://localhost:4000/login?to=1#top", 5173, "/login?to=1&__reshape_port=4000#top"],
    ["/next", 4000, "/next?__reshape_port=4000"],
    ["http://127.0.0.1:5173/home", 4000, "/home?__reshape_port=0"],
    ["https://id.example/", 4000, "https://id.example/"],
  ])("a redirect to %s from port %i leads to %s", (location, port, expected) => {
    expect(redirectWithin(location, { port, from: port }, 5173)).toBe(expected);
  });
});

test.each([
  ["@tanstack/react-start", ["postgres"]],
  ["vike", ["postgres"]],
  ["react", []],
])("a Vite app with %s gets the services %j", async (name, services) => {
  const files = { "package.json": using(["vite", name, "postgres"], { dev: "vite dev" }), "index.html": "" };
  expect((await planOf(files)).recipe.services).toEqual(services);
});
