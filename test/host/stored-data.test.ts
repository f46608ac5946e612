import { globSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { brotliDecompressSync, gunzipSync } from "node:zlib";
import { execa } from "execa";
import { afterAll, beforeAll, describe, expect, test, vi } from "vitest";
import { PORT_PARAMETER, START_PATH } from "../../worker/protocol/api/preview.ts";
import { MODEL_KEY, readSession, readShared } from "../fixtures/stored-data/read.ts";
import { apiClient, fetchPreview, PASSWORD } from "../support/api-user.ts";
import { startGitHub } from "../support/github-service.ts";
import { say, startModelService, useTool } from "../support/model-service.ts";
import { PARTIAL_CHECK, ROOT, startProduct } from "../support/product.ts";

// Each folder is a data folder as one release wrote it. Never rewrite one: write.ts adds another.
const FIXTURES = join(ROOT, "test/fixtures/stored-data");

const model = await startModelService();
model.keys.add(MODEL_KEY);
// The stored reasoning is that of an earlier run of this same service.
model.thoughts.has = () => true;
afterAll(() => model.close());

/** GitHub as the release left it, at the address that the stored data names. */
async function restoreGitHub({ port, repository, pulls }, team, fixture) {
  // Another run of this file may be holding the port.
  const github = await vi.waitFor(() => startGitHub(port), { timeout: 100_000, interval: 1_000 });
  await github.git.restore(repository, fixture("github.bundle"));
  if (team) await github.git.restore(team.repository, fixture("team.bundle"));
  if (team) github.api.addRepository(team.repository);
  github.api.addRepository(repository);
  github.api.pulls.push(...structuredClone(pulls));
  return github;
}

describe.each(globSync("*/expected.json", { cwd: FIXTURES }).map(dirname))("data stored by %s", (name) => {
  const fixture = (file) => join(FIXTURES, name, file);
  const { shared, github, twoImports, appData, team, me, ...stored } = JSON.parse(
    readFileSync(fixture("expected.json"), "utf8"),
  );
  let service: Awaited<ReturnType<typeof startGitHub>> | undefined;
  let product: Awaited<ReturnType<typeof startProduct>>;
  let user: ReturnType<typeof apiClient>;
  let session: ReturnType<typeof user.session>;
  /** Read before any test has added to it. */
  const found = {};

  const signIn = async (email) =>
    apiClient(
      product,
      (await apiClient(product, "").call("POST", "/auth/login", { email, password: PASSWORD })).access_token,
    );

  const restore = async (session, version) =>
    session.replyTo((await user.call("POST", `/sessions/${session.id}/versions/${version.id}/restore`)).message);

  beforeAll(async () => {
    service = github && (await restoreGitHub(github, team, fixture));
    const addresses = service && { GITHUB_API_URL: service.apiUrl, GIT_ALLOW: service.git.url };
    const [archive] = globSync(fixture("data.tar.*"));
    const input = (archive.endsWith(".br") ? brotliDecompressSync : gunzipSync)(readFileSync(archive));
    const prepareData = (cwd) => execa("tar", ["xf", "-"], { cwd, input });
    product = await startProduct({ ...PARTIAL_CHECK, MODEL_BASE_URL: model.url, ...addresses }, { prepareData });
    user = await signIn(me.email);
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
      text: expect.stringMatching(/^(?=.*about pelicans).*server_log\(/),
    });
    expect(model.lastToolOutput()).toContain("The app's server is running.");
  });

  test("each imported session has become an app with that one session, from whose import a new change starts", async () => {
    const apps = await user.call("GET", "/apps");
    const sessions = await user.call("GET", "/sessions");
    const imported = [stored, twoImports?.stored, appData?.stored].filter(Boolean);
    expect(apps).toHaveLength(imported.length + (twoImports ? 1 : 0));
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
    const { session: both, versions, ...rest } = twoImports.stored;

    test("a session with two imports keeps the second, in its folder and with its variables", async () => {
      const session = await user.session(both.id).running();
      const messages = [both.messages[1], { role: "system", content: expect.stringContaining("several projects") }];
      expect(await readSession(user, session.id)).toMatchObject({
        ...rest,
        session: { ...both, messages },
        versions: [versions[2]],
      });
      expect(JSON.parse((await session.preview("/")).text)).toEqual(twoImports.page);
    });

    test("its first import is a session of its own, which runs in its own folder", async () => {
      const sessions = await user.call("GET", "/sessions");
      const { id, app_id } = sessions.find(({ title }) => title === `${both.title}: Import from a zip`);
      await user.call("POST", `/dev-servers/start/${id}`);
      const session = await user.session(id).running();
      expect(await session.versions()).toMatchObject(versions.slice(0, 2));
      expect(await session.messages()).toMatchObject([both.messages[0], { role: "system" }]);
      expect(await user.call("GET", `/apps/${app_id}`)).toMatchObject({ source: { kind: "zip" } });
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

  if (team) {
    const { emails, site, database, signedIn, undoneUpdate } = team;

    test("a team keeps its members, its settings and its PostgreSQL rows", async () => {
      const owner = await signIn(emails.owner);
      const editor = await signIn(emails.editor);
      const session = await editor.session(database.stored.session.id).running();
      expect(await readSession(owner, session.id)).toMatchObject(database.stored);
      expect(await owner.call("GET", `/apps/${database.app.id}`)).toMatchObject(database.app);
      expect(await editor.call("GET", `/apps/${database.app.id}/members`)).toEqual(database.members);
      expect((await session.preview(`/notes?${PORT_PARAMETER}=4100`)).text).toBe(database.rows);
    });

    test("a new change starts with the test sign-in and its data", async () => {
      const editor = await signIn(emails.editor);
      const session = await editor
        .session((await editor.call("POST", "/sessions", { app_id: signedIn.appId })).id)
        .running();
      const { headers, text } = await session.preview(START_PATH);
      expect([headers["set-cookie"][0], text]).toEqual([
        expect.stringContaining("user=Pat"),
        expect.stringContaining("dark"),
      ]);
      expect(JSON.parse((await session.preview("/saved")).text).db).toBe("tea;");
    });

    test("a publication stays up with all that its pages load, and stops serving the rest", async () => {
      const statuses = (...paths) =>
        Promise.all(
          paths.map(async (path) => (await fetchPreview(`http://${site.published}:${product.port}`, path)).status),
        );
      expect(await statuses("/", "/about.html", "/img/paper.svg", "/data/prices.json")).toEqual([200, 200, 200, 200]);
      expect(await statuses("/notes/launch-plan.md", "/service-account.json")).toEqual([404, 404]);
      const { options, preferences } = await apiClient(product, "").call("GET", `${site.link}/offer`);
      expect(preferences).toEqual([{ name: "Ana", side: "B" }]);
      expect((await fetchPreview(options[1].url, "/")).text).toContain("Our new shop");
      expect((await fetchPreview(options[1].url, "/service-account.json")).status).toBe(404);
    });

    test("members keep every comment, and reviewers lose those of members, their addresses and the request", async () => {
      const owner = await signIn(emails.owner);
      const reviewer = apiClient(product, "");
      const { id } = site.stored.session;
      expect(await owner.session(id).versions()).toMatchObject(site.stored.versions);
      const messages = await owner.session(id).messages();
      expect(messages.map(({ id }) => id)).toEqual(site.stored.session.messages.map(({ id }) => id));
      expect(messages.at(-1).content).toContain("was not connected when it was sent");
      const comments = await owner.call("GET", `/sessions/${id}/comments`);
      expect(comments).toMatchObject(site.comments.map(({ sent, ...comment }) => comment));
      // Its request was kept, and never ran.
      expect([site.comments[0].sent, comments[0].sent]).toEqual([true, undefined]);

      const [review, changes, shared] = await Promise.all(
        ["", "/changes", "/comments"].map((path) => reviewer.call("GET", site.link + path)),
      );
      expect(review).toMatchObject({
        title: "site",
        introduction: "Have a look.",
        decisions: [{ is_member: true }, { name: "Olivia Owner" }],
      });
      expect(changes).toMatchObject([{ summary: "The heading now says Our new shop." }]);
      expect(shared).toMatchObject([{ name: "Ana", replies: [{ text: "We will shorten it." }] }]);
      expect(JSON.stringify([review, shared])).not.toContain("@example.com");
    });

    test("a session that has undone an earlier update is exported only once that is put right", async () => {
      const owner = await signIn(emails.owner);
      const session = await owner.session(undoneUpdate.stored.session.id).running();
      expect(await readSession(owner, session.id)).toMatchObject(undoneUpdate.stored);
      const { id } = undoneUpdate.stored.versions.at(-1);
      await expect(session.toGitHub()).rejects.toThrow(`Undo version ${id} in History first`);
      await session.act(`versions/${id}/undo`);
      await session.toGitHub();
      const changed = await service.git.run(
        team.repository,
        "diff",
        "--name-status",
        `trunk...${service.api.pulls.at(-1).head}`,
      );
      expect(changed).toBe("M\tabout.html");
    });
  }
});
