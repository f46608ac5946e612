import { type Recipe, ServiceName } from "../../../worker/protocol/api/recipe.ts";
import type { OpenProjectSettings } from "../../../worker/protocol/host/launch.ts";
import type { App } from "../detect.ts";
import { dependenciesOf } from "../manifest.ts";
import { installFolder } from "../package-managers.ts";
import type { ProjectTree } from "../project-tree.ts";
import { mentions } from "./addresses.ts";
import { envFilesOf } from "./env-files.ts";
import { detectProcesses, procfileOf } from "./processes.ts";
import { detectSetup } from "./setup.ts";

const SIGNS: Record<ServiceName, { package: RegExp; text: RegExp }> = {
  postgres: {
    package: /^(pg|postgres|pg-promise|slonik|@prisma\/adapter-pg)$/,
    text: /^\s*image: *\S*(postgres|postgis|pgvector)|provider *= *"postgres/m,
  },
  redis: { package: /^(redis|ioredis|bull|bullmq|connect-redis)$/, text: /^\s*image: *\S*(redis|valkey)/m },
};

/** With one of these, an app that Vite serves has a server of its own too. */
const SERVER_PACKAGE =
  /^(express|fastify|koa|hono|nitro|vike|@remix-run\/node|@tanstack\/(\w+-)?start|@solidjs\/start|@builder\.io\/qwik-city)$/;

function detectServices(tree: ProjectTree, folders: string[]): ServiceName[] {
  const packages = folders.flatMap((folder) => Object.keys(dependenciesOf(tree.manifests.get(folder))));
  const files = folders
    .map((folder) => envFilesOf(tree, folder))
    .map(({ example, loaded }) => ({ ...example, ...loaded }));
  const usesFile = files
    .flatMap((variables) => Object.entries(variables))
    .some(
      ([name, value]) => /^(?!TEST).*(DATABASE_URL|DB_(CLIENT|DIALECT))$/.test(name) && /^file:|sqlite/.test(value),
    );
  return ServiceName.options.filter(
    (service) =>
      !(service === "postgres" && usesFile) &&
      (packages.some((name) => SIGNS[service].package.test(name)) ||
        files.some((variables) => mentions(variables, service)) ||
        tree.settingsTexts.values().some((text) => SIGNS[service].text.test(text))),
  );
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

export function detectRecipe(tree: ProjectTree, page: App, { root, start_command }: OpenProjectSettings): Recipe {
  const processes = start_command === null ? detectProcesses(tree, page, root !== null) : [];
  const { pageScript, id } = page.framework;
  const runsInBrowser =
    (pageScript !== undefined || ["static", "angular", "create-react-app"].includes(id)) && start_command === null;
  const hasServerPackage = Object.keys(dependenciesOf(page.manifest)).some((name) => SERVER_PACKAGE.test(name));
  if (runsInBrowser && !hasServerPackage && processes.length === 0) return { services: [], setup: [], processes };

  const folders = foldersInUse(tree, [page.root, ...processes.map(({ folder }) => folder)]);
  const setup = detectSetup(tree, folders);
  const release = procfileOf(tree, page.root).get("release");
  if (release && !setup.some(({ kind }) => kind === "migrate"))
    setup.unshift({ kind: "migrate", folder: page.root, command: release });
  return { services: detectServices(tree, folders), setup, processes };
}
