// These plugins close two gaps in which Vite leaves a page on the edit before the last.
import { patchViteClient } from "./patch-vite-client.mjs";

/**
 * React's plugin makes a module import itself. If its file changes while it is compiled, the old text imports the new
 * one's address, and so runs after it.
 * @type {import("vite").Plugin}
 */
const recompileIfEdited = {
  name: "reshape:recompile-if-edited",
  enforce: "post",
  configureServer({ environments }) {
    const client = environments?.client;
    if (!client) return;
    const compile = client.transformRequest.bind(client);
    const editedAt = (/** @type {string} */ url) => client.moduleGraph.urlToModuleMap.get(url)?.lastHMRTimestamp ?? 0;
    client.transformRequest = async (url, ...options) => {
      for (;;) {
        const before = editedAt(url);
        const result = await compile(url, ...options);
        if (editedAt(url) === before) return result;
      }
    };
  },
};

// Older versions of React's plugin accept updates a moment after a module has run, and the client drops one that comes
// sooner. A listener for `vite:beforeUpdate` cannot see that, and before Vite 6 it cannot hold an update back either.
const waitUntilAccepting = () =>
  patchViteClient({
    name: "reshape:wait-until-accepting",
    anchor: /(?=const qualifiedCallbacks = mod\.callbacks)/,
    text: "for (let tries = 0; tries < 6 && !mod.callbacks.length; tries++) await new Promise((go) => setTimeout(go, 50));",
    consequence: "a quick second edit may not show until the page is reloaded",
  });

export const lastEditWins = () => [recompileIfEdited, waitUntilAccepting()];
