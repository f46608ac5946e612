import { existsSync } from "node:fs";
import { copyFile, link, mkdir, readdir, readFile, rm, symlink, writeFile } from "node:fs/promises";
import { createRequire } from "node:module";
import { dirname, join, relative } from "node:path";
import { Template } from "../../worker/protocol/api/sessions.ts";
import { Manifest } from "../app/manifest.ts";
import type { Mount } from "../sandbox/sandbox.ts";

export const templateFolder = (template: Template): Mount => ({
  host: join(import.meta.dirname, "templates", template),
  inside: "/template",
});

const STATIC_FILE_SERVER = "sirv";

type Package = { name: string; folder: string; manifest: Manifest };

const readManifest = async (folder: string) =>
  Manifest.parse(JSON.parse(await readFile(join(folder, "package.json"), "utf8")));

function locate(name: string, from: string): string | undefined {
  const searched = createRequire(join(from, "package.json")).resolve.paths(`${name}/package.json`) ?? [];
  return searched.map((modules) => join(modules, name)).find((folder) => existsSync(join(folder, "package.json")));
}

/**
 * Lists the installed packages that the templates need, directly or not. Optional ones for other platforms are absent.
 */
async function neededPackages(): Promise<Package[]> {
  const found = new Map<string, Package>();
  async function visit(from: string, names: string[]) {
    for (const name of names) {
      const folder = locate(name, from);
      if (!folder || found.has(folder)) continue;
      const manifest = await readManifest(folder);
      found.set(folder, { name, folder, manifest });
      await visit(folder, Object.keys({ ...manifest.dependencies, ...manifest.optionalDependencies }));
    }
  }
  for (const template of Template.options) {
    const { host: folder } = templateFolder(template);
    const { dependencies, devDependencies } = await readManifest(folder);
    await visit(folder, Object.keys({ ...dependencies, ...devDependencies }));
  }
  await visit(import.meta.dirname, [STATIC_FILE_SERVER]);
  // A package that is nested in another comes along with it.
  const folders = [...found.keys()];
  return [...found.values()].filter(
    ({ folder }) => !folders.some((other) => folder.startsWith(`${other}/node_modules/`)),
  );
}

async function linkTree(source: string, target: string) {
  const files = (await readdir(source, { recursive: true, withFileTypes: true })).filter((entry) => entry.isFile());
  const paths = files.map((file) => relative(source, join(file.parentPath, file.name)));
  for (const folder of new Set(paths.map(dirname))) await mkdir(join(target, folder), { recursive: true });
  // A hard link is free, but cannot cross file systems.
  const place = (from: string, to: string) => link(from, to).catch(() => copyFile(from, to));
  await Promise.all(paths.map((path) => place(join(source, path), join(target, path))));
}

/**
 * Gives the templates their packages from our own installation, so that starting one installs nothing.
 * Only these are shown to a workspace: code written there must still run from its own package.json.
 */
export async function provideTemplateModules(target: string): Promise<Map<string, string | undefined>> {
  const packages = await neededPackages();
  const versions = new Map(packages.map(({ name, manifest }) => [name, manifest.version]));
  const stampFile = join(target, ".provided");
  const stamp = packages.map(({ name, manifest }) => `${name}@${manifest.version}`).join("\n");
  if (existsSync(stampFile) && (await readFile(stampFile, "utf8")) === stamp) return versions;

  await rm(target, { recursive: true, force: true });
  await mkdir(join(target, ".bin"), { recursive: true });
  for (const { name, folder, manifest } of packages) {
    await linkTree(folder, join(target, name));
    const commands = typeof manifest.bin === "object" ? manifest.bin : {};
    for (const [command, path] of Object.entries(commands)) {
      await symlink(join("..", name, path), join(target, ".bin", command));
    }
  }
  await writeFile(stampFile, stamp);
  return versions;
}
