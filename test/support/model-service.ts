import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { request as httpRequest } from "node:http";
import { pipeline } from "node:stream/promises";
import { zstdDecompressSync } from "node:zlib";
import { sendJson, serveOnLoopback } from "./loopback.ts";

export const DEMO_KEY = "sk-dummy-demo-key-0001";

/** Fields that OpenAI documents as refused for a ChatGPT plan's token. */
const FIELDS_REFUSED_ON_PLANS = [
  ...["background", "conversation", "max_output_tokens", "max_tool_calls", "metadata", "moderation", "multi_agent"],
  ...["previous_response_id", "prompt", "prompt_cache_retention", "safety_identifier", "temperature", "top_logprobs"],
  ...["top_p", "truncation", "user"],
];

const tool = (input) => ({ type: "custom_tool_call", call_id: randomUUID(), name: "exec", input });
const message = (text, phase) => ({
  type: "message",
  role: "assistant",
  id: `msg_${randomUUID()}`,
  phase,
  content: [{ type: "output_text", text }],
});

// Each of these is the model's whole response to one call.
export const say = (text) => ({ items: [message(text, "final_answer")] });
export const run = (cmd, options = {}) => ({
  items: [tool(`text(await tools.exec_command(${JSON.stringify({ cmd, ...options })}))`)],
});
export const patch = (...lines) => ({
  items: [
    tool(`text(await tools.apply_patch(${JSON.stringify(["*** Begin Patch", ...lines, "*** End Patch"].join("\n"))}))`),
  ],
});
export const addFiles = (files) =>
  patch(
    ...Object.entries(files).flatMap(([path, content]) => [
      `*** Add File: ${path}`,
      ...content
        .replace(/\n$/, "")
        .split("\n")
        .map((line) => `+${line}`),
    ]),
  );
export const addFile = (path, content) => addFiles({ [path]: `${content}\n` });
/** Calls one of the app's tools as the default model does, from a script. */
export const useTool = (name, input = {}) => ({
  items: [
    tool(`// @exec: {"yield_time_ms": 600000}
const { content } = await tools.mcp__app__${name}(${JSON.stringify(input)});
text(content[0].text);
if (content[1]) image(content[1]);`),
  ],
});
export const addTest = (title, steps, more = {}) => useTool("add_test", { title, steps, ...more });
export const askUser = (...questions) => ({
  items: [
    {
      type: "function_call",
      call_id: randomUUID(),
      name: "request_user_input_async",
      arguments: JSON.stringify({ questions }),
    },
  ],
});
export const withNote = (note, step) => ({ items: [message(note, "commentary"), ...step.items] });
export const refuse = (status, body, headers = {}) => ({ status, body, headers });
export const streamEvents = (...events) => ({ events });

/** Holds its response back until `release` is called. `reached` says that the call has arrived. */
export function held(step) {
  const gate = Promise.withResolvers();
  const arrival = Promise.withResolvers();
  const respond = () => {
    arrival.resolve();
    return gate.promise.then(() => step);
  };
  return Object.assign(respond, { reached: arrival.promise, release: gate.resolve });
}

export const failInStream = (code, message?) =>
  streamEvents({ type: "response.failed", response: { error: { code, message } } });

const textOf = (output) => (typeof output === "string" ? output : output.map(({ text }) => text).join("\n"));
/** What the tool call before this model call printed. */
export const toolOutputIn = ({ body }) =>
  textOf(body.input.findLast(({ type }) => type?.endsWith("_call_output")).output);

function validate(body, isPlan, { models, thoughts }) {
  if (!models.includes(body.model))
    return [404, { error: { code: "model_not_found", message: `No model ${body.model}` } }];
  if (body.stream !== true || !Array.isArray(body.input))
    return [400, { detail: "stream and an input list are required" }];
  const foreign = body.input.find(
    ({ type, encrypted_content }) => type === "reasoning" && !thoughts.has(encrypted_content),
  );
  if (foreign) {
    const message = `The encrypted content ${foreign.encrypted_content} could not be verified.`;
    return [400, { error: { message, type: "invalid_request_error", param: null, code: "invalid_encrypted_content" } }];
  }
  if (!isPlan) return undefined;
  if (body.store !== false) return [400, { detail: "store must be false" }];
  const field = FIELDS_REFUSED_ON_PLANS.find((name) => name in body);
  if (field) return [400, { detail: `Unsupported parameter: ${field}` }];
  const hasRefusedItem = body.input.some((item) => item.role === "system" || item.type === "configuration_update");
  if (hasRefusedItem || body.tools?.some(({ type }) => type === "tool_search")) {
    return [400, { error: { code: "subscription_sharing_unsupported_capability", param: "input" } }];
  }
}

/** Stands in for the Responses API: it checks each call as OpenAI would, and answers from a script. */
export async function startModelService({ isPlanToken = (_token) => false } = {}) {
  const state = {
    keys: new Set([DEMO_KEY]),
    models: ["gpt-5.5", "gpt-6.3-astra"],
    steps: [],
    calls: [],
    thoughts: new Set(),
  };
  /** Each answer begins with reasoning that only this service can read. Clearing `thoughts` is a change of account. */
  function reasoningItem() {
    const encrypted_content = `gAAAA${randomUUID()}`;
    state.thoughts.add(encrypted_content);
    return { type: "reasoning", id: `rs_${randomUUID()}`, summary: [], encrypted_content };
  }

  const server = await serveOnLoopback(async (request, response, raw) => {
    const bearer = request.headers.authorization?.replace("Bearer ", "");
    const isPlan = isPlanToken(bearer);
    if (!isPlan && !state.keys.has(bearer)) {
      return sendJson(response, 401, { error: { code: "invalid_api_key", message: `Incorrect API key: ${bearer}` } });
    }
    const route = `${request.method} ${request.url}`;
    if (route === "GET /v1/models") {
      const plan = { models: state.models.map((slug) => ({ slug, display_name: slug, visibility: "list" })) };
      return sendJson(response, 200, isPlan ? plan : { object: "list", data: state.models.map((id) => ({ id })) });
    }
    if (route !== "POST /v1/responses") return sendJson(response, 404, { detail: "Not Found" });

    const body = JSON.parse(request.headers["content-encoding"] === "zstd" ? zstdDecompressSync(raw) : raw);
    const rejection = validate(body, isPlan, state);
    if (rejection) return sendJson(response, ...rejection);
    const call = { bearer, headers: request.headers, body, text: JSON.stringify(body.input) };
    state.calls.push(call);

    // Unless its script goes on, the model has no further evidence to give, and answers as it did.
    const isAskedForEvidence = JSON.stringify(body.input.slice(-1)).includes("cannot yet call your change done");
    const lastAnswer = body.input.findLast(({ role }) => role === "assistant")?.content[0].text;
    const again = isAskedForEvidence ? say(lastAnswer) : undefined;
    const next = state.steps.shift() ?? again ?? refuse(400, { detail: "The test's script has no step left" });
    const step = typeof next === "function" ? await next(call) : next;
    for (const [name, value] of Object.entries(step.headers ?? {})) response.setHeader(name, value);
    if (step.status) return sendJson(response, step.status, step.body);
    const usage = step.usage ?? { input_tokens: 100, output_tokens: 10, total_tokens: 110 };
    const events = step.events ?? [
      ...[reasoningItem(), ...step.items].map((item) => ({ type: "response.output_item.done", item })),
      { type: "response.completed", response: { id: `resp_${randomUUID()}`, usage } },
    ];
    response.writeHead(200, { "content-type": "text/event-stream" });
    response.end(events.map((event) => `data: ${JSON.stringify(event)}\n\n`).join(""));
  });

  const key = `sk-dummy-${server.port}-${randomUUID()}`;
  state.keys.add(key);

  return Object.assign(state, {
    /** A key that only this service takes, and by which the router finds it. */
    key,
    url: `${server.url}/v1`,
    port: server.port,
    close: server.close,
    /** Replaces the script, and forgets the calls so far. */
    script(...steps) {
      state.steps = steps;
      state.calls = [];
    },
    /** What the last tool call printed, as the model was told it. */
    lastToolOutput: () => toolOutputIn(state.calls.at(-1)),
  });
}

/** One address for many model services: it passes each call on to the service whose `key` the call carries. */
export async function startModelRouter() {
  const server = await serveOnLoopback(async ({ method, url, headers }, response, body) => {
    const port = /^Bearer sk-dummy-(\d+)-/.exec(headers.authorization)?.[1];
    if (!port) return sendJson(response, 401, { error: { code: "invalid_api_key", message: "Incorrect API key" } });
    const forwarded = httpRequest({ host: "127.0.0.1", port, method, path: url, headers, agent: false }).end(body);
    const [answer] = await once(forwarded, "response");
    await pipeline(answer, response.writeHead(answer.statusCode, answer.headers)).catch(() => response.destroy());
  });
  return { url: `${server.url}/v1`, close: server.close };
}
