import { isLocalInstall, settings } from "../lib/settings.ts";

export function workspaceOrigins(): string[] {
  const url = new URL(settings().PUBLIC_URL);
  if (!isLocalInstall()) return [url.origin];
  return ["localhost", "127.0.0.1"].map((name) => `${url.protocol}//${name}${url.port && `:${url.port}`}`);
}

/** Lets only the workspace frame the app. The app's own policy stays, but must allow our script and its request. */
function allowFraming(headers: Headers) {
  for (const name of ["x-frame-options", "cross-origin-resource-policy"]) headers.delete(name);
  const ownPolicy = headers
    .get("content-security-policy")
    ?.replace(/frame-ancestors[^;,]*;?/gi, "")
    .replace(/\b(default-src|script-src|script-src-elem|connect-src)\s+(?:'none'|(?![^;,]*'self'))/gi, "$1 'self' ");
  headers.set("content-security-policy", `frame-ancestors 'self' ${workspaceOrigins().join(" ")}`);
  if (ownPolicy?.trim()) headers.append("content-security-policy", ownPolicy);
}

/** Browsers keep only partitioned cookies in a cross-site frame. Dropping Domain keeps them from other previews. */
function partitionCookies(headers: Headers) {
  const cookies = headers.getSetCookie();
  headers.delete("set-cookie");
  for (const cookie of cookies) {
    const rest = cookie.replace(/;\s*(samesite|secure|partitioned|domain)\s*(=[^;]*)?(?=;|$)/gi, "");
    headers.append("set-cookie", `${rest}; SameSite=None; Secure; Partitioned`);
  }
}

/** Injects the script before the first element other than html, head or meta, since a page may omit its head. */
function injectScript(response: Response, path: string, isShown: boolean): Response {
  const nonce = /'nonce-([\w+/=-]+)'/.exec(response.headers.get("content-security-policy") ?? "")?.[1];
  const tag = `<script src="${path}"${nonce ? ` nonce="${nonce}"` : ""}></script>`;
  let isInjected = false;
  return new HTMLRewriter()
    .on("*", {
      element(element) {
        if (isInjected || ["html", "head", "meta"].includes(element.tagName)) return;
        isInjected = true;
        element.before(tag, { html: true });
      },
    })
    .onDocument({ end: (end) => void (isInjected || !isShown || end.append(tag, { html: true })) })
    .transform(response);
}

/**
 * `destination` is the request's Sec-Fetch-Dest. HTML that a script fetches is the app's data, so it gets no script.
 * Neither does a text without any element that a non-browser client fetches.
 */
export function rewriteResponse(original: Response, bridgePath: string, destination: string | null): Response {
  const response = new Response(original.body, original);
  allowFraming(response.headers);
  partitionCookies(response.headers);
  // The host name is the secret that opens the preview, so links out of it must not carry it.
  response.headers.set("referrer-policy", "same-origin");
  const isHtml = response.headers.get("content-type")?.toLowerCase().startsWith("text/html");
  // Cloudflare would otherwise rewrite the page's email addresses, and a hydrating app would not find its own markup.
  if (isHtml && !response.headers.get("cache-control")?.includes("no-transform"))
    response.headers.append("cache-control", "no-transform");
  return isHtml && destination !== "empty" ? injectScript(response, bridgePath, destination !== null) : response;
}
