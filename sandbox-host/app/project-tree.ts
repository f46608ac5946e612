import { posix } from "node:path";
import { guessRole } from "../source/file-roles.ts";
import type { Files } from "../source/files.ts";
import { dependenciesOf, type Manifest, parseManifest } from "./manifest.ts";

/** Apps are not looked for deeper than this, nor in folders of examples or fixtures. */
const MAX_APP_DEPTH = 4;
const SAMPLE_FOLDER = /^(examples?|fixtures?|templates?)$/;
const SETTINGS_FILE =
  /(^|\/)(\.?env[\w.-]*(?<!\.[cm]?[jt]s)|[\w.-]+\.env|(docker-)?compose[\w.-]*\.ya?ml|pnpm-workspace\.yaml|Procfile(\.dev)?|\w+\.prisma|config\/config\.json)$/;
const SET_UP_FILE =
  /(^|\/)(\.(nvmrc|(node|bun|python)-version|tool-versions)|runtime\.txt|pyproject\.toml|Dockerfile|vite\.config\.\w+|proxy\.conf\.json|setupProxy\.js)$/;
const REQUIREMENTS_FILE = /(^|\/)([\w-]*requirements[\w-]*|requirements\/\w+)\.txt$/;
/** Such files usually make the app, connect to its database, or sign its sessions. */
const CENTRAL_CODE =
  /(^|\/)((settings|config|db|database)\/[\w.-]+|(db|database|config|settings|knexfile|connection|pool|data-source|server|app|application|api|main|run|wsgi|manage|index|__init__|e?mail\w*|\w*(auth|token|jwt|session|passport)\w*)(\.\w+)?)\.(py|[cm]?[jt]s)$|^(\w+\/)?\w+\.py$/i;
const MAX_CODE_FILES = 80;
const MAX_CODE_CHARS = 100_000;
const MAX_REQUIREMENTS = { files: 20, bytes: 100_000 };
const SERVER_LIBRARY = /^(express|pg|postgres|mysql2?|mongoose|mongodb|nodemailer)$/;
const PROXY_TARGET = /(?:target|proxy|["']\/\w+\/?["'])["']?\s*:\s*["'`]https?:\/\/(?:localhost|127\.0\.0\.1):(\d+)/;
const LOCAL_API =
  /^(?:VITE|REACT_APP|NEXT_PUBLIC|VUE_APP)_\w*(?:API|BACKEND|SERVER)\w*=["']?http:\/\/(?:localhost|127\.0\.0\.1):(\d+)/m;
const STARTS_A_SERVER = /\.listen\(|\bcreateServer\(|(?:require\(|from |import )["']\.[^"']*server/;

export const folderOf = (path: string) => posix.dirname(path).replace(/^\.$/, "");
export const inFolder = (folder: string, name: string) => (folder ? `${folder}/${name}` : name);
export const ancestry = (folder: string): string[] => (folder ? [folder, ...ancestry(folderOf(folder))] : [""]);

/** Holds a project's paths and manifests, from which all detection is done. */
export class ProjectTree {
  readonly paths: string[];
  /** Maps each folder to its package.json, or to undefined if that does not parse. */
  readonly manifests: Map<string, Manifest | undefined>;
  /** Maps each lock file to its format version. Each release of pnpm and Yarn writes only one format. */
  readonly lockFormats = new Map<string, number>();
  /** Maps each folder to its manifest's `main`, if that file starts a server. */
  readonly mainServers = new Map<string, string>();
  /** Maps paths to the text of the files that say which services and variables the app needs. */
  readonly settingsTexts = new Map<string, string>();
  /** Maps paths to the text of the files that say how the project is installed and served. */
  readonly setUpTexts = new Map<string, string>();
  /** Maps paths to the text of a server's central files, the shallowest first. */
  readonly codeTexts = new Map<string, string>();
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
    for (const path of paths.filter(
      (path) => /(^|\/)(pnpm-lock\.yaml|yarn\.lock|package-lock\.json)$/.test(path) && isWanted(path),
    )) {
      const format = /(?:lockfileVersion"?|^__metadata:\s+version): *['"]?(\d+)/m.exec(
        await files.textOf(path, 500),
      )?.[1];
      if (format) tree.lockFormats.set(path, Number(format));
    }
    await tree.findMainServers(files);
    const wanted = paths.filter((path) => (SETTINGS_FILE.test(path) || SET_UP_FILE.test(path)) && isWanted(path));
    for (const { path, content } of await files.read(wanted))
      (SET_UP_FILE.test(path) ? tree.setUpTexts : tree.settingsTexts).set(path, content.replace(/^\ufeff/, ""));
    const lists = paths.filter((path) => REQUIREMENTS_FILE.test(path) && isWanted(path));
    // A list may be in UTF-16, and a package's name is ASCII in any case.
    for (const path of lists.slice(0, MAX_REQUIREMENTS.files))
      tree.setUpTexts.set(path, (await files.textOf(path, MAX_REQUIREMENTS.bytes)).replace(/[^\n -~]/g, ""));
    await tree.readCode(files, isWanted);
    return tree;
  }

  /** This is the port on which a front end's settings look for its back end. */
  get backEndPort(): number | undefined {
    const proxies = [...this.manifests.values()].map((manifest) => `proxy: "${manifest?.proxy}"`);
    const ports = [
      ...[...proxies, ...this.setUpTexts.values()].map((text) => PROXY_TARGET.exec(text)?.[1]),
      ...this.settingsTexts.values().map((text) => LOCAL_API.exec(text)?.[1]),
    ];
    return ports.map(Number).find((port) => port >= 1_024);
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

  private async readCode(files: Files, isWanted: (path: string) => boolean) {
    const hasPython = this.setUpTexts.keys().some((path) => /requirements|pyproject/.test(path));
    const packages = [...this.manifests.values()].flatMap((manifest) => Object.keys(dependenciesOf(manifest)));
    const hasServer = packages.some((name) => SERVER_LIBRARY.test(name));
    const depth = (path: string) => path.split("/").length + Number(path.endsWith("__init__.py"));
    const central = this.paths
      .filter((path) => (path.endsWith(".py") ? hasPython : hasServer) && CENTRAL_CODE.test(path))
      .filter((path) => isWanted(path) && !/(^|\/)(tests?|migrations|components)\/|(^|\/)(conf)?test/.test(path))
      .sort((a, b) => depth(a) - depth(b));
    for (const { path, content } of await files.read(central.slice(0, MAX_CODE_FILES)))
      if (content.length <= MAX_CODE_CHARS) this.codeTexts.set(path, content);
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
