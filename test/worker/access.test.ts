import { env } from "cloudflare:workers";
import { decodeJwt, SignJWT } from "jose";
import { describe, expect, onTestFinished, test } from "vitest";
import { CloseCode } from "../../worker/protocol/api/frames.ts";
import { app } from "../../worker/routes/app.ts";
import { PNG } from "../support/images.ts";
import { SLOW } from "../support/suites.ts";
import { demo, FOR_HOSTS, FOR_OPERATORS, ROUTES, SOCKETS, UNDOCUMENTED } from "./support/access-table.ts";
import { call, newGuest, newSession, ok, openSocket, register } from "./support/client.ts";
import { share } from "./support/review.ts";
import { changed } from "./support/scripted-host.ts";
import { importedApp } from "./support/team.ts";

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
