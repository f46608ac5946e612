import { unescape as decode } from "node:querystring";
import { json } from "node:stream/consumers";
import { getMimeType } from "hono/utils/mime";
import { streamOf } from "../lib/streams.ts";
import { SiteIndex } from "../protocol/sites.ts";
import { readBlob, readRange } from "../storage/blobs.ts";

type Site = { folder: string; indexId: string };
type File = SiteIndex["files"][number];
type Index = Omit<SiteIndex, "files"> & { files: Map<string, File> };

const MAX_INDEXES = 20;
/** Where bundlers put the files that they name by their content. */
const FINGERPRINTED =
  /(^|\/)(_next\/static|_app\/immutable|_astro|_nuxt)\/|(^|\/)(assets|static)\/.*[.-](?=[\w-]*[A-Z\d])[\w-]{8}(\w{12})?(\.chunk)?\.(js|css|woff2?)$/;

/** An index never changes, so it is safe to keep. */
const indexes = new Map<string, Index>();

async function indexOf({ folder, indexId }: Site): Promise<Index> {
  const known = indexes.get(indexId);
  if (known) return known;
  const stored = SiteIndex.parse(await json(readBlob(folder, { id: indexId, parts: 1 })));
  const index = { ...stored, files: new Map(stored.files.map((file) => [file.path, file])) };
  if (indexes.size >= MAX_INDEXES) indexes.clear();
  indexes.set(indexId, index);
  return index;
}

/** One range, as a browser asks for of a video. */
function rangeOf(request: Request, size: number): [number, number] | undefined {
  const [, first, last] = /^bytes=(\d+)-(\d*)$/.exec(request.headers.get("range") ?? "") ?? [];
  const [start, end] = [Number(first), Math.min(size, last ? Number(last) + 1 : size)];
  return start < end && !request.headers.has("if-range") ? [start, end] : undefined;
}

function send(request: Request, { folder }: Site, { content }: Index, file: File, status = 200): Response {
  const { path, offset, size, hash, isUtf8 } = file;
  const type = getMimeType(path.toLowerCase()) ?? "application/octet-stream";
  const headers = new Headers({
    "content-type": isUtf8 ? type : type.replace(/;.*/, ""),
    // Private, so that no shared cache outlasts the publication.
    "cache-control": FINGERPRINTED.test(path) ? "private, max-age=31536000, immutable" : "private, no-cache",
    etag: `"${hash}"`,
    "accept-ranges": "bytes",
  });
  if (status === 200 && request.headers.get("if-none-match")?.includes(hash))
    return new Response(null, { status: 304, headers });
  const range = status === 200 ? rangeOf(request, size) : undefined;
  const [start, end] = range ?? [0, size];
  if (range) headers.set("content-range", `bytes ${start}-${end - 1}/${size}`);
  const body = request.method === "HEAD" ? null : streamOf(readRange(folder, content, offset + start, offset + end));
  return new Response(body, { status: range ? 206 : status, headers });
}

/** As a web host would: a file, its page, its folder's page, and then the app's own page for a route of its own. */
export async function serveFile(request: Request, site: Site): Promise<Response | undefined> {
  const [index, url] = [await indexOf(site), new URL(request.url)];
  const { base, files, isSinglePage } = index;
  const redirect = (path: string) =>
    new Response(null, { status: 302, headers: { location: url.origin + path + url.search } });
  if (url.pathname === "/" && base !== "/") return redirect(base);
  const asked = decode(url.pathname);
  const path = `${asked}/`.startsWith(base) ? asked.slice(base.length) : asked.slice(1);
  const first = (...paths: string[]) => paths.map((each) => files.get(each)).find(Boolean);
  const directory = path.replace(/(?<=[^/])$/, "/");
  const [own, ofFolder] = [first(path, `${path}.html`), first(`${directory}index.html`, `${directory}index.htm`)];
  if (own) return send(request, site, index, own);
  // Without the slash, a folder's page would look for its files in the folder above.
  if (ofFolder) return asked.endsWith("/") ? send(request, site, index, ofFolder) : redirect(`${url.pathname}/`);
  const isRoute = request.headers.get("accept")?.includes("text/html") || !/\.\w+$/.test(path);
  const app = isRoute && isSinglePage ? first("200.html", "index.html") : undefined;
  if (app) return send(request, site, index, app);
  const missing = isRoute ? first("404.html") : undefined;
  return missing && send(request, site, index, missing, 404);
}
