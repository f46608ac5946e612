import { env } from "cloudflare:workers";
import { describe, expect, test, vi } from "vitest";
import { gitHubApi, TOKENS } from "../support/github-api.ts";
import { call, ok, register, request } from "./support/client.ts";
import { PUSHED } from "./support/github.ts";
import { outside } from "./support/outside.ts";
import { share } from "./support/review.ts";
import { changed } from "./support/scripted-host.ts";
import { hostedSession, startedSession } from "./support/session.ts";
import { builtSite } from "./support/sites.ts";
import { importedApp, SHOP } from "./support/team.ts";

const VIEW = { view_id: "v".repeat(32) };
const storedUnder = async (prefix) => (await env.CHECKPOINTS.list({ prefix })).objects;
const headIs = (digit) => (outside.hostRoutes["/head"] = () => Response.json(digit.repeat(40)));
const workOf = async (user, id) => (await ok(user, "GET", "/api/work")).find((each) => each.id === id);
const later = (ms) => vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + ms });

async function change(session, outcome = {}, digit = "d") {
  session.host.endTurn(await session.ask(), { ...changed(), checkpoint: await session.host.stored(digit), ...outcome });
  return session.reply();
}

describe("an import", () => {
  test("makes an app of what was set before it, and the demo stays as it was", async () => {
    const session = await startedSession();
    const { user, id } = session;
    await session.configure({ env: "KEY=value", allowed_hosts: ["api.test"] });
    await ok(user, "PUT", `/api/sessions/${id}`, { notes: "Be brief", protected_paths: ["billing/"] });
    expect([await ok(user, "GET", "/api/apps"), (await ok(user, "GET", `/api/sessions/${id}`)).app_id]).toEqual([
      [],
      null,
    ]);

    await session.import(SHOP);
    const [app, ...others] = await ok(user, "GET", "/api/apps");
    expect([others, await ok(user, "GET", `/api/apps/${app.id}`)]).toMatchObject([
      [],
      {
        name: "shop",
        role: "owner",
        source: { kind: "git", url: SHOP },
        notes: "Be brief",
        protected_paths: ["billing/"],
        settings: { env_names: ["KEY"], allowed_hosts: ["api.test"] },
      },
    ]);
    expect(await ok(user, "GET", "/api/sessions")).toMatchObject([{ id, app_id: app.id }]);
  });
});

describe("a new change", () => {
  test("has the app's settings, secrets and notes, and outlasts the session that imported it", async () => {
    const { session, owner, path, appId, newChange } = await importedApp();
    await session.configure({ env: "KEY=value", start_command: "node ." });
    await ok(owner, "PUT", path, { notes: "Be brief" });
    const first = await session.launchSettings();
    await ok(owner, "DELETE", `/api/sessions/${session.id}`);

    headIs("b");
    const next = await newChange();
    expect(next.open).toMatchObject({ checkpoints: [], start: { checkpoint: { commit: "b".repeat(40) } } });
    expect(next.open.start.upstream).toBeUndefined();
    expect((await call(next.host, "GET", `/api/host/blobs/${next.open.start.checkpoint.bundle.id}/0`)).body).toBe(
      "bundle",
    );
    expect(await next.launchSettings()).toEqual({ ...first, app_id: appId });
    expect((await ok(next.host, "GET", "/api/host/guidance")).notes).toBe("Be brief");
  });

  test("starts from the repository's latest commit, which later ones then need not fetch", async () => {
    const { session, owner, path, newChange } = await importedApp();
    headIs("c");
    const next = await newChange(owner, "c");
    expect(next.open.start.upstream).toEqual({ url: SHOP, base: "b".repeat(40) });
    await expect.poll(async () => (await ok(owner, "GET", path)).base.commit).toBe("c".repeat(40));
    expect((await newChange()).open.start.upstream).toBeUndefined();
    expect([(await workOf(owner, session.id)).is_behind, (await workOf(owner, next.id)).is_behind]).toEqual([
      true,
      false,
    ]);

    outside.jobs.bundle = async () => await session.host.stored("c");
    await session.through(`/api/sessions/${session.id}/update`, {}, () => ({
      ...changed(),
      madeBy: "update",
      upstream: "c".repeat(40),
    }));
    await session.reply();
    expect((await workOf(owner, session.id)).is_behind).toBe(false);
  });

  test("says so when the repository cannot be asked", async () => {
    const { newChange } = await importedApp();
    outside.hostRoutes["/head"] = () =>
      Response.json({ code: "conflict", detail: "It needs a token." }, { status: 409 });
    const { user, id } = await newChange();
    expect(await ok(user, "GET", `/api/sessions/${id}/messages`)).toMatchObject([
      { role: "system", content: expect.stringMatching(/last one that reshape has seen.*It needs a token/s) },
    ]);
  });

  test("of a zip starts from the version that was last marked as the base", async () => {
    const { session, owner, path, newChange } = await importedApp({ url: null });
    await change(session, { title: "Add a footer" });
    expect((await newChange()).open.start.checkpoint.commit).toBe("b".repeat(40));

    outside.jobs.bundle = async ({ commit }) => await session.host.stored(commit[0]);
    const mark = (version) => call(owner, "POST", `/api/sessions/${session.id}/versions/${version}/base`);
    expect((await mark(1)).status).toBe(409);
    await mark(3);
    expect((await ok(owner, "GET", path)).base).toEqual({ commit: "d".repeat(40), title: "Add a footer" });
    expect((await newChange()).open.start.checkpoint.commit).toBe("d".repeat(40));
    expect(outside.hostCalls.filter(({ path }) => path === "/head")).toEqual([]);
  });

  test("is named after its first change", async () => {
    const next = await (await importedApp()).newChange();
    for (const title of ["Add a footer", "Make it blue"]) await change(next, { title });
    await expect.poll(async () => (await workOf(next.user, next.id)).title).toBe("Add a footer");
  });

  test("starts as a test user, with their data, once for each browser", async () => {
    const { session, owner, path, join, newChange } = await importedApp();
    const storage = { local: [["token", '</script>"']], session: [], databases: "[]", isWhole: true };
    const { bundle: file } = await session.host.stored();
    const data = { commit: "e".repeat(40), file, digest: "0".repeat(64), deleted: [] };
    const signedIn = { cookie: "sid=test; theme=dark", storage };
    outside.jobs.capture_sign_in = () => ({ ...signedIn, data });
    outside.jobs.sign_in = () => ({ runId: "run", signedIn, hasFailed: false });
    await ok(owner, "PUT", `/api/sessions/${session.id}/test-sign-in`, VIEW);
    expect(JSON.stringify(await ok(owner, "GET", path))).not.toContain("sid=test");

    const next = await newChange();
    expect(next.open.data).toEqual({ ...data, commit: "b".repeat(40) });
    expect((await call(next.host, "GET", `/api/host/blobs/${file.id}/0`)).status).toBe(200);

    const viewer = await join("viewer");
    const wayIn = async () =>
      (await call(viewer, "GET", `/api/preview/proxy/${next.id}/orders?a=1&v=5`)).headers.get("location");
    const first = await request({ cookie: "theme=light" }, "GET", await wayIn());
    const cookies = first.headers.getSetCookie().map((cookie) => cookie.split(";")[0]);
    expect(cookies).toEqual(["sid=test", expect.stringMatching(/^__reshape_started=.*run$/)]);
    expect((await first.text()).match(/<\/script>/g)).toHaveLength(1);
    const second = await request({ cookie: cookies[1] }, "GET", await wayIn());
    expect([await second.text(), second.headers.getSetCookie()]).toEqual([expect.stringContaining("/orders?a=1"), []]);

    const review = await ok(owner, "POST", `/api/sessions/${next.id}/review`);
    const { preview_url } = await ok({}, "GET", `/api${new URL(review.url).pathname}`);
    const reviewers = await call({}, "GET", `${preview_url}/__reshape/start?to=//elsewhere.test`);
    expect([reviewers.headers.get("location"), reviewers.cookie]).toEqual(["/", undefined]);

    const link = await share(owner, next.id);
    const editor = await join("editor");
    const consent = (who) => call(who, "PUT", `/api/sessions/${next.id}/review`, { starts_signed_in: true });
    const givenBy = async ({ api }, query = "") =>
      (
        await request({}, "GET", `${(await ok({}, "GET", api)).preview_url}/__reshape/start${query}`)
      ).headers.getSetCookie();
    expect([(await consent(editor)).status, await givenBy(link)]).toEqual([403, []]);
    await consent(owner);
    expect(await givenBy(link)).toContainEqual(expect.stringMatching(/^sid=test/));

    const save = async (name) => {
      data.file = (await session.host.stored()).bundle;
      return ok(owner, "PUT", `/api/sessions/${session.id}/test-sign-in`, { ...VIEW, name });
    };
    await save("Admin");
    expect(await givenBy({ api: link.api }, "?as=Admin"), "a reviewer gets no other user").toEqual([
      expect.stringMatching(/^__reshape_started=1/),
    ]);
    expect((await save(" test USER ")).test_users.map(({ name }) => name)).toEqual(["test USER", "Admin"]);
    expect(await givenBy(link), "the consent was to the user who was replaced").toEqual([]);
    const fork = await ok(owner, "POST", `/api/sessions/${next.id}/versions/1/fork`);
    expect((await env.CHECKPOINTS.list({ prefix: `sessions/${fork.id}/${data.file.id}` })).objects).toHaveLength(1);

    await consent(owner);
    await ok(owner, "DELETE", `/api/sessions/${next.id}/review`);
    expect(await givenBy(await share(owner, next.id))).toEqual([]);

    await ok(owner, "DELETE", `${path}/test-sign-in`);
    expect((await consent(owner)).status).toBe(409);
    expect(new URL(await wayIn()).pathname).toBe("/orders");
  });
});

test("a change of the settings holds for all sessions, and restarts those that run", async () => {
  const { session, owner, path, newChange } = await importedApp();
  const running = await newChange();
  const stopped = await newChange();
  await ok(owner, "POST", `/api/dev-servers/stop/${stopped.id}`);
  const wishes = ({ host }) => host.frames.filter(({ type }) => type === "set_server");
  const before = wishes(running).at(-1).generation;

  await session.configure({ variables: { A: "1" } });
  await ok(owner, "PUT", path, { variables: { B: "2" } });
  expect((await running.launchSettings()).env).toEqual({ A: "1", B: "2" });
  await expect.poll(() => wishes(running).at(-1)).toMatchObject({ run: true, generation: before + 2 });
  expect(wishes(stopped).at(-1).run).toBe(false);
});

test("another direction is a session of the same app", async () => {
  const { session, appId, join } = await importedApp();
  const editor = await join("editor");
  const fork = await ok(editor, "POST", `/api/sessions/${session.id}/versions/2/fork`);
  expect(fork).toMatchObject({ app_id: appId, role: "editor", created_by: editor.id });
  expect(await (await hostedSession(editor, fork.id)).launchSettings()).toEqual(await session.launchSettings());
});

describe("the list of work", () => {
  test("warns of open sessions that change the same files, and pictures each", async () => {
    const { session, owner, newChange } = await importedApp();
    const next = await newChange();
    const apart = await newChange();
    const pictures = [{ path: "/", width: 8, height: 6, before: null, after: crypto.randomUUID(), regions: [] }];
    await change(session, { files: ["a.ts", "b.ts"], pictures });
    await change(next, { files: ["b.ts", "c.ts"], title: "Next" }, "1");
    await change(apart, { files: ["d.ts"] }, "2");
    expect(await workOf(owner, session.id)).toMatchObject({
      thumbnail: { version_id: 3, picture_id: pictures[0].after },
      overlaps: [{ session_id: next.id, files: ["b.ts"] }],
      people: [{ is_here: true }],
    });
    expect((await workOf(owner, apart.id)).overlaps).toEqual([]);
    await next.goBack("undo", 2);
    expect((await workOf(owner, session.id)).overlaps).toEqual([]);
  });

  test("names only a few overlaps, however many sessions change one file", async () => {
    const { owner, newChange } = await importedApp();
    for (let count = 0; count < 5; count++) await change(await newChange(), { files: ["a.ts"] }, `${count}`);
    const counts = (await ok(owner, "GET", "/api/work")).map(({ overlaps }) => overlaps.length);
    expect(counts.sort()).toEqual([0, 3, 3, 3, 3, 3]);
  });

  test("shows a teammate that a session runs, is published, and what its reviewers decided", async () => {
    const { session, owner, join } = await importedApp();
    const viewer = await join("viewer");
    const seen = () => workOf(viewer, session.id);
    expect(await seen()).toMatchObject({ is_running: false, is_published: false, decision: null });

    const { generation } = session.host.frames.findLast(({ type }) => type === "set_server");
    session.host.emit({ type: "server_state", generation, state: { status: "running", port: 80, error: null } });
    outside.jobs.build = () => builtSite(session.id, { "index.html": "Home" });
    await ok(owner, "POST", `/api/sessions/${session.id}/versions/2/publish`);
    const { api } = await share(owner, session.id);
    const decision = { name: "Ana", reviewer_id: crypto.randomUUID(), version_id: 2 };
    await ok({}, "POST", `${api}/decisions`, { ...decision, outcome: "changes_requested" });
    expect(await seen()).toMatchObject({ is_running: true, is_published: true, decision: "changes_requested" });
    await ok({}, "POST", `${api}/decisions`, { ...decision, outcome: "approved" });
    expect((await seen()).decision).toBe("approved");
    await change(session);
    expect(await seen()).toMatchObject({ decision: null, is_working: false });
    await session.ask();
    expect((await seen()).is_working).toBe(true);
  });

  test("follows a session from a draft to its merge, and back when work goes on", async () => {
    const owner = await register();
    const { session } = await importedApp({ owner, url: "http://github.test/team/shop.git" });
    const { pulls, addRepository, fetch } = gitHubApi(() => "http://github.test");
    addRepository("team/shop", { default_branch: "main" });
    outside.services["api.github.test"] = fetch;
    outside.jobs.push = () => PUSHED;
    const state = async () => (await workOf(owner, session.id)).state;

    await change(session);
    expect(await state()).toBe("draft");
    await ok(owner, "POST", `/api/sessions/${session.id}/review`);
    expect(await state()).toBe("in_review");
    await ok(owner, "DELETE", `/api/sessions/${session.id}/review`);
    await ok(owner, "PUT", "/api/github/token", { token: TOKENS.full });
    await ok(owner, "POST", `/api/sessions/${session.id}/export/github`, {});
    await expect.poll(state).toBe("pull_request_open");

    Object.assign(pulls[0], { state: "closed", merged_at: "2026-01-01T00:00:00Z" });
    headIs("f");
    later(61_000);
    expect(await workOf(owner, session.id)).toMatchObject({ state: "merged", is_behind: false });
    vi.useRealTimers();
    await change(session, {}, "e");
    expect(await workOf(owner, session.id)).toMatchObject({ state: "draft", is_behind: true });
  });
});

test("deleting an app leaves nothing of it", async () => {
  const { session, owner, path, appId, newChange } = await importedApp();
  const next = await newChange();
  await ok(owner, "DELETE", path);
  expect([await ok(owner, "GET", "/api/apps"), await ok(owner, "GET", "/api/sessions")]).toEqual([[], []]);
  for (const prefix of [`apps/${appId}`, `sessions/${session.id}`, `sessions/${next.id}`])
    expect(await storedUnder(prefix)).toEqual([]);
  expect(outside.hostCalls).toContainEqual(expect.objectContaining({ path: "/packages", input: appId }));
  await expect(async () => await env.APPS.getByName(appId).readSettings()).rejects.toThrow("App not found");
});
