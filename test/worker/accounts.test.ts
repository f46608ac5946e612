import { runDurableObjectAlarm } from "cloudflare:test";
import { env } from "cloudflare:workers";
import { describe, expect, test, vi } from "vitest";
import { demoCredentials } from "../../web/auth/credentials.ts";
import { DAY_MS } from "../../worker/lib/time.ts";
import { CloseCode } from "../../worker/protocol/api/frames.ts";
import { call, newGuest, newSession, ok, openChat, PASSWORD, register, request } from "./support/client.ts";
import { outside } from "./support/outside.ts";
import { dialAsHost } from "./support/scripted-host.ts";

const me = (who) => call(who, "GET", "/api/auth/me");
const login = (email, password = PASSWORD, who = {}, headers?) =>
  call(who, "POST", "/api/auth/login", { email, password }, headers);
const sessionIds = async (who) => (await ok(who, "GET", "/api/sessions/")).map(({ id }) => id);
const skipDays = (days) => vi.setSystemTime(Date.now() + days * DAY_MS);

describe("registering", () => {
  test("emails compare without case or outer spaces, and the password is stored as scrypt", async () => {
    const account = { email: "  Pat.Lee@Example.COM ", password: PASSWORD, full_name: "Pat Lee" };
    const { access_token: token } = await ok({}, "POST", "/api/auth/register", account);
    expect((await me({ token })).body).toMatchObject({
      email: "pat.lee@example.com",
      user_type: "connected",
      full_name: "Pat Lee",
    });
    expect((await login("PAT.LEE@example.com\u00a0")).status).toBe(200);
    const again = await call({}, "POST", "/api/auth/register", { ...account, email: "pat.lee@example.com" });
    expect(again).toMatchObject({ status: 409, body: { code: "email_taken" } });
    const stored = await env.DB.prepare("select password_hash from users where email = 'pat.lee@example.com'").first(
      "password_hash",
    );
    expect(stored).toMatch(/^scrypt\$16384\$8\$5\$/);
  });

  const generated = demoCredentials(Date.now(), (bytes) => "a".repeat(2 * bytes));
  test.each([
    ["a demo's generated address and password", generated, 16],
    ["a person's address", { ...generated, email: "sam@example.com" }, 16_384],
    ["a chosen password", { email: `other-${generated.email}`, password: PASSWORD }, 16_384],
  ])("only what cannot be guessed is spared the stretching: %s", async (_, { email, password }, cost) => {
    await ok({}, "POST", "/api/auth/register", { email, password, user_type: "demo" });
    const stored = await env.DB.prepare("select password_hash from users where email = ?").bind(email).first();
    expect(stored.password_hash.split("$")[1]).toBe(`${cost}`);
    expect([(await login(email, password)).status, (await login(email, `${password}0`)).status]).toEqual([200, 401]);
  });

  test.each([
    ["abc123", "Password must be at least 8 characters long"],
    ["12345678", "Password must contain at least one letter"],
    ["abcdefgh", "Password must contain at least one number"],
  ])("the password %s is refused", async (password, detail) => {
    expect(await call({}, "POST", "/api/auth/register", { email: "a@example.com", password })).toMatchObject({
      status: 422,
      body: { detail },
    });
  });

  test.each(["demo@reshape.local", "x@demo.reshape.local"])(
    "%s is a demo account, whatever it asks for",
    async (email) => {
      const { access_token: token } = await ok({}, "POST", "/api/auth/register", {
        email,
        password: PASSWORD,
        user_type: "connected",
      });
      expect((await me({ token })).body.user_type).toBe("demo");
    },
  );
});

describe("signing in", () => {
  test("a wrong password and an unknown email get the same answer", async () => {
    const { email } = await register();
    const wrong = await login(email, "wrong password 1");
    expect(wrong.status).toBe(401);
    expect((await login("nobody@example.com")).body).toEqual(wrong.body);
  });

  test("guessing is throttled, without locking the owner out from elsewhere", async () => {
    const { email } = await register();
    const guess = async () => (await login(email, "guess", {}, { "cf-connecting-ip": "192.0.2.1" })).status;
    const statuses = [];
    // Twice the limit, since the limiter's minute may roll over once.
    while (statuses.length < 32 && !statuses.includes(429)) statuses.push(await guess());
    expect(statuses.at(-1)).toBe(429);
    expect(statuses.length).toBeGreaterThan(15);
    expect((await login(email)).status).toBe(200);
  });

  test.each([
    ["/api/auth/register", {}],
    ["/api/auth/login", {}],
    ["/api/codex-auth/auth/start-demo", undefined],
  ])("%s is throttled, but above what an office does", async (path, body) => {
    let allowed = 0;
    while (allowed < 250 && (await call({}, "POST", path, body, { "cf-connecting-ip": "192.0.2.2" })).status !== 429)
      allowed++;
    expect(allowed).toBeGreaterThanOrEqual(120);
    expect(allowed).toBeLessThan(250);
  });

  test("a token lasts 30 days, and use renews the cookie", async () => {
    const { token } = await register();
    skipDays(29);
    const refreshed = (await ok({ token }, "POST", "/api/auth/refresh")).access_token;
    skipDays(2);
    expect((await me({ token })).status).toBe(401);
    const { status, cookie } = await me({ token: refreshed });
    expect(status).toBe(200);
    skipDays(29);
    expect((await me({ cookie })).status).toBe(200);
  });

  test("the cookie is hidden from scripts and other sites", async () => {
    const { email } = await register();
    expect((await login(email)).headers.get("set-cookie")).toMatch(/^reshape_8000=.*HttpOnly; SameSite=Lax/);
  });

  test("signing out revokes that sign-in, its refreshed tokens and its sockets, and no other", async () => {
    const user = await register();
    const elsewhere = { token: (await login(user.email)).body.access_token };
    const refreshed = { token: (await ok(user, "POST", "/api/auth/refresh")).access_token };
    const id = await newSession(user);
    const chat = await openChat(user, id);
    const otherChat = await openChat(elsewhere, id);
    await ok(user, "POST", "/api/auth/logout");
    expect([(await me(user)).status, (await me(refreshed)).status, (await me(elsewhere)).status]).toEqual([
      401, 401, 200,
    ]);
    expect(await chat.closed).toBe(CloseCode.invalidToken);
    otherChat.send({ type: "get_session_status", requestId: "alive" });
    await expect.poll(() => otherChat.frames.at(-1).requestId).toBe("alive");
  });

  test("changing the password signs out everywhere else", async () => {
    const user = await register();
    const change = (current_password) =>
      call(user, "POST", "/api/auth/password", { current_password, new_password: "brand new 22" });
    expect((await change("not it")).status).toBe(400);
    const { access_token: token } = (await change(PASSWORD)).body;
    expect([(await me(user)).status, (await me({ token })).status]).toEqual([401, 200]);
    expect([(await login(user.email)).status, (await login(user.email, "brand new 22")).status]).toEqual([401, 200]);
  });
});

describe("keeping work", () => {
  test("signing up adopts a guest's sessions and credential, and ends the guest's cookie", async () => {
    const guest = await newGuest();
    await ok(guest, "POST", "/api/codex-auth/auth/api-key", { api_key: "sk-good" });
    const user = await register("connected", guest);
    expect(await sessionIds(user)).toEqual([guest.sessionId]);
    expect((await ok(user, "GET", "/api/codex-auth/auth/status")).connected).toBe(true);
    expect((await me(guest)).status).toBe(401);
  });

  test("so does signing in", async () => {
    const user = await register();
    const guest = await newGuest();
    await login(user.email, PASSWORD, guest);
    expect(await sessionIds(user)).toEqual([guest.sessionId]);
    expect(await ok(user, "GET", `/api/sessions/${guest.sessionId}`)).toMatchObject({ messages: [] });
  });

  test("a demo account becomes a full one; a taken email loses nothing", async () => {
    const demo = await register("demo");
    const other = await register();
    const id = await newSession(demo);
    expect((await call(demo, "POST", "/api/auth/upgrade", { email: other.email, password: PASSWORD })).status).toBe(
      409,
    );
    const { access_token: token } = await ok(demo, "POST", "/api/auth/upgrade", {
      email: "kept@example.com",
      password: "mine now 1",
    });
    expect((await me({ token })).body.user_type).toBe("connected");
    expect(await sessionIds({ token })).toEqual([id]);
  });
});

describe("removal", () => {
  test("deleting an account removes its sessions, checkpoints, host files and credential", async () => {
    const user = await register();
    const { id: userId } = (await me(user)).body;
    const id = await newSession(user);
    await ok(user, "POST", "/api/codex-auth/auth/api-key", { api_key: "sk-good" });
    const host = await dialAsHost(id);
    expect((await request(host, "PUT", `/api/host/blobs/${crypto.randomUUID()}/0`, "bundle")).status).toBe(204);
    const chat = await openChat(user, id);

    await ok(user, "DELETE", "/api/auth/me");
    expect((await me(user)).status).toBe(401);
    expect(await chat.closed).toBe(CloseCode.notFound);
    expect((await env.CHECKPOINTS.list({ prefix: `sessions/${id}/` })).objects).toEqual([]);
    expect(outside.hostCalls).toContainEqual(expect.objectContaining({ method: "DELETE", sessionId: id }));
    expect(await env.ACCOUNTS.getByName(userId).credential()).toBeUndefined();
    expect((await call(host, "GET", "/api/host/lease")).body.code).toBe("session_not_found");
  });

  const isStored = async (id) => (await env.DB.prepare("select id from users where id = ?").bind(id).first()) !== null;

  test.each([
    ["a guest", newGuest, 7],
    ["a demo account", () => register("demo"), 30],
  ])("a deployment removes %s after its idle days, counted from its last use", async (_kind, create, days) => {
    env.PUBLIC_URL = "https://reshape.example";
    const who = await create();
    const { id } = (await me(who)).body;
    const runAlarm = () => runDurableObjectAlarm(env.ACCOUNTS.getByName(id));
    skipDays(2);
    await me(who);
    skipDays(days - 1);
    await runAlarm();
    expect(await isStored(id)).toBe(true);
    skipDays(1.1);
    await runAlarm();
    expect(await isStored(id)).toBe(false);
  });

  test("a local install removes nothing", async () => {
    const { id } = (await me(await newGuest())).body;
    expect(await runDurableObjectAlarm(env.ACCOUNTS.getByName(id))).toBe(false);
  });
});
