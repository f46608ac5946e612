import { getMimeType } from "hono/utils/mime";
import { streamOf } from "../lib/streams.ts";
import { type FileChoices, isChosen } from "../protocol/api/sites.ts";
import { routeRequest, type SiteFile } from "../protocol/common/site-routing.ts";
import { readRange } from "../storage/blobs.ts";
import { loadIndex } from "./site-index.ts";

type Site = { folder: string; indexId: string; choices: FileChoices };

/** Matches the paths at which bundlers put content-hashed files. */
const FINGERPRINTED =
  /(^|\/)(_next\/static|_app\/immutable|_astro|_nuxt)\/|(^|\/)(assets|static)\/.*[.-](?=[\w-]*[A-Z\d])[\w-]{8}(\w{12})?(\.chunk)?\.(js|css|woff2?)$/;

/** Parses a single byte range, such as a browser requests for a video. */
function rangeOf(request: Request, size: number): [number, number] | undefined {
  const [, first, last] = /^bytes=(\d+)-(\d*)$/.exec(request.headers.get("range") ?? "") ?? [];
  const start = Number(first);
  const end = Math.min(size, last ? Number(last) + 1 : size);
  return start < end && !request.headers.has("if-range") ? [start, end] : undefined;
}

function send(request: Request, folder: string, content: string, file: SiteFile, status: number): Response {
  const { path, offset, size, hash, isUtf8 } = file;
  const type = getMimeType(path.toLowerCase()) ?? "application/octet-stream";
  const headers = new Headers({
    "content-type": isUtf8 ? type : type.replace(/;.*/, ""),
    // Caching is private, so that no shared cache keeps a file after it is unpublished.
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

export async function serveFile(request: Request, { folder, indexId, choices }: Site): Promise<Response | undefined> {
  const index = await loadIndex(folder, indexId);
  function fileAt(path: string) {
    const file = index.files.get(path);
    return file && isChosen(choices, file) ? file : undefined;
  }
  const url = new URL(request.url);
  const found = routeRequest({ ...index, fileAt }, url.pathname, request.headers.get("accept") ?? "");
  if (!found) return undefined;
  if ("file" in found) return send(request, folder, index.content, found.file, found.status);
  return new Response(null, { status: 302, headers: { location: url.origin + found.redirect + url.search } });
}
