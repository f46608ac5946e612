import { env } from "cloudflare:workers";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { GUEST_SITE_LIMITS } from "../../worker/protocol/api/sites.ts";
import { BLOB_PART_BYTES } from "../../worker/protocol/common/limits.ts";
import { checkpoint } from "../support/host-answers.ts";
import { call, newGuest, newSession, ok, register, request } from "./support/client.ts";
import { outside } from "./support/outside.ts";
import { changed, dialAsHost } from "./support/scripted-host.ts";
import { builtSite } from "./support/sites.ts";
import { importedApp } from "./support/team.ts";

let user: Awaited<ReturnType<typeof register>>;
let id: string;
let host: Awaited<ReturnType<typeof dialAsHost>>;

const own = (path) => `/api/sessions/${id}${path}`;
const publish = (version) => ok(user, "POST", own(`/versions/${version}/publish`));
const visit = (url, headers = {}) => request({}, "GET", url, undefined, headers);
const textAt = async (url) => (await visit(url)).text();
const builds = () => outside.jobsRun.filter(({ kind }) => kind === "build");

const built = (texts, more?) => builtSite(id, texts, more);

async function openWith(who, sessionId) {
  user = who;
  id = sessionId;
  host = await dialAsHost(id);
  host.emit({ type: "base_saved", checkpoint: checkpoint("1") });
  await host.next("ack");
}

async function change(digit) {
  await ok(user, "POST", own("/messages"), { content: "Change it" });
  host.endTurn(await host.nextTurn(), { ...changed(), checkpoint: checkpoint(digit) });
  await host.next("ack");
}

beforeEach(async () => {
  const owner = await register();
  await openWith(owner, await newSession(owner));
  outside.jobs.build = ({ commit }) => built({ "index.html": `<p>Page ${commit[0]}` });
});
afterEach(() => void vi.useRealTimers());

test("a publication is served as a web host would, with no sandbox host", async () => {
  const video = `${"v".repeat(BLOB_PART_BYTES)}end`;
  const files = {
    "index.html": "<p>Home",
    "assets/app-B4f9xQ_1.js": "run()",
    "café/index.html": "Cafe",
    "a.mp4": video,
  };
  outside.jobs.build = () => built(files);
  const { url } = await publish(1);
  outside.hostCalls = [];

  const page = await visit(`${url}/trips/1.5`, { accept: "text/html" });
  const script = await visit(`${url}/assets/app-B4f9xQ_1.js`);
  expect([await page.text(), Object.fromEntries(page.headers)]).toMatchObject([
    "<p>Home",
    {
      "content-type": "text/html; charset=utf-8",
      "cache-control": "private, no-cache",
      "x-robots-tag": "noindex, nofollow",
    },
  ]);
  expect(Object.fromEntries(script.headers)).toMatchObject({
    "content-type": expect.stringContaining("javascript"),
    "cache-control": expect.stringContaining("immutable"),
  });
  expect((await visit(url, { "if-none-match": page.headers.get("etag") })).status).toBe(304);
  expect((await visit(`${url}/café?a=1`)).headers.get("location")).toBe(`${url}/caf%C3%A9/?a=1`);
  expect(await (await visit(`${url}/a.mp4`, { range: `bytes=${BLOB_PART_BYTES - 30}-` })).text()).toBe(
    video.slice(-33),
  );
  for (const path of ["/assets/gone.js", "/__reshape/bridge.js", "/openapi.json"])
    expect((await visit(url + path)).status, path).toBe(404);
  expect(outside.hostCalls).toEqual([]);
});

test("a build for a base path is served there, and a site of several pages has its own 404", async () => {
  outside.jobs.build = () =>
    built({ "index.html": "Home", "about.html": "About", "404.html": "Lost" }, { base: "/shop/", isSinglePage: false });
  const { url } = await publish(1);
  const lost = await visit(`${url}/shop/nowhere`);
  expect((await visit(url)).headers.get("location")).toBe(`${url}/shop/`);
  expect([await textAt(`${url}/shop/`), await textAt(`${url}/shop/about`), lost.status, await lost.text()]).toEqual([
    "Home",
    "About",
    404,
    "Lost",
  ]);
});

test("the address stays through a switch and a failed build, and unpublishing ends it", async () => {
  const { url } = await publish(1);
  await change("2");
  await change("3");
  expect([await publish(2), await textAt(url)]).toMatchObject([
    { status: "published", url, version_id: 2 },
    "<p>Page 2",
  ]);
  outside.jobs.build = () => ({ status: "failed", error: "The build failed.", output: "Oops" });
  expect([await publish(3), await textAt(url)]).toMatchObject([
    { status: "failed", url, version_id: 2, output: "Oops" },
    "<p>Page 2",
  ]);
  outside.jobs.build = () => ({ status: "needs_server", error: "It needs a server." });
  expect((await call(user, "POST", own("/versions/3/publish"))).status).toBe(409);

  expect(await ok(user, "DELETE", own("/publication"))).toMatchObject({ status: "none", url: null });
  expect((await visit(url)).status).toBe(404);
  expect((await publish(2)).url).not.toBe(url);
});

test.each([
  ["another version", () => publish(1), 1],
  ["unpublishing", () => ok(user, "DELETE", own("/publication")), null],
])("%s wins over a build that ends later", async (_what, meanwhile, version_id) => {
  await publish(1);
  await change("2");
  let isLetGo = false;
  outside.jobs.build = async () => {
    while (!isLetGo) await scheduler.wait(5);
    return built({ "index.html": "Late" });
  };
  const late = publish(2);
  await expect.poll(() => builds().length, { interval: 5 }).toBe(2);
  await meanwhile();
  isLetGo = true;
  await late;
  expect(await ok(user, "GET", own("/publication"))).toMatchObject({ version_id });
});

test("a viewer hears that a build failed, but not what it printed", async () => {
  const { session, owner, join } = await importedApp();
  [user, id] = [owner, session.id];
  const failure = { status: "failed", error: "The build failed." };
  outside.jobs.build = () => ({ ...failure, output: "Oops" });
  const viewer = await join("viewer");
  const version = (await ok(user, "GET", own("/versions"))).at(-1).id;
  await publish(version);
  expect(await ok(user, "GET", own("/publication"))).toMatchObject({ ...failure, output: "Oops" });
  for (const told of [
    await ok(viewer, "GET", own("/publication")),
    await ok(viewer, "POST", own(`/versions/${version}/copy`)),
  ]) {
    expect(told).toMatchObject(failure);
    expect(told).not.toHaveProperty("output");
  }
});

test("a guest's publication is smaller and expires", async () => {
  const guest = await newGuest();
  await openWith(guest, guest.sessionId);
  const { url } = await publish(1);
  expect([builds()[0].input.maxBytes, (await visit(url)).status]).toEqual([GUEST_SITE_LIMITS.maxBytes, 200]);
  vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + GUEST_SITE_LIMITS.days * 86_400_000 + 1 });
  expect([(await visit(url)).status, (await ok(user, "GET", own("/publication"))).url]).toEqual([404, null]);
});

test("copies are built once for each setting, and only the published one outlasts newer ones", async () => {
  const copy = (version) => ok(user, "POST", own(`/versions/${version}/copy`));
  const [{ url: published }] = [await publish(1), await copy(1)];
  expect(builds()).toHaveLength(1);
  await ok(user, "PUT", `/api/projects/settings/${id}`, { env: "VITE_A=1" });
  const { url: first } = await copy(1);
  expect([builds().length, await textAt(first)]).toEqual([2, expect.stringContaining("bridge.js")]);
  for (const digit of "23456789") await change(digit).then(() => copy(digit));
  expect([(await visit(first)).status, await textAt(published)]).toEqual([404, "<p>Page 1"]);
});

test("a review link offers two versions and collects preferences, until it is revoked", async () => {
  await change("2");
  const versions = [1, 2].map((version_id) => ({ session_id: id, version_id }));
  const strangers = { session_id: await newSession(await register()), version_id: 1 };
  expect((await call(user, "PUT", own("/review/offer"), { versions: [versions[0], strangers] })).status).toBe(404);
  expect((await call(user, "POST", own("/versions"), strangers)).status).toBe(404);
  await ok(user, "PUT", own("/review/offer"), { versions });
  const api = `/api${new URL((await ok(user, "GET", own("/review"))).url).pathname}/offer`;
  for (const side of ["A", "B"]) await ok({}, "POST", api, { side, name: "Ana", reviewer_id: "a".repeat(16) });
  const offer = await ok({}, "GET", api);
  expect([offer.preferences, JSON.stringify(offer).includes(id)]).toEqual([[{ name: "Ana", side: "B" }], false]);
  expect(await textAt(offer.options[1].url)).toContain("Page 2");

  await ok(user, "DELETE", own("/review"));
  expect((await visit(offer.options[1].url)).status).toBe(404);
  await ok(user, "PUT", own("/review/offer"), { versions });
  await ok(user, "DELETE", own(""));
  expect((await env.CHECKPOINTS.list({ prefix: `sessions/${id}` })).objects).toEqual([]);
});

test("a service worker is refused, unless it only mocks the app's API", async () => {
  outside.jobs.build = () => built({ "index.html": "A", "sw.js": "B", "mockServiceWorker.js": "C" });
  const { url } = await publish(1);
  const statusOf = async (path, headers?) => (await visit(url + path, headers)).status;
  const asWorker = { "service-worker": "script" };
  expect(await statusOf("/sw.js")).toBe(200);
  expect(await statusOf("/sw.js", asWorker)).toBe(404);
  expect(await statusOf("/mockServiceWorker.js", asWorker)).toBe(200);
});

const SHOP = { "index.html": "Home", "draft.html": "Draft", "notes/plan.md": "Plan", "notes/prices.json": "[]" };
const statusesAt = (url) => Promise.all(Object.keys(SHOP).map(async (path) => (await visit(`${url}/${path}`)).status));

test("only the listed files are served, and the user's choice holds from the next publication on", async () => {
  outside.jobs.build = () => built(SHOP, { isSinglePage: false });
  const { url } = await publish(1);
  const copy = await ok(user, "POST", own("/versions/1/copy"));
  expect(copy.files.filter(({ is_public }) => !is_public).map(({ path }) => path)).toEqual([
    "notes/plan.md",
    "notes/prices.json",
  ]);
  await ok(user, "PUT", own("/review/offer"), { versions: Array(2).fill({ session_id: id, version_id: 1 }) });
  const offered = (await ok(user, "GET", own("/review/offer"))).offer.options[0].url;
  for (const address of [url, copy.url, offered]) expect(await statusesAt(address)).toEqual([200, 200, 404, 404]);

  await ok(user, "PUT", own("/publication/files"), { include: ["notes/prices.json"], exclude: ["draft.html"] });
  expect(await statusesAt(url)).toEqual([200, 200, 404, 404]);
  expect(await statusesAt(offered)).toEqual([200, 404, 404, 404]);
  await change("2");
  await publish(2);
  expect(await statusesAt(url)).toEqual([200, 404, 404, 200]);

  await ok(user, "PUT", own("/publication/files"), { exclude: ["index.html"] });
  expect(await publish(2)).toMatchObject({ status: "failed", error: expect.stringContaining("loads index.html") });
  expect(await statusesAt(url)).toEqual([200, 404, 404, 200]);
});

test("a copy whose first page fails is not published, and the last one stays up", async () => {
  const { url } = await publish(1);
  await change("2");
  const firstPage = { status: "fails", detail: "TypeError: no", loaded: [] };
  outside.jobs.build = () => built({ "index.html": "Broken" }, { firstPage });
  expect(await publish(2)).toMatchObject({ status: "failed", version_id: 1, output: "TypeError: no" });
  expect(await textAt(url)).toBe("<p>Page 1");
});

test("an address that is kept through unpublishing is used again", async () => {
  const { url } = await publish(1);
  expect(await ok(user, "DELETE", own("/publication?keep_address=true"))).toMatchObject({ url: null, kept_url: url });
  expect((await visit(url)).status).toBe(404);
  expect((await publish(1)).url).toBe(url);
});
