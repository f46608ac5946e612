import { once } from "node:events";
import { mkdtemp, rename, rm } from "node:fs/promises";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import * as z from "zod";

// Node has no public way to a server's descriptor. Its public way to share one is IPC, which is unsafe with this child.
const Listener = z.object({ _handle: z.object({ fd: z.int() }) });

export type PrivateSocket = { path: string; remove(): Promise<void> };

/**
 * Gives `inherit` a listening Unix socket to pass to a child as a descriptor. The child never sees the path,
 * so it cannot swap the socket for a link to something else of the host's.
 */
export async function withPrivateSocket<Child>(
  inherit: (descriptor: number) => Child,
): Promise<[Child, PrivateSocket]> {
  // The socket is not under DATA_DIR, since a socket's path can have only about 100 bytes.
  const folder = await mkdtemp(join(tmpdir(), "reshape-"));
  const path = join(folder, "preview");
  const listener = createServer().listen(`${path}.new`);
  await once(listener, "listening");
  // Closing our copy unlinks the name that it was opened under.
  await rename(`${path}.new`, path);
  const child = inherit(Listener.parse(listener)._handle.fd);
  listener.close();
  return [child, { path, remove: () => rm(folder, { recursive: true, force: true }) }];
}
