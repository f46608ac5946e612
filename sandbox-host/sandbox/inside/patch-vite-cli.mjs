// A longer script starts Vite through its command line, which has no option that adds a plugin. A config file of ours
// would displace the project's, which frameworks load again by its path. So the command's call is wrapped as it loads.
import { Server } from "node:http";
import modules from "node:module";
import { guardFiles, REVIEWER_HEADER } from "./guard-vite-files.mjs";
import { isViteCli, patched } from "./patch-vite-hooks.mjs";

const NOT_GUARDED =
  "This app's dev server cannot be kept from handing out the project's files, so it is closed to reviewers.";

let hasPlugins = false;

/** The patched command line calls this. @param {typeof import("vite").createServer} createServer @param {string} workspace */
export const withPlugins = (createServer, workspace) => async (/** @type {import("vite").InlineConfig} */ config) => {
  const { sourceMarks } = await import("./marks-vite.mjs");
  hasPlugins = true;
  return createServer({ ...config, plugins: [...(config.plugins ?? []), sourceMarks(workspace), guardFiles] });
};

/** If the patch does not apply, members still get the app, but reviewers get nothing rather than every file. */
function refuseReviewersWithoutPlugins() {
  const { emit } = Server.prototype;
  /** @this {Server} @param {string} event @param {any[]} values */
  Server.prototype.emit = function (event, ...values) {
    const [request, response] = values;
    if (!hasPlugins && event === "listening")
      console.warn(
        "The patch reshape:vite-cli does not apply to this Vite: it has no source marks, and refuses reviewers.",
      );
    if (hasPlugins || event !== "request" || !request.headers[REVIEWER_HEADER])
      return Reflect.apply(emit, this, [event, ...values]);
    response.writeHead(503, { "content-type": "text/plain" }).end(NOT_GUARDED);
    return true;
  };
}

/** @param {string} workspace */
export function patchViteCli(workspace) {
  const [, program = "", ...args] = process.argv;
  // These two commands start no dev server.
  if (!/\/(\.bin\/vite|vite\/bin\/vite\.js)$/.test(program) || /^(build|preview)$/.test(args[0] ?? "")) return;
  refuseReviewersWithoutPlugins();
  const wrapped = `(await import(${JSON.stringify(import.meta.url)})).withPlugins(createServer, ${JSON.stringify(workspace)})`;
  // Before 22.15, Node runs hooks only in a thread of their own, which is slower.
  if (!modules.registerHooks)
    return modules.register?.(new URL("./patch-vite-hooks.mjs", import.meta.url).href, { data: wrapped });
  const hooks = modules.registerHooks({
    load(url, context, next) {
      const loaded = next(url, context);
      if (isViteCli(url)) hooks.deregister();
      return patched(url, loaded, wrapped);
    },
  });
}
