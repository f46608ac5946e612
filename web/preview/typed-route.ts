import { PagePath } from "../../worker/protocol/page/views.ts";
import { LOOPBACK_HOSTS } from "../lib/address.ts";

/** Matches a host with no scheme before it. `about.html` and `v1.2/notes` count as paths. */
const BARE_HOST =
  /^(www\.[^/?#]+|[^/?#]+:\d+|([^/?#]+\.)?localhost|127\.0\.0\.1|[^/?#]+\.(com|org|net|io|dev|app))([/?#]|$)/i;
const OUR_REDIRECT = /^\/api\/preview\/proxy\/[^/]+\/?/;

/** Reads what someone typed or pasted as a route of the app. */
export function typedRoute(typed: string, previewUrl: string): { route: string } | { problem: string } {
  const text = typed.trim();
  const preview = new URL(previewUrl);
  const hasBareHost = BARE_HOST.test(text) || text.startsWith(preview.host);
  const url = URL.parse(hasBareHost ? `http://${text}` : text, preview.origin);
  const isTheApp =
    url && /^https?:$/.test(url.protocol) && (url.host === preview.host || LOOPBACK_HOSTS.has(url.hostname));
  if (!isTheApp) return { problem: "The preview shows only your app. Type one of its paths, such as /about." };

  // "Open in new tab" links to the app through the API.
  if (OUR_REDIRECT.test(url.pathname)) url.search = url.search.replace(/[?&]v=[^&]*$/, "");
  const path = url.pathname.replace(OUR_REDIRECT, "/").replace(/^\/+/, "/");
  const route = PagePath.safeParse(path + url.search + url.hash).data;
  return route ? { route } : { problem: "That address is too long." };
}
