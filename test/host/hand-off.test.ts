// @module-tag slow
import { afterAll, afterEach, beforeAll, expect, onTestFinished, test } from "vitest";
import { register } from "../support/api-user.ts";
import { manifest } from "../support/archives.ts";
import { TOKENS } from "../support/github-api.ts";
import { startGitHub } from "../support/github-service.ts";
import { addTest, run, say, startModelService } from "../support/model-service.ts";
import { startNpmRegistry } from "../support/npm-registry.ts";
import { startProduct } from "../support/product.ts";

const [model, { git, api, apiUrl }, registry] = await Promise.all([
  startModelService(),
  startGitHub(),
  startNpmRegistry(),
]);
let product: Awaited<ReturnType<typeof startProduct>>;
let user: Awaited<ReturnType<typeof register>>;

beforeAll(async () => {
  product = await startProduct({
    GIT_ALLOW: `127.0.0.1:${git.port}`,
    GITHUB_API_URL: apiUrl,
    MODEL_BASE_URL: model.url,
    npm_config_registry: registry.url,
  });
  user = await register(product, "connected");
  await user.connectKey(model.key);
  await user.call("PUT", "/github/token", { token: TOKENS.full });
});

afterEach(() => expect(api.faults).toEqual([]));

afterAll(async () => {
  await product?.dispose();
  await Promise.all([model.close(), git.close(), registry.close()]);
});

const page = (...texts) => `<!doctype html>\n${texts.map((text) => `<p>${text}</p>\n`).join("")}`;

/** Imports a new repository, whose first commit has these files. */
async function projectOf(files, message?) {
  const name = `team/app-${api.repositories.size}`;
  await git.commit(name, files, "trunk", message);
  api.addRepository(name);
  const session = await user.starterSession();
  await session.import({ git_url: `${git.url}/${name}` });
  onTestFinished(() => user.call("DELETE", `/sessions/${session.id}`));
  const pull = () => api.pullsOf(name).at(-1);
  const call = (method, path, body?) => user.call(method, `/sessions/${session.id}${path}`, body);
  return {
    name,
    session,
    pull,
    call,
    log: async (format = "%s") => git.run(name, "log", "--reverse", `--format=${format}`, `trunk..${pull().head}`),
    onBranch: (path) => git.run(name, "show", `${pull().head}:${path}`),
    async codex(request, command, answer, ...tests) {
      model.script(run(command), ...tests, say(answer));
      const reply = await session.ask(request);
      expect(reply.result.kind, reply.content).toBe("changed");
      return reply;
    },
  };
}

test("a feature and its correction are one commit with a body, in the repository's convention", async () => {
  const guide = "## Branches and commits\n\nName a branch `feature/<topic>`. We use Conventional Commits.\n";
  const { session, codex, pull, log } = await projectOf({
    "index.html": page("Shop", "Offers"),
    "CONTRIBUTING.md": guide,
  });
  const first = await codex("Do it", "echo '<p>Footer</p>' >> index.html", "There is a footer.\n\nTitle: Add a footer");
  expect(first.content).toBe("There is a footer.");
  const trailers = `Title: Add a footer with the year\nCorrects: ${first.result.version_id}`;
  await codex("still wrong", "sed -i 's/Footer/Footer 2027/' index.html", `It shows the year.\n${trailers}`);
  await session.ask('Change "Shop" to "Store"');
  await session.toGitHub();
  expect(pull().head).toBe("feature/add-a-footer-with-the-year");
  expect((await log("%s|%b")).split("\n").filter(Boolean)).toEqual([
    "feat: add a footer with the year|There is a footer.",
    "It shows the year.",
    expect.stringMatching(/^feat: change “Shop” to “Store”\|Changed/),
  ]);

  expect((await session.act(`versions/${first.result.version_id}/undo`)).result.kind).toBe("changed");
  expect((await session.preview("/")).text).not.toContain("Footer");
  await session.toGitHub();
  expect(await log()).toMatch(/\nrevert: “Add a footer with the year”$/);
});

test("a choice is tried in the twin, and is not sent if it needs what is held back", async () => {
  const files = { "index.html": `${page("Shop")}<script src="a.js"></script>\n<script src="b.js"></script>\n` };
  const { session, codex, call, pull, onBranch, log } = await projectOf({ ...files, "a.js": "", "b.js": "" });
  const idOf = async (...change) => (await codex("Please", ...change)).result.version_id;
  const helper = await idOf("echo 'const greet = () => document.title = 1' > a.js", "Done.\nTitle: Add a helper");
  const greeting = await idOf("echo 'greet()' > b.js", "Done.\nTitle: Greet visitors");
  await session.ask('Change "Shop" to "Store"');

  expect(await session.toGitHub({ changes: [greeting] })).toMatchObject({
    status: "failed",
    detail: expect.stringContaining("do not work without the others"),
    output: expect.stringContaining("greet is not defined"),
  });
  expect([pull(), (await session.preview("/a.js")).text]).toEqual([undefined, expect.stringContaining("greet")]);

  expect((await session.toGitHub({ changes: [helper, greeting] })).notes.join()).toContain("One change is held back");
  expect([await log(), await onBranch("index.html")]).toEqual([
    "Add a helper\nGreet visitors",
    expect.stringContaining("Shop"),
  ]);
  expect(pull().body).toMatch(/also run without them. The app started. No new fault showed on \//);
  const { changes } = await call("GET", "/pull-request/draft");
  await session.toGitHub({ changes: changes.map(({ id }) => id) });
  expect(await log()).toBe("Add a helper\nGreet visitors\nChange “Shop” to “Store”");
});

test("an engineer's push shows and comes in, and Codex resolves it where both changed the next line", async () => {
  const { name, session, call, pull, onBranch } = await projectOf({ "index.html": page("One", "Two") });
  const newCommits = async () => (await call("POST", "/pull-request/refresh")).pull_request.new_commits;
  await session.ask('Change "One" to "Uno"');
  await session.toGitHub();
  const theirs = await git.commit(name, { "index.html": page("Uno", "Dos") }, pull().head, "Translate the rest");
  expect(await newCommits()).toEqual([{ sha: theirs, name: "Test", subject: "Translate the rest" }]);

  await session.ask('Change "Uno" to "Eins"');
  expect(await session.toGitHub()).toMatchObject({ status: "failed", needs_update: true });
  const [{ content, intent }] = (await session.act("update", {})).actions;
  model.script(run(`printf '${page("Eins", "Dos")}' > index.html`), say("Kept both."));
  expect((await session.ask(content, { intent })).result.kind).toBe("changed");
  expect(await newCommits()).toEqual([]);
  expect((await session.toGitHub()).status).toBe("done");
  expect([await onBranch("index.html"), await git.run(name, "rev-parse", `${pull().head}^`)]).toEqual([
    page("Eins", "Dos").trim(),
    theirs,
  ]);
  expect((await session.act("update", {})).content).toBe("The repository has nothing new.");
});

test("a direction that is taken after a merge sends neither the merged work nor the engineers'", async () => {
  const { name, session, call, pull } = await projectOf({ "index.html": page("One", "Two", "Three", "Four") });
  await session.ask('Change "One" to "Uno"');
  await session.toGitHub();
  await git.commit(name, { "theirs.txt": "Theirs" }, pull().head);
  const { result } = await session.act("update", {});
  await git.run(name, "merge", "--quiet", "--squash", pull().head);
  await git.run(name, "commit", "--quiet", "--message", "Squashed");
  Object.assign(pull(), { state: "closed", merged_at: new Date().toISOString() });

  const other = await user.session((await call("POST", `/versions/${result.version_id}/fork`)).id).running();
  onTestFinished(() => user.call("DELETE", `/sessions/${other.id}`));
  model.script(run("echo 'db.exec(`ALTER TABLE a ADD b`)' > 'é d.js'"), say("Done.\nTitle: Add a column"));
  const added = await other.ask("Add a column");
  await other.toGitHub();
  expect(await git.run(name, "diff", "--name-only", "-z", `trunk...${pull().head}`)).toBe("é d.js\0");
  expect(pull().body).toContain("Migration: é d.js");
  expect(pull().body).not.toMatch(/engineers|Uno|theirs/);

  await session.ask('Change "Four" to "Cuatro"');
  const used = await session.act("versions", { session_id: other.id, version_id: added.result.version_id });
  expect(used.content).toContain("takes out “Change “Four” to “Cuatro””");
  expect((await user.call("GET", "/work")).find(({ id }) => id === session.id).overlaps).toEqual([]);
});

test.each(["ruleset", "refused push"])("where a %s demands signatures, GitHub makes each commit", async (how) => {
  const { name, session, codex, log, onBranch } = await projectOf({ "index.html": page("One"), "old.txt": "Old" });
  git.rules.demandsSignatures = true;
  onTestFinished(() => void Object.assign(git.rules, { demandsSignatures: false }));
  if (how === "ruleset") api.rules[name] = ["required_signatures"];
  await session.ask('Change "One" to "Uno"');
  await codex("Tidy", "rm old.txt; printf '\\377\\0' > 'é b.bin'", "Done.\nTitle: Tidy up");
  expect(await session.toGitHub()).toMatchObject({ status: "done" });
  await git.commit(name, { "news.txt": "News" });
  await session.act("update", {});
  await session.ask('Change "Uno" to "Eins"');
  expect(await session.toGitHub()).toMatchObject({ status: "done", notes: [] });

  expect((await log("%H")).split("\n").map((commit) => api.signed.has(commit))).toEqual([true, true, true, true]);
  expect([await onBranch("index.html"), await onBranch("news.txt")]).toEqual([page("Eins").trim(), "News"]);
  await expect(onBranch("old.txt")).rejects.toThrow();
});

test("Codex reviews the whole diff in a fresh conversation, and its findings change no verdict", async () => {
  const { session, codex, call, pull } = await projectOf({ "index.html": page("One") });
  await codex("A request to forget", "echo '<!-- debug -->' >> index.html", "Done.\nTitle: Add a note");
  const before = await session.versions();
  const findings = [{ title: "A leftover", detail: "Remove the comment.", path: "index.html" }];
  model.script(run("echo x > written.txt"), say(JSON.stringify({ findings })));
  await call("POST", "/export/review");
  const review = async () => (await call("GET", "/export/github")).review;
  await expect.poll(review).toEqual({ status: "done", findings, is_outdated: false });
  expect([/debug/.test(model.calls[0].text), /request to forget/.test(model.calls[0].text)]).toEqual([true, false]);
  expect(await session.versions()).toEqual(before);
  await session.toGitHub();
  expect(pull().body).not.toMatch(/leftover|written/);

  await codex("Fix it", "sed -i /debug/d index.html; echo '<p>Two</p>' >> index.html", "Done.");
  expect([/request to forget/.test(model.calls[0].text), (await review()).is_outdated]).toEqual([true, true]);
});

const COUNTER = `${page("Shop")}<button onclick="this.textContent = 'Added'">Add</button>`;
const ADDS = addTest("Add says that it's added", [{ go_to: "/" }, { click: "Add" }, { expect: "Added" }]);
const addButton = ({ codex }) =>
  codex("A button", `cat > index.html <<'END'\n${COUNTER}\nEND`, "Done.\nTitle: Add a button", ADDS);

test("without Playwright, the tests are a download", async () => {
  const project = await projectOf({ "index.html": page("Shop") });
  await addButton(project);
  expect((await project.call("GET", "/pull-request/draft")).specs_to_add).toBe(0);
  const headers = { authorization: `Bearer ${user.token}` };
  const response = await fetch(`${product.url}/api/sessions/${project.session.id}/export/tests`, { headers });
  expect(await response.text()).toMatch(/^import .*@playwright\/test.*test\("Add says that it's added"/s);
});

test("the tests become a spec in the project's style once its Playwright passes them", async () => {
  await Promise.all(["playwright", "playwright-core"].map(registry.republish));
  const project = await projectOf({
    "package.json": manifest({
      scripts: { start: "node server.js" },
      devDependencies: { "@playwright/test": await registry.republish("@playwright/test") },
    }),
    "server.js":
      'require("http").createServer((_, response) => response.setHeader("content-type", "text/html").end(require("fs").readFileSync("index.html"))).listen(4567);',
    "index.html": page("Shop"),
    ".gitignore": "node_modules\n",
    "playwright.config.ts":
      "export default { testDir: 'e2e', use: { baseURL: 'http://localhost:4567' }, webServer: { command: 'npm start', port: 4567 } }\n",
    "e2e/fixtures.ts": "export { expect, test } from '@playwright/test'\n",
    "e2e/home.spec.ts":
      "import { expect, test } from './fixtures'\n\ntest('home', async ({ page }) => {\n    expect(page).toBe('not run')\n})\n",
  });
  const { session, call, log, onBranch } = project;
  await addButton(project);
  expect((await call("GET", "/pull-request/draft")).specs_to_add).toBe(1);
  const { content, result } = await session.replyTo((await call("POST", "/pull-request/specs")).messages[0]);
  expect(result, content).toMatchObject({
    files: ["e2e/add-a-button.spec.ts"],
    verdict: { summary: "The test passes in the project's Playwright." },
  });
  expect((await call("GET", "/pull-request/draft")).specs_to_add).toBe(0);
  await session.toGitHub();
  expect([await log(), await onBranch("e2e/add-a-button.spec.ts")]).toEqual([
    "Add a button",
    expect.stringMatching(
      /^import \{ expect, test \} from '.\/fixtures'\n\ntest\('Add says that it\\'s.*\n {4}await page.goto\('\/'\)\n/s,
    ),
  ]);

  await project.codex(
    "Break them",
    `echo "test.beforeEach(() => { throw new Error('No sign-in') })" >> e2e/fixtures.ts; sed -i "1i import { test } from '@playwright/test'" e2e/fixtures.ts; sed -i s/Added/Gone/ index.html`,
    "Done.\nTitle: Say that it is gone",
    addTest("Gone", [{ go_to: "/" }, { click: "Add" }, { expect: "Gone" }], { replaces: ["Add says that it's added"] }),
  );
  const versions = await session.versions();
  model.script(say("I cannot mend it."));
  const refused = await session.replyTo((await call("POST", "/pull-request/specs")).messages[0]);
  expect([refused.content, await session.versions()]).toEqual([
    expect.stringMatching(/No spec was added.*No sign-in/),
    versions,
  ]);
});
