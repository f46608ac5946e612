import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { planTextEdit } from "../../sandbox-host/rule-edits/plan.ts";
import { noIsolation } from "../../sandbox-host/sandbox/sandbox.ts";
import { appSourceAmong } from "../../sandbox-host/source/app-source.ts";
import { guessRole } from "../../sandbox-host/source/file-roles.ts";
import { Files } from "../../sandbox-host/source/files.ts";
import { Git, INITIALISE } from "../../sandbox-host/source/git.ts";
import { referencesTo } from "../../sandbox-host/source/references.ts";

const folder = await mkdtemp(join(tmpdir(), "reshape-test-"));
const git = new Git(noIsolation(folder), { host: join(folder, "history") }, { host: folder });
const empty = new Files(git, await git.hash(`${INITIALISE}\ngit write-tree`));
afterAll(() => git.close().then(() => rm(folder, { recursive: true })));

const filesOf = async (texts) =>
  new Files(git, await empty.with(Object.entries(texts).map(([path, content]) => ({ path, content }))));

test.for([
  "src/AgentsPage.js",
  "src/LicenseForm.js",
  "src/ReadmeViewer.tsx",
  "server/routes/licenses.js",
  "src/routes/tests/page.js",
  "apps/web/app/build/page.tsx",
  "src/content/README.md",
  "exams/tests/views.py",
  "site.config.ts",
  "src/site-config.ts",
  "config/locales/fr.yml",
])("%s is taken for the app's source", (path) => expect(guessRole(path)).toBeUndefined());

test.for(
  Object.entries({
    test: ["src/App.test.tsx", "e2e/home.ts", "app/cart/__tests__/sum.js", "tests/test_views.py"],
    document: ["README.md", "packages/ui/README.md", "LICENSE"],
    tooling: ["package.json", "pnpm-lock.yaml", "tsconfig.app.json", "src/types.d.ts", ".github/workflows/ci.yml"],
    settings: ["vite.config.ts", "karma.conf.js"],
    built: ["dist/index.html", "app/dist/index.html", "public/lib.min.js"],
    vendored: ["node_modules/a/index.js"],
  }),
)("what nothing refers to is taken for %s", ([role, paths]) => {
  expect(paths.map(guessRole)).toEqual(paths.map(() => role));
});

test.for([
  ["src/billing.spec.js", 'import { plans } from "./billing.spec";', true],
  ["src/billing.spec.ts", 'export * from "@/billing.spec.js";', true],
  ["src/tests/[id]+(a).js", 'const Page = lazy(() => import("./tests/[id]+(a)"));', true],
  ["src/tests/index.js", "require('./tests')", true],
  ["src/tests/quiz.js", 'import.meta.glob("./tests/*.{js,ts}")', true],
  ["src/tests/quiz.js", 'require("./tests/" + name)', true],
  ["src/.server/db.ts", 'import { db } from "~/.server/db";', true],
  ["README.md", 'import text from "../README.md?raw";', true],
  ["README.md", 'readFileSync(join(__dirname, "..", "README.md"))', true],
  ["public/CHANGELOG.md", 'fetch("/CHANGELOG.md")', true],
  ["tests/maths.json", 'readdirSync(join(root, "tests"))', true],
  ["tests/index.html", "page = `<a href=/tests>Tests</a>`", true],
  ["test/index.js", 'import "node:test"; if (mode === "test") run();', false],
  ["README.md", '// See "README.md".\nopen("https://example.test/README.md");', false],
  ["api/orders.test.js", 'fetch("/api/" + name); serve(join(__dirname, ".."));', false],
  ["src/parts/a.test.js", 'import { a } from "./parts/";', false],
  ["test/utils.js", 'import "./utils";', false],
])("%s, beside source that says %s, counts: %s", async ([path, code, counts]) => {
  const files = await filesOf({ "src/main.js": code, "src/utils.js": "", [path]: "" });
  expect(await appSourceAmong(files, [path])).toEqual(counts ? [path] : []);
});

test("what counts passes that on, and tests and their settings do not", async () => {
  const texts = {
    "index.html": '<script src="tests/quiz.js"></script><a href="index.html">Home</a>',
    "tests/quiz.js": 'import "./marks.js";',
    "tests/marks.js": 'import "./quiz.js";',
    "tests/quiz.test.js": 'import "./helper.js";',
    "tests/helper.js": "",
    "tests/setup.js": "",
    "tests/api.js": "",
    "dist/index.html": "",
    "vite.config.js": 'import "./tests/api.js"; export default { test: { setupFiles: "./tests/setup.js" } };',
  };
  const files = await filesOf(texts);
  expect(await appSourceAmong(files, ["tests/marks.js"])).toEqual(["tests/marks.js"]);
  expect(await appSourceAmong(files, Object.keys(texts))).toEqual([
    "index.html",
    "tests/quiz.js",
    "tests/marks.js",
    "tests/api.js",
  ]);
  const isLoaded = (path) => path === "tests/quiz.test.js";
  expect(await appSourceAmong(files, ["tests/helper.js"], isLoaded)).toEqual(["tests/helper.js"]);
});

test("a file that was moved or converted is not missed, and one that is gone is", async () => {
  const main = 'import "./cart.js"; import "./menu"; show("/logo.png");';
  const files = await filesOf({ "src/main.ts": main, "src/cart.ts": "", "public/logo.png": "" });
  const references = await referencesTo(files, ["src/cart.js", "src/menu.js", "src/logo.png"]);
  expect(references.map(({ to }) => to)).toEqual(["src/menu.js"]);
});

test("a direct edit finds a README that a page renders, and no other document or test", async () => {
  const files = await filesOf({
    "src/Help.jsx": 'import text from "../README.md?raw";',
    "README.md": "# Getting started",
    "server/README.md": "# Getting started",
    "src/Help.test.jsx": "render(<h1>Getting started</h1>);",
  });
  expect((await planTextEdit(files, { from: "Getting started", to: "First steps" })).writes).toEqual([
    { path: "README.md", content: "# First steps" },
  ]);
});
