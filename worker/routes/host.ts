import { env } from "cloudflare:workers";
import { createHmac } from "node:crypto";
import { bodyLimit } from "hono/body-limit";
import * as z from "zod";
import { findUser } from "../accounts/users.ts";
import { grantModelAccess } from "../codex-auth/model-access.ts";
import { accessTo } from "../db/access.ts";
import { noteUsage } from "../db/token-usage.ts";
import { readLease } from "../host/lease.ts";
import { connectSocket } from "../http/connect-socket.ts";
import { type AppContext, createRouter } from "../http/router.ts";
import { secretKey } from "../lib/settings.ts";
import { AppError, decodeInput, decodeJson } from "../protocol/common/errors.ts";
import { BLOB_PART_BYTES } from "../protocol/common/limits.ts";
import { EnvVariables } from "../protocol/host/launch.ts";
import { type ModelAccess, ModelAccessRequest } from "../protocol/host/model-access.ts";
import { AdoptedSetUp } from "../protocol/host/set-up.ts";
import { upgradeOrRefuse } from "../sockets/upgrade.ts";
import { missingPart, partKey } from "../storage/blobs.ts";
import { appObject, facetOf } from "../storage/stubs.ts";

const PartParams = z.object({ blobId: z.uuid(), part: z.coerce.number().int().min(0) });

async function leaseholder(c: AppContext) {
  const { sessionId, lease } = await readLease(c.req.raw);
  return { sessionId, runningTurnId: await facetOf(sessionId, "host").checkLease(lease) };
}

async function requestedPartKey(c: AppContext) {
  const { sessionId } = await leaseholder(c);
  const { blobId, part } = decodeInput(PartParams, c.req.param());
  return partKey(sessionId, blobId, part);
}

async function partOfStartingData(c: AppContext) {
  const appId = await facetOf((await leaseholder(c)).sessionId, "app").id();
  const { blobId, part } = decodeInput(PartParams, c.req.param());
  const isIt = (await appObject(appId).startingData())?.file.id === blobId;
  return isIt ? env.CHECKPOINTS.get(partKey({ appId }, blobId, part)) : null;
}

/** A sandbox host calls these routes. Its lease names the session, so it cannot ask about another. */
export const hostRoutes = createRouter();

hostRoutes.get("/api/host/socket", (c) =>
  upgradeOrRefuse(c.req.raw, async () => {
    const { sessionId, lease } = await readLease(c.req.raw);
    const { runId } = decodeInput(z.object({ runId: z.uuid() }), c.req.query());
    return connectSocket(sessionId, { channel: "host", lease, runId });
  }),
);

hostRoutes.get("/api/host/lease", async (c) => c.json(await leaseholder(c)));

hostRoutes.get("/api/host/launch-settings", async (c) => {
  const { sessionId } = await leaseholder(c);
  const { seedId, ...settings } = await facetOf(sessionId, "app").launchSettings();
  const secret_seed = createHmac("sha256", secretKey("CREDENTIAL_SECRET"))
    .update(`app secrets ${seedId}`)
    .digest("hex");
  return c.json({ ...settings, secret_seed });
});

hostRoutes.get("/api/host/guidance", async (c) =>
  c.json(await facetOf((await leaseholder(c)).sessionId, "app").guidance()),
);

hostRoutes.get("/api/host/test-users", async (c) => {
  const appId = await facetOf((await leaseholder(c)).sessionId, "app").id();
  return c.json(await appObject(appId).testUsersWithCredentials());
});

hostRoutes.get("/api/host/tests", async (c) => c.json(await facetOf((await leaseholder(c)).sessionId, "host").tests()));

hostRoutes.get("/api/host/base-commit", async (c) =>
  c.json({ commit: await facetOf((await leaseholder(c)).sessionId, "exports").baseCommit() }),
);

hostRoutes.post("/api/host/upstream-token", async (c) =>
  c.json({ token: await facetOf((await leaseholder(c)).sessionId, "host").upstreamToken(await c.req.text()) }),
);

hostRoutes.put("/api/host/found-env", async (c) => {
  await facetOf((await leaseholder(c)).sessionId, "host").adoptVariables(decodeJson(EnvVariables, await c.req.text()));
  return c.body(null, 204);
});

hostRoutes.put("/api/host/found-set-up", async (c) => {
  await facetOf((await leaseholder(c)).sessionId, "app").adoptSetUp(decodeJson(AdoptedSetUp, await c.req.text()));
  return c.body(null, 204);
});

hostRoutes.put(
  "/api/host/blobs/:blobId/:part",
  bodyLimit({
    maxSize: BLOB_PART_BYTES,
    onError: () => {
      throw new AppError("too_large", `A part can have at most ${BLOB_PART_BYTES} bytes.`);
    },
  }),
  async (c) => {
    const key = await requestedPartKey(c);
    await env.CHECKPOINTS.put(key, await c.req.arrayBuffer());
    // The session may have been deleted while the part was on its way.
    await leaseholder(c).catch(async (error) => {
      if (error?.code === "session_not_found") await env.CHECKPOINTS.delete(key);
      throw error;
    });
    return c.body(null, 204);
  },
);

hostRoutes.get("/api/host/blobs/:blobId/:part", async (c) => {
  const part = (await env.CHECKPOINTS.get(await requestedPartKey(c))) ?? (await partOfStartingData(c));
  if (!part) throw missingPart();
  return c.body(part.body);
});

hostRoutes.post("/api/host/model-access", async (c) => {
  const { sessionId } = await leaseholder(c);
  const { turnId, rejected, used } = decodeJson(ModelAccessRequest, await c.req.text());
  const { userId, runId = "" } = (await facetOf(sessionId, "host").actingUser(turnId)) ?? {};
  if (used) await noteUsage({ turnId, runId }, used);
  const [user, access] = userId ? await Promise.all([findUser(userId), accessTo(userId, sessionId)]) : [];
  const answer: ModelAccess =
    user && access && access.role !== "viewer"
      ? await grantModelAccess(user, access.session.appId, { turnId, runId }, rejected)
      : { granted: false, reason: "turn_over" };
  return c.json(answer);
});
