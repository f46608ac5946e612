import modules from "node:module";

/**
 * For a Vite that a longer script starts. Its command line has no way to add a plugin, so the call that it makes is
 * extended as it loads. A Vite that is written otherwise runs without marks.
 * @param {string} workspace
 */
export function markInViteCommand(workspace) {
  if (!/\/(\.bin\/vite|vite\/bin\/vite\.js)$/.test(process.argv[1] ?? "")) return;
  const module = JSON.stringify(new URL("marks-vite.mjs", import.meta.url));
  const plugin = `(await import(${module})).sourceMarks(${JSON.stringify(workspace)})`;
  const guard = `(await import(${JSON.stringify(new URL("guard-vite-files.mjs", import.meta.url))})).guardFiles`;
  const withMarks = `async (config) => createServer({ ...config, plugins: [...(config.plugins ?? []), ${plugin}, ${guard}] })`;
  const hooks = modules.registerHooks?.({
    load(url, context, next) {
      const loaded = next(url, context);
      if (!url.endsWith("/dist/node/cli.js")) return loaded;
      hooks.deregister();
      const source = `${loaded.source}`.replace("await createServer({", () => `await (${withMarks})({`);
      return { ...loaded, source };
    },
  });
}
