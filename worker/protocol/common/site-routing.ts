import type { SiteIndex } from "../api/sites.ts";

export type SiteFile = SiteIndex["files"][number];

type Site = Pick<SiteIndex, "base" | "isSinglePage"> & { fileAt(path: string): SiteFile | undefined };

/** A percent sign that starts no escape is kept, as web hosts do. */
export const decodePath = (path: string) =>
  new URLSearchParams(`=${path.replace(/[+&]/g, encodeURIComponent)}`).get("") ?? "";

/** Routes like a static host: the exact file, then its .html page, then the folder's index, then the SPA fallback. */
export function routeRequest(
  { base, isSinglePage, fileAt }: Site,
  pathname: string,
  accept: string,
): { file: SiteFile; status: number } | { redirect: string } | undefined {
  if (pathname === "/" && base !== "/") return { redirect: base };
  const asked = decodePath(pathname);
  const path = `${asked}/`.startsWith(base) ? asked.slice(base.length) : asked.slice(1);
  const first = (...paths: string[]) => paths.map(fileAt).find(Boolean);
  const own = first(path, `${path}.html`);
  if (own) return { file: own, status: 200 };
  const folder = path.replace(/(?<=[^/])$/, "/");
  const ofFolder = first(`${folder}index.html`, `${folder}index.htm`);
  // Without the slash, a folder's page would look for its files in the folder above.
  if (ofFolder) return asked.endsWith("/") ? { file: ofFolder, status: 200 } : { redirect: `${pathname}/` };
  if (!accept.includes("text/html") && /\.\w+$/.test(path)) return undefined;
  const app = isSinglePage ? first("200.html", "index.html") : undefined;
  const file = app ?? first("404.html");
  return file && { file, status: app ? 200 : 404 };
}
