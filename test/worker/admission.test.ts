import { env } from "cloudflare:workers";
import { describe, expect, test, vi } from "vitest";
import { accountFor } from "../../worker/accounts/oidc-accounts.ts";
import { findCaller, issueToken } from "../../worker/accounts/sign-ins.ts";
import { DAY_MS } from "../../worker/lib/time.ts";
import { CloseCode } from "../../worker/protocol/api/frames.ts";
import { describeBadSetting, WorkerSettings } from "../../worker/protocol/common/settings.ts";
import { call, newGuest, ok, openChat, operator, PASSWORD, register } from "./support/client.ts";
import { outside } from "./support/outside.ts";
import { share } from "./support/review.ts";
import { startedSession } from "./support/session.ts";
import { builtSite } from "./support/sites.ts";
import { importedApp } from "./support/team.ts";

const OIDC = { OIDC_ISSUER: "https://id.test", OIDC_CLIENT_ID: "reshape", OIDC_CLIENT_SECRET: "dummy-secret" };

const fresh = (more = {}) => ({ email: `${crypto.randomUUID()}@example.com`, password: PASSWORD, ...more });
const statusOf = async (...request) => (await call(...request)).status;
const signIn = ({ email }, password = PASSWORD) => statusOf({}, "POST", "/api/auth/login", { email, password });
const operate = async (path, body) => ok(await operator(), "POST", `/api/operator/users${path}`, body);

/** Returns how each way of getting in without an invitation is answered. */
const strangersGet = async () => [
  await statusOf({}, "POST", "/api/auth/register", fresh()),
  await statusOf({}, "POST", "/api/auth/register", fresh({ user_type: "demo" })),
  await statusOf({}, "POST", "/api/demos/create-session-anon", { demo_id: "airbnb-clone" }),
  await statusOf({}, "POST", "/api/codex-auth/auth/start-demo"),
];

describe("with SIGN_UP=invitation", () => {
  test("only an invitation or the operator makes an account", async () => {
    const { invite, path } = await importedApp({ owner: await register() });
    const invitation = await invite("editor");
    env.SIGN_UP = "invitation";
    expect(await ok({}, "GET", "/api/auth/options")).toMatchObject({ needs_invitation: true, has_demo: false });
    expect(await strangersGet()).toEqual([403, 403, 403, 403]);
    expect(await statusOf({}, "POST", "/api/auth/register", fresh({ invitation: "made-up" }))).toBe(404);
    expect(await statusOf({}, "POST", "/api/auth/register", fresh({ invitation, user_type: "demo" }))).toBe(403);
    const { access_token: token } = await ok({}, "POST", "/api/auth/register", fresh({ invitation }));
    expect((await ok({ token }, "GET", path)).role).toBe("editor");

    const first = fresh();
    expect(await signIn(first, (await operate("", { email: ` ${first.email.toUpperCase()}` })).password)).toBe(200);
  });

  test("earlier guests and demo accounts are shut out, and an invitation brings their work back", async () => {
    const { invite } = await importedApp({ owner: await register() });
    const [guest, demo, invitation] = [await newGuest(), await startedSession(), await invite("viewer")];
    env.SIGN_UP = "invitation";
    expect([
      await statusOf(guest, "GET", "/api/sessions"),
      await statusOf(guest, "POST", "/api/demos/create-session-anon", { demo_id: "airbnb-clone" }),
      await statusOf(demo.user, "POST", "/api/auth/upgrade", fresh()),
      await signIn(demo.user),
    ]).toEqual([401, 403, 401, 403]);
    for (const [cookie, id] of [
      [guest.cookie, guest.sessionId],
      [demo.user.ownCookie, demo.id],
    ]) {
      const { access_token: token } = await ok({ cookie }, "POST", "/api/auth/register", fresh({ invitation }));
      expect(await statusOf({ token }, "GET", `/api/sessions/${id}`)).toBe(200);
    }
  });
});

describe("the company's sign-in", () => {
  const vouched = (email, sub = email, issuer = OIDC.OIDC_ISSUER) => ({ email, issuer, subject: `${issuer} ${sub}` });

  test("takes over an account with its work, and ends its password, tokens and sockets", async () => {
    const { user, chat, id } = await startedSession(await register());
    const account = await accountFor(vouched(user.email));
    expect([await signIn(user), await statusOf(user, "GET", "/api/auth/me"), await chat.closed]).toEqual([
      401,
      401,
      CloseCode.invalidToken,
    ]);
    const opens = async (kind) => statusOf({ token: await issueToken(account.id, kind) }, "GET", `/api/sessions/${id}`);
    expect([await opens({ isVouched: true }), await opens({})]).toEqual([200, 401]);
  });

  test("knows a person by their subject, and never by an address that is unverified or was someone else's", async () => {
    const [user, renamed] = [await register(), fresh().email];
    await expect(accountFor(vouched(undefined, user.email))).rejects.toThrow("unverified");
    expect(await signIn(user)).toBe(200);
    const { id } = await accountFor(vouched(user.email, "ana"));
    await expect(accountFor(vouched(user.email, "newcomer"))).rejects.toThrow("taken");
    expect((await accountFor(vouched(renamed, "ana"))).id).toBe(id);
    expect((await accountFor(vouched(user.email, "newcomer"))).id).not.toBe(id);
    expect((await accountFor(vouched(renamed, "ana", "https://next.test"))).id).toBe(id);
  });

  test("gives a leaver's address to the next person, with none of their work, once the leaver is disabled", async () => {
    const { email } = fresh();
    const leaver = await accountFor(vouched(email, `first ${email}`));
    await operate("/disable", { email });
    const next = await accountFor(vouched(email, `next ${email}`));
    expect([next.email, next.id === leaver.id]).toEqual([email, false]);
    await expect(accountFor(vouched(email, `first ${email}`))).rejects.toThrow("disabled");
  });

  test("does not hand a person the demo account that someone made with their address", async () => {
    const squatter = await register("demo");
    const { id } = await accountFor(vouched(squatter.email));
    expect((await ok(squatter, "GET", "/api/auth/me")).id).not.toBe(id);
  });

  test("is limited to the listed domains, as people type those", async () => {
    Object.assign(env, OIDC, { OIDC_DOMAINS: " @Company.com; company.de, " });
    for (const domain of ["evilcompany.com", "sub.company.com", "company.com.example"])
      await expect(accountFor(vouched(`ana@${domain}`))).rejects.toThrow("domain");
    expect((await accountFor(vouched("ana@company.com"))).userType).toBe("connected");
  });

  test("as the only way in, ends every other, and its own sign-ins last a week", async () => {
    const user = await register();
    Object.assign(env, OIDC, { OIDC_ONLY: "on" });
    expect([...(await strangersGet()), await signIn(user), await statusOf(user, "GET", "/api/auth/me")]).toEqual([
      403, 403, 403, 403, 403, 401,
    ]);
    const token = await issueToken((await accountFor(vouched(user.email))).id, { isVouched: true });
    vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + 6 * DAY_MS });
    const renewed = (await ok({ token }, "POST", "/api/auth/refresh")).access_token;
    expect(await findCaller(renewed)).toBeDefined();
    vi.setSystemTime(Date.now() + DAY_MS);
    expect(await findCaller(renewed)).toBeUndefined();
  });

  test("sends nothing more to a socket that only listens, once its sign-in has run out", async () => {
    const { session, join } = await importedApp({ owner: await register() });
    const { id } = await ok(await join("viewer"), "GET", "/api/auth/me");
    const listener = await openChat({ token: await issueToken(id, { isVouched: true }) }, session.id);
    await listener.next("session_status");
    vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + 8 * DAY_MS });
    session.chat.send({ type: "chat_message", data: { message: { content: "Next year's prices" } } });
    await session.chat.next("chat_response");
    expect(await listener.closed).toBe(CloseCode.invalidToken);
    expect(JSON.stringify(listener.frames)).not.toContain("prices");
  });

  test.each([
    [{ OIDC_ONLY: "on" }, "OIDC_ISSUER is needed"],
    [{ ...OIDC, OIDC_CLIENT_SECRET: "" }, "OIDC_CLIENT_SECRET is needed"],
    [{ ...OIDC, OIDC_DOMAINS: "ana@company.com" }, "OIDC_DOMAINS must list domains"],
    [{ ...OIDC, OIDC_DOMAINS: "," }, "OIDC_DOMAINS must list domains"],
    [{ SIGN_UP: "closed" }, "SIGN_UP must be open or invitation"],
  ])("the settings %j are refused by name", (given, sentence) => {
    expect(describeBadSetting(WorkerSettings.safeParse({ ...env, ...given }).error)).toContain(sentence);
  });
});

test("disabling a person ends their tokens, sockets, previews, turns and links, and keeps their work", async () => {
  const { session, owner, path, join, invite } = await importedApp({ owner: await register() });
  const editor = await join("editor");
  const own = await startedSession(owner);
  outside.jobs.build = () => builtSite(own.id, { "index.html": "Home" });
  const addresses = [
    (await session.status()).preview_url,
    (await ok(owner, "POST", `/api/sessions/${own.id}/versions/1/publish`)).url,
    (await share(owner, session.id)).api,
    (await share(owner, own.id)).api,
    `/api/invitations/${await invite("editor")}`,
  ];
  const answers = () => Promise.all(addresses.map((address) => statusOf({}, "GET", address)));
  expect(await answers()).toEqual([200, 200, 200, 200, 200]);
  const [turn, editorsChat] = [await session.ask(), await openChat(editor, session.id)];

  expect(await operate("/disable", { email: owner.email })).toEqual({ ownerless: ["shop"] });
  expect(await answers()).toEqual([404, 404, 404, 404, 404]);
  expect([await session.chat.closed, await statusOf(owner, "GET", path), await signIn(owner)]).toEqual([
    CloseCode.invalidToken,
    401,
    403,
  ]);
  expect((await session.host.next("stop_turn")).turnId).toBe(turn.id);
  expect((await editorsChat.next("chat_response")).data.message.content).toContain("review link was replaced");
  await expect(accountFor({ email: owner.email, issuer: "a", subject: "a b" })).rejects.toThrow("disabled");

  const link = await ok(editor, "GET", `/api/sessions/${session.id}/review`);
  await operate("/disable", { email: owner.email, successor: editor.email });
  expect(await ok(editor, "GET", `/api/sessions/${session.id}/review`)).toEqual(link);
  expect(await ok(editor, "GET", `${path}/members`)).toMatchObject([{ is_disabled: true }, { role: "owner" }]);
  await operate("/enable", { email: owner.email });
  const { access_token: token } = await ok({}, "POST", "/api/auth/login", { email: owner.email, password: PASSWORD });
  expect([await statusOf(owner, "GET", path), (await ok({ token }, "GET", "/api/sessions")).length]).toEqual([401, 2]);
});
