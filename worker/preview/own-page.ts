import { html } from "hono/html";

type Markup = ReturnType<typeof html>;

/** Renders our own page in place of the app's. It keeps the cookies of the response that it replaces. */
export async function ownPage(status: number, body: string | Markup, replaced?: Response): Promise<Response> {
  const page = await html`<!doctype html>
    <html lang="en">
      <meta charset="utf-8" />
      <meta name="viewport" content="width=device-width" />
      <meta name="color-scheme" content="light dark" />
      ${status === 503 && !replaced ? html`<meta http-equiv="refresh" content="2" />` : ""}
      <title>Preview</title>
      <body style="display:grid;place-items:center;height:90vh;font:16px system-ui">${body}</body>
    </html>`;
  const headers = new Headers(replaced?.headers.getSetCookie().map((cookie) => ["set-cookie", cookie]));
  headers.set("content-type", "text/html");
  headers.set("cache-control", "no-store");
  return new Response(page.toString(), { status, headers });
}

/** Wraps a plain-text or JSON server error in a page, so that our script loads and reports it. */
export async function errorPageFor(request: Request, answer: Response): Promise<Response | undefined> {
  const isBare = answer.status >= 500 && !answer.headers.get("content-type")?.includes("html");
  if (!isBare || request.headers.get("sec-fetch-dest") !== "iframe") return undefined;
  const reader = answer.body?.pipeThrough(new TextDecoderStream()).getReader();
  const { value = "" } = (await reader?.read()) ?? {};
  await reader?.cancel();
  return ownPage(answer.status, html`<pre style="white-space:pre-wrap">${value}</pre>`, answer);
}
