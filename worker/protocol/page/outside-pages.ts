import * as z from "zod";

/** A popup starts at this path, on the preview's host name, on its way to an outside sign-in. */
export const WINDOW_PATH = "/__reshape/window";
/** The popup ends at this path, on reshape's own host name, and tells the frame where the sign-in led. */
export const RETURN_PATH = "/signed-in-elsewhere";

export const OutsideAddress = z.url({ protocol: /^https?$/ }).max(8_000);

export const WindowQuery = z.object({ to: OutsideAddress, back: z.string(), id: z.hex().max(64) });

export const isLocalAddress = ({ hostname }: URL) => /^(localhost|127\.0\.0\.1|\[::1\])$/.test(hostname);

/** Finds the callback URL in an outside page's address. Services have many names for that parameter. */
export function callbackIn(address: string, previewOrigin: string): URL | undefined {
  const values = [...(URL.parse(address)?.searchParams ?? [])]
    .sort(([a], [b]) => Number(b === "redirect_uri") - Number(a === "redirect_uri"))
    .flatMap(([, value]) => URL.parse(value) ?? []);
  return values.find((url) => url.origin === previewOrigin || isLocalAddress(url));
}
