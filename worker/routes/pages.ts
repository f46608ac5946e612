import { env } from "cloudflare:workers";
import { isAdmitted } from "../accounts/admission.ts";
import { requireAccess } from "../apps/access.ts";
import { cookieUser } from "../http/guards.ts";
import { createRouter } from "../http/router.ts";
import { previewOrigin } from "../lib/preview-addresses.ts";
import { BRIDGE_PATH } from "../protocol/api/preview.ts";
import { facetOf } from "../storage/stubs.ts";

// The token lives in the page's storage, so no script but our own may ever run there.
const contentPolicy = () =>
  [
    "default-src 'self'",
    "style-src 'self' 'unsafe-inline'",
    "img-src 'self' data: blob:",
    "font-src 'self' data:",
    `frame-src 'self' ${previewOrigin("*")}`,
    // The page fetches the bridge script to tell whether this browser can reach a preview at all.
    `connect-src 'self' ${previewOrigin("*")}${BRIDGE_PATH}`,
    "frame-ancestors 'none'",
    "base-uri 'none'",
    "object-src 'none'",
  ].join("; ");

export async function servePage(request: Request): Promise<Response> {
  const asset = await env.ASSETS.fetch(request);
  const response = new Response(asset.body, asset);
  // Vite's dev server adds inline scripts of its own.
  if (!import.meta.env.DEV) response.headers.set("content-security-policy", contentPolicy());
  response.headers.set("x-content-type-options", "nosniff");
  const { pathname } = new URL(request.url);
  // This address is the secret that opens a review or an invitation.
  if (/^\/(review|invite)\//i.test(pathname)) {
    response.headers.set("referrer-policy", "no-referrer");
    response.headers.set("x-robots-tag", "noindex");
  }
  const isHashedFile = pathname.startsWith("/assets/");
  if (isHashedFile && response.ok && !response.headers.get("content-type")?.startsWith("text/html")) {
    response.headers.set("cache-control", "public, max-age=31536000, immutable");
  }
  return response;
}

/** Starts a sleeping session while a member's browser is still loading the workspace. */
export const wakeEarly = createRouter();

wakeEarly.get("/chat/:id", (c, next) => {
  async function wake() {
    const user = await cookieUser(c);
    if (user && isAdmitted(user))
      await facetOf((await requireAccess(user.id, c.req.param("id"), "viewer")).session.id, "server").status("visit");
  }
  // Errors are ignored, because the page itself says what is wrong with the address.
  c.executionCtx.waitUntil(wake().catch(() => {}));
  return next();
});
