import { realpath, stat } from "node:fs/promises";
import { basename, join } from "node:path";
import { unescape as decode } from "node:querystring";

/** @typedef {import("vite").ViteDevServer} Server */

/** @type {import("./protocol.ts").ReviewerHeader} */
export const REVIEWER_HEADER = "x-reshape-reviewer";
const PAGE_OR_MEDIA = /\.(html?|a?png|jpe?g|gif|webp|avif|svg|ico|mp[34]|webm|og[gv]|wav|woff2?|[ot]tf|eot)$/i;
const STYLES = /\.(p?css|s[ac]ss|less|styl)$/i;
const SCRIPT = /\.([cm]?[jt]sx?|vue|svelte|astro|mdx)$/i;

/** This holds the pages that Vite has served, by file. @type {Map<string, string>} */
const pages = new Map();

/** @param {string} path */
const realFile = (path) =>
  stat(path).then(
    (found) => (found.isFile() ? realpath(path) : undefined),
    () => undefined,
  );

/** @param {Server} server @param {string} file @param {string} path */
function isLoadedByPages({ config, environments, moduleGraph }, file, path) {
  const openFolders = [config.publicDir, config.cacheDir].filter(Boolean);
  if (file.includes("/node_modules/") || openFolders.some((folder) => file.startsWith(`${folder}/`))) return true;
  if (PAGE_OR_MEDIA.test(file) || STYLES.test(file)) return true;
  // A framework's server names the page's first scripts itself, so Vite hears of them only when they are asked for.
  if (config.appType === "custom" && SCRIPT.test(file)) return true;
  // Before Vite 6 there are no environments.
  const graph = environments?.client.moduleGraph ?? moduleGraph;
  const importers = [...(graph.getModulesByFile(file) ?? [])].flatMap((module) => [...module.importers]);
  // A stylesheet counts as the importer of every file that Tailwind scans.
  if (importers.some((importer) => importer.file !== file && !STYLES.test(importer.file ?? ""))) return true;
  const name = basename(file).replace(/[^\w-]/g, "\\$&");
  const inAttribute = new RegExp(`=\\s*["']?([^\\s"'<>]*/)?${name}[\\s"'?#>]`);
  if ([...pages.values()].some((html) => inAttribute.test(html))) return true;
  const addresses = [`"${path}`, `'${path}`, `"${config.base}${encodeURI(path).slice(1)}`];
  const scripts = [...graph.idToModuleMap.values()].map(({ transformResult }) => transformResult?.code ?? "");
  return path.endsWith(basename(file)) && scripts.some((code) => addresses.some((address) => code.includes(address)));
}

/** Returns the address to serve in its place, or null to refuse it. @param {Server} server @param {string} url */
async function admit(server, url, isNavigation = false) {
  const { root, base, server: options } = server.config;
  const proxied = Object.keys(options.proxy ?? {});
  if (proxied.some((rule) => (rule.startsWith("^") ? new RegExp(rule).test(url) : url.startsWith(rule)))) return url;
  const asked = decode(url.replace(/[?#].*/s, ""));
  const path = asked.startsWith(base) ? asked.slice(base.length - 1) : asked;
  const named = await realFile(path.startsWith("/@fs/") ? path.slice("/@fs".length) : join(root, path));
  // Vite also finds a file by its name without the ending, and by its id.
  const resolver = server.environments?.client.pluginContainer ?? server.pluginContainer;
  const file = named ?? (await realFile((await resolver.resolveId(path.replace(/^\/@id\//, "")))?.id ?? ""));
  if (!file || isLoadedByPages(server, file, path)) return url;
  return !named && isNavigation ? base : null;
}

/**
 * Vite hands out any file under its root. A reviewer gets only those that the app's pages load.
 * @type {import("vite").Plugin}
 */
export const guardFiles = {
  name: "reshape:guard-files",
  enforce: "post",
  transformIndexHtml(html, { filename }) {
    pages.set(filename, html);
  },
  configureServer(server) {
    server.middlewares.use(async (request, response, next) => {
      const { url = "/", headers } = request;
      if (!headers[REVIEWER_HEADER]) return next();
      const isNavigation = headers.accept?.includes("text/html");
      // Before Vite 5, resolving "/" throws if the root's package.json names no entry.
      const admitted = await admit(server, url, isNavigation).catch(() => (isNavigation ? server.config.base : null));
      if (admitted === null) return void response.writeHead(404).end();
      request.url = admitted;
      next();
    });
  },
};
