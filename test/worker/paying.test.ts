import { runInDurableObject } from "cloudflare:test";
import { env } from "cloudflare:workers";
import { beforeEach, describe, expect, test, vi } from "vitest";
import { DAY_MS, MINUTE_MS } from "../../worker/lib/time.ts";
import { createChatGptIssuer } from "../support/chatgpt-issuer.ts";
import { call, chatFrame, newSession, ok, openChat, register } from "./support/client.ts";
import { outside } from "./support/outside.ts";
import { changed, dialAsHost } from "./support/scripted-host.ts";

let issuer: Awaited<ReturnType<typeof createChatGptIssuer>>;

async function useIssuer(approvedClient?) {
  issuer = await createChatGptIssuer(approvedClient);
  outside.services["issuer.test"] = issuer.fetch;
}

beforeEach(async () => {
  env.DEMO_API_KEY = "sk-demo";
  await env.DB.exec("delete from model_turns");
  await useIssuer();
});

const limit = (who) => ok(who, "GET", "/api/auth/message-limit-status");
const status = (who) => ok(who, "GET", "/api/codex-auth/auth/status");

/** A new session with a turn under way, sent by REST or over the socket. */
async function runningTurn(user, overSocket = false) {
  const id = await newSession(user);
  const host = await dialAsHost(id);
  if (overSocket) (await openChat(user, id)).send(chatFrame("Go"));
  else await ok(user, "POST", `/api/sessions/${id}/messages`, { content: "Go" });
  const turn = await host.nextTurn();
  return { id, host, turn, access: (rejected?) => host.modelAccess(turn, rejected) };
}

async function callbackOf(user, decision = "allow") {
  const { auth_url } = await ok(user, "POST", "/api/codex-auth/auth/chatgpt");
  const page = await issuer.fetch(new Request(auth_url));
  expect(page.status, await page.text()).toBe(200);
  const decided = await issuer.fetch(
    new Request(`http://issuer.test/decide/${issuer.authorizations.length - 1}/${decision}`),
  );
  return decided.headers.get("location");
}

const finish = async (callback, who = {}) =>
  new URL((await call(who, "GET", callback)).headers.get("location")).searchParams.get("result");
const signIn = async (user, decision?) => finish(await callbackOf(user, decision));

describe("who pays", () => {
  test("the plan, then the user's key, then the demo key; all stored encrypted", async () => {
    const user = await register("demo");
    const payer = async () => (await runningTurn(user)).access();
    expect(await payer()).toMatchObject({ payer: "demo_key", bearer: "sk-demo", baseUrl: env.MODEL_BASE_URL });
    await ok(user, "POST", "/api/codex-auth/auth/api-key", { api_key: " sk-good-1234\n" });
    expect(await payer()).toMatchObject({ payer: "api_key", bearer: "sk-good-1234" });
    await signIn(user);
    expect(await payer()).toMatchObject({ payer: "chatgpt", bearer: issuer.grants[0].accessToken });

    const account = env.ACCOUNTS.getByName((await ok(user, "GET", "/api/auth/me")).id);
    const stored = await runInDurableObject(account, (_instance, state) =>
      JSON.stringify([...state.storage.kv.list()]),
    );
    expect(stored).toContain("api-key");
    expect(stored).not.toMatch(/sk-good|"at_|rt_[\da-f]{8}-/);
  });

  test("a full account never gets the demo key, and a key that OpenAI refuses is not kept", async () => {
    const user = await register();
    expect((await call(user, "POST", "/api/codex-auth/auth/api-key", { api_key: "sk-typo" })).body.code).toBe(
      "bad_api_key",
    );
    expect(await (await runningTurn(user)).access()).toEqual({ granted: false, reason: "no_credential" });
  });

  test("a credential is handed out during its turn only", async () => {
    const { host, turn, access } = await runningTurn(await register("demo"));
    host.endTurn(turn, changed());
    await host.next("ack");
    expect(await access()).toEqual({ granted: false, reason: "turn_over" });
  });

  test("Remove Codex revokes the sign-in and cuts off a running turn", async () => {
    const user = await register("demo");
    await signIn(user);
    const { access } = await runningTurn(user);
    await access();
    expect(await ok(user, "DELETE", "/api/codex-auth/auth/disconnect")).toEqual({ success: true, warning: null });
    expect(issuer.grants[0].revoked).toBe(true);
    expect((await access()).granted).toBe(false);
  });

  test("a revocation that OpenAI does not confirm is told, and our copy goes anyway", async () => {
    const user = await register();
    await signIn(user);
    issuer.isDown = true;
    expect((await ok(user, "DELETE", "/api/codex-auth/auth/disconnect")).warning).toMatch(/did not confirm/);
    expect((await status(user)).connected).toBe(false);
  });
});

describe("message limits", () => {
  test("turns that race on both send paths cannot pass the limit", async () => {
    env.MESSAGE_LIMIT_DEMO = "3";
    const user = await register("demo");
    const turns = await Promise.all(Array.from({ length: 8 }, (_, index) => runningTurn(user, index % 2 === 0)));
    const answers = await Promise.all(turns.map(({ access }) => access()));
    expect(answers.filter(({ granted }) => granted)).toHaveLength(3);
    expect(answers.filter(({ reason }) => reason === "message_limit")).toHaveLength(5);
    expect((await turns[answers.findIndex(({ granted }) => granted)].access()).granted).toBe(true);
    expect(await limit(user)).toMatchObject({ limit: 3, used: 3, remaining: 0 });
  });

  test("a turn counts only once the model has answered, and for a day", async () => {
    const user = await register("demo");
    const answered = await runningTurn(user);
    const silent = await runningTurn(user);
    await Promise.all([answered.access(), silent.access()]);
    answered.host.endTurn(answered.turn, changed());
    silent.host.endTurn(silent.turn, { kind: "failed", reason: "model_unavailable" }, { modelAnswered: false });
    await expect.poll(() => limit(user)).toMatchObject({ limit: 20, used: 1 });
    expect((await call(user, "POST", "/api/auth/reset-message-count")).status).toBe(403);
    vi.setSystemTime(Date.now() + DAY_MS);
    expect(await ok(user, "POST", "/api/auth/reset-message-count")).toMatchObject({ used: 0, remaining: 20 });
  });

  test("the demo key's total holds across users, resets and deleted accounts", async () => {
    Object.assign(env, { MESSAGE_LIMIT_DEMO_TOTAL: "1", ADMIN_TOKEN: "admin" });
    const first = await register("demo");
    await (await runningTurn(first)).access();
    const reset = (token) =>
      call({}, "POST", `/api/auth/reset-message-count?email=${first.email}`, undefined, { "x-admin-token": token });
    expect((await reset("guess")).status).toBe(403);
    expect((await reset("admin")).body.used).toBe(0);
    await ok(first, "DELETE", "/api/auth/me");
    expect((await (await runningTurn(await register("demo"))).access()).reason).toBe("demo_budget");
  });
});

describe("signing in with ChatGPT", () => {
  test("a later sign-in uses the issued client id and the same host id", async () => {
    const user = await register();
    expect(await signIn(user)).toBe("connected_first_time");
    expect(await status(user)).toMatchObject({ connected: true, method: "chatgpt", label: "pat@example.com" });
    await ok(user, "DELETE", "/api/codex-auth/auth/disconnect");
    expect(await signIn(user)).toBe("connected");
    const [first, later] = issuer.authorizations;
    expect(later).toMatchObject({ client_id: issuer.grants[0].clientId, ext_agent_host_id: first.ext_agent_host_id });
  });

  test.each([{ nonce: "other" }, { aud: "other" }, { iss: "http://other.test" }, { azp: "other" }])(
    "an ID token with %j connects nothing",
    async (claims) => {
      const user = await register();
      issuer.idTokenOverrides = claims;
      expect(await signIn(user)).toBe("failed");
      expect((await status(user)).connected).toBe(false);
    },
  );

  test("declined plan use connects nothing, and the next sign-in asks again", async () => {
    const user = await register();
    expect(await signIn(user, "identity")).toBe("plan_use_declined");
    expect((await status(user)).connected).toBe(false);
    await signIn(user);
    expect(issuer.authorizations[1].prompt).toBe("consent");
  });

  test("another ChatGPT account fails once, then registers for itself", async () => {
    const user = await register();
    await signIn(user);
    issuer.account = { sub: "user-2", email: "sam@example.com", plan: "pro" };
    expect([await signIn(user), await signIn(user)]).toEqual(["failed", "connected_first_time"]);
  });

  test("a callback works once, and within the hour", async () => {
    const user = await register();
    const slow = await callbackOf(user);
    const abandoned = await callbackOf(user);
    vi.setSystemTime(Date.now() + 10 * MINUTE_MS);
    expect([await finish(slow), await finish(slow)]).toEqual(["connected_first_time", "expired"]);
    vi.setSystemTime(Date.now() + 60 * MINUTE_MS);
    expect(await finish(abandoned)).toBe("expired");
  });

  test("ten sessions that need a refresh at once cause exactly one", async () => {
    const user = await register();
    await signIn(user);
    const turns = await Promise.all(Array.from({ length: 10 }, () => runningTurn(user)));
    const { bearer } = await turns[0].access();
    const answers = await Promise.all(turns.map(({ access }) => access(bearer)));
    expect(issuer.refreshes).toBe(1);
    expect(answers.map((answer) => answer.bearer)).toEqual(Array(10).fill(issuer.grants[0].accessToken));
  });

  test("an outage keeps the sign-in, and a revoked one asks to connect again", async () => {
    const user = await register();
    issuer.accessTokenSeconds = 0;
    await signIn(user);
    const { access } = await runningTurn(user);
    issuer.isDown = true;
    expect((await access()).reason).toBe("model_unavailable");
    issuer.isDown = false;
    expect((await access()).granted).toBe(true);
    issuer.grants[0].revoked = true;
    expect((await access()).reason).toBe("sign_in_expired");
    expect((await status(user)).connected).toBe(false);
  });

  test("a deployment offers it only with an approved client, and only to the browser that began it", async () => {
    env.PUBLIC_URL = "https://reshape.example";
    const user = await register();
    const stranger = await register();
    expect((await status(user)).chatgpt_available).toBe(false);
    expect((await call(user, "POST", "/api/codex-auth/auth/chatgpt")).status).toBe(403);

    Object.assign(env, { CHATGPT_CLIENT_ID: "approved", CHATGPT_CLIENT_SECRET: "shh" });
    await useIssuer({ id: "approved", secret: "shh", redirectUri: "https://reshape.example/auth/callback" });
    const callback = await callbackOf(user);
    expect(await finish(callback, { cookie: stranger.ownCookie })).toBe("expired");
    expect(await finish(callback, { cookie: user.ownCookie })).toBe("connected_first_time");
  });
});
