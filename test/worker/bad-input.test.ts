import { beforeEach, expect, test } from "vitest";
import { MAX_JSON_BYTES, MAX_MESSAGE_CHARS, MAX_ZIP_BYTES } from "../../worker/protocol/common/limits.ts";
import { call, chatFrame, newSession, ok, openChat, openSocket, register } from "./support/client.ts";

let user: Awaited<ReturnType<typeof register>>;
let id: string;

beforeEach(async () => {
  user = await register();
  id = await newSession(user);
});

test.each([
  ["POST /api/sessions/{id}/messages", "{not json", 400, /JSON/],
  ["POST /api/sessions/{id}/messages", "null", 422, /^body:/],
  ["POST /api/sessions/{id}/messages", { content: 7 }, 422, /^content:/],
  ["POST /api/sessions/{id}/messages", { content: " \n " }, 422, /^content:/],
  ["POST /api/sessions/{id}/messages", { content: "hi", role: "assistant" }, 422, /^role:/],
  ["POST /api/sessions/{id}/messages", { content: "x".repeat(MAX_MESSAGE_CHARS + 1) }, 422, /^content:.*32000/],
  ["POST /api/sessions/{id}/messages", { content: "x".repeat(MAX_JSON_BYTES) }, 413, /content/],
  ["PUT /api/sessions/{id}", { title: " " }, 422, /^title:/],
  ["POST /api/sessions/", { description: [] }, 422, /^description:/],
  ["POST /api/auth/register", { email: "not an address", password: "long enough 1" }, 422, /^email:/],
  ["POST /api/auth/login", { email: "a@example.com" }, 422, /^password:/],
  ["POST /api/demos/create-session", { demo_id: "other" }, 404, /^demo_id:/],
  ["POST /api/demos/airbnb-clone/apply-scenario", { scenario_name: "constructor" }, 404, /^scenario_name:/],
  ["POST /api/codex-auth/auth/api-key", { api_key: "sk-good\r\nx: y" }, 422, /^api_key:/],
  ["GET /api/dev-servers/logs/{id}?lines=many", undefined, 422, /^lines:/],
  ["POST /api/projects/import/{id}", { git_url: "~/code/app" }, 422, /^git_url:.*folder/],
  ["POST /api/projects/import/{id}", { git_url: "github.com/a/b", root: "../x" }, 422, /^root:/],
  ["POST /api/projects/import/{id}", { git_url: "x".repeat(MAX_JSON_BYTES) }, 413, /too large/],
  ["PUT /api/projects/settings/{id}", { env: "just words" }, 422, /^env:/],
  ["PUT /api/projects/settings/{id}", { registry_url: "ftp://x" }, 422, /^registry_url:/],
  ["PUT /api/projects/settings/{id}", { allowed_hosts: ["*"] }, 422, /^allowed_hosts/],
  ["POST /api/sessions/{id}/versions/seven/undo", undefined, 422, /^v:/],
  ["GET /api/chat/ws", undefined, 426, /WebSocket/],
  ["GET /api/nothing", undefined, 404, /no route/],
])("%s refuses case %$", async (route, body, status, detail) => {
  const answer = await call(user, ...route.replace("{id}", id).split(" "), body);
  expect(answer).toMatchObject({ status, body: { detail: expect.stringMatching(detail) } });
  expect(await ok(user, "GET", `/api/sessions/${id}/messages`)).toEqual([]);
});

test("a zip past the limit is refused by its declared size, unread", async () => {
  const headers = { "content-type": "application/zip", "content-length": `${MAX_ZIP_BYTES + 1}` };
  const answer = await call(user, "POST", `/api/projects/import/${id}`, new ReadableStream(), headers);
  expect(answer).toMatchObject({ status: 413, body: { detail: expect.stringContaining("100 MB") } });
});

test("a body that is not sent as JSON says so", async () => {
  const answer = await call(user, "POST", "/api/sessions/", "title=x", { "content-type": "text/plain" });
  expect(answer).toMatchObject({ status: 415, body: { detail: expect.stringContaining("application/json") } });
});

test("a bad frame gets an error that names the field, and the socket stays open", async () => {
  const chat = await openChat(user, id);
  for (const [frame, detail, requestId] of [
    ["{not json", /JSON/],
    ["[]", /^body:/],
    [new Uint8Array([1]), /binary/],
    [{ type: "launch", requestId: "a" }, /^type:/, "a"],
    [{ type: "chat_message", data: {} }, /^data\.message:/],
    [chatFrame(7, "b"), /^data\.message\.content:/, "b"],
    [chatFrame("x".repeat(MAX_MESSAGE_CHARS + 1), "c"), /^data\.message\.content:/, "c"],
    [chatFrame("x".repeat(MAX_JSON_BYTES)), /too large/],
    [chatFrame("hi", 7), /^requestId:/],
  ]) {
    chat.send(frame);
    const error = await chat.next("error");
    expect([error.data.detail, error.requestId]).toEqual([expect.stringMatching(detail), requestId]);
  }
  chat.send(chatFrame("still here"));
  expect((await chat.next("chat_response")).seq).toBe(1);
});

test("the preview channel takes no chat message", async () => {
  const preview = await openSocket(user, `/api/preview/ws/${id}`);
  preview.send(chatFrame("hello"));
  expect((await preview.next("error")).data.detail).toMatch(/^type:/);
  preview.send({ type: "ping", timestamp: Date.now() });
  await preview.next("pong");
});

test.each(["x".repeat(MAX_MESSAGE_CHARS), "'); DROP TABLE messages; -- <script> \u0000 $1 🙂"])(
  "text stays text: %#",
  async (content) => {
    await ok(user, "POST", `/api/sessions/${id}/messages`, { content });
    expect((await ok(user, "GET", `/api/sessions/${id}`)).messages[0].content).toBe(content);
  },
);
