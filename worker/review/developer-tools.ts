import { unescape as decode } from "node:querystring";

/** Matched at the start of any segment, since an app's base path may come first. */
const TOOL_PATHS = [
  // Vite, Create React App, Vue CLI and Rsbuild
  "__open-",
  "__launch-editor",
  "__get-internal-source",
  "(webpack|rspack|rsbuild)-dev-server(/(open-editor|invalidate)|/?$)",
  // Next.js. Its own fonts are part of a page
  "__nextjs(?!_font/)",
  "_next/(mcp|development)",
  // Nuxt and Nitro
  "__nuxt_(devtools|vite_node)",
  "_nitro/",
  "_vfs",
  // Vite's plugins
  "(__|\\.)(vite[-_])?devtools",
  "__(inspect|mcp|tsd/|unocss|vite_rsc_)",
  // Files that a plain file server would hand out
  "\\.(env|git/|npmrc|yarnrc|dev\\.vars)",
];

const TOOL_PATH = new RegExp(`/(${TOOL_PATHS.join("|")})`, "i");

/** Whether a dev server would open an editor, change files, or tell logs or secrets at this address. */
export const isDeveloperTool = ({ pathname }: URL) => TOOL_PATH.test(decode(pathname).replace(/[/\\]+/g, "/"));
