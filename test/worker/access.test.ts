import { env } from "cloudflare:workers";
import { decodeJwt, SignJWT } from "jose";
import { describe, expect, onTestFinished, test } from "vitest";
import { SCENARIOS } from "../../worker/protocol/api/demos.ts";
import { CloseCode } from "../../worker/protocol/api/frames.ts";
import { app } from "../../worker/routes/app.ts";
import { PNG } from "../support/images.ts";
import { SLOW } from "../support/suites.ts";
import { call, newGuest, newSession, ok, openSocket, PASSWORD, register } from "./support/client.ts";
import { newComment, share } from "./support/review.ts";
import { changed } from "./support/scripted-host.ts";
import { importedApp } from "./support/team.ts";

// Statuses for an app's owner, an editor, a viewer, a stranger, a guest, nobody and an expired token, in that order.
const PUBLIC = Array(7).fill(200);
const SIGNED_IN = [200, 200, 200, 200, 200, 401, 401];
const OUTSIDERS = [404, 404, 401, 401];
const members = (status) => [status, status, status, ...OUTSIDERS];
const editors = (status) => [status, status, 403, ...OUTSIDERS];
const owners = (status) => [status, 403, 403, ...OUTSIDERS];
const MEMBERS = members(200);
const EDITORS = editors(200);
const OWNERS = owners(200);

const demo = { demo_id: "airbnb-clone" };
const APPROVAL = { outcome: "approved", version_id: 2, name: "Ana", reviewer_id: "a".repeat(16) };
const fresh = () => ({ email: `${crypto.randomUUID()}@example.com`, password: PASSWORD });

const ROUTES = [
  ["POST /api/auth/register", PUBLIC, fresh],
  ["POST /api/auth/login", PUBLIC, ({ email }) => ({ email, password: PASSWORD })],
  ["GET /api/auth/me", SIGNED_IN],
  ["GET /api/auth/guest", PUBLIC],
  ["GET /api/auth/options", PUBLIC],
  ["POST /api/auth/refresh", SIGNED_IN],
  ["POST /api/auth/logout", SIGNED_IN],
  ["POST /api/auth/upgrade", [409, 409, 409, 409, 200, 401, 401], fresh],
  [
    "POST /api/auth/password",
    [200, 200, 200, 200, 400, 401, 401],
    () => ({ current_password: PASSWORD, new_password: "another one 2" }),
  ],
  ["DELETE /api/auth/me", SIGNED_IN],
  ["GET /api/auth/message-limit-status", SIGNED_IN],
  ["POST /api/auth/reset-message-count", SIGNED_IN],
  ["GET /api/health", PUBLIC],
  ["GET /api/demos/health", PUBLIC],
  ["GET /api/demos/available", PUBLIC],
  ["POST /api/demos/create-session", SIGNED_IN, () => demo],
  ["POST /api/demos/create-session-anon", PUBLIC, () => demo],
  ["GET /api/demos/{id}/scenarios", PUBLIC],
  ["GET /api/demos/{id}/quick-start", PUBLIC],
  [
    "POST /api/demos/{id}/apply-scenario",
    editors(202),
    ({ id }) => ({ scenario_name: SCENARIOS[0].name, session_id: id }),
  ],
  ["GET /api/apps", SIGNED_IN],
  ["GET /api/work", SIGNED_IN],
  ["GET /api/apps/{id}", MEMBERS],
  ["PUT /api/apps/{id}", OWNERS, () => ({ name: "Renamed" })],
  ["DELETE /api/apps/{id}", OWNERS],
  ["DELETE /api/apps/{id}/test-sign-in", OWNERS],
  ["GET /api/apps/{id}/activity", OWNERS],
  ["GET /api/apps/{id}/usage", OWNERS],
  ["GET /api/apps/{id}/members", MEMBERS],
  ["PUT /api/apps/{id}/members/{user_id}", OWNERS, () => ({ role: "owner" })],
  ["DELETE /api/apps/{id}/members/{user_id}", owners(409)],
  ["GET /api/apps/{id}/invitations", OWNERS],
  ["POST /api/apps/{id}/invitations", OWNERS, () => ({ role: "owner" })],
  ["DELETE /api/apps/{id}/invitations/{invitation_id}", OWNERS],
  ["GET /api/invitations/{token}", PUBLIC],
  ["POST /api/invitations/{token}/accept", SIGNED_IN],
  ["POST /api/sessions/{id}/versions/{v}/base", owners(409)],
  ["PUT /api/sessions/{id}/test-sign-in", owners(422), () => ({})],
  ["POST /api/sessions/{id}/comments", MEMBERS, () => newComment()],
  ["POST /api/sessions", EDITORS, ({ appId }) => ({ app_id: appId })],
  ["GET /api/sessions", SIGNED_IN],
  ["POST /api/sessions", SIGNED_IN, () => ({ title: "Mine" })],
  ["GET /api/sessions/{id}", MEMBERS],
  ["PUT /api/sessions/{id}", EDITORS, () => ({ title: "Renamed" })],
  ["DELETE /api/sessions/{id}", OWNERS],
  ["GET /api/sessions/{id}/messages", MEMBERS],
  ["POST /api/sessions/{id}/messages", EDITORS, () => ({ content: "Hello", role: "user" })],
  ["POST /api/sessions/{id}/attachments", EDITORS, () => PNG],
  ["GET /api/sessions/{id}/attachments/{attachment_id}", MEMBERS],
  ["GET /api/sessions/{id}/tests", MEMBERS],
  ["POST /api/sessions/{id}/tests", editors(422), () => ({ title: "Nothing", steps: [] })],
  ["DELETE /api/sessions/{id}/tests/{test_id}", editors(404)],
  ["GET /api/sessions/{id}/versions", MEMBERS],
  ["GET /api/sessions/{id}/versions/{v}/pictures/{picture_id}", members(404)],
  ["POST /api/sessions/{id}/messages/{message_id}/answer", editors(404), () => ({ granted: true })],
  ["POST /api/sessions/{id}/stop", EDITORS],
  ["POST /api/sessions/{id}/turns/{turn_id}/retry", EDITORS],
  ["DELETE /api/sessions/{id}/turns/{turn_id}", EDITORS],
  ["POST /api/sessions/{id}/versions/{v}/restore", EDITORS],
  ["POST /api/sessions/{id}/versions/{v}/undo", editors(409)],
  ["POST /api/sessions/{id}/versions/{v}/check", editors(409)],
  ["POST /api/sessions/{id}/versions/{v}/fork", EDITORS],
  ["GET /api/sessions/{id}/review", EDITORS],
  ["POST /api/sessions/{id}/review", EDITORS],
  ["PUT /api/sessions/{id}/review", EDITORS, () => ({ introduction: "Hello" })],
  ["DELETE /api/sessions/{id}/review", EDITORS],
  ["GET /api/sessions/{id}/decisions", MEMBERS],
  ["POST /api/sessions/{id}/versions", editors(202), ({ id }) => ({ session_id: id, version_id: 2 })],
  ["POST /api/sessions/{id}/versions/{v}/publish", EDITORS],
  ["POST /api/sessions/{id}/versions/{v}/copy", MEMBERS],
  ["PUT /api/sessions/{id}/publication/files", EDITORS, () => ({ include: ["a.json"] })],
  ["GET /api/sessions/{id}/review/changes", EDITORS],
  // review.test.ts edits one that exists.
  ["PUT /api/sessions/{id}/review/changes/{v}", [404, 404, 403, 404, 404, 401, 401], () => ({ is_shown: false })],
  ["GET /api/sessions/{id}/publication", MEMBERS],
  ["DELETE /api/sessions/{id}/publication", EDITORS],
  ["GET /api/sessions/{id}/review/offer", EDITORS],
  [
    "PUT /api/sessions/{id}/review/offer",
    editors(409),
    ({ id }) => ({ versions: Array(2).fill({ session_id: id, version_id: 2 }) }),
  ],
  ["DELETE /api/sessions/{id}/review/offer", EDITORS],
  ["GET /api/review/{token}/offer", PUBLIC],
  ["POST /api/review/{token}/offer", Array(7).fill(409), () => ({ ...APPROVAL, side: "A" })],
  ["GET /api/review/{token}/offer/{side}/picture", Array(7).fill(404)],
  ["POST /api/sessions/{id}/decisions", MEMBERS, () => APPROVAL],
  ["POST /api/review/{token}/decisions", PUBLIC, () => APPROVAL],
  ["POST /api/sessions/{id}/comments/{comment_id}/replies", MEMBERS, () => newComment()],
  ["POST /api/review/{token}/comments/{comment_id}/replies", PUBLIC, () => newComment()],
  ["GET /api/sessions/{id}/review/file", MEMBERS],
  ["GET /api/sessions/{id}/comments", MEMBERS],
  ["PUT /api/sessions/{id}/comments/{comment_id}", EDITORS, () => ({ resolved: true })],
  ["DELETE /api/sessions/{id}/comments/{comment_id}", EDITORS],
  ["POST /api/sessions/{id}/comments/{comment_id}/send", EDITORS],
  ["GET /api/review/{token}", PUBLIC],
  ["POST /api/review/{token}/start", PUBLIC],
  ["GET /api/review/{token}/changes", PUBLIC],
  // review.test.ts fetches one that exists.
  ["GET /api/review/{token}/changes/{v}/pictures/{picture_id}", Array(7).fill(404)],
  ["GET /api/review/{token}/comments", PUBLIC],
  ["POST /api/review/{token}/comments", PUBLIC, () => newComment()],
  ["POST /api/projects/import/{id}", owners(422), () => ({ git_url: "~/code/app" })],
  ["GET /api/sessions/{id}/export", EDITORS],
  ["GET /api/sessions/{id}/export/github", EDITORS],
  ["GET /api/sessions/{id}/export/tests", editors(409)],
  ["POST /api/sessions/{id}/export/review", editors(409)],
  ["POST /api/sessions/{id}/export/github", editors(409), () => ({})],
  ["POST /api/sessions/{id}/update", editors(202), () => ({})],
  ["GET /api/sessions/{id}/pull-request", EDITORS],
  ["POST /api/sessions/{id}/pull-request/refresh", EDITORS],
  ["GET /api/sessions/{id}/pull-request/draft", editors(409)],
  ["POST /api/sessions/{id}/pull-request/draft", editors(409)],
  ["PUT /api/sessions/{id}/pull-request/draft", editors(409), () => ({ changes: [] })],
  ["POST /api/sessions/{id}/pull-request/specs", editors(409)],
  ["POST /api/sessions/{id}/pull-request/items/{item_id}/address", editors(404)],
  ["GET /api/github/repositories", [409, 409, 409, 409, 403, 401, 401]],
  ["GET /api/github/token", SIGNED_IN],
  ["PUT /api/github/token", [400, 400, 400, 400, 403, 401, 401], () => ({ token: "dummy-unknown" })],
  ["DELETE /api/github/token", SIGNED_IN],
  ["GET /api/projects/settings/{id}", EDITORS],
  ["PUT /api/projects/settings/{id}", OWNERS, () => ({ start_command: "node ." })],
  ["POST /api/projects/data/{id}/{action}", EDITORS],
  ["POST /api/dev-servers/start/{id}", MEMBERS],
  ["POST /api/dev-servers/stop/{id}", EDITORS],
  ["POST /api/dev-servers/restart/{id}", EDITORS],
  ["GET /api/dev-servers/status/{id}", MEMBERS],
  ["GET /api/dev-servers/logs/{id}", EDITORS],
  ["GET /api/dev-servers/status", SIGNED_IN],
  ["POST /api/dev-servers/cleanup", SIGNED_IN],
  ["POST /api/dev-servers/shutdown-all", SIGNED_IN],
  ["GET /api/projects/types", PUBLIC],
  ["GET /api/projects/detect/{id}", MEMBERS],
  ["POST /api/projects/analyze/{id}", MEMBERS],
  ["GET /api/codex-auth/auth/status", SIGNED_IN],
  ["GET /api/codex-auth/auth/status/container/{id}", MEMBERS],
  ["POST /api/codex-auth/auth/start", SIGNED_IN],
  ["POST /api/codex-auth/auth/start-demo", PUBLIC],
  ["POST /api/codex-auth/auth/chatgpt", SIGNED_IN],
  ["POST /api/codex-auth/auth/api-key", SIGNED_IN, () => ({ api_key: "sk-good" })],
  ["DELETE /api/codex-auth/auth/disconnect", SIGNED_IN],
  ["GET /api/preview/proxy/{id}", members(302)],
];

const SOCKETS = {
  "GET /api/chat/ws": (id, token) => `/api/chat/ws?sessionId=${id}&${token ? `token=${token}` : "anonymous=true"}`,
  "GET /api/preview/ws/{id}": (id, token) => `/api/preview/ws/${id}${token ? `?token=${token}` : ""}`,
};

/** What is no part of the documented API. A host's routes take its lease alone. */
const FOR_HOSTS = [
  "GET /api/host/lease",
  "GET /api/host/launch-settings",
  "GET /api/host/guidance",
  "GET /api/host/test-users",
  "GET /api/host/tests",
  "GET /api/host/base-commit",
  "POST /api/host/upstream-token",
  "PUT /api/host/found-env",
  "PUT /api/host/found-set-up",
  "PUT /api/host/blobs/{blobId}/{part}",
  "GET /api/host/blobs/{blobId}/{part}",
  "POST /api/host/model-access",
];
const FOR_OPERATORS = [
  ...["POST /users", "POST /users/password", "POST /users/disable", "POST /users/enable"],
  ...["GET /origin", "POST /migrations"],
  ...["GET /units/{kind}", "GET /units/{kind}/{id}", "PUT /units/{kind}/{id}"],
  ...["GET /file", "PUT /file", "PUT /restore", "DELETE /restore"],
].map((route) => route.replace(" ", " /api/operator"));

const UNDOCUMENTED = [
  ["GET /api/preview/proxy/{id}/*", members(302)],
  ["GET /api/auth/oidc", Array(7).fill(404)],
  ["GET /api/auth/oidc/callback", Array(7).fill(404)],
];

async function newCallers() {
  const owner = await register();
  const expired = await new SignJWT({ ...decodeJwt(owner.token), exp: Math.floor(Date.now() / 1_000) - 1 })
    .setProtectedHeader({ alg: "HS256" })
    .sign(new TextEncoder().encode(env.AUTH_SECRET));
  return [owner, await register(), await register(), await register(), await newGuest(), {}, { token: expired }];
}

let sharedCallers: ReturnType<typeof newCallers> | undefined;

/** Only the routes that change an account get new ones. */
async function cast(route = "") {
  sharedCallers ??= newCallers();
  const callers = await (/^(POST|DELETE) \/api\/auth\/(reg|log|up|pass|me)|^POST \/api\/codex/.test(route)
    ? newCallers()
    : sharedCallers);
  const [owner, editor, viewer] = callers;
  const { session, appId, path, join, invite } = await importedApp({ owner });
  await join("editor", editor);
  await join("viewer", viewer);
  onTestFinished(async () => void (await call(owner, "DELETE", path)));
  return { ...owner, callers, appId, invite, id: session.id, host: session.host };
}

async function stoppedTurn({ token, id }) {
  const send = () => ok({ token }, "POST", `/api/sessions/${id}/messages`, { content: "Hello" });
  await send().then(send);
  const queued = (await ok({ token }, "POST", `/api/sessions/${id}/stop?turn_id=none`)).queued.at(-1);
  await ok({ token }, "DELETE", `/api/sessions/${id}/turns/${queued.id}`);
  return queued.id;
}

const uploadedImage = async ({ token, id }) => (await ok({ token }, "POST", `/api/sessions/${id}/attachments`, PNG)).id;

const sentComment = async (scene) => (await (await share(scene, scene.id)).comment()).id;

async function pathFor(template, scene) {
  const values = {
    id: () =>
      template.startsWith("/api/demos") ? demo.demo_id : template.startsWith("/api/apps") ? scene.appId : scene.id,
    token: async () =>
      template.startsWith("/api/review") ? (await share(scene, scene.id)).token : scene.invite("viewer"),
    invitation_id: () => scene.invite("viewer"),
    user_id: async () => (await ok(scene, "GET", "/api/auth/me")).id,
    comment_id: () => sentComment(scene),
    attachment_id: () => uploadedImage(scene),
    turn_id: () => stoppedTurn(scene),
    action: () => "reset",
    side: () => "A",
    v: () => 2,
  };
  let path = template;
  for (const [place, name] of template.matchAll(/\{(\w+)\}/g))
    path = path.replace(place, (await values[name]?.()) ?? "none");
  return path;
}

describe("as an owner, an editor, a viewer, a stranger, a guest, nobody and an expired token", SLOW, () => {
  test.each([...ROUTES, ...UNDOCUMENTED])("%s answers %j", async (route, expected, body = () => undefined) => {
    const scene = await cast(route);
    const [method, template] = route.split(" ");
    let path = await pathFor(template, scene);
    const statuses = [];
    // The owner goes last, since some routes remove what the others must be refused.
    for (const who of scene.callers.toReversed()) {
      if (who.token === scene.token && method === "DELETE") path = await pathFor(template, scene);
      const isRun = route.endsWith("restore") && scene.callers.indexOf(who) < 2;
      const served = isRun && scene.host.nextTurn().then((turn) => scene.host.endTurn(turn, changed()));
      const answer = await call(who, method, path, body(scene));
      await served;
      if (answer.status >= 400) expect(answer.body).toEqual({ detail: expect.any(String), code: expect.any(String) });
      statuses.unshift(answer.status);
    }
    expect(statuses).toEqual(expected);
  });

  test.each(Object.entries(SOCKETS))("%s admits the members alone", async (route, address) => {
    const { callers, id } = await cast(route);
    const sockets = await Promise.all(callers.map(({ token, cookie }) => openSocket({ cookie }, address(id, token))));
    for (const member of sockets.splice(0, 3))
      expect((await member.next("connection_established")).data).toEqual({ sessionId: id });
    const { notFound, invalidToken } = CloseCode;
    expect(await Promise.all(sockets.map(({ closed }) => closed))).toEqual([
      notFound,
      notFound,
      invalidToken,
      invalidToken,
    ]);
    expect(sockets.flatMap(({ frames }) => frames.map(({ type }) => type))).toEqual(Array(4).fill("error"));
  });

  test("a host's routes refuse them all", async () => {
    for (const who of (await cast()).callers) {
      for (const route of [...FOR_HOSTS, ...FOR_OPERATORS])
        expect((await call(who, ...route.split(" "))).status, route).toBe(401);
      expect(await (await openSocket(who, "/api/host/socket")).closed).toBe(CloseCode.invalidToken);
    }
  });
});

test("the table covers every route", () => {
  const served = app.routes.filter(({ method, path }) => method !== "ALL" && path.startsWith("/api/"));
  const listed = [
    ...[...ROUTES, ...UNDOCUMENTED].map(([route]) => route),
    ...Object.keys(SOCKETS),
    ...FOR_HOSTS,
    ...FOR_OPERATORS,
    "GET /api/host/socket",
  ];
  expect(new Set(served.map(({ method, path }) => `${method} ${path.replace(/:(\w+)/g, "{$1}")}`))).toEqual(
    new Set(listed),
  );
});

test("a session that is of no app is its maker's alone, also among teammates", async () => {
  const { callers } = await cast();
  const id = await newSession(callers[0]);
  for (const [route, , body = () => undefined] of ROUTES.filter(([route]) =>
    /(sessions|servers|projects|proxy|container).*\{id\}/.test(route),
  )) {
    const [method, path] = route
      .replace("{id}", id)
      .replace(/\{\w+\}/g, "1")
      .split(" ");
    expect((await call(callers[1], method, path, body({ id }))).body.code, route).toBe("session_not_found");
  }
  await ok(callers[0], "DELETE", `/api/sessions/${id}`);
});

test("a cookie does not work from another origin, for a write or a socket", async () => {
  const { cookie, sessionId } = await newGuest();
  const own = { cookie, origin: "http://localhost:8000" };
  const preview = { cookie, origin: "http://5173-a-b.localhost:8000" };
  const path = `/api/sessions/${sessionId}/messages`;
  expect((await call(preview, "POST", path, { content: "Hello" })).status).toBe(403);
  expect((await call(own, "POST", path, { content: "Hello" })).status).toBe(200);

  const address = SOCKETS["GET /api/chat/ws"](sessionId);
  expect(await (await openSocket(preview, address)).closed).toBe(CloseCode.forbidden);
  await (await openSocket(own, address)).next("connection_established");
});

test("bulk actions touch the caller's sessions only", async () => {
  const { callers, id } = await cast("POST /api/auth/register");
  for (const action of ["shutdown-all", "cleanup"]) {
    expect((await ok(callers[1], "POST", `/api/dev-servers/${action}`)).session_ids).toEqual([]);
  }
  expect(await ok(callers[1], "GET", "/api/dev-servers/status")).toEqual([]);
  expect(await ok(callers[0], "GET", "/api/dev-servers/status")).toMatchObject([
    { session_id: id, status: "starting" },
  ]);
  expect((await ok(callers[0], "POST", "/api/dev-servers/shutdown-all")).session_ids).toEqual([id]);
});
