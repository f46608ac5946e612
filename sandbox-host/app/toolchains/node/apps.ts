import {
  type Framework,
  NODE_FRAMEWORKS,
  PLAIN_NODE,
  STATIC_SITE,
} from "../../../../worker/protocol/common/frameworks.ts";
import { dependenciesOf, type Manifest } from "../../manifest.ts";
import type { ProjectTree } from "../../project-tree.ts";
import type { App } from "../toolchain.ts";

const START_SCRIPTS = ["dev", "develop", "start:dev", "dev:web", "serve", "start"];
const SHELL_SCRIPT = /\b(ba)?sh +[^-\s]|\.sh\b/;
const MAIN_FILES = ["server", "app", "index", "main"].flatMap((name) =>
  ["js", "mjs", "cjs"].map((type) => `${name}.${type}`),
);

export const isBundled = (manifest: Manifest | undefined) =>
  Object.keys(dependenciesOf(manifest)).some((name) => /^(webpack|parcel|@vue\/cli|gatsby)/.test(name));

function startScript(framework: Framework, { scripts }: Manifest, hasPage: boolean): string | undefined {
  const usable = START_SCRIPTS.filter((name) => scripts[name] && !framework.productionScript?.test(scripts[name]));
  // A static site's scripts only serve its files or build its styles, and a library's `dev` only compiles it.
  const runsServer = (line = "") => framework.program?.test(line) || (!hasPage && SHELL_SCRIPT.test(line));
  return framework === PLAIN_NODE ? usable.find((name) => runsServer(scripts[name])) : usable[0];
}

/** Returns the app that runs in a folder, if any. */
export function appAt(tree: ProjectTree, root: string): App | undefined {
  const manifest = tree.manifests.get(root);
  const hasPage = tree.pageFolders.has(root);
  if (manifest) {
    const dependencies = dependenciesOf(manifest);
    const framework =
      NODE_FRAMEWORKS.find(({ packages }) => packages.every((name) => name in dependencies)) ?? PLAIN_NODE;
    const script = startScript(framework, manifest, hasPage);
    const mainFiles = framework === PLAIN_NODE ? ["server.js"] : [manifest.main ?? "", ...MAIN_FILES];
    const mainFile = tree.mainServers.get(root) ?? mainFiles.find((name) => tree.has(root, name));
    const runs = framework.pageScript
      ? hasPage || framework.pageScript.test(manifest.scripts[script ?? ""] ?? "")
      : (framework.command ?? script ?? mainFile) !== undefined;
    if (runs) return { root, framework, manifest, script, mainFile };
    const anyScript = START_SCRIPTS.find((name) => manifest.scripts[name]);
    const mayBeLibrary = manifest.main !== undefined || root !== "" || tree.isWorkspaceRoot(root);
    if (anyScript && (isBundled(manifest) || !(mayBeLibrary || hasPage)))
      return { root, framework: PLAIN_NODE, manifest, script: anyScript };
  }
  if (hasPage) return { root, framework: STATIC_SITE };
  return tree.has(root, "server.js") ? { root, framework: PLAIN_NODE, mainFile: "server.js" } : undefined;
}
