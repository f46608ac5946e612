import { MAX_SETUP_STEPS, type Recipe, SetupStep } from "../../../worker/protocol/api/recipe.ts";
import type { OpenProjectSettings } from "../../../worker/protocol/host/launch.ts";
import { dependenciesOf } from "../manifest.ts";
import type { ProjectTree } from "../project-tree.ts";
import { TOOLCHAINS } from "../toolchains/index.ts";
import { installFolder } from "../toolchains/node/package-managers.ts";
import type { App } from "../toolchains/toolchain.ts";
import { detectServices } from "./detect-services.ts";
import { detectProcesses, procfileOf } from "./processes.ts";

/** With one of these, an app that Vite serves has a server of its own too. */
const SERVER_PACKAGE =
  /^(express|fastify|koa|hono|nitro|vike|@remix-run\/node|@tanstack\/(\w+-)?start|@solidjs\/start|@builder\.io\/qwik-city)$/;

function detectSetup(tree: ProjectTree, folders: string[]): SetupStep[] {
  const found = folders.flatMap((folder) => TOOLCHAINS.map((each) => ({ folder, steps: each.setupIn(tree, folder) })));
  return SetupStep.shape.kind.options
    .flatMap((kind) => {
      const all = found.flatMap(({ folder, steps }) => (steps[kind] ? [{ kind, folder, command: steps[kind] }] : []));
      // The top folder's script usually only calls a package's, and seeding twice would double the rows.
      return all.some(({ folder }) => folder !== "") ? all.filter(({ folder }) => folder !== "") : all;
    })
    .slice(0, MAX_SETUP_STEPS);
}

/** The folders whose code the processes run: their own, and those of the workspace's packages that they use. */
function foldersInUse(tree: ProjectTree, roots: string[]): string[] {
  const folders = new Set(roots);
  for (const folder of folders) {
    const used = dependenciesOf(tree.manifests.get(folder));
    for (const [other, manifest] of tree.manifests) if ((manifest?.name ?? "") in used) folders.add(other);
  }
  return [...new Set([...folders, ...roots.map((root) => installFolder(tree, root))])];
}

/** This plugin gives a page the variables of a file, and by default none of the process's. */
const envFileSteps = (tree: ProjectTree, { root: folder, manifest }: App): SetupStep[] =>
  "dotenv-webpack" in dependenciesOf(manifest) && tree.has(folder, ".env.example") && !tree.has(folder, ".env")
    ? [{ kind: "generate", folder, command: "cp .env.example .env" }]
    : [];

export function detectRecipe(tree: ProjectTree, page: App, { root, start_command }: OpenProjectSettings): Recipe {
  const processes = start_command === null ? detectProcesses(tree, page, root !== null) : [];
  const { pageScript, id } = page.framework;
  const runsInBrowser =
    (pageScript !== undefined || ["static", "angular", "create-react-app"].includes(id)) && start_command === null;
  const hasServerPackage = Object.keys(dependenciesOf(page.manifest)).some((name) => SERVER_PACKAGE.test(name));
  const copying = envFileSteps(tree, page);
  if (runsInBrowser && !hasServerPackage && processes.length === 0) return { services: [], setup: copying, processes };

  const folders = foldersInUse(tree, [page.root, ...processes.map(({ folder }) => folder)]);
  const setup = detectSetup(tree, folders);
  const release = procfileOf(tree, page.root).get("release");
  if (release && !setup.some(({ kind }) => kind === "migrate"))
    setup.unshift({ kind: "migrate", folder: page.root, command: release });
  // The package.json of a server in another language builds its scripts and styles.
  if (page.command && tree.manifests.get(page.root)?.scripts.build)
    setup.unshift({ kind: "generate", folder: page.root, command: "npm run build" });
  return { services: detectServices(tree, folders), setup: [...copying, ...setup], processes };
}
