import { html, raw } from "hono/html";
import { parse } from "hono/utils/cookie";
import { isSameName, type TestUser } from "../protocol/api/apps.ts";
import { START_PATH } from "../protocol/api/preview.ts";
import type { SignInRequest, SignInResult } from "../protocol/host/test-users.ts";
import pageStorage from "../protocol/page/page-storage.mjs?raw";
import { isSignInPage } from "../protocol/page/sign-in-paths.ts";
import { PagePath } from "../protocol/page/views.ts";
import { ownPage } from "./own-page.ts";

/**
 * This cookie says as whom a browser was signed in, in which run of the app, and whether that failed. It is scoped to
 * our path, so the app never sees it.
 */
const STARTED = "__reshape_started";
const BY_THEMSELVES = "1";
const markOf = (value: string) => `${STARTED}=${value}; Path=${START_PATH}; HttpOnly; Max-Age=${400 * 24 * 60 * 60}`;

/** Once someone signs in by hand, no test user takes their place. */
export const SIGNED_IN_BY_HAND = markOf(BY_THEMSELVES);

const CONTINUE = `${pageStorage.replace(/^export /m, "")}
const { to, viewingAs, clears, storage, overwrites } = JSON.parse(document.querySelector("[data-next]").dataset.next);
parent.postMessage({ type: "reshape:viewing_as", ...viewingAs }, "*");
const store = pageStorage();
Promise.resolve(clears && store.clear())
  .then(() => storage && (overwrites || localStorage.length === 0) && store.write(storage))
  .finally(() => location.replace(to + location.hash));`;

type Options = {
  /** The first is the default. */
  users: TestUser[];
  signIn(request: Omit<SignInRequest, "visitor">): Promise<SignInResult>;
};

/**
 * Opens the app as a test user: on a browser's first visit, when it asks with `as`, and after the app's server has
 * restarted, since that may have forgotten everyone. Any other name in `as` signs the browser out.
 */
export async function startAsTestUser(request: Request, { users, signIn }: Options): Promise<Response> {
  const query = new URL(request.url).searchParams;
  const to = PagePath.catch("/").parse(query.get("to"));
  const asked = query.get("as");
  const { [STARTED]: mark = "", ...own } = parse(request.headers.get("cookie") ?? "");
  const [markedId, markedRun, hadFailed] = mark.split(".");
  const marked = users.find(({ id }) => id === markedId);
  const user = asked === null ? (marked ?? users[0]) : users.find(({ name }) => isSameName(name, asked));
  if (asked === null && (!user || mark === BY_THEMSELVES))
    return new Response(null, { status: 302, headers: { location: to, "cache-control": "no-store" } });

  const isKnown = asked === null && marked !== undefined;
  // A saved sign-in would be no fresher a second time, and signing out of it should last.
  const isDue = user && (!isKnown || user.signs_in_afresh);
  const result = isDue
    ? await signIn({ userId: user.id, runId: isKnown ? markedRun : undefined }).catch(() => {})
    : undefined;
  const isUnchanged = !isDue || (isKnown && result?.runId === markedRun);
  const hasFailed = isUnchanged ? user !== undefined && hadFailed !== undefined : (result?.hasFailed ?? true);
  const signedIn = result?.signedIn;
  // Unasked, a saved sign-in does not replace one that the person has made through their provider.
  const overwrites = asked !== null || user?.signs_in_afresh;

  const next = {
    to: signedIn && !hasFailed && isSignInPage(to) ? signedIn.path : to,
    viewingAs: { name: user?.name ?? null, hasFailed },
    clears: asked !== null,
    overwrites,
    storage: signedIn?.storage,
  };
  const page = await ownPage(200, html`<p data-next="${JSON.stringify(next)}"></p><script>${raw(CONTINUE)}</script>`);
  const given = signedIn?.cookie
    .split(/; */)
    .filter((pair) => pair && (overwrites || !(pair.replace(/=.*/s, "") in own)));
  const cookies = [
    ...(next.clears ? Object.keys(own).map((name) => `${name}=; Path=/; Max-Age=0`) : []),
    ...(given?.map((pair) => `${pair}; Path=/`) ?? []),
  ];
  if (!user) cookies.push(markOf(BY_THEMSELVES));
  else if (result) cookies.push(markOf(`${user.id}.${result.runId}${hasFailed ? ".failed" : ""}`));
  for (const cookie of cookies) page.headers.append("set-cookie", cookie);
  return page;
}
