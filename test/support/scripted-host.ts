import { jwtVerify } from "jose";
import { WebSocket } from "ws";
import { PING_TEXT, PONG_TEXT } from "../../worker/protocol/api/frames.ts";
import { HOST_PING_MS, SIGNATURE_AUDIENCE, SIGNATURE_HEADER } from "../../worker/protocol/host/calls.ts";
import { CONTROL_ANSWERS, checkpoint } from "./host-answers.ts";
import { sendJson, serveOnLoopback } from "./loopback.ts";
import { startProduct } from "./product.ts";

const HOST_SECRET = "host-secret-for-the-scripted-host-only";
const PAGE = '<!doctype html><html lang="en"><title>App</title><h1>The app</h1>';

/** Plays the host's side of one session. Its server runs at once, and a turn ends as one without a model does. */
function hostSession(productUrl: string, token: string) {
  const headers = { authorization: `Bearer ${token}` };
  const call = (method, path, body) => fetch(`${productUrl}/api/host${path}`, { method, headers, body });
  const socket = new WebSocket(`${productUrl}/api/host/socket?runId=${crypto.randomUUID()}`, { headers });
  let seq = 0;
  const emit = (event) => socket.send(JSON.stringify({ seq: ++seq, event }));

  const handlers = {
    async open({ head }) {
      if (head) return;
      const made = checkpoint();
      await call("PUT", `/blobs/${made.bundle.id}/0`, "bundle");
      emit({ type: "base_saved", checkpoint: made });
    },
    set_server({ run, generation }) {
      const state = { status: run ? "running" : "stopped", port: run ? 5173 : null, error: null };
      emit({ type: "server_state", state, generation });
    },
    run_job: ({ id }) => emit({ type: "job_ended", id, result: {} }),
    async run_turn({ turn }) {
      const access = await call("POST", "/model-access", JSON.stringify({ turnId: turn.id }));
      const { reason = "internal" } = await access.json();
      emit({ type: "turn_ended", turnId: turn.id, outcome: { kind: "failed", reason }, modelAnswered: false });
    },
  };

  // A turn must not end before the starting point is stored.
  let handled = Promise.resolve();
  socket.on("message", (data) => {
    if (`${data}` === PONG_TEXT) return;
    const command = JSON.parse(data);
    handled = handled.then(() => handlers[command.type]?.(command)).catch(() => socket.terminate());
  });
  const pings = setInterval(() => socket.readyState === WebSocket.OPEN && socket.send(PING_TEXT), HOST_PING_MS).unref();
  socket.on("close", () => clearInterval(pings));
  socket.on("error", () => socket.terminate());
}

/** Starts the real Worker and web app beside a host that runs nothing. */
export async function startWithScriptedHost(settings) {
  const key = new TextEncoder().encode(HOST_SECRET);
  const host = await serveOnLoopback(async (request, response) => {
    const { payload } = await jwtVerify(request.headers[SIGNATURE_HEADER], key, { audience: SIGNATURE_AUDIENCE });
    if (payload.target === "preview") return response.writeHead(200, { "content-type": "text/html" }).end(PAGE);
    if (payload.path === "/attach") hostSession(product.url, payload.input.token);
    sendJson(response, 200, CONTROL_ANSWERS[payload.path] ?? {});
  });
  const product = await startProduct({ ...settings, HOST_SECRET, SANDBOX_HOST_URL: host.url });
  return { ...product, dispose: () => product.dispose().finally(host.close) };
}
