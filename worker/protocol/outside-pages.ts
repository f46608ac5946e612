import * as z from "zod";

/** On a preview's host name. A window starts here on its way to an outside sign-in. */
export const WINDOW_PATH = "/__reshape/window";
/** On ours. The window ends here, and tells the frame where the sign-in has led. */
export const RETURN_PATH = "/signed-in-elsewhere";

export const OutsideAddress = z.url({ protocol: /^https?$/ }).max(8_000);

export const WindowQuery = z.object({ to: OutsideAddress, back: z.string(), id: z.hex().max(64) });

export const isLocalAddress = ({ hostname }: URL) => /^(localhost|127\.0\.0\.1|\[::1\])$/.test(hostname);

/** Where an outside page is told to send the user back to. Services have many names for that parameter. */
export function callbackIn(address: string, previewOrigin: string): URL | undefined {
  const values = [...(URL.parse(address)?.searchParams ?? [])]
    .sort(([a], [b]) => Number(b === "redirect_uri") - Number(a === "redirect_uri"))
    .flatMap(([, value]) => URL.parse(value) ?? []);
  return values.find((url) => url.origin === previewOrigin || isLocalAddress(url));
}
