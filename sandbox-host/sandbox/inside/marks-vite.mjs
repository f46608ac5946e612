import { readFile } from "node:fs/promises";
import { addMarks, projectPath } from "./marks.mjs";
import { htmlTags } from "./marks-html.mjs";
import { jsxTags } from "./marks-jsx.mjs";
import { vueTags } from "./marks-vue.mjs";

const MAY_HOLD_TAGS = /<\/[\w.-]*>|\/>/;

/**
 * Tells the page where each of its elements is written.
 * @param {string} workspace @param {typeof import("vite").parseSync} [viteParser]
 * @returns {import("vite").Plugin}
 */
export function sourceMarks(workspace, viteParser) {
  /** @param {string} code @param {string} file @param {typeof jsxTags} findTags */
  async function mark(code, file, findTags) {
    const path = projectPath(workspace, file);
    if (!path || !MAY_HOLD_TAGS.test(code)) return code;
    // Positions in what another plugin made of the file would be wrong.
    if (code !== (await readFile(file, "utf8").catch(() => undefined))) return code;
    return addMarks(code, path, (text) => findTags(text, file, viteParser));
  }

  /** @param {string} code @param {string} id */
  async function markModule(code, id) {
    const [file = ""] = id.split("?");
    const findTags = /\.(jsx?|tsx)$/.test(file) ? jsxTags : id.endsWith(".vue") ? vueTags : undefined;
    const marked = findTags ? await mark(code, file, findTags) : code;
    return marked === code ? undefined : { code: marked, map: null };
  }

  /** @type {import("vite").IndexHtmlTransformHook} */
  const markPage = (html, { filename }) => mark(html, filename, htmlTags);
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
