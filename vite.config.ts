import { join } from "node:path";
import { cloudflare } from "@cloudflare/vite-plugin";
import tailwindcss from "@tailwindcss/vite";
import react from "@vitejs/plugin-react";
import { defineConfig, type Plugin, type Rolldown } from "vite";
import { workerSettingsIn, workerStateFolder } from "./scripts/launcher/worker-settings.ts";

const here = (path: string) => join(import.meta.dirname, path);

/** The local tooling answers on every host name, previews included, and one of its routes reads R2. */
const hideLocalTooling: Plugin = {
  name: "reshape:hide-local-tooling",
  enforce: "pre",
  configureServer({ middlewares, config }) {
    middlewares.use((request, response, next) => {
      const { pathname } = new URL(request.url ?? "/", "http://localhost");
      // The tooling sends such headers itself when it fetches assets, but not through the public port.
      const isPublic = request.socket.localPort === config.server.port;
      const steersTooling = isPublic && Object.keys(request.headers).some((name) => name.startsWith("mf-"));
      if (steersTooling || /^\/(cdn-cgi|__cf_local)\//.test(pathname)) response.writeHead(404).end();
      else next();
    });
  },
};

/** Left to itself the bundler makes a file for each set of screens, and the workspace would wait for fifty of them. */
const CHUNKS: Rolldown.CodeSplittingGroup[] = [
  // What the API's own page needs too.
  { name: "base", test: /modulepreload-polyfill|@fontsource/, priority: 2 },
  {
    name: "landing",
    tags: ["$initial"],
    test: (id) => !/swagger-ui|browser-external|\/web\/docs[./]/.test(id),
    priority: 1,
  },
  { name: "shared", minShareCount: 2 },
];

export default defineConfig(({ command }) => ({
  root: here("web"),
  cacheDir: here("node_modules/.vite"),
  plugins: [
    hideLocalTooling,
    react(),
    tailwindcss(),
    cloudflare({
      configPath: here("wrangler.toml"),
      remoteBindings: false,
      inspectorPort: false,
      // Settings reach a build only when it runs, so that no secret is ever written into one.
      ...(command === "serve" && {
        config: { vars: workerSettingsIn(process.env) },
        persistState: { path: workerStateFolder(process.env.DATA_DIR ?? ".data") },
      }),
    }),
  ],
  build: {
    // A deployment's build has routes, which would spoil the one that `npm start` serves.
    outDir: here(process.env.CLOUDFLARE_ENV ? `.wrangler/${process.env.CLOUDFLARE_ENV}` : "dist"),
    emptyOutDir: true,
    chunkSizeWarningLimit: 2_000,
  },
  environments: {
    client: {
      build: {
        rolldownOptions: {
          input: [here("web/index.html"), here("web/docs.html")],
          output: { codeSplitting: { groups: CHUNKS } },
        },
      },
    },
  },
  // Vite's default rule would let every preview on *.localhost read our responses.
  server: { cors: false },
}));
