import * as z from "zod";
import { previewUrlOf } from "../db/access.ts";
import { needsRole, sessionParams } from "../http/guards.ts";
import { type AppContext, createRouter, refusals } from "../http/router.ts";
import { viaTestUser } from "../protocol/api/preview.ts";
import { appObject, facetOf } from "../storage/stubs.ts";

async function redirectToPreview(c: AppContext) {
  const { id, appId } = c.var.session;
  const requested = new URL(c.req.url);
  const [previewUrl, app] = await Promise.all([
    previewUrlOf(c.var.access),
    appId ? appObject(appId).summary() : undefined,
    facetOf(id, "server").status("visit"),
  ]);
  const target = new URL(previewUrl);
  target.pathname = requested.pathname.slice(`/api/preview/proxy/${id}`.length);
  // Only the last `v` is ours, and the app's own query keeps its exact spelling.
  target.search = requested.search.replace(/[?&]v=[^&]*$/, "");
  c.header("cache-control", "no-store");
  return c.redirect(app?.testSignInAt ? viaTestUser(target) : target.href);
}

export const previewRoutes = createRouter();

previewRoutes.openapi(
  {
    method: "get",
    path: "/api/preview/proxy/{id}",
    summary: "Go to the session's preview. Whatever follows the id is the path within the app",
    tags: ["Preview"],
    ...needsRole("viewer"),
    request: { params: sessionParams, query: z.object({ v: z.unknown().optional().describe("Defeats caches") }) },
    responses: { 302: { description: "To the preview's own origin" }, ...refusals },
  },
  redirectToPreview,
);

previewRoutes.on("GET", ["/api/preview/proxy/:id/*"], ...needsRole("viewer").middleware, redirectToPreview);
