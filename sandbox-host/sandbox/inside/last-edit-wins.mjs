import { editViteClient } from "./vite-client.mjs";

const WAIT_UNTIL_ACCEPTING =
  "for (let tries = 0; tries < 6 && !mod.callbacks.length; tries++) await new Promise((go) => setTimeout(go, 50));";

/** Closes two gaps in which Vite leaves a page on the edit before the last. @type {import("vite").Plugin} */
export const lastEditWins = {
  name: "reshape:last-edit-wins",
  enforce: "post",

  // React's plugin makes a module import itself. If its file changes while it is compiled, the old text imports the
  // new one's address, and so runs after it.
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

  // Its older versions accept updates a moment after a module has run, and the client drops one that comes sooner.
  transform: editViteClient(/(?=const qualifiedCallbacks = mod\.callbacks)/, WAIT_UNTIL_ACCEPTING),
};
