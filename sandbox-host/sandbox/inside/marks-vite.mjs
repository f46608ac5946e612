import { readFile } from "node:fs/promises";
import { addMarks, projectPath } from "./marks.mjs";

const MAY_HOLD_TAGS = /<\/[\w.-]*>|\/>/;

/**
 * Tells the page where each of its elements is written.
 * @param {string} workspace @param {typeof import("vite").parseSync} [viteParser]
 * @returns {import("vite").Plugin}
 */
export function sourceMarks(workspace, viteParser) {
  /** @param {string} code @param {string} file */
  async function mark(code, file) {
    if (!projectPath(workspace, file) || !MAY_HOLD_TAGS.test(code)) return code;
    // Positions in what another plugin made of the file would be wrong.
    if (code !== (await readFile(file, "utf8").catch(() => undefined))) return code;
    return addMarks(code, workspace, file, viteParser);
  }

  /** @param {string} code @param {string} id */
  async function markModule(code, id) {
    const [file = ""] = id.split("?");
    const marked = /\.(jsx?|tsx)$/.test(file) || id.endsWith(".vue") ? await mark(code, file) : code;
    return marked === code ? undefined : { code: marked, map: null };
  }

  /** @type {import("vite").IndexHtmlTransformHook} */
  const markPage = (html, { filename }) => mark(html, filename);
  const beforeVite4 = { enforce: "pre", transform: markPage };

  /** @type {import("vite").Plugin} */
  const plugin = {
    name: "reshape:source-marks",
    enforce: "pre",
    configResolved(config) {
      // Before 3.1 Vite cannot sort hooks, and calls each as a function.
      if (!Object.hasOwn(config, "getSortedPlugins")) plugin.transform = markModule;
    },
    transform: { order: "pre", handler: markModule },
    transformIndexHtml: { order: "pre", handler: markPage, ...beforeVite4 },
  };
  return plugin;
}
