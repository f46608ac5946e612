import { posix } from "node:path";
import { guessRole } from "../source/file-roles.ts";
import type { Files } from "../source/files.ts";
import { type Manifest, parseManifest } from "./manifest.ts";

/** Apps are not looked for deeper than this, nor in folders of examples or fixtures. */
const MAX_APP_DEPTH = 4;
const SAMPLE_FOLDER = /^(examples?|fixtures?|templates?)$/;
const SETTINGS_FILE =
  /(^|\/)(\.?env[\w.-]*(?<!\.[cm]?[jt]s)|[\w.-]+\.env|(docker-)?compose[\w.-]*\.ya?ml|pnpm-workspace\.yaml|Procfile(\.dev)?|\w+\.prisma|config\/config\.json)$/;
const STARTS_A_SERVER = /\.listen\(|\bcreateServer\(|(?:require\(|from |import )["']\.[^"']*server/;

export const folderOf = (path: string) => posix.dirname(path).replace(/^\.$/, "");
export const inFolder = (folder: string, name: string) => (folder ? `${folder}/${name}` : name);
export const ancestry = (folder: string): string[] => (folder ? [folder, ...ancestry(folderOf(folder))] : [""]);

/** Holds a project's paths and manifests, from which all detection is done. */
export class ProjectTree {
  readonly paths: string[];
  /** Maps each folder to its package.json, or to undefined if that does not parse. */
  readonly manifests: Map<string, Manifest | undefined>;
  /** Maps each pnpm or Yarn lock file to its format version. Each release of those writes only one format. */
  readonly lockFormats = new Map<string, number>();
  /** Maps each folder to its manifest's `main`, if that file starts a server. */
  readonly mainServers = new Map<string, string>();
  /** Maps paths to the text of the files that say which services and variables the app needs. */
  readonly settingsTexts = new Map<string, string>();
  /** These folders have an index page. */
  readonly pageFolders: Set<string>;
  private readonly pathSet: Set<string>;

  constructor(paths: string[], manifests: Map<string, Manifest | undefined>) {
    this.paths = paths;
    this.manifests = manifests;
    this.pathSet = new Set(paths);
    this.pageFolders = new Set(paths.filter((path) => /(^|\/)index\.html?$/i.test(path)).map(folderOf));
  }

  static async read(files: Files, chosenRoot: string | null): Promise<ProjectTree> {
    const paths = await files.paths();
    const isWanted = (path: string) => mayHoldApp(path) || ancestry(chosenRoot ?? "").includes(folderOf(path));
    const found = await files.read(paths.filter((path) => posix.basename(path) === "package.json" && isWanted(path)));
    const tree = new ProjectTree(
      paths,
      new Map(found.map(({ path, content }) => [folderOf(path), parseManifest(content)])),
    );
    for (const path of paths.filter((path) => /(^|\/)(pnpm-lock\.yaml|yarn\.lock)$/.test(path) && isWanted(path))) {
      const format = /^(?:lockfileVersion|__metadata:\s+version): *['"]?(\d+)/m.exec(
        await files.textOf(path, 500),
      )?.[1];
      if (format) tree.lockFormats.set(path, Number(format));
    }
    await tree.findMainServers(files);
    for (const { path, content } of await files.read(
      paths.filter((path) => SETTINGS_FILE.test(path) && isWanted(path)),
    ))
      tree.settingsTexts.set(path, content);
    return tree;
  }

  has(folder: string, name: string): boolean {
    return this.pathSet.has(inFolder(folder, name));
  }

  /** Returns the paths inside a folder, relative to that folder. */
  within(folder: string): string[] {
    return folder
      ? this.paths.filter((path) => path.startsWith(`${folder}/`)).map((path) => path.slice(folder.length + 1))
      : this.paths;
  }

  /** `npm init` also names a main file for a page's script or a library, so only the file's text shows a server. */
  private async findMainServers(files: Files) {
    const mains = [...this.manifests].flatMap(([folder, manifest]) => {
      const name = posix.normalize(manifest?.main ?? ".");
      const main = [name, `${name}.js`].find((each) => this.has(folder, each) && !/\.html?$/.test(each));
      return main ? [{ folder, main, path: inFolder(folder, main) }] : [];
    });
    const texts = await files.read(mains.map(({ path }) => path));
    const serving = new Set(texts.filter(({ content }) => STARTS_A_SERVER.test(content)).map(({ path }) => path));
    for (const { folder, main, path } of mains) if (serving.has(path)) this.mainServers.set(folder, main);
  }

  isWorkspaceRoot(folder: string): boolean {
    return this.has(folder, "pnpm-workspace.yaml") || this.manifests.get(folder)?.workspaces !== undefined;
  }
}

/** Judges by folder names alone, as nothing runs yet. Build output counts, since it may be all that a project has. */
export function mayHoldApp(path: string): boolean {
  const folders = path.split("/").slice(0, -1);
  const isFit = (folder: string) => !SAMPLE_FOLDER.test(folder) && (guessRole(`${folder}/`) ?? "built") === "built";
  return folders.length <= MAX_APP_DEPTH && folders.every(isFit);
}
