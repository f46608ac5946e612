import { isLocalInstall, settings } from "../settings.ts";

function workspaceOrigins(): string {
  const url = new URL(settings().PUBLIC_URL);
  if (!isLocalInstall()) return url.origin;
  return ["localhost", "127.0.0.1"].map((name) => `${url.protocol}//${name}${url.port && `:${url.port}`}`).join(" ");
}

/** Lets the workspace, and nothing else, frame the app. */
function allowFraming(headers: Headers) {
  headers.delete("x-frame-options");
  const ownPolicy = headers.get("content-security-policy")?.replace(/frame-ancestors[^;,]*;?/gi, "");
  headers.set("content-security-policy", `frame-ancestors 'self' ${workspaceOrigins()}`);
  if (ownPolicy?.trim()) headers.append("content-security-policy", ownPolicy);
}

/** The script goes before the page's first element of substance, since a page need not spell out its head. */
function injectScript(response: Response, path: string): Response {
  const tag = `<script src="${path}"></script>`;
  let isInjected = false;
  return new HTMLRewriter()
    .on("*", {
      element(element) {
        if (isInjected || ["html", "head", "meta"].includes(element.tagName)) return;
        isInjected = true;
        element.before(tag, { html: true });
      },
    })
    .transform(response);
}

export function rewriteResponse(original: Response, bridgePath: string, isPage: boolean): Response {
  const response = new Response(original.body, original);
  allowFraming(response.headers);
  // The host name is the secret that opens the preview, so links out of it must not carry it.
  response.headers.set("referrer-policy", "same-origin");
  const isHtml = response.headers.get("content-type")?.toLowerCase().startsWith("text/html");
  return isPage && isHtml ? injectScript(response, bridgePath) : response;
}
