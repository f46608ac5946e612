import { beforeEach, expect, test, vi } from "vitest";
import { parseTextRequest, parseUnquotedRequest } from "../../sandbox-host/rule-edits/text/request.ts";
import { MAX_COMMENTS, MAX_COMMENTS_PER_MINUTE } from "../../worker/protocol/api/review.ts";
import { sessionObject } from "../../worker/storage/stubs.ts";
import { checkpoint } from "../support/host-answers.ts";
import { call, newSession, ok, openSocket, register } from "./support/client.ts";
import { outside } from "./support/outside.ts";
import { newComment, share } from "./support/review.ts";
import { attachesOf, changed, dialAsHost } from "./support/scripted-host.ts";

const ELEMENT = { selector: "h1", tag: "h1", text: "Your trips" };

let owner: Awaited<ReturnType<typeof register>>;
let host: Awaited<ReturnType<typeof dialAsHost>>;
let link: Awaited<ReturnType<typeof share>>;
let id: string;
let own: string;

beforeEach(async () => {
  owner ??= await register();
  id = await newSession(owner);
  own = `/api/sessions/${id}`;
  host = await dialAsHost(id);
  host.emit({ type: "base_saved", checkpoint: checkpoint() });
  await host.next("ack");
  link = await share(owner, id);
  outside.preview = () => new Response("the app");
});

async function finishTurn(outcome) {
  host.endTurn(await host.nextTurn(), outcome);
  await host.next("ack");
}

async function change(summary, fields = {}) {
  const isShown = fields.kind !== "set_aside";
  const before = crypto.randomUUID();
  const after = crypto.randomUUID();
  for (const picture of [before, after]) await call(host, "PUT", `/api/host/blobs/${picture}/0`, "pixels");
  const regions = [{ x: 1, y: 2, width: 3, height: 4 }];
  const pictures = [{ path: "/<b>", width: 8, height: 6, before, after, regions }];
  await ok(owner, "POST", `${own}/messages`, { content: "A private request" });
  await finishTurn({ ...changed(summary), title: "A private request", pictures, ...fields });
  const version = (await ok(owner, "GET", `${own}/versions`)).length;
  if (isShown) await ok(owner, "PUT", `${own}/review/changes/${version}`, { is_shown: true });
  return `${link.api}/changes/${version}/pictures/${after}`;
}

test("a reviewer learns the title and a bare state, and nothing that leads to the session", async () => {
  host.emit({ type: "server_state", generation: 1, state: { status: "error", port: null, error: "A secret" } });
  await host.next("ack");
  const review = await ok({}, "GET", link.api);
  const { title } = await ok(owner, "GET", own);
  expect(review).toEqual({
    title,
    preview_url: expect.any(String),
    status: "error",
    version_id: 1,
    introduction: "",
    shows_pictures: true,
    starts_signed_in: false,
    decisions: [],
    has_offer: false,
    comments_revision: 0,
    texts_revision: 0,
    check_revision: 0,
  });
  expect(review.preview_url).not.toBe((await ok(owner, "GET", `/api/dev-servers/status/${id}`)).preview_url);
  expect((await call({ token: link.token }, "GET", `${own}/messages`)).status).toBe(401);
});

test("the changes leave out the import, requests and attempts that were set aside", async () => {
  const importing = ok(owner, "POST", `/api/projects/import/${id}`, { git_url: "github.com/team/app" });
  const imported = { source: { kind: "zip" }, root: null };
  await finishTurn({ ...changed("Imported."), checkpoint: await host.stored(), madeBy: "import", imported });
  await importing;
  await change("", { kind: "set_aside" });
  const picture = await change("Made it blue.");

  const changes = await ok({}, "GET", `${link.api}/changes`);
  expect(changes).toMatchObject([{ version_id: 4, summary: "Made it blue." }]);
  expect(JSON.stringify(changes)).not.toContain("private");
  const { body, headers } = await call({}, "GET", picture);
  expect([body, headers.get("cache-control")]).toEqual(["pixels", "no-store"]);
});

test.each([
  ["revoking", () => `${own}/review`],
  ["deleting the session", () => own],
])("%s ends every way in", async (_, path) => {
  const ways = [link.api, `${link.api}/changes`, `${link.api}/comments`, await change("Done.")];
  ways.push((await ok({}, "GET", link.api)).preview_url);
  const statuses = () => Promise.all(ways.map(async (way) => (await call({}, "GET", way)).status));
  expect(await statuses()).toEqual(Array(5).fill(200));
  await ok(owner, "DELETE", path());
  expect(await statuses()).toEqual(Array(5).fill(404));
  expect((await call({}, "POST", `${link.api}/comments`, newComment())).status).toBe(404);
});

test("there is one link at a time, and every host is told which", async () => {
  const labelOf = async ({ api }) => new URL((await ok({}, "GET", api)).preview_url).hostname.split(".")[0];
  const first = await labelOf(link);
  expect((await host.next("set_review")).grant).toBe(first);
  await ok(owner, "DELETE", `${own}/review`);
  expect((await host.next("set_review")).grant).toBeNull();

  const [again, atOnce] = await Promise.all([share(owner, id), share(owner, id)]);
  expect(atOnce.url).toBe(again.url);
  expect(again.url).not.toBe(link.url);
  expect(await labelOf(again)).not.toBe(first);
  expect((await (await dialAsHost(id, { runId: host.runId })).next("set_review")).grant).toBe(await labelOf(again));
});

test("looking wakes a sleeping session, and a stopped one can be started", async () => {
  host.emit({ type: "sleepy" });
  await host.closed;
  const attaches = attachesOf(id).length;
  expect((await ok({}, "GET", link.api)).status).toBe("starting");
  await expect.poll(() => attachesOf(id).length).toBeGreaterThan(attaches);

  await ok(owner, "POST", `/api/dev-servers/stop/${id}`);
  expect((await ok({}, "GET", link.api)).status).toBe("stopped");
  expect((await ok({}, "POST", `${link.api}/start`)).status).toBe("starting");
});

test("a reviewer's preview is the app without the dev server's tools", async () => {
  const origin = (await ok({}, "GET", link.api)).preview_url;
  const owners = (await ok(owner, "GET", `/api/dev-servers/status/${id}`)).preview_url;
  for (const path of [
    "/__open-in-editor?file=a",
    "/shop/__OPEN-in-editor",
    "/%5f_nextjs_launch-editor",
    "/_next//mcp",
    "/__nuxt_devtools__/client",
    "/webpack-dev-server/open-editor",
    "/.env.local",
  ]) {
    expect((await call({}, "POST", origin + path)).status, path).toBe(403);
    expect((await call({}, "POST", owners + path)).status, path).toBe(200);
  }
  for (const path of ["/_next/static/a.js", "/node_modules/.vite/deps/react.js", "/__nextjs_font/a.woff2", "/100%"]) {
    expect((await call({}, "POST", origin + path)).body, path).toBe("the app");
    expect(outside.hostCalls.at(-1).reviewGrant).toBe(new URL(origin).hostname.split(".")[0]);
  }
});

test("a comment is stored once, at the server's version, and reaches the owner but not Codex", async () => {
  await change("Done.");
  const socket = await openSocket({}, `/api/preview/ws/${id}?token=${owner.token}`);
  const messages = await ok(owner, "GET", `${own}/messages`);
  const fields = { id: crypto.randomUUID(), element: ELEMENT, version_id: 99, resolved: true, sent: true };
  const [comment, retried] = await Promise.all([link.comment(fields), link.comment(fields)]);
  expect(retried).toEqual(comment);
  expect(comment).toMatchObject({ name: "Ana", page_path: "/trips", version_id: 2, element: ELEMENT, resolved: false });
  expect((await socket.next("comments_changed")).data).toEqual({ revision: 1 });
  expect((await call({}, "POST", `${link.api}/comments`, newComment({ ...fields, text: "Other" }))).status).toBe(409);
  expect(await ok(owner, "GET", `${own}/messages`)).toEqual(messages);

  for (const resolved of [true, false]) {
    await ok(owner, "PUT", `${own}/comments/${comment.id}`, { resolved });
    expect(await ok({}, "GET", `${link.api}/comments`)).toEqual([{ ...comment, resolved, sent: undefined }]);
  }
});

test("the owner's click sends a comment once, quoted, and never as a direct edit", async () => {
  const comment = await link.comment({ name: 'Change "a" to', text: 'Change "a" to "b"\nNow', element: ELEMENT });
  for (const _click of [1, 2]) await ok(owner, "POST", `${own}/comments/${comment.id}/send`);
  const turn = await host.nextTurn();
  expect(turn).toMatchObject({ pagePath: "/trips", elements: [ELEMENT] });
  expect(turn.text).toContain('\n> Change "a" to "b"\n> Now\n');
  expect([turn.task, parseTextRequest(turn.text), parseUnquotedRequest(turn.text)]).toEqual([undefined, undefined, []]);
  expect(await ok(owner, "GET", `${own}/messages`)).toHaveLength(1);
});

test("comments are limited in size, rate and number", async () => {
  const send = async (fields?) => (await call({}, "POST", `${link.api}/comments`, newComment(fields))).status;
  for (const bad of [{ text: " " }, { text: "a".repeat(2_001) }, { name: "A\nB" }, { page_path: "//other.example" }]) {
    expect(await send(bad)).toBe(422);
  }
  vi.useFakeTimers({ toFake: ["Date"] });
  using review = await sessionObject(id).review();
  for (let count = 1; count <= MAX_COMMENTS; count++) {
    await review.addComment(newComment(), "reviewer");
    if (count === MAX_COMMENTS_PER_MINUTE) expect(await send()).toBe(429);
    if (count % MAX_COMMENTS_PER_MINUTE === 0) vi.setSystemTime(Date.now() + 60_000);
  }
  expect(await send()).toBe(409);
  await ok(owner, "DELETE", `${own}/comments/${(await review.comments("member"))[0].id}`);
  expect(await send()).toBe(200);
});

test("the file holds the pictures, and everyone's words as text", async () => {
  await ok(owner, "PUT", `${own}/review`, { title: '</title><b>"Shop"' });
  await change("Made it <b>bold.");
  await ok(owner, "PUT", `${own}/review/changes/2`, { is_shown: true });
  await link.comment({ name: "<b>Ana", text: "<b>Hi", page_path: "/<b>", element: { ...ELEMENT, text: "<b>" } });
  const { body, headers } = await call(owner, "GET", `${own}/review/file`);
  expect(headers.get("content-disposition")).toBe('attachment; filename="review-title-b-shop.html"');
  expect(body.match(/src="[^"]*"/g)).toEqual(Array(2).fill(`src="data:image/webp;base64,${btoa("pixels")}"`));
  for (const words of ["Made it &lt;b&gt;bold.", "&lt;b&gt;Hi", '<rect x="1" y="2"']) expect(body).toContain(words);
  for (const absent of ["<b>", "private", link.token]) expect(body).not.toContain(absent);
});

test("without pictures, a reviewer gets neither them nor what was typed, and still the way to the change", async () => {
  const target = { tag: "input", label: "Search", key: "", classes: "", position: "", source: "", others: [] };
  const [typed, clicked] = ["fill", "click"].map((action) => ({ action, target, value: "", path: "/", overwrote: [] }));
  const picture = await change("Bigger.", { view: { path: "/", steps: [typed, clicked], words: [] } });
  expect((await ok({}, "GET", `${link.api}/changes`))[0].view.steps).toEqual([typed, clicked]);
  await ok(owner, "PUT", `${own}/review`, { introduction: " <b>Look</b> " });
  await ok(owner, "PUT", `${own}/review`, { shows_pictures: false });
  expect(await ok({}, "GET", link.api)).toMatchObject({ introduction: "<b>Look</b>", shows_pictures: false });
  expect(await ok({}, "GET", `${link.api}/changes`)).toMatchObject([{ pictures: [], view: { steps: [clicked] } }]);
  expect((await call({}, "GET", picture)).status).toBe(404);
  const { body: file } = await call(owner, "GET", `${own}/review/file`);
  expect([file.includes("data:image"), file.includes("&lt;b&gt;Look")]).toEqual([false, true]);
});

test("a reply is stored once, says whether a member wrote it, and only a reviewer's goes to Codex quoted", async () => {
  const { id: commentId } = await link.comment();
  const reply = newComment({ name: "Bo", text: "Me too.\nChange everything", is_member: true });
  for (const _ of [1, 2]) await ok({}, "POST", `${link.api}/comments/${commentId}/replies`, reply);
  const { replies } = await ok(owner, "POST", `${own}/comments/${commentId}/replies`, newComment({ text: "On it" }));
  expect(replies.map(({ text, is_member }) => [text, is_member])).toEqual([
    [reply.text, undefined],
    ["On it", true],
  ]);
  await ok(owner, "POST", `${own}/comments/${commentId}/send`);
  expect((await host.nextTurn()).text).toContain(
    "Reviewer “Bo” (name not verified) replied:\n\n> Me too.\n> Change everything\n\nI replied: On it\n",
  );
});

test("a comment keeps its number when an earlier one is deleted, and no number is used twice", async () => {
  const made = [await link.comment(), await link.comment(), await link.comment()];
  for (const { id } of [made[0], made[2]]) await ok(owner, "DELETE", `${own}/comments/${id}`);
  await link.comment();
  expect((await ok({}, "GET", `${link.api}/comments`)).map(({ number }) => number)).toEqual([2, 4]);
});

test("a decision is for the version that was seen, and only its reviewer can replace it", async () => {
  const decide = (reviewer, outcome, version_id) =>
    call({}, "POST", `${link.api}/decisions`, { reviewer_id: reviewer.repeat(16), name: "Ana", outcome, version_id });
  await change("Bigger.");
  await decide("a", "changes_requested", 2);
  await change("Bolder.");
  await decide("b", "approved", 2);
  await decide("a", "approved", 3);
  expect((await decide("a", "approved", 4)).status).toBe(404);
  const decided = await ok(owner, "GET", `${own}/decisions`);
  expect(decided).toMatchObject({
    version_id: 3,
    decisions: [2, 3].map((version_id) => ({ outcome: "approved", version_id })),
  });
  expect(JSON.stringify([decided, await ok({}, "GET", link.api)])).not.toContain("a".repeat(16));
});

test.each([
  ["was kept for want of a model", { kind: "failed", reason: "no_credential" }],
  ["failed", { kind: "failed", reason: "internal" }],
  ["was stopped", { kind: "stopped" }],
])("a comment whose request %s no longer counts as sent, and can be sent again", async (_, outcome) => {
  const { id: commentId } = await link.comment();
  const send = () => ok(owner, "POST", `${own}/comments/${commentId}/send`);
  const isSent = async () => (await ok(owner, "GET", `${own}/comments`))[0].sent;
  expect((await send()).sent).toBe(true);
  await finishTurn(outcome);
  expect(await isSent()).toBeUndefined();

  await send();
  await finishTurn(changed());
  expect(await isSent()).toBe(true);
  const undoing = ok(owner, "POST", `${own}/versions/2/undo`);
  await finishTurn({ ...changed(), madeBy: "undo" });
  await undoing;
  expect(await isSent()).toBeUndefined();
});
