// Runs the project's Vite. Descriptor 3 is the host's listening socket, and descriptor 4 takes the port once it is up.
import { writeSync } from "node:fs";
import { createRequire } from "node:module";
import { connect, createServer } from "node:net";
import { pathToFileURL } from "node:url";

const [sharedModules = ""] = process.argv.slice(2);
const root = process.cwd();

// The host holds the other end, so this fires even when the host is killed.
process.stdin.on("end", () => process.exit()).resume();

/** @type {typeof import("vite")} */
const vite = await import(pathToFileURL(createRequire(`${root}/`).resolve("vite")).href);
const server = await vite.createServer({
  clearScreen: false,
  server: {
    host: "127.0.0.1",
    open: false,
    cors: false,
    fs: { allow: [root, sharedModules] },
    // Under `npm run dev` the outer Vite would claim a hot-reload socket at "/".
    ws: { path: "/__preview_hmr" },
    // Without this the watcher loses a second write that comes within 50 ms of the first.
    watch: { awaitWriteFinish: { stabilityThreshold: 10, pollInterval: 5 } },
  },
});
await server.listen();

/** Vite may move to another port when it restarts. */
const port = () => Number(new URL(server.resolvedUrls?.local[0] ?? "http://localhost").port);

createServer({ allowHalfOpen: true }, (outer) => {
  const inner = connect({ host: "127.0.0.1", port: port(), allowHalfOpen: true, noDelay: true });
  outer.on("error", () => inner.destroy()).pipe(inner);
  inner.on("error", () => outer.destroy()).pipe(outer);
}).listen({ fd: 3 });

console.log(`Vite ${vite.version} is serving on port ${port()}`);
writeSync(4, `${port()}\n`);
