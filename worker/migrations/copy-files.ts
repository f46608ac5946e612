import { env } from "cloudflare:workers";

async function keysUnder(prefix: string): Promise<Set<string>> {
  const keys = new Set<string>();
  let cursor: string | undefined;
  do {
    const page = await env.CHECKPOINTS.list({ prefix, cursor });
    for (const { key } of page.objects) keys.add(key.slice(prefix.length));
    cursor = page.truncated ? page.cursor : undefined;
  } while (cursor);
  return keys;
}

/** Copies what is not there yet, since an object that takes too long to migrate is started again. */
export async function copyFiles(fromPrefix: string, toPrefix: string) {
  for (const key of (await keysUnder(fromPrefix)).difference(await keysUnder(toPrefix))) {
    const file = await env.CHECKPOINTS.get(fromPrefix + key);
    // Piping one request's body into another never ends while the object holds back other events.
    if (file) await env.CHECKPOINTS.put(toPrefix + key, await file.arrayBuffer());
  }
}
