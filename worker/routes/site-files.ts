import { ownPage } from "../preview/own-page.ts";
import { rewriteResponse } from "../preview/rewrite.ts";
import { PAGE_SCRIPTS } from "../preview/scripts.ts";
import { BRIDGE_PATH } from "../protocol/api/preview.ts";
import { findSite, isCopyLabel } from "../sites/addresses.ts";
import { serveFile } from "../sites/serve.ts";

async function answer(request: Request, label: string): Promise<Response> {
  const site = await findSite(label);
  if (!site) return ownPage(404, "Nothing is published at this address.");
  if (!["GET", "HEAD"].includes(request.method))
    return new Response(null, { status: 405, headers: { allow: "GET, HEAD" } });
  const { pathname } = new URL(request.url);
  const script = isCopyLabel(label) && PAGE_SCRIPTS.get(pathname);
  if (script) return new Response(script, { headers: { "content-type": "text/javascript" } });
  // A service worker would keep serving a version that was replaced or taken down. MSW's worker is allowed, since it
  // caches no files and an app that mocks its API does not start without it.
  const isRefused = request.headers.has("service-worker") && !pathname.endsWith("/mockServiceWorker.js");
  const file = isRefused ? undefined : await serveFile(request, site);
  return file ?? ownPage(404, "There is no page at this address.");
}

/** Answers everything on a built copy's host name, from D1 and R2 alone. */
export async function serveSite(request: Request, label: string): Promise<Response> {
  const response = await answer(request, label);
  response.headers.set("x-robots-tag", "noindex, nofollow");
  response.headers.set("x-content-type-options", "nosniff");
  response.headers.set("referrer-policy", "same-origin");
  return isCopyLabel(label) && response.body
    ? rewriteResponse(response, BRIDGE_PATH, request.headers.get("sec-fetch-dest"))
    : response;
}
