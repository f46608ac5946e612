import { html, raw } from "hono/html";
import { parse, serialize } from "hono/utils/cookie";
import { BASIC_COOKIE } from "../protocol/host/calls.ts";
import { callbackIn, RETURN_PATH, WindowQuery } from "../protocol/page/outside-pages.ts";
import { ownPage } from "./own-page.ts";
import { workspaceOrigins } from "./rewrite.ts";

const WINDOW_COOKIE = "__reshape_window";
const WINDOW_SECONDS = 15 * 60;

const cookiesOf = (request: Request) => parse(request.headers.get("cookie") ?? "");
const isOpening = (request: Request, ...kinds: string[]) => kinds.includes(`${request.headers.get("sec-fetch-dest")}`);
const redirect = (location: string, cookie: string) =>
  new Response(null, {
    status: 302,
    headers: { location, "set-cookie": cookie, "cache-control": "no-store", "referrer-policy": "no-referrer" },
  });

// This uses a script, because the frame may not be allowed to submit a form.
const KEEP_SIGN_IN = `const keep = () => {
  const bytes = new TextEncoder().encode(user.value + ":" + password.value);
  document.cookie = "${BASIC_COOKIE}=" + btoa(String.fromCharCode(...bytes)) + "; Path=/";
  // Chromium stores a cookie in the background, and a read waits for that.
  document.cookie;
  location.reload();
};
go.onclick = keep;
password.onkeydown = ({ key }) => key === "Enter" && keep();`;

/** The check cannot read credentials from the browser's own prompt, so this page asks and stores them in a cookie. */
const basicSignIn = (request: Request) =>
  html`<main style="display:grid;gap:12px;width:min(20rem,90vw)">
    <h1 style="font-size:20px;margin:0">This app asks you to sign in</h1>
    ${cookiesOf(request)[BASIC_COOKIE] ? html`<p role="alert" style="margin:0">That user name and password were not accepted.</p>` : ""}
    <label style="display:grid;gap:4px">User name <input id="user" autocomplete="off" style="font:inherit;padding:6px" /></label>
    <label style="display:grid;gap:4px">Password <input id="password" type="password" style="font:inherit;padding:6px" /></label>
    <button id="go" type="button" style="font:inherit;padding:8px">Sign in</button>
    <script>${raw(KEEP_SIGN_IN)}</script>
  </main>`;

// A frame nested within the app follows the redirect itself.
const LEAVE = `const { url } = document.querySelector("[data-url]").dataset;
if (parent === top) parent.postMessage({ type: "reshape:leaving", url }, "*");
else location.replace(url);`;

const leaving = (url: URL) =>
  html`<p data-url="${url.href}">The app goes on at ${url.host}.</p><script>${raw(LEAVE)}</script>`;

/** Returns our own page in place of a Basic challenge or an outside redirect, which the frame cannot follow. */
export async function signInPageFor(request: Request, answer: Response): Promise<Response | undefined> {
  const { status, headers } = answer;
  const asksBasic = status === 401 && /(^|, *)basic\b/i.test(headers.get("www-authenticate") ?? "");
  const next = status > 300 && status < 400 ? URL.parse(headers.get("location") ?? "") : null;
  const leaves = next && /^https?:$/.test(next.protocol) && next.origin !== new URL(request.url).origin;
  const body =
    (asksBasic && isOpening(request, "iframe", "document") && basicSignIn(request)) ||
    (leaves && isOpening(request, "iframe") && leaving(next));
  if (!body) return undefined;
  await answer.body?.cancel();
  return ownPage(asksBasic ? 401 : 200, body, answer);
}

/** Redirects a popup to an outside sign-in, and sets a cookie that tells its return from any other visit. */
export function openWindow(url: URL): Promise<Response> | Response {
  const { to = "", back = "", id } = WindowQuery.safeParse(Object.fromEntries(url.searchParams)).data ?? {};
  const callback = callbackIn(to, url.origin);
  if (!callback || !workspaceOrigins().includes(back)) return ownPage(404, "Open this from the preview.");
  const path = callback.pathname.replace(/;.*/, "");
  const mark = `${back}${RETURN_PATH}?id=${id} ${path}`;
  return redirect(
    to,
    serialize(WINDOW_COOKIE, mark, { path, maxAge: WINDOW_SECONDS, httpOnly: true, sameSite: "Lax" }),
  );
}

/** The popup has none of the frame's cookies and storage, so it hands the callback's address to the frame. */
export function returnFromWindow(request: Request): Response | undefined {
  const mark = isOpening(request, "document") && cookiesOf(request)[WINDOW_COOKIE];
  const [back, path] = (mark || "").split(" ");
  const next = URL.parse(back ?? "");
  if (!next || !workspaceOrigins().includes(next.origin)) return undefined;
  const { pathname, search } = new URL(request.url);
  next.searchParams.set("path", pathname + search);
  return redirect(next.href, serialize(WINDOW_COOKIE, "", { path, maxAge: 0 }));
}
