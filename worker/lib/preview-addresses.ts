import { randomBytes } from "node:crypto";
import { settings } from "./settings.ts";

/** Under `npm run dev`, Cloudflare's Vite plugin lets hot-reload sockets through only for labels of this shape. */
export const newPreviewLabel = () => `5173-${randomBytes(4).toString("hex")}-${randomBytes(16).toString("hex")}`;

export function previewOrigin(label: string): string {
  const { PUBLIC_URL, PREVIEW_DOMAIN } = settings();
  const { protocol, port } = new URL(PUBLIC_URL);
  return `${protocol}//${label}.${PREVIEW_DOMAIN}${port && `:${port}`}`;
}

/** Returns undefined for a host name that is not under the preview domain. */
export function previewLabelOf(hostname: string): string | undefined {
  const suffix = `.${settings().PREVIEW_DOMAIN}`;
  return hostname.endsWith(suffix) ? hostname.slice(0, -suffix.length) : undefined;
}
