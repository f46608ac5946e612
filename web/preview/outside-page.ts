import * as z from "zod";
import { PORT_PARAMETER } from "../../worker/protocol/api/preview.ts";
import { callbackIn, isLocalAddress, WINDOW_PATH } from "../../worker/protocol/page/outside-pages.ts";

/** Unlike window.opener, a broadcast still arrives after the window has been to another site. */
export const returnChannel = () => new BroadcastChannel("signed-in-elsewhere");

export const WindowReturn = z.object({ id: z.string(), path: z.string().regex(/^\/(?![/\\])/) });

/** Describes a page outside the app that the frame was about to open. */
export interface OutsidePage {
  id: string;
  url: string;
  origin: string;
}

export function describeOutsidePage({ id, url, origin }: OutsidePage, ourOrigin: string) {
  const callback = callbackIn(url, origin);
  const returnsByItself = callback?.origin === origin;
  return {
    host: new URL(url).host,
    callback,
    returnsByItself,
    toRegister: callback && origin + callback.pathname,
    windowAddress: returnsByItself
      ? `${origin}${WINDOW_PATH}?${new URLSearchParams({ to: url, back: ourOrigin, id })}`
      : url,
  };
}

/** Returns the app's path for a callback address that the user copied from a window that could not reach it. */
export function pathOfPasted(typed: string, callback: URL): string | undefined {
  const text = typed.trim();
  const url = URL.parse(/^https?:/i.test(text) ? text : `http://${text}`);
  if (!url || !isLocalAddress(url) || url.pathname !== callback.pathname) return undefined;
  const port = url.port && `${url.search ? "&" : "?"}${PORT_PARAMETER}=${url.port}`;
  return url.pathname + url.search + port + url.hash;
}
