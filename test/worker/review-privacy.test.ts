import { describe, expect, test } from "vitest";
import { CloseCode } from "../../worker/protocol/api/frames.ts";
import { signature } from "../../worker/protocol/api/review.ts";
import { call, ok, openSocket, PASSWORD, register } from "./support/client.ts";
import { outside } from "./support/outside.ts";
import { newComment, share } from "./support/review.ts";
import { changed } from "./support/scripted-host.ts";
import { builtSite } from "./support/sites.ts";
import { importedApp } from "./support/team.ts";

const statusAt = async (address) => (await call({}, "GET", address)).status;

async function sharedChange() {
  const app = await importedApp({ owner: await register() });
  const session = await app.newChange();
  const own = `/api/sessions/${session.id}`;
  async function change(request, summary) {
    session.host.endTurn(await session.ask(request), { ...changed(summary), title: request });
    await session.reply();
  }
  outside.preview = () => new Response("the app");
  outside.jobs.build = () => builtSite(session.id, { "index.html": "Home" });
  await change("Hide the secret merger", "“Secret Q3 pricing” is still public.");
  await expect.poll(async () => (await ok(app.owner, "GET", own)).title).toBe("Hide the secret merger");
  return { ...app, session, own, change };
}

describe("the texts of a review", () => {
  test("are shown to a member first, who can edit or hide each, and the heading is never the request", async () => {
    const { owner, session, own, change } = await sharedChange();
    await change("More", "Second reply.");
    expect(await ok(owner, "GET", `${own}/review`)).toMatchObject({ url: null, title: "shop" });
    expect(await ok(owner, "GET", `${own}/review/changes`)).toMatchObject([
      { summary: "“Secret Q3 pricing” is still public.", is_shown: true, is_new: false },
      { summary: "Second reply.", is_shown: true },
    ]);
    await ok(owner, "PUT", `${own}/review/changes/2`, { summary: "A new heading." });
    await ok(owner, "PUT", `${own}/review/changes/3`, { is_shown: false });
    const { api } = await share(owner, session.id);
    await ok(owner, "PUT", own, { title: "Secret plan B" });

    const changes = await ok({}, "GET", `${api}/changes`);
    expect(changes.map(({ summary }) => summary)).toEqual(["A new heading.", ""]);
    const file = await call(owner, "GET", `${own}/review/file`);
    const all = JSON.stringify([await ok({}, "GET", api), changes, file.body, [...file.headers]]);
    expect(all).toMatch(/"title":"shop".*A new heading.*A new heading/);
    expect(all).not.toMatch(/secret|Second reply/i);
  });

  test("of a change that the member has not seen wait until they show it", async () => {
    const { owner, own, change } = await sharedChange();
    await change("More", "Arrived as the link was made.");
    const { url } = await ok(owner, "POST", `${own}/review?seen=2`);
    await change("Yet more", "Arrived later.");
    const api = `/api${new URL(url).pathname}`;
    const summaries = async () => (await ok({}, "GET", `${api}/changes`)).map(({ summary }) => summary).slice(1);
    await ok(owner, "POST", `${own}/review`);
    expect(await summaries()).toEqual(["", ""]);
    expect((await ok(owner, "GET", `${own}/review/changes`)).map(({ is_new }) => is_new)).toEqual([false, true, true]);

    const { texts_revision } = await ok({}, "GET", api);
    await ok(owner, "PUT", `${own}/review/changes/4`, { is_shown: true });
    expect(await summaries()).toEqual(["", "Arrived later."]);
    expect((await ok({}, "GET", api)).texts_revision).toBeGreaterThan(texts_revision);
  });

  test("that are hidden take their pictures, their view and their verdict's details along", async () => {
    const { owner, session, own } = await sharedChange();
    const picture = (await session.host.stored()).bundle.id;
    const shown = {
      pictures: [{ path: "/secret", width: 8, height: 6, before: null, after: picture, regions: [] }],
      view: { path: "/secret", steps: [], words: ["Secret Q3 pricing"] },
      verdict: { status: "passed", pages: [{ path: "/secret", checked: true }], repairs: 0 },
    };
    session.host.endTurn(await session.ask(), { ...changed(), ...shown });
    await session.reply();
    const { api } = await share(owner, session.id);
    const seen = async () => [
      (await ok({}, "GET", `${api}/changes`))[1],
      (await call({}, "GET", `${api}/changes/3/pictures/${picture}`)).status,
    ];
    expect(await seen()).toMatchObject([shown, 200]);
    await ok(owner, "PUT", `${own}/review/changes/3`, { is_shown: false });
    expect(await seen()).toMatchObject([{ verdict: { status: "passed" } }, 404]);
    expect(JSON.stringify(await seen())).not.toMatch(/secret/i);
  });

  test("stay hidden when the link is made by offering two versions", async () => {
    const { owner, session, own } = await sharedChange();
    await ok(owner, "PUT", `${own}/review/offer`, {
      versions: [1, 2].map((version_id) => ({ session_id: session.id, version_id })),
    });
    const { api } = await share(owner, session.id);
    expect(await ok({}, "GET", `${api}/changes`)).toMatchObject([{ summary: "" }]);
  });
});

test("members' comments stay in the team unless they answer a reviewer or are marked, and no address leaves", async () => {
  const { owner, session, own, join } = await sharedChange();
  const viewer = await join("viewer");
  const link = await share(owner, session.id);
  const write = (path, fields) => ok(viewer, "POST", `${own}/comments${path}`, newComment(fields));
  const inner = await write("", { text: "Legal has not agreed" });
  await write(`/${inner.id}/replies`, { text: "Nor will they" });
  await write("", { text: "Please look here", for_reviewers: true });
  const asked = await link.comment({ text: "Why blue?" });
  await write(`/${asked.id}/replies`, { text: "It is our colour" });
  await ok(viewer, "POST", `${own}/decisions`, { outcome: "approved", version_id: 2 });

  const approval = { outcome: "approved", version_id: 2, name: "Ana", reviewer_id: "a".repeat(16) };
  const outsiders = [
    await ok({}, "GET", `${link.api}/comments`),
    (await call(owner, "GET", `${own}/review/file`)).body,
    await ok({}, "GET", link.api),
    await ok({}, "POST", `${link.api}/comments/${asked.id}/replies`, newComment()),
    await ok({}, "POST", `${link.api}/decisions`, approval),
  ].map((answer) => JSON.stringify(answer));
  for (const answer of outsiders.slice(0, 2)) expect(answer).toMatch(/Please look here.*Why blue.*It is our colour/);
  for (const answer of outsiders) {
    expect(answer).toContain("A member");
    expect(answer).not.toMatch(/Legal|Nor will|@example/);
  }
  expect((await call({}, "POST", `${link.api}/comments/${inner.id}/replies`, newComment())).status).toBe(404);
  expect((await call({}, "POST", `${link.api}/comments`, newComment({ id: inner.id, text: inner.text }))).status).toBe(
    409,
  );
  expect((await ok(owner, "GET", `${own}/comments`))[0]).toMatchObject({
    name: viewer.email,
    is_member: true,
    team_only: true,
  });
});

test.each(["Olivia Owner", "Olivia Owner (team)", "x” (ok). Olivia Owner", "\u202eOlivia Owner"])(
  "the typed name %j does not read as a member's",
  (name) => {
    expect(signature({ name })).toMatch(/^Reviewer “[^“”\u202e]+” \(name not verified\)$/);
    expect(signature({ name: "Olivia Owner", is_member: true })).toBe("Olivia Owner (team)");
  },
);

test("removing a member ends every link that they could have copied, once, and says who needs the new one", async () => {
  const { owner, session, own, join, setRole } = await sharedChange();
  const editor = await join("editor");
  await ok(owner, "PUT", `${own}/review/offer`, {
    versions: [1, 2].map((version_id) => ({ session_id: session.id, version_id })),
  });
  async function addressesOf(who) {
    const { api } = await share(who, session.id);
    const { options } = await ok({}, "GET", `${api}/offer`);
    const { preview_url } = await ok(who, "GET", `/api/dev-servers/status/${session.id}`);
    const copy = await ok(who, "POST", `${own}/versions/2/copy`);
    return [api, (await ok({}, "GET", api)).preview_url, ...options.map(({ url }) => url), copy.url, preview_url];
  }
  const statuses = (addresses) => Promise.all(addresses.map(statusAt));
  const copied = await addressesOf(editor);
  await ok({}, "POST", `${copied[0]}/comments`, newComment());
  expect(await statuses(copied)).toEqual(Array(6).fill(200));

  await setRole(editor, "viewer");
  expect((await setRole(editor, null)).body.replaced_review_links).toEqual([session.id]);
  expect(await statuses(copied)).toEqual(Array(6).fill(404));
  const next = await addressesOf(owner);
  expect(await statuses(next)).toEqual(Array(6).fill(200));
  expect([(await setRole(editor, null)).status, await statusAt(next[0])]).toEqual([404, 200]);
  expect(await ok({}, "GET", `${next[0]}/comments`)).toHaveLength(1);
  expect((await ok(owner, "GET", `${own}/review`)).replaced_at).toBeDefined();
  expect((await ok(owner, "GET", `${own}/messages`)).at(-1).content).toContain("Reviewers need the new one");
  const grants = session.host.frames.filter(({ type }) => type === "set_review");
  expect(grants.at(-1).grant).toBe(new URL(next[1]).hostname.split(".")[0]);
});

test.each([
  ["Signing out", "/api/auth/logout", undefined],
  ["Changing the password", "/api/auth/password", { current_password: PASSWORD, new_password: "brand new 22" }],
])("%s ends one's preview address, and nobody else's", async (_, path, body) => {
  const { owner, session, join } = await sharedChange();
  const editor = await join("editor");
  const addressOf = async (who) => (await ok(who, "GET", `/api/dev-servers/status/${session.id}`)).preview_url;
  const addresses = [await addressOf(editor), await addressOf(owner)];
  expect(await Promise.all(addresses.map(statusAt))).toEqual([200, 200]);
  await ok(editor, "POST", path, body);
  expect(await Promise.all(addresses.map(statusAt))).toEqual([404, 200]);
  const label = new URL(addresses[0]).hostname.split(".")[0];
  await expect.poll(() => session.host.frames.findLast(({ type }) => type === "set_review").ended).toEqual([label]);
});

test("after signing out on one computer, the preview on another moves to a new address", async () => {
  const { owner, session } = await sharedChange();
  const { access_token } = await ok({}, "POST", "/api/auth/login", { email: owner.email, password: PASSWORD });
  const watch = () => openSocket({}, `/api/preview/ws/${session.id}?token=${access_token}`);
  const socket = await watch();
  const before = (await socket.next("server_status")).data.preview_url;
  await ok(owner, "POST", "/api/auth/logout");
  expect(await socket.closed).toBe(CloseCode.roleChanged);
  const after = (await (await watch()).next("server_status")).data.preview_url;
  expect([await statusAt(before), await statusAt(after)]).toEqual([404, 200]);
});

test("open tabs hear when the team's key or the session's description changes", async () => {
  const { owner, session, own, path } = await sharedChange();
  for (const [address, body] of [
    [path, { api_key: "sk-good" }],
    [path, { api_key: null }],
    [own, { description: "New" }],
  ]) {
    await ok(owner, "PUT", address, body);
    expect(await session.chat.next("session_changed")).toBeDefined();
  }
});
