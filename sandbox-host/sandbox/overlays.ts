import { existsSync, realpathSync } from "node:fs";
import { chmod, glob, rm } from "node:fs/promises";
import { join } from "node:path";

/**
 * An overlay shows folders of the host, the lowest first, at a path within a mount. Writes go to `over`, which holds
 * the empty folders `files` and `work` at first. Without it they are refused.
 */
export type Overlay = { path: string; under: string[]; over?: string | undefined };

/** Tells whether the path exists, and no link leads to it. */
export const isPlainFolder = (root: string, path: string) =>
  existsSync(join(root, path)) && realpathSync(join(root, path)) === join(realpathSync(root), path);

export function overlayFlags(host: string, inside: string, { path, under, over }: Overlay): string[] {
  // bubblewrap would follow a link that a project has left there, while it still sees the whole host.
  if (!isPlainFolder(host, path)) throw new Error(`There is no plain folder at ${path} to mount packages on`);
  const top = over ? ["--overlay", join(over, "files"), join(over, "work")] : ["--ro-overlay"];
  return [...under.flatMap((folder) => ["--overlay-src", folder]), ...top, join(inside, path)];
}

/** The kernel leaves a folder in each overlay's `work` that not even its owner may open. */
export async function removeLayers(folder: string) {
  if (!existsSync(folder)) return;
  for await (const locked of glob("{*,trial-*/*}/work/work", { cwd: folder })) await chmod(join(folder, locked), 0o700);
  await rm(folder, { recursive: true, force: true });
}
