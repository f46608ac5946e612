import { randomUUID } from "node:crypto";
import { on } from "node:events";
import { request } from "node:http";
import { text } from "node:stream/consumers";
import { setTimeout } from "node:timers/promises";
import { WebSocket } from "ws";
import { WAIT_TIMEOUT_MS } from "./timeouts.ts";

export const PASSWORD = "correct horse 1";

/** Asking more often would take a good part of a core from the work that is awaited. */
const POLL_INTERVAL_MS = 125;

/** A failed call is asked again too, as the product may be restarting. */
async function pollUntil(read, predicate, timeoutMs) {
  for (const deadline = Date.now() + timeoutMs; ; await setTimeout(POLL_INTERVAL_MS)) {
    const answer = await read().catch((error) => error);
    if (!(answer instanceof Error) && predicate(answer)) return answer;
    if (Date.now() > deadline)
      throw new Error(`Gave up waiting for ${predicate}. Last: ${answer.message ?? JSON.stringify(answer)}`);
  }
}

/** Node does not resolve names under .localhost everywhere, as browsers do. */
export function fetchPreview(previewUrl, path, headers = {}, body = undefined) {
  const { host, port } = new URL(previewUrl);
  const method = body ? "POST" : "GET";
  return new Promise((resolve, reject) => {
    request(
      { host: "127.0.0.1", port, method, path, headers: { host, ...headers }, agent: false },
      async (response) => {
        resolve({ status: response.statusCode, headers: response.headers, text: await text(response) });
      },
    )
      .on("error", reject)
      .end(body);
  });
}

/** A signed-in user of a running product, through its public routes. */
export function apiClient(product, token) {
  async function call(method, path, body?) {
    const response = await fetch(`${product.url}/api${path}`, {
      method,
      headers: {
        authorization: `Bearer ${token}`,
        "content-type": Buffer.isBuffer(body) ? "application/zip" : "application/json",
        connection: "close",
      },
      body: Buffer.isBuffer(body) ? body : body && JSON.stringify(body),
    });
    const answer = await response.json();
    if (response.ok) return answer;
    const { status } = response;
    throw Object.assign(new Error(`${method} ${path} answered ${status}: ${answer.detail}`), { status });
  }

  function session(id) {
    const client = {
      id,
      messages: () => call("GET", `/sessions/${id}/messages`),
      versions: () => call("GET", `/sessions/${id}/versions`),
      status: () => call("GET", `/dev-servers/status/${id}`),
      send: (content, extra = {}) => call("POST", `/sessions/${id}/messages`, { content, role: "user", ...extra }),
      async replyTo(message, nth = 0) {
        const replies = async () => (await client.messages()).filter(({ result }) => result?.message_id === message.id);
        return (await pollUntil(replies, ({ length }) => length > nth, WAIT_TIMEOUT_MS))[nth];
      },
      ask: async (content, extra = {}) => client.replyTo(await client.send(content, extra)),
      async running() {
        await pollUntil(client.status, ({ status }) => status === "running", WAIT_TIMEOUT_MS);
        return client;
      },
      /** The status once the server is no longer starting. */
      settled: (timeout = WAIT_TIMEOUT_MS) => pollUntil(client.status, ({ status }) => status !== "starting", timeout),
      /** A zip's bytes, or a git request. Moves on to the session that holds the import, and returns its settled status. */
      async import(project, timeout?) {
        id = client.id = (await call("POST", `/projects/import/${id}`, project)).session_id;
        return client.settled(timeout);
      },
      async configure(settings, timeout?) {
        await call("PUT", `/projects/settings/${id}`, settings);
        return client.settled(timeout);
      },
      async turnState() {
        const socket = new WebSocket(`${product.url}/api/chat/ws?sessionId=${id}&token=${token}`);
        for await (const [text] of on(socket, "message")) {
          const { type, data } = JSON.parse(text);
          if (type !== "session_status") continue;
          socket.close();
          return data;
        }
      },
      /** Runs a route that makes a turn, such as `versions/2/undo`, and returns its reply. */
      act: async (path, body?) => client.replyTo((await call("POST", `/sessions/${id}/${path}`, body)).message),
      /** Exports, and returns how that ended. */
      async toGitHub(body = {}) {
        const path = `/sessions/${id}/export/github`;
        await call("POST", path, body);
        const read = () => call("GET", path);
        return (await pollUntil(read, ({ run }) => run.status !== "running", WAIT_TIMEOUT_MS)).run;
      },
      logs: async () => (await call("GET", `/dev-servers/logs/${id}?lines=1000`)).logs.join("\n"),
      preview: async (path, headers?) => fetchPreview((await client.status()).preview_url, path, headers),
    };
    return client;
  }

  return {
    token,
    call,
    session,
    connectKey: (apiKey) => call("POST", "/codex-auth/auth/api-key", { api_key: apiKey }),
    /** Frees the processes of this user's sessions. A user who has been signed out or deleted is passed over. */
    cleanUp: () =>
      call("POST", "/dev-servers/cleanup").catch((error) => {
        if (error.status !== 401) throw error;
      }),
    demoSession: async () =>
      session((await call("POST", "/demos/create-session", { demo_id: "airbnb-clone" })).session_id),
    starterSession: async () => session((await call("POST", "/sessions/", {})).id),
  };
}

export async function register(
  product,
  userType = "demo",
  fullName = undefined,
  email = `${randomUUID()}@example.com`,
) {
  const account = { email, password: PASSWORD, user_type: userType, full_name: fullName };
  const { access_token } = await apiClient(product, "").call("POST", "/auth/register", account);
  const user = { email, ...apiClient(product, access_token) };
  await product.onRegister?.(user);
  return user;
}
