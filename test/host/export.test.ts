// @module-tag slow
import { mkdir, mkdtemp, readdir, readFile, rm, symlink, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { buffer } from "node:stream/consumers";
import { execa } from "execa";
import { afterAll, afterEach, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { fromBufferPromise } from "yauzl";
import { register } from "../support/api-user.ts";
import { zipOf } from "../support/archives.ts";
import { launchBrowser, newVisitor } from "../support/browser.ts";
import { startGitServer } from "../support/git-server.ts";
import { TOKENS } from "../support/github-api.ts";
import { startGitHub } from "../support/github-service.ts";
import { run, say, startModelService } from "../support/model-service.ts";
import { PARTIAL_CHECK, ROOT, startProduct } from "../support/product.ts";
import { audit, button, signInWith } from "../support/screens.ts";
import { step } from "../support/suites.ts";

const [model, { git, api, apiUrl }, elsewhere] = await Promise.all([
  startModelService(),
  startGitHub(),
  startGitServer(),
]);
const scratch = await mkdtemp(join(tmpdir(), "reshape-export-"));

let product: Awaited<ReturnType<typeof startProduct>>;
let user: Awaited<ReturnType<typeof register>>;
let session: Awaited<ReturnType<typeof user.starterSession>>;

const page = (...texts) => `<!doctype html>\r\n${texts.map((text) => `<p>${text}</p>\r\n<hr>\r\n<hr>\r\n`).join("")}`;
const edit = async (from, to) => (await session.ask(`Change "${from}" to "${to}"`)).result.version_id;
const act = (verb, id) => finished(user.call("POST", `/sessions/${session.id}/versions/${id}/${verb}`));
const update = (body = {}) => finished(user.call("POST", `/sessions/${session.id}/update`, body));
const finished = async (asked) => session.replyTo((await asked).message);
const shown = async () =>
  [...(await session.preview("/")).text.matchAll(/<p[^>]*>(.*?)<\/p>/g)].map(([, text]) => text);

const download = (format) =>
  fetch(`${product.url}/api/sessions/${session.id}/export?format=${format}`, {
    headers: { authorization: `Bearer ${user.token}` },
  });

async function unzipped() {
  const zip = await fromBufferPromise(Buffer.from(await (await download("zip")).arrayBuffer()));
  const files = {};
  for await (const entry of zip.eachEntry()) {
    if (!entry.fileName.endsWith("/")) files[entry.fileName] = await buffer(await zip.openReadStreamPromise(entry));
  }
  return files;
}

const toGitHub = (body?) => session.toGitHub(body);

async function newSession() {
  if (session) await user.call("DELETE", `/sessions/${session.id}`);
  session = await user.starterSession();
}

async function importIntoNewSession(source) {
  await newSession();
  await session.import(source);
}

beforeAll(async () => {
  const GIT_ALLOW = `127.0.0.1:${git.port},127.0.0.1:${elsewhere.port}`;
  product = await startProduct({ ...PARTIAL_CHECK, GIT_ALLOW, GITHUB_API_URL: apiUrl, MODEL_BASE_URL: model.url });
  user = await register(product, "connected");
  await user.connectKey(model.key);
  await user.call("PUT", "/github/token", { token: TOKENS.full });
});

afterEach(() => {
  expect(api.faults).toEqual([]);
  expect(product.output()).not.toContain(TOKENS.full);
});

afterAll(async () => {
  await product?.dispose();
  await Promise.all([model.close(), git.close(), elsewhere.close(), rm(scratch, { recursive: true })]);
});

describe("the starter", () => {
  beforeAll(newSession);

  test("has no patch yet, and its zip builds with its own script", async () => {
    expect(await (await download("patch")).json()).toMatchObject({
      detail: expect.stringContaining("Nothing has been changed"),
      code: "conflict",
    });
    const folder = join(scratch, "starter");
    for (const [path, content] of Object.entries(await unzipped())) {
      expect(content).toEqual(await readFile(join(ROOT, "sandbox-host/demo/templates/react-starter", path)));
      await mkdir(dirname(join(folder, path)), { recursive: true });
      await writeFile(join(folder, path), content);
    }
    await symlink(join(ROOT, "node_modules"), join(scratch, "node_modules"));
    await execa("npm", ["run", "build"], { cwd: folder, env: { NODE_ENV: "production" } });
    expect(await readdir(join(folder, "dist"))).toContain("index.html");
  });

  test("goes to a new private repository, with none of our commits", async () => {
    expect(await toGitHub({ repository: "fresh" })).toMatchObject({ status: "done" });
    expect(await toGitHub()).toMatchObject({ detail: "GitHub already has this version." });
    expect(await git.run("pat/fresh", "log", "--format=%an %cn %s", "main")).toBe("pat pat Initial commit");
    expect(api.repositories.get("pat/fresh").data.private).toBe(true);
  });
});

test("a zip's private .env file is in no export, and a later change is one more commit", async () => {
  await importIntoNewSession(
    await zipOf({ "index.html": page("Old"), ".env": "KEY=dummy-env-secret", ".env.example": "KEY=" }),
  );
  expect(Object.keys(await unzipped())).toEqual([".env.example", "index.html"]);
  await toGitHub({ repository: "zipped" });
  await edit("Old", "New");
  await toGitHub();
  expect(await git.run("pat/zipped", "log", "--format=%s")).toBe("Change “Old” to “New”\nInitial commit");
  expect(await git.run("pat/zipped", "log", "-p")).not.toContain("dummy-env-secret");
});

describe("a project from another git server", () => {
  const name = "private/site";

  beforeAll(async () => {
    await elsewhere.commit(name, {
      "index.html": page("One", "Two"),
      "kept.txt": "$Format:%H$\n",
      ".gitattributes": "kept.txt export-ignore export-subst\n",
    });
    await importIntoNewSession({ git_url: `${elsewhere.url}/${name}.git`, token: elsewhere.token });
  });

  test("git am gives the same tree as the zip, whatever the files and the titles are", async () => {
    await session.configure({ env: "KEY=dummy-env-secret" });
    const undone = await edit("One", "Regretted");
    await edit("Two", "Zwei ü");
    model.script(
      run(`printf '\\0\\1\\377' > 'a "b" é.bin'; printf 'From x\\n---\\n\\377' > ./-odd.txt`),
      say("[PATCH] --- diff --git a/x b/x 日本語 fixes #1"),
    );
    await session.ask("still broken, pls fix");
    await act("undo", undone);
    await user.call("POST", "/dev-servers/cleanup", {});

    const patch = Buffer.from(await (await download("patch")).arrayBuffer());
    await writeFile(join(scratch, "series.patch"), patch);
    await elsewhere.run(name, "checkout", "--quiet", "--detach");
    await elsewhere.run(name, "am", join(scratch, "series.patch"));
    expect((await elsewhere.run(name, "log", "--format=%s", "trunk..")).replaceAll("\u200b", "").split("\n")).toEqual([
      "(PATCH) --- diff --git a/x b/x 日本語 fixes #1",
      "Change “Two” to “Zwei ü”",
    ]);
    const history = join(product.dataDir, "host/sessions", session.id, "history");
    const head = await execa("git", ["--git-dir", history, "rev-parse", "main^{tree}"]);
    expect(await elsewhere.run(name, "rev-parse", "HEAD^{tree}")).toBe(head.stdout);
    await elsewhere.run(name, "checkout", "--quiet", "trunk");

    const files = await unzipped();
    expect(Object.keys(files)).toEqual(["-odd.txt", ".gitattributes", 'a "b" é.bin', "index.html", "kept.txt"]);
    expect([`${files["index.html"]}`, `${files["kept.txt"]}`]).toEqual([page("One", "Zwei ü"), "$Format:%H$\n"]);
    const [, encoded] = /base64\n\n([^ ]+?)\n\n/.exec(`${patch}`);
    expect(atob(encoded)).toMatch(/Notes.*What changed.*Zwei.*What was checked/s);
    expect(`${patch}`).not.toMatch(/reshape|dummy-env-secret/);
  });

  test("an update asks for that server's own token, and is inspected as an import is", async () => {
    expect((await update()).content).toContain("add a token");
    expect((await update({ token: elsewhere.token })).content).toBe("The repository has nothing new.");
    await elsewhere.commit(name, { way: { linkTo: "../../outside" } });
    expect((await update({ token: elsewhere.token })).content).toContain("leads out of the project");
    expect(elsewhere.passwords).not.toContain(TOKENS.full);
  });
});

describe("a project from GitHub", () => {
  const name = "team/shop";
  const pull = () => api.pullsOf(name).at(-1);
  const onBranch = (path) => git.run(name, "show", `${pull().head}:${path}`);
  const subjects = async () => (await git.run(name, "log", "--format=%s", `trunk..${pull().head}`)).split("\n");

  beforeAll(async () => {
    await git.commit(name, { "index.html": page("Top", "Middle", "Bottom") });
    api.addRepository(name);
    await importIntoNewSession({ git_url: `${git.url}/${name}`, token: TOKENS.full });
    await act("undo", await edit("Bottom", "Regretted"));
    await edit("Top", "Upper");
  });

  test("a failing check, a token that may only read and a protected branch each stop the export", async () => {
    await session.configure({
      env: "KEY=dummy-env-secret",
      check_command: "echo bad $KEY; echo x > index.html; false",
    });
    expect(await toGitHub()).toMatchObject({
      status: "failed",
      output: "bad [hidden]",
      fix_request: expect.any(String),
    });
    expect(await shown()).toEqual(["Upper", "Middle", "Bottom"]);
    await session.configure({ check_command: "grep -q Upper index.html" });

    await user.call("PUT", "/github/token", { token: TOKENS.readOnly });
    expect((await toGitHub()).detail).toContain("may not write to this repository");
    await user.call("PUT", "/github/token", { token: TOKENS.full });
    git.rules.protected = "*";
    expect(await toGitHub()).toMatchObject({
      detail: expect.stringContaining("Protected branch"),
      needs_other_branch: true,
    });
    git.rules.protected = "trunk";
    await git.run(name, "branch", "theirs");
    for (const branch of ["trunk", "theirs", "theirs/mine"])
      expect((await toGitHub({ branch })).needs_other_branch).toBe(true);
    await git.run(name, "branch", "--delete", "theirs");
    expect([api.pullsOf(name), await git.run(name, "branch")]).toEqual([[], "* trunk"]);
  });

  const opened = step("the dialog downloads a zip, and opens a draft pull request with the net change", async () => {
    await session.configure({ check_command: "grep -q Upper index.html" });
    const browser = await launchBrowser();
    onTestFinished(() => browser.close());
    const tab = await newVisitor(browser, product, { viewport: { width: 375, height: 800 } });
    await signInWith(tab, user.token);
    await tab.goto(`/chat/${session.id}`);
    await tab.getByRole("tab", { name: "Preview" }).click();
    await button(tab, "Export").click();
    const [file] = await Promise.all([tab.waitForEvent("download"), button(tab, "Download zip").click()]);
    expect(file.suggestedFilename()).toMatch(/\.zip$/);
    await button(tab, "Remove token").click();
    await tab.getByLabel("GitHub token").fill(TOKENS.full);
    await button(tab, "Connect GitHub").click();
    model.script(say("No JSON here."));
    await button(tab, "Prepare pull request").click();
    await tab.getByLabel("Branch").fill("upper");
    await button(tab, "Open pull request").click();
    expect(await tab.getByRole("link", { name: "View on GitHub" }).getAttribute("href")).toBe(pull().html_url);
    await audit(tab, "export");

    expect(pull()).toMatchObject({ draft: true, base: "trunk", title: "Change “Top” to “Upper”" });
    expect(pull().body).toMatch(/What changed.*Upper.*passed: grep -q Upper.*index.html \(modified\)/s);
    expect(await subjects()).toHaveLength(1);
    expect((await git.run(name, "log", "--all", "-p")) + pull().body).not.toContain("Regretted");
  });

  const exportedAgain = step(
    "exporting again keeps an engineer's commit, and says that upstream has moved",
    async () => {
      await opened();
      await session.configure({ check_command: null });
      await git.commit(name, { "review.txt": "tidied" }, pull().head);
      await git.commit(name, { "news.txt": "news" });
      await edit("Upper", "Uppermost");
      expect((await toGitHub()).notes.join()).toMatch(/Their work is kept.*newer commits/);
      expect([await onBranch("review.txt"), api.pullsOf(name).length]).toEqual(["tidied", 1]);
      expect(await onBranch("index.html")).toContain("Uppermost");
    },
  );

  const updated = step(
    "an update is a checked version, with the commits of the base and of the pull request",
    async () => {
      await exportedAgain();
      const { result } = await update();
      expect(result).toMatchObject({
        kind: "changed",
        made_by: "update",
        files: ["news.txt", "review.txt"],
        verdict: { status: "partial", pages: [{ path: "/" }] },
      });
      expect(await (await download("patch")).text()).not.toContain("news.txt");
    },
  );

  const resolved = step("a conflict changes nothing, until Codex resolves it and leaves no marker", async () => {
    await updated();
    const upstream = await git.commit(name, { "index.html": page("Theirs", "Middle", "Their end") });
    const [{ content, intent }] = (await update()).actions;
    model.script(say("Resolved."));
    expect((await session.ask(content, { intent })).content).toContain("did not finish resolving");
    expect(await shown()).toEqual(["Uppermost", "Middle", "Bottom"]);

    model.script(run("sed -i '/^<<<<<<</d; /^=======/,/^>>>>>>>/d; s/Uppermost/Both/' index.html"), say("Kept both."));
    expect((await session.ask(content, { intent })).result.kind).toBe("changed");
    expect(await shown()).toEqual(["Both", "Middle", "Their end"]);
    expect(await toGitHub()).toMatchObject({ status: "done" });
    expect(await git.run(name, "merge-base", "trunk", pull().head)).toBe(upstream);
    expect(await git.run(name, "diff", "--name-only", `trunk...${pull().head}`)).toBe("index.html\nreview.txt");
  });

  const reopened = step("after a merge, a new pull request holds only what came later", async () => {
    await resolved();
    await git.run(name, "merge", "--quiet", "--squash", pull().head);
    await git.run(name, "commit", "--quiet", "--message", "Squashed");
    Object.assign(pull(), { state: "closed", merged_at: new Date().toISOString() });
    expect((await toGitHub()).detail).toContain("no new changes");
    await edit("Middle", "Centre");
    await git.commit(name, { "later.txt": "later" });
    await toGitHub();
    expect([pull().number, await subjects()]).toEqual([2, ["Change “Middle” to “Centre”"]]);
    expect(pull().body).not.toContain("Upper");
    await edit("Centre", "Centre!");
    expect((await toGitHub()).notes.join()).not.toContain("Someone else");
  });

  test("an engineer's change to the same lines is never overwritten", async () => {
    await reopened();
    const theirs = await git.commit(name, { "index.html": page("Both", "Core", "Their end") }, pull().head);
    await edit("Centre!", "Heart");
    expect((await toGitHub()).detail).toContain("changed the same lines on GitHub (index.html)");
    expect(await git.run(name, "rev-parse", pull().head)).toBe(theirs);
  });
});

test("after a squash merge that nobody told us of, an update keeps a later edit to the same line", async () => {
  const name = "team/squashed";
  await git.commit(name, { "index.html": page("One", "Two") });
  api.addRepository(name);
  await importIntoNewSession({ git_url: `${git.url}/${name}` });
  await edit("One", "Uno");
  await toGitHub();
  await git.run(name, "merge", "--quiet", "--squash", api.pullsOf(name)[0].head);
  await git.run(name, "commit", "--quiet", "--message", "Squashed");
  await git.commit(name, { "index.html": page("Uno", "Dos") });
  await edit("Uno", "Eins");
  expect([(await update()).result.kind, await shown()]).toEqual(["changed", ["Eins", "Dos"]]);
});

test("no way of going back takes a commit of the team out of the pull request", async () => {
  const name = "team/going-back";
  await git.commit(name, { "index.html": page("Top", "Bottom") });
  api.addRepository(name);
  await importIntoNewSession({ git_url: `${git.url}/${name}` });
  const own = await edit("Top", "Ours");
  const updates = [];
  for (const files of [
    { "a.txt": "A", "draft.txt": "Draft" },
    { "b.txt": "B", "draft.txt": null },
  ]) {
    await git.commit(name, files);
    updates.push((await update()).result.version_id);
  }
  async function exportedChange() {
    expect(await toGitHub()).toMatchObject({ status: "done" });
    return git.run(name, "diff", "--name-status", `trunk...${api.pulls.at(-1).head}`);
  }
  expect(await exportedChange()).toBe("M\tindex.html");

  await expect(act("undo", updates[0])).rejects.toThrow("could remove their work");
  for (const [verb, version] of [
    ["restore", own],
    ["restore", updates[0]],
    ["restore", updates[1]],
  ]) {
    await act(verb, version);
    expect(await exportedChange(), `${verb} ${version}`).toBe("M\tindex.html");
  }
  await act("undo", updates[1]);
  expect(await exportedChange()).toBe("M\tindex.html");
});

test("GitHub's refusals of git itself are named: single sign-on, and a workflow without its scope", async () => {
  const name = "locked/app";
  await git.commit(name, { "index.html": page("One") });
  api.addRepository(name);
  await importIntoNewSession({ git_url: `${git.url}/${name}` });
  api.singleSignOn.locked = 404;
  expect((await update()).content).toMatch(/single sign-on.*orgs\/locked\/sso/);
  delete api.singleSignOn.locked;

  model.script(run("mkdir -p .github/workflows; echo 'on: push' > .github/workflows/ci.yml"), say("Added."));
  await session.ask("Add CI");
  await user.call("PUT", "/github/token", { token: TOKENS.noWorkflows });
  onTestFinished(() => user.call("PUT", "/github/token", { token: TOKENS.full }));
  // As for a fine-grained token, which does not tell what it may do.
  api.next["GET /user"] = [200, { id: 42, login: "pat" }];
  expect((await toGitHub()).detail).toContain("may not change workflow files");
});
