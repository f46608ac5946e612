import * as z from "zod";
import { requireAccess } from "../apps/access.ts";
import { accessTo, actorOf, previewUrlOf } from "../db/access.ts";
import { connectSocket } from "../http/connect-socket.ts";
import { requireCaller, sessionParams, tokenOf } from "../http/guards.ts";
import { type AppContext, createRouter, refusals } from "../http/router.ts";
import { decodeInput } from "../protocol/common/errors.ts";
import type { Channel } from "../sockets/admission.ts";
import { upgradeOrRefuse } from "../sockets/upgrade.ts";
import { facetOf } from "../storage/stubs.ts";

const TokenQuery = z.object({ token: z.string().optional().describe("Without it, the cookie is used") });
const ChatQuery = TokenQuery.extend({
  sessionId: z.string(),
  anonymous: z.string().optional().describe("`true` for a guest, whom the cookie names"),
  after: z.coerce.number().int().min(0).optional().describe("The last seq seen. Later entries are sent first"),
});

async function connect(c: AppContext, channel: Channel, sessionId: string, after?: number) {
  const caller = await requireCaller(c.req.query("token") || tokenOf(c));
  const { user, signInId, expiresAt } = caller;
  const access = await requireAccess(user.id, sessionId, "viewer");
  const member = { actor: actorOf(user, access.role), previewUrl: await previewUrlOf(access) };
  const connected = await connectSocket(sessionId, { channel, ...member, signInId, expiresAt, after });
  // The role is read again, because a change of role during the connection would have missed this socket.
  const role = access.session.appId ? ((await accessTo(user.id, sessionId))?.role ?? null) : access.role;
  if (role !== access.role) await facetOf(sessionId, "team").enforceRole(user.id, role);
  return connected;
}

export const socketRoutes = createRouter();

socketRoutes.get("/api/chat/ws", (c) =>
  upgradeOrRefuse(c.req.raw, () => {
    const { sessionId, after } = decodeInput(ChatQuery, c.req.query());
    return connect(c, "chat", sessionId, after);
  }),
);

socketRoutes.get("/api/preview/ws/:id", (c) =>
  upgradeOrRefuse(c.req.raw, () => connect(c, "preview", c.req.param("id"))),
);

const socketDocs = {
  method: "get",
  tags: ["Live channels"],
  responses: { 101: { description: "A WebSocket of JSON frames `{type, data, seq?, requestId?}`" }, ...refusals },
} satisfies Partial<Parameters<typeof socketRoutes.openAPIRegistry.registerPath>[0]>;

socketRoutes.openAPIRegistry.registerPath({
  ...socketDocs,
  path: "/api/chat/ws",
  summary: "Send messages, and follow the log and the running turn",
  request: { query: ChatQuery },
});

socketRoutes.openAPIRegistry.registerPath({
  ...socketDocs,
  path: "/api/preview/ws/{id}",
  summary: "Follow the dev server's status and file changes",
  request: { params: sessionParams, query: TokenQuery },
});
