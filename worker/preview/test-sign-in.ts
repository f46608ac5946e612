import { html, raw } from "hono/html";
import { parse } from "hono/utils/cookie";
import { START_PATH } from "../protocol/api/preview.ts";
import pageStorage from "../protocol/page/page-storage.mjs?raw";
import { PagePath } from "../protocol/page/views.ts";
import { appObject } from "../storage/stubs.ts";
import { ownPage } from "./own-page.ts";

/** This cookie marks a first visit as done, so a sign-out lasts. It is scoped to our path, so the app never sees it. */
const STARTED = "__reshape_started";
const MARK = `${STARTED}=1; Path=${START_PATH}; HttpOnly; Max-Age=${400 * 24 * 60 * 60}`;

const FILL_STORAGE = `${pageStorage.replace(/^export /m, "")}
const { to, storage } = document.querySelector("[data-storage]").dataset;
const filled = localStorage.length === 0 ? pageStorage().write(JSON.parse(storage)) : Promise.resolve();
filled.finally(() => location.replace(to + location.hash));`;

/** Gives a browser the app's test sign-in on its first visit, without overwriting a sign-in of its own. */
export async function startSignedIn(request: Request, appId: string | null | undefined): Promise<Response> {
  const to = PagePath.catch("/").parse(new URL(request.url).searchParams.get("to"));
  const own = parse(request.headers.get("cookie") ?? "");
  const signIn = appId && !own[STARTED] ? await appObject(appId).testSignIn() : undefined;
  if (!signIn) return new Response(null, { status: 302, headers: { location: to, "cache-control": "no-store" } });
  const storage = JSON.stringify(signIn.storage);
  const page = await ownPage(
    200,
    html`<p data-to="${to}" data-storage="${storage}">Signing in…</p><script>${raw(FILL_STORAGE)}</script>`,
  );
  const missing = signIn.cookie.split(/; */).filter((pair) => pair && !(pair.replace(/=.*/s, "") in own));
  for (const cookie of [...missing.map((pair) => `${pair}; Path=/`), MARK]) page.headers.append("set-cookie", cookie);
  return page;
}
