import { isLocalInstall, settings } from "../lib/settings.ts";

export function workspaceOrigins(): string[] {
  const url = new URL(settings().PUBLIC_URL);
  if (!isLocalInstall()) return [url.origin];
  return ["localhost", "127.0.0.1"].map((name) => `${url.protocol}//${name}${url.port && `:${url.port}`}`);
}

/** Lets the workspace, and nothing else, frame the app. The rest of its policy stays, but admits our script and its call. */
function allowFraming(headers: Headers) {
  for (const name of ["x-frame-options", "cross-origin-resource-policy"]) headers.delete(name);
  const ownPolicy = headers
    .get("content-security-policy")
    ?.replace(/frame-ancestors[^;,]*;?/gi, "")
    .replace(/\b(default-src|script-src|script-src-elem|connect-src)\s+(?:'none'|(?![^;,]*'self'))/gi, "$1 'self' ");
  headers.set("content-security-policy", `frame-ancestors 'self' ${workspaceOrigins().join(" ")}`);
  if (ownPolicy?.trim()) headers.append("content-security-policy", ownPolicy);
}

/** The frame is cross-site, where a browser keeps no other kind of cookie. No cookie may reach other previews. */
function partitionCookies(headers: Headers) {
  const cookies = headers.getSetCookie();
  headers.delete("set-cookie");
  for (const cookie of cookies) {
    const rest = cookie.replace(/;\s*(samesite|secure|partitioned|domain)\s*(=[^;]*)?(?=;|$)/gi, "");
    headers.append("set-cookie", `${rest}; SameSite=None; Secure; Partitioned`);
  }
}

/** The script goes before the page's first element of substance, since a page need not spell out its head. */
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
 * `destination` is the request's Sec-Fetch-Dest. HTML that a script fetches is the app's data, not a page. So may be a
 * text without any element that a program fetches.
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
