import { createServer, type IncomingMessage, type Server, type ServerResponse } from "node:http";
import type { Writable } from "node:stream";
import { AppError } from "../../worker/protocol/common/errors.ts";
import { ASK_NEXT_HOST, type SignedRequest } from "../../worker/protocol/host/calls.ts";
import { log } from "../log.ts";
import type { ReviewerHeader } from "../sandbox/inside/protocol.ts";
import type { Registry } from "../session/registry.ts";
import { answerControl, type Capabilities } from "./control.ts";
import { sendDownload } from "./download.ts";
import { askNextHost, askNextHostForSocket, encodeStatus } from "./next-host.ts";
import { muteHotReload, proxyRequest, proxySocket } from "./preview-proxy.ts";
import { isSharedView, receiveView } from "./shared-view.ts";
import { readSignature } from "./signature.ts";

/** This is longer than callers keep an idle connection, so that we never close one just as it is reused. */
const KEEP_ALIVE_MS = 120_000;
/** The limit is high because a preview request carries the app's cookies, and its address twice. */
const MAX_HEADER_BYTES = 128 * 1024;
const FOR_ANY_HOST = ["/health", "/attach", "/session", "/cleanup", "/head", "/packages"];

const REVIEWER_HEADER: ReviewerHeader = "x-reshape-reviewer";

const onlyLooks = ({ reviewGrant, isViewer }: SignedRequest) => reviewGrant !== undefined || isViewer === true;

function sendJson(response: ServerResponse, realStatus: number, body: unknown) {
  // Our own 403 for a bad signature is not disguised, since the load balancer should see it too.
  const { status, headers } =
    realStatus === ASK_NEXT_HOST ? { status: realStatus, headers: {} } : encodeStatus(realStatus);
  if (!response.headersSent) response.writeHead(status, { ...headers, "content-type": "application/json" });
  response.end(JSON.stringify(body));
}

function sendError(response: ServerResponse, error: unknown) {
  if (!(error instanceof AppError)) log.error({ err: error }, "A call from the Worker failed");
  const refusal =
    error instanceof AppError ? error : new AppError("internal", "The sandbox host failed. Please try again.");
  sendJson(response, refusal.status, refusal.body);
}

export function createHostServer(registry: Registry, capabilities: Capabilities, secret: string): Server {
  function isElsewhere({ target, path, sessionId = "" }: SignedRequest) {
    const isForAnyHost = target === "control" && FOR_ANY_HOST.includes(path);
    return !isForAnyHost && !registry.get(sessionId);
  }

  function sessionFor(signed: SignedRequest, connection: Writable) {
    const session = registry.get(signed.sessionId ?? "");
    return session?.visits.admit(signed, connection) ? session : undefined;
  }

  async function visit(signed: SignedRequest, request: IncomingMessage, response: ServerResponse) {
    const session = sessionFor(signed, response);
    if (!session) return proxyRequest(request, response);
    session.idleness.touch();
    const { app, preview, plainSite } = session.workspace;
    const mayEdit = !onlyLooks(signed);
    const { visitor } = signed;
    if (isSharedView(request)) return receiveView(request, response, mayEdit ? preview.views : undefined, visitor);
    if (mayEdit) preview.views.noteCookie(request.headers.cookie, visitor);
    const target = await app.target();
    if (signed.reviewGrant) {
      if (await plainSite.isWithheld(request.url ?? "/")) return void response.writeHead(404).end();
      request.headers[REVIEWER_HEADER] = "1";
    } else plainSite.noteLoad(request);
    preview.noteRequest(request);
    await proxyRequest(request, response, target);
    if (mayEdit) preview.noteAnswer(request, response.statusCode, app.copy.tree);
  }

  async function answer(request: IncomingMessage, response: ServerResponse) {
    const signed = await readSignature(request, secret);
    if (!signed) {
      throw new AppError(
        "forbidden",
        "The sandbox host refused the call's signature. Check HOST_SECRET and both clocks.",
      );
    }
    const session = registry.get(signed.sessionId ?? "");
    if (isElsewhere(signed)) askNextHost(signed, response);
    else if (signed.target === "preview") await visit(signed, request, response);
    else if (session && signed.path === "/download") await sendDownload(session, signed.input, response);
    else sendJson(response, 200, await answerControl(registry, capabilities, signed));
  }

  return createServer({ keepAliveTimeout: KEEP_ALIVE_MS, maxHeaderSize: MAX_HEADER_BYTES }, (request, response) => {
    answer(request, response).catch((error) => sendError(response, error));
  }).on("upgrade", async (request, socket, head) => {
    socket.on("error", () => socket.destroy());
    const signed = await readSignature(request, secret);
    if (signed?.target !== "preview") return void socket.end("HTTP/1.1 403 Forbidden\r\nconnection: close\r\n\r\n");
    if (isElsewhere(signed)) return askNextHostForSocket(socket);
    const workspace = sessionFor(signed, socket)?.workspace;
    workspace?.preview.noteSocket(socket);
    const upstream = await proxySocket(request, socket, head, await workspace?.app.target());
    if (upstream && onlyLooks(signed)) muteHotReload(request, socket, upstream);
  });
}
