// These are Node's module hooks for the patch of Vite's command line.
const CALL = "await createServer({";

export const isViteCli = (/** @type {string} */ url) => url.endsWith("/dist/node/cli.js");

/** @param {string} url @param {import("node:module").LoadFnOutput} loaded @param {string} wrapped */
export const patched = (url, loaded, wrapped) =>
  isViteCli(url) && loaded.source
    ? { ...loaded, source: `${loaded.source}`.replace(CALL, () => `await ${wrapped}({`) }
    : loaded;

let wrapper = "";

export function initialize(/** @type {string} */ wrapped) {
  wrapper = wrapped;
}

/** @type {import("node:module").LoadHook} */
export const load = async (url, context, next) => patched(url, await next(url, context), wrapper);
