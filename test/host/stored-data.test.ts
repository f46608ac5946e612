import { globSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { execa } from "execa";
import { afterAll, beforeAll, describe, expect, test, vi } from "vitest";
import { MODEL_KEY, readSession, readShared } from "../fixtures/stored-data/read.ts";
import { apiClient, fetchPreview, PASSWORD } from "../support/api-user.ts";
import { startGitHub } from "../support/github-service.ts";
import { say, startModelService, useTool } from "../support/model-service.ts";
import { PARTIAL_CHECK, ROOT, startProduct } from "../support/product.ts";

// Each folder is a data folder as one release wrote it. Never rewrite one: write.ts adds another.
const FIXTURES = join(ROOT, "test/fixtures/stored-data");

const model = await startModelService();
model.keys.add(MODEL_KEY);
afterAll(() => model.close());

/** GitHub as the release left it, at the address that the stored data names. */
async function restoreGitHub({ port, repository, pulls }, bundle) {
  // Another run of this file may be holding the port.
  const github = await vi.waitFor(() => startGitHub(port), { timeout: 100_000, interval: 1_000 });
  await github.git.restore(repository, bundle);
  github.api.addRepository(repository);
  github.api.pulls.push(...structuredClone(pulls));
  return github;
}

describe.each(globSync("*/expected.json", { cwd: FIXTURES }).map(dirname))("data stored by %s", (name) => {
  const fixture = (file) => join(FIXTURES, name, file);
  const { shared, github, twoImports, appData, me, ...stored } = JSON.parse(
    readFileSync(fixture("expected.json"), "utf8"),
  );
  let service: Awaited<ReturnType<typeof startGitHub>> | undefined;
  let product: Awaited<ReturnType<typeof startProduct>>;
  let user: ReturnType<typeof apiClient>;
  let session: ReturnType<typeof user.session>;
  /** Read before any test has added to it. */
  const found = {};

  const restore = async (session, version) =>
    session.replyTo((await user.call("POST", `/sessions/${session.id}/versions/${version.id}/restore`)).message);

  beforeAll(async () => {
    service = github && (await restoreGitHub(github, fixture("github.bundle")));
    const addresses = service && { GITHUB_API_URL: service.apiUrl, GIT_ALLOW: service.git.url };
    const prepareData = (cwd) => execa("tar", ["xzf", fixture("data.tar.gz")], { cwd });
    product = await startProduct({ ...PARTIAL_CHECK, MODEL_BASE_URL: model.url, ...addresses }, { prepareData });
    const signIn = { email: me.email, password: PASSWORD };
    user = apiClient(product, (await apiClient(product, "").call("POST", "/auth/login", signIn)).access_token);
    session = await user.session(stored.session.id).running();
    found.stored = await readSession(user, session.id);
    found.page = (await session.preview("/")).text;
    if (shared) found.shared = await readShared(product, user, session.id);
  });

  afterAll(async () => {
    await product?.dispose();
    await service?.git.close();
  });

  test("opens whole", async () => {
    expect(await user.call("GET", "/auth/me")).toMatchObject(me);
    expect(found.stored).toMatchObject(stored);
    expect(found.page).toContain("New words");
    expect((await session.preview("/notes.txt")).text).toBe("remember me\n");
  });

  test("keeps the model's key and Codex's conversation, which gains the tools", async () => {
    model.script(useTool("server_log"), say("Pelicans."));
    await session.ask("What were the notes about?");
    expect(model.calls[0]).toMatchObject({
      bearer: MODEL_KEY,
      text: expect.stringMatching(/about pelicans.*server_log\(/),
    });
    expect(model.lastToolOutput()).toContain("The app's server is running.");
  });

  test("each imported session has become an app with that one session, from whose import a new change starts", async () => {
    const [apps, sessions] = [await user.call("GET", "/apps"), await user.call("GET", "/sessions")];
    const imported = [stored, twoImports?.stored, appData?.stored].filter(Boolean);
    expect(apps).toHaveLength(imported.length);
    for (const { session, settings } of imported) {
      const { app_id } = sessions.find(({ id }) => id === session.id);
      expect(await user.call("GET", `/apps/${app_id}`)).toMatchObject({ role: "owner", settings });
      expect(sessions.filter((each) => each.app_id === app_id)).toHaveLength(1);
    }
    const next = await user
      .session((await user.call("POST", "/sessions", { app_id: found.stored.session.app_id })).id)
      .running();
    expect((await next.preview("/")).text).toContain("Old words");
    await user.call("DELETE", `/sessions/${next.id}`);
  });

  if (shared) {
    test("keeps pictures, attachments and comments, and its review link still shows the app", async () => {
      expect(found.shared).toMatchObject(shared);
      const { preview_url } = await apiClient(product, "").call("GET", shared.link);
      await expect.poll(async () => (await fetchPreview(preview_url, "/")).text).toContain("New words");
    });

    test("a further export updates the pull request that is open", async () => {
      const { git, api } = service;
      const [{ head }] = github.pulls;
      const exportedBefore = await git.run(github.repository, "rev-parse", head);
      await session.ask('Change "Closed" to "Open late"');
      expect(await session.toGitHub()).toMatchObject({ detail: "Pull request #1 is up to date.", notes: [] });
      expect(api.pulls).toMatchObject([{ head, body: expect.stringMatching(/pelicans.*Open late.*bigger/s) }]);
      expect(await git.run(github.repository, "log", "--format=%P %s", `${exportedBefore}..${head}`)).toBe(
        `${exportedBefore} Change “Closed” to “Open late”`,
      );
      expect(await git.run(github.repository, "show", `${head}:index.html`)).toMatch(/New words.*Open late/s);
      expect(api.faults).toEqual([]);
    });
  }

  test("an attempt that was set aside can be restored", async () => {
    const attempt = stored.versions.find(({ set_aside }) => set_aside);
    await restore(session, attempt);
    expect((await session.preview("/")).text).toContain("broken()");
  });

  if (twoImports) {
    test("a session with two imports runs the second, in its folder and with its variables", async () => {
      const session = await user.session(twoImports.stored.session.id).running();
      expect(await readSession(user, session.id)).toMatchObject(twoImports.stored);
      expect(JSON.parse((await session.preview("/")).text)).toEqual(twoImports.page);
    });

    test("restoring its first import runs that app, in its own folder", async () => {
      const session = await user.session(twoImports.stored.session.id).running();
      const firstImport = twoImports.stored.versions.find(({ made_by }) => made_by === "import");
      await restore(session, firstImport);
      expect(await session.settled()).toMatchObject({ status: "running" });
      expect(JSON.parse((await session.preview("/")).text).app).toBe("shop");
    });
  }

  if (appData) {
    const notesApp = () => user.session(appData.stored.session.id).running();
    const savedIn = async (session) => JSON.parse((await session.preview("/saved")).text);

    test("a session whose app has saved data opens at its version, with the file that git ignores", async () => {
      const session = await notesApp();
      expect(await readSession(user, session.id)).toMatchObject(appData.stored);
      expect((await session.preview("/")).text).toContain("My notes");
      expect((await savedIn(session)).db).toBe(appData.saved.db);
    });

    test("all that its app saved is still there, and enters no version", async () => {
      const session = await notesApp();
      expect(await savedIn(session)).toEqual(appData.saved);
      expect((await session.ask('Change "My notes" to "Our notes"')).result.files).toEqual(["server.js"]);
      expect(await savedIn(await session.running())).toEqual(appData.saved);
    });
  }
});
