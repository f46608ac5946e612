import { env } from "cloudflare:workers";
import { expect, test } from "vitest";
import { MAX_ATTACHMENT_BYTES } from "../../worker/protocol/api/attachments.ts";
import { PNG, SVG } from "../support/images.ts";
import { call, newSession, ok, register, request } from "./support/client.ts";
import { dialAsHost } from "./support/scripted-host.ts";

async function scene() {
  const owner = await register();
  const id = await newSession(owner);
  const path = `/api/sessions/${id}`;
  const upload = (body, name = "file") =>
    call(owner, "POST", `${path}/attachments?name=${encodeURIComponent(name)}`, body);
  return { owner, id, path, upload };
}

const padded = (size) => {
  const bytes = new Uint8Array(size);
  bytes.set(PNG);
  return bytes;
};

test("an image is known by its bytes, and comes back whole and unable to run a script", async () => {
  const { owner, path, upload } = await scene();
  const images = [
    [padded(MAX_ATTACHMENT_BYTES), "image/png"],
    [SVG, "image/svg+xml"],
    [`\ufeff<?xml version="1.0"?>\r\n<!-- Made in an editor -->\r\n${SVG}\r\n`, "image/svg+xml"],
  ];
  for (const [bytes, type] of images) {
    const { body } = await upload(bytes, "Lögo <1>.JPG");
    expect(body).toEqual({ id: expect.any(String), name: "Lögo <1>.JPG", type });
    const response = await request(owner, "GET", `${path}/attachments/${body.id}`);
    expect(response.headers.get("content-type")).toBe(type);
    expect(response.headers.get("content-security-policy")).toMatch(/^sandbox; default-src 'none'/);
    expect(Buffer.from(await response.arrayBuffer()).equals(Buffer.from(bytes))).toBe(true);
  }
});

test("other files are refused by name, and nothing of them is stored", async () => {
  const { id, upload } = await scene();
  const heic = new Uint8Array([0, 0, 0, 24, ...Buffer.from("ftypheic"), 0, 0, 0, 0, ...Buffer.from("mif1heic")]);
  const refusals = [
    ["%PDF-1.7", 415, /“x” is not an image/],
    ["<html><svg></svg></html>", 415, /is not an image/],
    ["", 415, /is not an image/],
    [heic, 415, /kind of image that Codex cannot read. Attach a PNG/],
    [padded(MAX_ATTACHMENT_BYTES + 1), 413, /“x” is larger than 10 MB/],
  ];
  for (const [bytes, status, detail] of refusals) {
    expect(await upload(bytes, "x")).toMatchObject({ status, body: { detail: expect.stringMatching(detail) } });
  }
  expect((await env.CHECKPOINTS.list({ prefix: `sessions/${id}/` })).objects).toEqual([]);
});

test("a message takes five images of its own session, and they outlast uploads that are never sent", async () => {
  const { owner, id, path, upload } = await scene();
  const send = (attachment_ids) => call(owner, "POST", `${path}/messages`, { content: "Use it", attachment_ids });
  const sent = (await upload(PNG)).body;
  const foreign = (await (await scene()).upload(PNG)).body;
  expect((await send([foreign.id])).status).toBe(404);
  expect((await send(Array(6).fill(sent.id))).body.detail).toMatch("at most 5 images");
  expect((await send([sent.id])).body.attachments).toEqual([sent]);

  for (let count = 0; count < 27; count++) await upload(PNG);
  expect((await env.CHECKPOINTS.list({ prefix: `sessions/${id}/` })).objects).toHaveLength(26);
  expect((await (await dialAsHost(id)).nextTurn()).attachments).toMatchObject([sent]);
});

test("notes and protected paths are tidied, kept when left out, and cleared by null", async () => {
  const { owner, path } = await scene();
  const typed = [" billing/ ", ".\\src\\pay", '"*.sql"', "", "billing/", "cafe\u0301"];
  const protected_paths = ["billing/", "/src/pay", "*.sql", "café"];
  await ok(owner, "PUT", path, { notes: " Navy \n", protected_paths: typed });
  await ok(owner, "PUT", path, { title: "Shop" });
  expect(await ok(owner, "GET", path)).toMatchObject({ title: "Shop", notes: "Navy", protected_paths });
  expect(await ok(owner, "PUT", path, { notes: null })).toMatchObject({ notes: "", protected_paths });
  expect((await call(owner, "PUT", path, { protected_paths: ["../x"] })).body.detail).toMatch("inside the project");
});
