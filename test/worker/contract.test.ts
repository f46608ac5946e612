import { env, exports } from "cloudflare:workers";
import { describe, expect, test } from "vitest";
import released from "../fixtures/openapi/363c396.json" with { type: "json" };
import format2 from "../fixtures/openapi/e750870.json" with { type: "json" };
import { breakingChanges } from "../support/api-contract.ts";

test.each([
  ["363c396", released],
  ["e750870", format2],
])("a program written against the API of %s still works", async (_, released) => {
  const present = await (await exports.default.fetch(new URL("/openapi.json", env.PUBLIC_URL))).json();
  expect(breakingChanges(released, present)).toEqual([]);
});

describe("the comparison", () => {
  function faultsAfter(change) {
    const document = structuredClone(released);
    const { paths, components } = document;
    const send = paths["/api/sessions/{id}/messages"].post;
    const logs = Object.entries(paths).find(([path]) => path.includes("/logs/"))[1].get;
    const { User: user, Message: message, ExportStatus } = components.schemas;
    const body = send.requestBody.content["application/json"].schema;
    const lines = logs.parameters.find(({ name }) => name === "lines");
    change({ paths, send, logs, user, message, body, lines, runs: ExportStatus.properties.run.oneOf });
    return breakingChanges(released, document);
  }
  const text = { type: "string" };
  const kind = (status) => ({ type: "object", properties: { status: { ...text, enum: [status] } } });

  test.each([
    ["GET /api/auth/me: is gone", ({ paths }) => delete paths["/api/auth/me"]],
    ["needs another sign-in", ({ paths, send }) => (paths["/api/auth/login"].post.security = send.security)],
    ["needs another sign-in", ({ send }) => (send.security = [{ cookie: [] }])],
    ["200 is gone", ({ send }) => delete send.responses[200]],
    ["200 is no longer application/json", ({ send }) => delete send.responses[200].content],
    ["200.email is gone", ({ user }) => delete user.properties.email],
    ["200 may lack id", ({ user }) => (user.required = user.required.filter((name) => name !== "id"))],
    ["200.id may now be null", ({ user }) => (user.properties.id.type = ["string", "null"])],
    ["200.id is no longer string", ({ user }) => (user.properties.id.type = "number")],
    ["200.created_at has another format", ({ user }) => delete user.properties.created_at.format],
    ["200.user_type has lost guest", ({ user }) => (user.properties.user_type.enum = ["connected", "demo"])],
    ["200.user_type may have any value", ({ user }) => delete user.properties.user_type.enum],
    [
      "200[].result.files[] is no longer string",
      ({ message }) => delete message.properties.result.properties.files.items,
    ],
    ["200.run is no longer running", ({ runs }) => runs.shift()],
    ["200.run.notes is gone", ({ runs }) => delete runs[1].properties.notes],
    ["200.run may now be string", ({ runs }) => runs.push(text)],
    ["body requires reason", ({ body }) => body.required.push("reason")],
    ["body.mode is gone", ({ body }) => delete body.properties.mode],
    ["body.mode has lost ask", ({ body }) => (body.properties.mode.enum = ["build"])],
    ["body.content has a lower maxLength", ({ body }) => (body.properties.content.maxLength = 10)],
    ["body.content has a higher minLength", ({ body }) => (body.properties.content.minLength = 10)],
    ["body.content has another pattern", ({ body }) => (body.properties.content.pattern = "^a")],
    ["body.content takes only listed values", ({ body }) => (body.properties.content.enum = ["a"])],
    ["body.content uses not", ({ body }) => (body.properties.content.not = { enum: ["a"] })],
    ["body refuses further fields", ({ body }) => (body.additionalProperties = false)],
    ["requires a body", ({ logs }) => (logs.requestBody = { required: true })],
    ["requires query lines", ({ lines }) => (lines.required = true)],
    ["query lines is gone", ({ lines }) => (lines.name = "count")],
    ["query lines has another default", ({ lines }) => (lines.schema.default = 5)],
    ["query lines is no longer integer", ({ lines }) => (lines.schema.type = "string")],
  ])("finds that %s", (fault, change) => {
    expect(faultsAfter(change)).toContainEqual(expect.stringContaining(fault));
  });

  test.each([
    ["an operation", ({ paths, send }) => (paths["/api/new"] = { post: send })],
    ["an optional parameter", ({ logs }) => logs.parameters.push({ in: "query", name: "since", schema: text })],
    ["an optional input", ({ body }) => (body.properties.reason = text)],
    ["a wider input", ({ body }) => (body.properties.content = { anyOf: [text, { type: "null" }] })],
    ["a field in an answer", ({ user }) => (user.properties.team = text)],
    ["a listed value", ({ user }) => user.properties.user_type.enum.push("admin")],
    ["a kind in a union", ({ runs }) => runs.unshift(kind("queued"))],
    ["an answer that is no longer null", ({ user }) => (user.properties.full_name.type = "string")],
    ["another spelling", ({ user }) => (user.properties.id = { allOf: [text, { description: "Its id" }] })],
  ])("lets %s pass", (_what, change) => {
    expect(faultsAfter(change)).toEqual([]);
  });
});
