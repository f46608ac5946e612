import { env, exports } from "cloudflare:workers";
import { expect } from "vitest";
import { hashPassword } from "../../../worker/accounts/passwords.ts";
import { createUser } from "../../../worker/accounts/users.ts";
import { signToken } from "../../../worker/lib/tokens.ts";

export const PASSWORD = "correct horse 1";

export type Who = { token?: string; cookie?: string; origin?: string };

export function request(who: Who, method: string, path: string, body?, headers = {}) {
  return exports.default.fetch(new URL(path, env.PUBLIC_URL), {
    method,
    redirect: "manual",
    headers: {
      "content-type": "application/json",
      // A different address each time, so that only tests of the throttle meet it.
      "cf-connecting-ip": crypto.randomUUID(),
      ...(who.token && { authorization: `Bearer ${who.token}` }),
      ...(who.cookie && { cookie: who.cookie }),
      ...(who.origin && { origin: who.origin }),
      ...headers,
    },
    body: body?.constructor === Object ? JSON.stringify(body) : body,
  });
}

export async function call(who: Who, method: string, path: string, body?, headers?) {
  const response = await request(who, method, path, body, headers);
  const text = await response.text();
  const isJson = response.headers.get("content-type")?.includes("json");
  const cookie = response.headers.get("set-cookie")?.split(";")[0];
  return { status: response.status, headers: response.headers, cookie, body: isJson ? JSON.parse(text) : text };
}

export async function ok(who: Who, method: string, path: string, body?) {
  const answer = await call(who, method, path, body);
  expect(answer.status, JSON.stringify(answer.body)).toBeLessThan(300);
  return answer.body;
}

/** Hashing in earnest would take most of these tests' time, so only a visitor who brings work along uses the route. */
export async function register(userType = "connected", who?: Who) {
  const account = { email: `${crypto.randomUUID()}@example.com`, password: PASSWORD };
  const { email } = account;
  if (!who) await createUser({ email, userType, passwordHash: hashPassword(PASSWORD, { isRandom: true }) });
  const { body, cookie } = await (who
    ? call(who, "POST", "/api/auth/register", { ...account, user_type: userType })
    : call({}, "POST", "/api/auth/login", account));
  return { email, token: body.access_token, ownCookie: cookie };
}

export const operator = async () => ({ token: await signToken("reshape-operator", { exp: Date.now() / 1_000 + 60 }) });

export async function newGuest() {
  const { body, cookie } = await call({}, "POST", "/api/demos/create-session-anon", { demo_id: "airbnb-clone" });
  return { cookie, sessionId: body.session_id };
}

export const newSession = async (who: Who): Promise<string> =>
  (await ok(who, "POST", "/api/demos/create-session", { demo_id: "airbnb-clone" })).session_id;

export async function openSocket(who: Who, path: string, onFrame = (_frame) => {}) {
  const { webSocket } = await request(who, "GET", path, undefined, { upgrade: "websocket" });
  const frames = [];
  let taken = 0;
  webSocket.addEventListener("message", ({ data }) => {
    frames.push(JSON.parse(data));
    onFrame(frames.at(-1));
  });
  const closed = new Promise((resolve) => webSocket.addEventListener("close", ({ code }) => resolve(code)));
  webSocket.accept();
  return {
    frames,
    closed,
    close: () => webSocket.close(1000),
    send: (frame) => webSocket.send(frame.type ? JSON.stringify(frame) : frame),
    /** The next frame of a type, after the one that was last taken. */
    async next(type: string) {
      const position = () => frames.findIndex((frame, index) => index >= taken && frame.type === type);
      await expect.poll(position, { interval: 5 }).toBeGreaterThanOrEqual(0);
      taken = position() + 1;
      return frames[taken - 1];
    },
  };
}

export const openChat = (who: Who, sessionId: string, query = "") =>
  openSocket(
    { ...who, token: undefined },
    `/api/chat/ws?sessionId=${sessionId}&${who.token ? `token=${who.token}` : "anonymous=true"}${query}`,
  );

export const chatFrame = (content, requestId?) => ({
  type: "chat_message",
  data: { message: { content, role: "user", timestamp: new Date().toISOString() } },
  requestId,
});
