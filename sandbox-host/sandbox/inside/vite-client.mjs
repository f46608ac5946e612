/**
 * A plugin's `transform` that edits the script through which Vite updates a page.
 * @param {RegExp} place @param {string} text @returns {import("vite").Plugin["transform"]}
 */
export const editViteClient = (place, text) => (code, id) =>
  id.endsWith("/vite/dist/client/client.mjs") ? { code: code.replace(place, text), map: null } : undefined;
