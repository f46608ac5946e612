import { once } from "node:events";
import { createServer, type IncomingMessage, type RequestListener, type ServerResponse } from "node:http";
import type { Server } from "node:net";
import { buffer } from "node:stream/consumers";
import { promisify } from "node:util";
import { zstdCompress } from "node:zlib";
import { createParser } from "eventsource-parser";
import type { ModelGrant } from "../../worker/protocol/host/model-access.ts";
import { log } from "../log.ts";
import { portOf } from "../sandbox/handover.ts";
import { TurnFailure } from "../turn-failure.ts";
import { classify, ErrorBody } from "./failures.ts";
import type { ModelMeter } from "./model-meter.ts";
import type { Tools } from "./tools.ts";

const MAX_REQUEST_BYTES = 100 * 1024 * 1024;
/** The ChatGPT plan route refuses plain bodies of about 1 MiB. */
const COMPRESS_ABOVE_BYTES = 512 * 1024;
/** This is Codex's own default. A model may think for a while, and a local one may first have to load. */
export const IDLE_TIMEOUT_MS = 300_000;

export const TOOLS_PATH = "/mcp";

const OWN_HEADERS = ["host", "authorization", "connection", "content-length", "transfer-encoding", "accept-encoding"];

/** An error message from the service can quote the credential, so that is removed. */
const parseJson = (text: string, { bearer }: ModelGrant): unknown => {
  const isMessage = (name: string, value: unknown) =>
    typeof value === "string" && /^(message|detail|error)$/.test(name);
  try {
    return JSON.parse(text, (name, value) => (isMessage(name, value) ? value.replaceAll(bearer, "…") : value));
  } catch {
    return undefined;
  }
};

async function callModel(grant: ModelGrant, request: IncomingMessage, plain: Buffer<ArrayBuffer>, signal: AbortSignal) {
  const headers = new Headers({ authorization: `Bearer ${grant.bearer}` });
  for (const [name, value] of Object.entries(request.headers)) {
    if (typeof value === "string" && !OWN_HEADERS.includes(name)) headers.set(name, value);
  }
  const compress = grant.payer === "chatgpt" && plain.length > COMPRESS_ABOVE_BYTES;
  if (compress) headers.set("content-encoding", "zstd");
  const body = compress ? await promisify(zstdCompress)(plain) : plain;
  return fetch(`${grant.baseUrl}/responses`, { method: "POST", headers, body, signal, redirect: "error" });
}

async function forward(
  meter: ModelMeter,
  request: IncomingMessage,
  response: ServerResponse,
  signal: AbortSignal,
  resetIdleTimer: () => void,
) {
  const body = await buffer(request);
  await meter.admitCall(signal);
  resetIdleTimer();
  let grant = await meter.grant();
  let answer = await callModel(grant, request, body, signal);
  if (answer.status === 401 && grant.payer === "chatgpt") {
    await answer.body?.cancel();
    grant = await meter.grant(grant.bearer);
    answer = await callModel(grant, request, body, signal);
  }
  if (!answer.ok) throw classify(ErrorBody.safeParse(parseJson(await answer.text(), grant)).data, answer);

  response.writeHead(200, { "content-type": "text/event-stream" });
  let isComplete = false;
  const events = createParser({
    onEvent({ data }) {
      isComplete = meter.observe(parseJson(data, grant)) || isComplete;
    },
  });
  for await (const text of answer.body?.pipeThrough(new TextDecoderStream()) ?? []) {
    resetIdleTimer();
    // A failure throws here, and never reaches Codex, which would give up on some transient ones.
    events.feed(text);
    if (!response.write(text)) await once(response, "drain", { signal });
  }
  if (!isComplete) throw new TurnFailure("model_unavailable");
  response.end();
}

/**
 * Swaps Codex's ticket for the real credential, on the Responses route alone and only while a turn runs.
 * The same ticket leads to the tools.
 */
export class Relay {
  /** The meter and the tools are set for the length of a turn. */
  meter: ModelMeter | undefined;
  tools: Tools | undefined;
  private readonly ticket: string;
  private readonly idleTimeoutMs: number;
  private toolListener: Promise<RequestListener> | undefined;
  private readonly http = createServer((request, response) => void this.handle(request, response));
  private listener: Server | undefined;

  constructor(ticket: string, idleTimeoutMs = IDLE_TIMEOUT_MS) {
    this.idleTimeoutMs = idleTimeoutMs;
    this.ticket = ticket;
  }

  /** Takes over a listener that was opened inside the sandbox, and returns its port there. */
  serve(listener: Server): number {
    this.listener = listener.on("connection", (socket) => this.http.emit("connection", socket));
    return portOf(listener);
  }

  close() {
    this.meter = undefined;
    this.tools = undefined;
    this.listener?.close();
  }

  /** The MCP library loads on first use, so a host that runs no model never loads it. */
  loadTools(): Promise<RequestListener> {
    this.toolListener ??= import("./tool-server.ts").then(({ toolListener }) => toolListener(() => this.tools));
    return this.toolListener;
  }

  private async handle(request: IncomingMessage, response: ServerResponse) {
    const { meter } = this;
    const isForTools = request.url === TOOLS_PATH;
    const isAllowed = isForTools || (meter && request.url === "/v1/responses");
    if (!isAllowed || request.headers.authorization !== `Bearer ${this.ticket}`) return response.writeHead(403).end();
    if (request.method !== "POST") return response.writeHead(405).end();
    if (!(Number(request.headers["content-length"]) <= MAX_REQUEST_BYTES)) return response.writeHead(413).end();
    if (isForTools || !meter) return (await this.loadTools())(request, response);

    const abandoned = new AbortController();
    const idle = new AbortController();
    response.once("close", () => abandoned.abort());
    let idleTimer: NodeJS.Timeout | undefined;
    const resetIdleTimer = () => {
      idleTimer =
        idleTimer?.refresh() ?? setTimeout(() => idle.abort(new TurnFailure("model_unavailable")), this.idleTimeoutMs);
    };
    try {
      await forward(meter, request, response, AbortSignal.any([abandoned.signal, idle.signal]), resetIdleTimer);
    } catch (error) {
      if (abandoned.signal.aborted) return;
      if (!(error instanceof TurnFailure)) log.warn({ err: error }, "A model call failed");
      meter.fail(error instanceof TurnFailure ? error : new TurnFailure("model_unavailable"));
      if (response.headersSent) response.destroy();
      else response.writeHead(500).end();
    } finally {
      clearTimeout(idleTimer);
    }
  }
}
