import { unescape as decode } from "node:querystring";

/** These match at the start of any segment, since an app's base path may come first. */
const TOOL_PATHS = [
  // These belong to Vite, Create React App, Vue CLI and Rsbuild.
  "__open-",
  "__launch-editor",
  "__get-internal-source",
  "(webpack|rspack|rsbuild)-dev-server(/(open-editor|invalidate)|/?$)",
  // These belong to Next.js. Its fonts are exempt, because pages load them.
  "__nextjs(?!_font/)",
  "_next/(mcp|development)",
  // These belong to Nuxt and Nitro.
  "__nuxt_(devtools|vite_node)",
  "_nitro/",
  "_vfs",
  // These belong to Vite's plugins.
  "(__|\\.)(vite[-_])?devtools",
  "__(inspect|mcp|tsd/|unocss|vite_rsc_)",
  // A plain file server would hand out these private files.
  "\\.(env|git/|npmrc|yarnrc|dev\\.vars)",
];

const TOOL_PATH = new RegExp(`/(${TOOL_PATHS.join("|")})`, "i");

/** Tells whether a dev server would open an editor, change files, or reveal logs or secrets at this address. */
export const isDeveloperTool = ({ pathname }: URL) => TOOL_PATH.test(decode(pathname).replace(/[/\\]+/g, "/"));
