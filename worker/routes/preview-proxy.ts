import { findGrant } from "../db/preview-grants.ts";
import { fetchFromHost } from "../host/client.ts";
import { errorPageFor, ownPage } from "../preview/own-page.ts";
import { rewriteResponse } from "../preview/rewrite.ts";
import { PAGE_SCRIPTS } from "../preview/scripts.ts";
import { openWindow, returnFromWindow, signInPageFor } from "../preview/sign-in-pages.ts";
import { SIGNED_IN_BY_HAND, startAsTestUser } from "../preview/test-users.ts";
import { BRIDGE_PATH, START_PATH } from "../protocol/api/preview.ts";
import { CALL_FAILED_HEADER, PREVIEW_DOWN_HEADER, PREVIEW_ORIGIN_HEADER, PreviewDown } from "../protocol/host/calls.ts";
import { SignInResult } from "../protocol/host/test-users.ts";
import { WINDOW_PATH } from "../protocol/page/outside-pages.ts";
import { SIGN_IN_PATH } from "../protocol/page/views.ts";
import { isDeveloperTool } from "../review/developer-tools.ts";
import { appObject, facetOf } from "../storage/stubs.ts";

async function serverDown(request: Request, sessionId: string, why?: string | null): Promise<Response> {
  if (why === PreviewDown.silent) {
    const page = await ownPage(504, "The app's server runs, but did not answer this page. Reload to try again.");
    return rewriteResponse(page, BRIDGE_PATH, "iframe");
  }
  if (why === PreviewDown.noSuchPort) {
    const page = await ownPage(404, "Nothing of the app answers on that port.");
    page.headers.set(CALL_FAILED_HEADER, "port");
    return page;
  }
  // A forgotten tab keeps retrying its hot-reload socket, which must not wake the session.
  const isVisit = !request.headers.has("upgrade") && request.headers.get("accept")?.includes("text/html");
  if (isVisit && why === PreviewDown.notHere) await facetOf(sessionId, "server").followBalancer();
  const { status } = await facetOf(sessionId, "server").status(isVisit ? "visit" : "poll");
  const isComing = status === "starting" || status === "running";
  return ownPage(503, isComing ? "The preview is starting…" : "The preview is not running. Start it from its session.");
}

/** Answers everything on a preview's host name, so that none of our own routes exists there. */
export async function servePreview(request: Request, label: string): Promise<Response> {
  const grant = await findGrant(label);
  if (!grant) return ownPage(404, "There is no preview at this address.");
  const { sessionId, appId, ticket } = grant;

  const url = new URL(request.url);
  if ((ticket.reviewGrant || ticket.isViewer) && isDeveloperTool(url))
    return ownPage(
      403,
      `${ticket.isViewer ? "A viewer's address" : "A review link"} does not open the developer's tools.`,
    );
  if (url.pathname === START_PATH) {
    const users = ticket.reviewGrant
      ? [await facetOf(sessionId, "review").testUser()].filter((user) => !!user)
      : appId
        ? await appObject(appId).testUsers()
        : [];
    const visitor = ticket.isViewer ? undefined : ticket.visitor;
    const page = await startAsTestUser(request, {
      users,
      signIn: async (asked) => SignInResult.parse(await facetOf(sessionId, "app").signIn({ ...asked, visitor })),
    });
    return rewriteResponse(page, BRIDGE_PATH, "empty");
  }
  const script = PAGE_SCRIPTS.get(url.pathname);
  if (script) {
    return new Response(script, {
      headers: { "content-type": "text/javascript", "cache-control": "max-age=300" },
    });
  }

  const windowStep = url.pathname === WINDOW_PATH ? openWindow(url) : returnFromWindow(request);
  if (windowStep) return windowStep;

  const headers = new Headers(request.headers);
  headers.set(PREVIEW_ORIGIN_HEADER, url.origin);
  // Compression is off, because the page is rewritten on its way through and the hop to the host is short.
  headers.set("accept-encoding", "identity");
  const path = url.pathname + url.search;
  const signed = { target: "preview", sessionId, ...ticket, method: request.method, path } as const;
  const response = await fetchFromHost(signed, { headers, body: request.body }).catch(() => undefined);

  if (!response || response.headers.has(PREVIEW_DOWN_HEADER)) {
    await response?.body?.cancel();
    return serverDown(request, sessionId, response?.headers.get(PREVIEW_DOWN_HEADER));
  }
  if (response.webSocket) return response;
  if (url.pathname === SIGN_IN_PATH) {
    const noted = new Response(response.body, {
      status: response.status,
      headers: { "set-cookie": SIGNED_IN_BY_HAND },
    });
    return rewriteResponse(noted, BRIDGE_PATH, "empty");
  }
  const ours = (await signInPageFor(request, response)) ?? (await errorPageFor(request, response));
  return rewriteResponse(ours ?? response, BRIDGE_PATH, request.headers.get("sec-fetch-dest"));
}
