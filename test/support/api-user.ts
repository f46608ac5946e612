import { randomUUID } from "node:crypto";
import { get } from "node:http";
import { text } from "node:stream/consumers";
import { expect, vi } from "vitest";

export const PASSWORD = "correct horse 1";

/** Node does not resolve names under .localhost everywhere, as browsers do. */
export function fetchPreview(previewUrl, path, headers = {}) {
  const { host, port } = new URL(previewUrl);
  return new Promise((resolve, reject) => {
    get({ host: "127.0.0.1", port, path, headers: { host, ...headers }, agent: false }, async (response) => {
      resolve({ status: response.statusCode, headers: response.headers, text: await text(response) });
    }).on("error", reject);
  });
}

/** A signed-in user of a running product, through its public routes. */
export function apiClient(product, token) {
  async function call(method, path, body?) {
    const response = await fetch(`${product.url}/api${path}`, {
      method,
      headers: { authorization: `Bearer ${token}`, "content-type": "application/json", connection: "close" },
      body: body && JSON.stringify(body),
    });
    const answer = await response.json();
    if (!response.ok) throw new Error(`${method} ${path} answered ${response.status}: ${answer.detail}`);
    return answer;
  }

  function session(id) {
    const own = {
      id,
      messages: () => call("GET", `/sessions/${id}/messages`),
      versions: () => call("GET", `/sessions/${id}/versions`),
      status: () => call("GET", `/dev-servers/status/${id}`),
      send: (content, extra = {}) => call("POST", `/sessions/${id}/messages`, { content, role: "user", ...extra }),
      async replyTo(message, nth = 0) {
        const replies = async () => (await own.messages()).filter(({ result }) => result?.message_id === message.id);
        await expect.poll(async () => (await replies()).length).toBeGreaterThan(nth);
        return (await replies())[nth];
      },
      ask: async (content, extra = {}) => own.replyTo(await own.send(content, extra)),
      async running() {
        await vi.waitFor(async () => expect(await own.status()).toMatchObject({ status: "running" }), 45_000);
        return own;
      },
      preview: async (path, headers?) => fetchPreview((await own.status()).preview_url, path, headers),
    };
    return own;
  }

  return {
    token,
    call,
    session,
    demoSession: async () =>
      session((await call("POST", "/demos/create-session", { demo_id: "airbnb-clone" })).session_id),
    starterSession: async () => session((await call("POST", "/sessions/", {})).id),
  };
}

export async function register(product, userType = "demo") {
  const email = `${randomUUID()}@example.com`;
  const account = { email, password: PASSWORD, user_type: userType };
  const { access_token } = await apiClient(product, "").call("POST", "/auth/register", account);
  return { email, ...apiClient(product, access_token) };
}
