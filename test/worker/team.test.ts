import { env } from "cloudflare:workers";
import { describe, expect, test, vi } from "vitest";
import { CloseCode } from "../../worker/protocol/api/frames.ts";
import { call, chatFrame, newGuest, ok, openChat, openSocket, PASSWORD, register } from "./support/client.ts";
import { outside } from "./support/outside.ts";
import { changed } from "./support/scripted-host.ts";
import { importedApp } from "./support/team.ts";

const accept = (who, token) => call(who, "POST", `/api/invitations/${token}/accept`);
const say = (who, { id }, content, more = {}) =>
  call(who, "POST", `/api/sessions/${id}/messages`, { content, ...more });
const addressOf = async (who, { id }) => (await ok(who, "GET", `/api/dev-servers/status/${id}`)).preview_url;
const rolesIn = async (who, path) => (await ok(who, "GET", `${path}/members`)).map(({ role }) => role);
const connect = (who, api_key) => ok(who, "POST", "/api/codex-auth/auth/api-key", { api_key });

async function turnOf(who, session, content = "Make it blue", more = {}) {
  await say(who, session, content, more);
  return session.host.nextTurn();
}

describe("an invitation", () => {
  test("serves several people, never lowers a role, and ends when it expires or is revoked", async () => {
    const { owner, path, invite } = await importedApp();
    const link = await ok(owner, "POST", `${path}/invitations`, { role: "editor" });
    const token = new URL(link.url).pathname.replace("/invite/", "");
    expect(link.notice).toMatch(/this computer only.*docs\/operators\/deploy\.md/);
    expect(await ok({}, "GET", `/api/invitations/${token}`)).toEqual({ app_name: "shop", role: "editor" });
    expect(JSON.stringify((await env.DB.prepare("SELECT * FROM invitations").all()).results)).not.toContain(token);

    const ana = await register();
    const late = await register();
    for (const who of [ana, ana, await newGuest(), owner]) await accept(who, token);
    expect(await rolesIn(ana, path)).toEqual(["owner", "editor", "editor"]);
    await ok(owner, "DELETE", `${path}/invitations/${link.id}`);
    expect((await accept(late, token)).status).toBe(404);

    const old = await invite("viewer");
    vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + 7 * 86_400_000 + 1_000 });
    expect([(await accept(late, old)).status, await ok(owner, "GET", `${path}/invitations`)]).toEqual([404, []]);
  });

  test("does not give back what was taken from someone who used or made it", async () => {
    const { path, invite, join, setRole, owner } = await importedApp();
    const used = await invite("owner");
    const unknown = await invite("editor");
    const ana = await join("viewer");
    await accept(ana, used);
    const made = await invite("editor", ana);
    await setRole(ana, "viewer");
    expect([(await accept(ana, used)).status, (await accept(ana, made)).status]).toEqual([404, 404]);
    await accept(await register(), unknown);
    expect(await rolesIn(owner, path)).toEqual(["owner", "editor", "viewer"]);
  });
});

describe("in one session", () => {
  test("each sees who is there and whose turn runs, and messages, versions and commits name their author", async () => {
    const { session, owner, join } = await importedApp({ owner: await register() });
    const ana = await join("editor");
    const author = { id: ana.id, name: ana.email };
    const chat = await openChat(ana, session.id);
    expect((await session.chat.next("presence")).data.people).toContainEqual(author);

    chat.send(chatFrame("Make it blue"));
    const turn = await session.host.nextTurn();
    expect([turn.visitor, (await session.chat.next("chat_response")).data.message.author]).toEqual([ana.id, author]);
    expect((await session.chat.next("session_status")).data.turn.author).toEqual(author);
    session.host.endTurn(turn, changed());
    await session.reply();
    session.host.endTurn(await session.ask(), changed());
    await session.reply();
    const versions = await ok(owner, "GET", `/api/sessions/${session.id}/versions`);
    expect(versions.map(({ author }) => author?.name)).toEqual([undefined, owner.email, ana.email, owner.email]);

    outside.hostRoutes["/download"] = (order) => Response.json(order);
    const order = JSON.parse((await call(owner, "GET", `/api/sessions/${session.id}/export?format=patch`)).body);
    const { whole, commits } = order.patch.series;
    expect([whole, ...commits].map(({ author }) => author.email)).toEqual([ana.email, ana.email, owner.email]);
    expect(whole.body).toMatch(new RegExp(`\n\nCo-authored-by: ${owner.email} <${owner.email}>$`));

    chat.close();
    expect((await session.chat.next("presence")).data.people).toMatchObject([{ name: owner.email }]);
  });

  test("each has an address of their own, and a viewer's opens no developer's tool", async () => {
    const { session, owner, join } = await importedApp();
    const viewer = await join("viewer");
    const own = await addressOf(owner, session);
    const other = await addressOf(viewer, session);
    const socket = await openSocket({}, `/api/preview/ws/${session.id}?token=${viewer.token}`);
    expect([own === other, (await socket.next("server_status")).data.preview_url]).toEqual([false, other]);
    await call({}, "GET", `${other}/orders`);
    expect(outside.hostCalls.at(-1)).toMatchObject({ path: "/orders", visitor: viewer.id, isViewer: true });
    expect([(await call({}, "GET", `${other}/.env`)).status, (await call({}, "GET", `${own}/.env`)).status]).toEqual([
      403, 200,
    ]);
  });

  test("a viewer hears that the app failed, but not the end of its log", async () => {
    const { session, owner, join } = await importedApp();
    const viewer = await join("viewer");
    const { generation } = session.host.frames.findLast(({ type }) => type === "set_server");
    const failure = { kind: "start", fix_request: "Please fix it. > A line of the log" };
    session.host.emit({
      type: "server_state",
      generation,
      state: { status: "error", port: null, error: "It stopped.", failure },
    });
    const failureFor = async (user) => (await ok(user, "GET", `/api/dev-servers/status/${session.id}`)).failure;
    await expect.poll(() => failureFor(owner)).toEqual(failure);
    const socket = await openSocket({}, `/api/preview/ws/${session.id}?token=${viewer.token}`);
    expect([await failureFor(viewer), (await socket.next("server_status")).data.failure]).toEqual([
      { kind: "start" },
      { kind: "start" },
    ]);
  });

  test("a viewer's frames start nothing", async () => {
    const { session, join } = await importedApp();
    const chat = await openChat(await join("viewer"), session.id);
    chat.send({ type: "prepare", data: {} });
    chat.send(chatFrame("Make it blue"));
    expect((await chat.next("error")).data.code).toBe("forbidden");
    expect((await session.ask("Mine")).text).toBe("Mine");
    expect(session.host.frames.filter(({ type }) => type === "prepare")).toEqual([]);
  });

  test("an editor reaches the settings in no other way either", async () => {
    const { session, join } = await importedApp();
    const ana = await join("editor");
    const at = `/api/sessions/${session.id}`;
    const turn = await session.ask("Set it up", { intent: { type: "set_up" } });
    const form = crypto.randomUUID();
    const question = crypto.randomUUID();
    session.host.emit({
      type: "asked",
      turnId: turn.id,
      askId: form,
      text: "?",
      ask: { kind: "host", host: "a.test" },
    });
    session.host.emit({
      type: "asked",
      turnId: turn.id,
      askId: question,
      text: "?",
      ask: { kind: "question", options: [], turn_id: turn.id },
    });
    await expect.poll(async () => (await ok(ana, "GET", `${at}/messages`)).at(-1).id).toBe(question);
    expect((await say(ana, session, "Yes", { answers: question })).status).toBe(409);
    session.host.endTurn(turn, { kind: "stopped" });
    await session.reply();

    const refused = [
      await say(ana, session, "Set it up", { intent: { type: "set_up" } }),
      await call(ana, "POST", `${at}/turns/${turn.id}/retry`),
      await call(ana, "POST", `${at}/messages/${form}/answer`, { granted: true }),
      await call(ana, "PUT", at, { protected_paths: [] }),
      await call(ana, "PUT", at, { notes: null }),
    ];
    expect(refused.map(({ status }) => status)).toEqual(Array(5).fill(403));
  });

  test("signing out closes only one's own sockets", async () => {
    const { session, join } = await importedApp();
    const ana = await join("editor");
    const chat = await openChat(ana, session.id);
    await ok(ana, "POST", "/api/auth/password", { current_password: PASSWORD, new_password: "another one 2" });
    expect(await chat.closed).toBe(CloseCode.invalidToken);
    session.chat.send({ type: "ping", requestId: "still here" });
    await session.chat.next("pong");
  });
});

describe("paying", () => {
  test("a turn is paid by its author, or else by the app's key, and a retry by whoever retries", async () => {
    const { session, owner, path, join } = await importedApp({ owner: await register() });
    const ana = await join("editor");
    await connect(owner, "sk-good-owner");
    async function payerOf(turn) {
      const { bearer, reason } = await session.host.modelAccess(turn);
      session.host.endTurn(turn, { kind: "stopped" });
      await session.reply();
      return bearer ?? reason;
    }
    const owners = await turnOf(owner, session);
    expect(await payerOf(owners)).toBe("sk-good-owner");
    await ok(ana, "POST", `/api/sessions/${session.id}/turns/${owners.id}/retry`);
    expect(await payerOf(await session.host.nextTurn())).toBe("no_credential");

    expect((await call(owner, "PUT", path, { api_key: "sk-wrong" })).body.code).toBe("bad_api_key");
    expect((await ok(owner, "PUT", path, { api_key: "sk-good-team" })).api_key).toBe("…team");
    expect(await payerOf(await turnOf(ana, session))).toBe("sk-good-team");
    await connect(ana, "sk-good-ana");
    expect(await payerOf(await turnOf(ana, session))).toBe("sk-good-ana");
  });

  test("the app's key goes when its giver is no longer an owner", async () => {
    const { owner, path, join, setRole } = await importedApp();
    const ana = await join("owner");
    const bo = await join("owner");
    await ok(ana, "PUT", path, { api_key: "sk-good-team" });
    await setRole(bo, null);
    expect((await ok(owner, "GET", path)).api_key).toBe("…team");
    await setRole(ana, "editor");
    expect((await ok(owner, "GET", path)).api_key).toBeNull();
  });

  test("nobody's GitHub token serves another", async () => {
    const url = "http://github.test/team/shop.git";
    const { session, owner, join, newChange } = await importedApp({ owner: await register(), url });
    const ana = await join("editor");
    outside.services["api.github.test"] = () => Response.json({ id: 7, login: "owner" });
    await ok(owner, "PUT", "/api/github/token", { token: "dummy-stored" });
    async function tokenFor(who, body) {
      await ok(who, "POST", `/api/sessions/${session.id}/update`, body);
      const turn = await session.host.nextTurn();
      const { token } = await ok(session.host, "POST", "/api/host/upstream-token", url);
      session.host.endTurn(turn, { kind: "update_conflict", files: ["a.ts"] });
      await session.reply();
      return token;
    }
    expect([
      await tokenFor(owner, {}),
      await tokenFor(owner, { token: "dummy-typed" }),
      await tokenFor(ana, {}),
    ]).toEqual(["dummy-stored", "dummy-typed", undefined]);
    expect((await call(ana, "POST", `/api/sessions/${session.id}/export/github`, {})).body.detail).toMatch(
      /Connect a GitHub token/,
    );
    await newChange(ana);
    await newChange(owner);
    expect(outside.hostCalls.filter(({ path }) => path === "/head").map(({ input }) => input.token)).toEqual([
      undefined,
      "dummy-stored",
    ]);
  });
});

describe("at once", () => {
  test.each([
    ["removing a member", null, CloseCode.notFound, 404],
    ["lowering one to viewer", "viewer", CloseCode.roleChanged, 403],
  ])("%s ends their routes, sockets, turns and address", async (_what, role, closeCode, status) => {
    const { session, owner, join, setRole } = await importedApp();
    const ana = await join("editor");
    await connect(ana, "sk-good-ana");
    const address = await addressOf(ana, session);
    const sockets = [
      await openChat(ana, session.id),
      await openSocket({}, `/api/preview/ws/${session.id}?token=${ana.token}`),
    ];
    const running = await turnOf(ana, session);
    for (const [who, text] of [
      [ana, "Queued"],
      [owner, "The owner's"],
      [ana, "Queued too"],
    ])
      await say(who, session, text);
    expect((await call({}, "GET", address)).status).toBe(200);

    await setRole(ana, role);
    expect(await Promise.all(sockets.map(({ closed }) => closed))).toEqual([closeCode, closeCode]);
    expect([(await say(ana, session, "More")).status, (await call({}, "GET", address)).status]).toEqual([status, 404]);
    expect((await session.host.next("stop_turn")).turnId).toBe(running.id);
    expect(address).toContain((await session.host.next("set_review")).ended[0]);
    expect(await session.host.modelAccess(running)).toEqual({ granted: false, reason: "turn_over" });
    session.host.endTurn(running, { kind: "stopped" });
    expect((await session.host.nextTurn()).text).toBe("The owner's");
    expect((await ok(owner, "POST", `/api/sessions/${session.id}/stop`)).queued).toEqual([]);
  });

  test("an owner who becomes an editor keeps their changes, and loses what takes an owner", async () => {
    const { session, owner, join, setRole } = await importedApp();
    const ana = await join("owner");
    await session.ask();
    const kept = (await say(ana, session, "A change")).body.id;
    await say(ana, session, "Set it up", { intent: { type: "set_up" } });
    await setRole(ana, "editor");
    expect((await ok(owner, "POST", `/api/sessions/${session.id}/stop`)).queued).toMatchObject([{ message_id: kept }]);
  });
});

describe("an app always has an owner", () => {
  test("also when two step down at once", async () => {
    const { owner, path, join } = await importedApp();
    const ana = await join("owner");
    const ownId = (await ok(owner, "GET", "/api/auth/me")).id;
    const answers = await Promise.all([
      call(owner, "PUT", `${path}/members/${ownId}`, { role: "viewer" }),
      call(ana, "DELETE", `${path}/members/${ana.id}`),
    ]);
    expect(answers.map(({ status }) => status).sort()).toEqual([200, 409]);
    expect((await rolesIn(owner, path)).filter((role) => role === "owner")).toHaveLength(1);
  });

  test("deleting an account leaves the team's work, and takes what was nobody else's", async () => {
    const { session, owner, path, join, newChange, setRole } = await importedApp();
    await session.configure({ env: "KEY=value" });
    const alone = await importedApp({ owner });
    const viewer = await join("viewer");
    const editor = await join("editor");
    const removed = await join("editor");
    const left = await newChange(removed);
    await setRole(removed, null);
    const refused = await call(owner, "DELETE", "/api/auth/me");
    expect([refused.status, refused.body.detail]).toEqual([409, expect.stringContaining("last owner of “shop”")]);
    expect([await rolesIn(viewer, path), (await ok(owner, "GET", "/api/apps")).length]).toEqual([
      ["owner", "editor", "viewer"],
      2,
    ]);
    await setRole(editor, "owner");
    for (const who of [removed, owner]) await ok(who, "DELETE", "/api/auth/me");

    expect(await ok(viewer, "GET", `${path}/members`)).toMatchObject([
      { user_id: editor.id, role: "owner" },
      { role: "viewer" },
    ]);
    expect((await ok(editor, "GET", "/api/sessions")).map(({ id }) => id).sort()).toEqual([session.id, left.id].sort());
    expect((await left.launchSettings()).env).toEqual({ KEY: "value" });
    expect((await env.CHECKPOINTS.list({ prefix: `apps/${alone.appId}` })).objects).toEqual([]);
  });

  test("an idle demo account is not removed while a team has no other owner", async () => {
    const { owner, path, join } = await importedApp({ owner: await register("demo") });
    const viewer = await join("viewer");
    const { id } = await ok(owner, "GET", "/api/auth/me");
    await env.DB.prepare("UPDATE users SET last_seen_at = 0 WHERE id = ?").bind(id).run();
    const isThere = async () => {
      const { PUBLIC_URL } = env;
      env.PUBLIC_URL = "https://reshape.example";
      await env.ACCOUNTS.getByName(id).watchExpiry(id);
      env.PUBLIC_URL = PUBLIC_URL;
      return (await call(owner, "GET", "/api/auth/me")).status === 200;
    };
    expect([await isThere(), await rolesIn(viewer, path)]).toEqual([true, ["owner", "viewer"]]);
    await ok(viewer, "DELETE", `${path}/members/${viewer.id}`);
    expect(await isThere()).toBe(false);
  });

  test("a guest's app goes with them to the account that they sign in to", async () => {
    const guest = await newGuest();
    const user = await register();
    const { session, path } = await importedApp({ owner: guest });
    const address = await addressOf(guest, session);
    await ok(guest, "POST", "/api/auth/login", { email: user.email, password: PASSWORD });
    expect([await rolesIn(user, path), await addressOf(user, session)]).toEqual([["owner"], address]);
  });
});
