/**
 * Makes a plugin that edits the script through which Vite updates a page. No such edit is vital, so if one does not
 * apply, the app runs on and its log names the `consequence`.
 * @param {{ name: string, anchor: RegExp, text: string, consequence: string }} patch @returns {import("vite").Plugin}
 */
export function patchViteClient({ name, anchor, text, consequence }) {
  let isAccountedFor = false;
  function warnUnlessApplied() {
    if (!isAccountedFor) console.warn(`The patch ${name} does not apply to this version of Vite: ${consequence}.`);
    isAccountedFor = true;
  }
  return {
    name,
    enforce: "post",
    transform(code, id) {
      if (!id.endsWith("/vite/dist/client/client.mjs") || !anchor.test(code)) return undefined;
      isAccountedFor = true;
      return { code: code.replace(anchor, text), map: null };
    },
    // Going by the request also notices a client that has moved to another file.
    configureServer({ middlewares }) {
      middlewares.use(({ url }, response, next) => {
        if (url?.endsWith("/@vite/client")) response.once("finish", warnUnlessApplied);
        next();
      });
    },
  };
}
