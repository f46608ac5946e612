import { existsSync, realpathSync } from "node:fs";
import { createRequire, enableCompileCache, flushCompileCache } from "node:module";
import { pathToFileURL } from "node:url";
import { serveCheckRequests, startCoverage } from "./coverage.mjs";
import { guardFiles } from "./guard-vite-files.mjs";
import { lastEditWins } from "./last-edit-wins.mjs";
import { sourceMarks } from "./marks-vite.mjs";
import { patchViteClient } from "./patch-vite-client.mjs";
import { shrinkIdleHeap } from "./shrink-idle-heap.mjs";

/** This plugin takes out what ties the page's hot reload to an address that the browser cannot reach. @type {import("vite").Plugin} */
const previewable = {
  name: "reshape:preview",
  enforce: "post",
  config(config) {
    const { https: _https, origin: _origin, hmr: _hmr, ws: _ws, ...rest } = config.server ?? {};
    // Under `npm run dev` the outer Vite would claim a hot-reload socket at "/".
    config.server = { ...rest, ws: { path: "/__preview_hmr" } };
  },
  configResolved({ server }) {
    // Certificate plugins set `https` even later. The preview's own address has whatever encryption there is.
    Object.defineProperty(server, "https", { get: () => undefined, set() {} });
  },
};

// Vite 2 writes its own port into the page. Its `hmr.clientPort` takes one fixed port, but the user's browser and the
// check's reach the app at different ones.
const usePagePort = patchViteClient({
  name: "reshape:use-page-port",
  // Vite fills this placeholder in after all plugins, with its port and then any base path.
  anchor: /__HMR_PORT__/,
  text: "__HMR_PORT__.replace(/^\\d+/, location.port)",
  consequence: "the page may reload again and again",
});

/** @type {Map<string, string>} */
const sourceMaps = new Map();

/** Source maps are two thirds of what a page downloads, so only the check gets them. @type {import("vite").Plugin} */
const withholdSourceMaps = {
  name: "reshape:source-maps",
  enforce: "post",
  configResolved({ configFileDependencies }) {
    // A Vite config that imports the project's own files may hold its back end.
    if (configFileDependencies.length > 1) startCoverage();
  },
  transform(code, id, options) {
    if (options?.ssr) return void startCoverage();
    if (!id.includes("/node_modules/") && !id.includes("?") && !/\.(css|s[ac]ss|less|json)$/.test(id))
      sourceMaps.set(id, JSON.stringify({ ...this.getCombinedSourcemap(), firstLineChars: code.search(/\n|$/) }));
    return { code, map: { mappings: "" } };
  },
};

/**
 * Runs the project's own Vite in this process, which saves the memory of a second one.
 * @param {import("./protocol.ts").ViteFlags} flags
 * @param {string} workspace
 * @param {string} sharedModules
 * @param {string} peersFile
 */
export async function serveVite({ mode, base, config }, workspace, sharedModules, peersFile) {
  // The next start of this session is then spared compiling Vite itself.
  enableCompileCache(`${process.env.HOME}/.compile-cache`);
  serveCheckRequests({ peersFile, mapOf: (path) => sourceMaps.get(`${realpathSync(workspace)}/${path}`) });
  const loaded = await import(pathToFileURL(createRequire(`${process.cwd()}/`).resolve("vite")).href);
  /** @type {typeof import("vite")} */
  const vite = loaded.default ?? loaded;
  const server = await vite.createServer({
    mode,
    base,
    configFile: config,
    clearScreen: false,
    plugins: [
      previewable,
      // Vite exports its version from 3 on.
      !vite.version && usePagePort,
      lastEditWins(),
      withholdSourceMaps,
      shrinkIdleHeap,
      guardFiles,
      sourceMarks(realpathSync(workspace), vite.parseSync),
    ],
    server: {
      host: "127.0.0.1",
      strictPort: false,
      open: false,
      cors: false,
      // The warm-up compiles the app while the browser is still on its way.
      warmup: { clientFiles: existsSync("index.html") ? ["./index.html"] : [] },
      fs: { allow: [workspace, sharedModules] },
      // Without this the watcher loses a second write that comes within 50 ms of the first.
      watch: { awaitWriteFinish: { stabilityThreshold: 10, pollInterval: 5 } },
    },
  });
  await server.listen();
  console.log("Vite is ready");
  // A sandbox is killed, so Node never gets to do this as it ends.
  setTimeout(flushCompileCache, 3_000);
  // The address is read anew each time, since Vite replaces its server when its settings change.
  return {
    address: () => server.httpServer?.address(),
    restartsItself: server.config.configFileDependencies.length > 1,
  };
}
