import { isSignInPage } from "../../../worker/protocol/page/sign-in-paths.ts";
import { ownUrl } from "./report.ts";

const MAX_LINKS = 100;
const MAX_PATH_CHARS = 500;

/** Some apps act on a plain GET of such an address, so it counts as a save and is not opened just to be looked at. */
const ACTS_ON_GET = /(log|sign)[-_]?(out|off)|delete|destroy|remove|unsubscribe|revoke/i;
const NOT_A_PAGE = /^\/api\/|\.(?!html?$|php$)[a-z][a-z\d]{1,4}$/i;

export const WHY_NOT = {
  signIn: "it asks to sign in",
  elsewhere: "it leads to another site",
  missing: "it was not found",
  unreadable: "its content could not be read",
  download: "it is a file, not a page",
  saves: "it waits for a request that may save something",
};

const REFUSALS: Record<number, string> = { 401: WHY_NOT.signIn, 403: "access to it is refused", 404: WHY_NOT.missing };

export const whyRefused = (status: number): string | undefined => REFUSALS[status];

/** A hash that starts with a slash is a route. Any other is a place on the same page. */
const routeOf = ({ hash }: URL) => (/^#!?\//.test(hash) ? hash : "");

export const pathOf = (url: URL) => url.pathname + url.search + routeOf(url);

export const signsOut = (path: string) => /(log|sign)[-_]?(out|off)/i.test(path);

export const actsOnGet = (path: string) => ACTS_ON_GET.test(path);

export function wasSentToSignIn(asked: URL, shown: URL, asksForPassword = false): boolean {
  const [from = "", to = ""] = [asked, shown].map((url) => url.pathname.replace(/\/$/, "") + routeOf(url));
  // A redirect that only adds a language or a prefix still ends on the page that was asked for.
  if (from === to || (from !== "" && to.endsWith(from)) || isSignInPage(from)) return false;
  return asksForPassword || isSignInPage(to);
}

/** The app's other pages that are worth opening. */
export function pathsToFollow(links: string[], page: URL, base = page.href): string[] {
  const paths = links.flatMap((href) => {
    const url = ownUrl(URL.parse(href, base)?.href ?? "", page.href);
    return url && !NOT_A_PAGE.test(url.pathname) && !actsOnGet(pathOf(url)) ? [pathOf(url)] : [];
  });
  const isUsable = (path: string) => path !== pathOf(page) && path.length <= MAX_PATH_CHARS && !path.startsWith("//");
  return [...new Set(paths)].filter(isUsable).slice(0, MAX_LINKS);
}
