import { env } from "cloudflare:workers";
import { text } from "node:stream/consumers";
import * as z from "zod";
import { SiteIndex } from "../protocol/api/sites.ts";
import type { SiteFile } from "../protocol/common/site-routing.ts";
import { missingPart, partKey, readRange } from "../storage/blobs.ts";

const MAX_CACHED = 20;

export type LoadedIndex = Omit<SiteIndex, "files"> & { files: Map<string, SiteFile> };

/** An index never changes, so it is safe to cache. */
const cache = new Map<string, LoadedIndex>();

/** Format 2 listed every file of a plain site's repository as served. */
const Format2 = SiteIndex.extend({ files: z.array(SiteIndex.shape.files.element.omit({ isPublic: true })) });

async function migrate(folder: string, index: z.infer<typeof Format2>): Promise<SiteIndex> {
  const files = new Map(index.files.map((file) => [file.path, file]));
  async function read(path: string) {
    const { offset = 0, size = 0 } = files.get(path) ?? {};
    return text(readRange(folder, index.content, offset, offset + size));
  }
  const isBuilt = index.isSinglePage || index.files.some(({ path }) => /^_(next|astro)\//.test(path));
  const { referencedFiles } = await import("../protocol/common/site-references.ts");
  const referenced = isBuilt ? files : await referencedFiles([...files.keys()], read);
  return { ...index, files: index.files.map((file) => ({ ...file, isPublic: referenced.has(file.path) })) };
}

async function readIndex(folder: string, indexId: string): Promise<SiteIndex> {
  const key = partKey(folder, indexId, 0);
  const stored = await env.CHECKPOINTS.get(key);
  if (!stored) throw missingPart();
  const json = await stored.json();
  const current = SiteIndex.safeParse(json);
  if (current.success) return current.data;
  const migrated = await migrate(folder, Format2.parse(json));
  // The condition keeps an index that was deleted meanwhile from coming back.
  await env.CHECKPOINTS.put(key, JSON.stringify(migrated), { onlyIf: { etagMatches: stored.etag } });
  return migrated;
}

export async function loadIndex(folder: string, indexId: string): Promise<LoadedIndex> {
  const cached = cache.get(indexId);
  if (cached) return cached;
  const stored = await readIndex(folder, indexId);
  const index = { ...stored, files: new Map(stored.files.map((file) => [file.path, file])) };
  if (cache.size >= MAX_CACHED) cache.clear();
  cache.set(indexId, index);
  return index;
}
