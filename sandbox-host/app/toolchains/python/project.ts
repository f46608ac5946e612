import { posix } from "node:path";
import { parse } from "smol-toml";
import * as z from "zod";
import { ancestry, folderOf, inFolder, type ProjectTree } from "../../project-tree.ts";

/** Of each row, the first that a folder has counts. The first row is for the app itself, and the others for its developers. */
const REQUIREMENT_FILES = [
  ["requirements.txt", "requirements/base.txt", "requirements/common.txt"],
  ["requirements-dev.txt", "requirements_dev.txt", "dev-requirements.txt"],
  ["requirements/local.txt", "requirements/dev.txt", "requirements/development.txt"],
];

const INCLUDE = /^(?:-r|--requirement)[ =]*([\w./-]+)/gm;

const Requirements = z.array(z.string().catch("")).catch([]);
const Table = z.record(z.string(), z.union([z.string(), z.object({ version: z.string() })]).catch("")).catch({});
const PyProject = z.object({
  project: z.object({ "requires-python": z.string().optional(), dependencies: Requirements }).optional(),
  "dependency-groups": z.record(z.string(), Requirements).catch({}),
  tool: z
    .object({
      poetry: z
        .object({
          dependencies: Table,
          "dev-dependencies": Table,
          group: z.record(z.string(), z.object({ dependencies: Table })).catch({}),
        })
        .optional(),
    })
    .optional(),
});

export type PythonProject = {
  folder: string;
  kind: "pyproject" | "poetry" | "requirements";
  requirementFiles: string[];
  /** Maps each package's normalised name to what it says of the version. */
  packages: Map<string, string>;
  pythonRange: string | undefined;
  hasDevGroup: boolean;
};

const normalised = (name: string) => name.toLowerCase().replace(/[-_.]+/g, "-");

function packagesIn(lines: string[]): [string, string][] {
  return lines.flatMap((line) => {
    const [, name, version = ""] = /^\s*([a-z\d][\w.-]*)\s*(?:\[[^\]]*\])?([^;#]*)/i.exec(line) ?? [];
    return name ? [[normalised(name), version.trim()]] : [];
  });
}

/** Returns these lists, and then those that they include. */
function withIncluded({ setUpTexts }: ProjectTree, folder: string, names: string[]): string[] {
  const lists = new Set(names);
  for (const name of lists)
    for (const [, other = ""] of setUpTexts.get(inFolder(folder, name))?.matchAll(INCLUDE) ?? [])
      lists.add(posix.join(folderOf(name), other));
  return [...lists];
}

/** A developers' list that includes one of the app's own is whole, and spares the packages that only production needs. */
function requirementFilesOf(tree: ProjectTree, folder: string): string[] {
  const [main = [], ...others] = REQUIREMENT_FILES.map((names) =>
    names.filter((name) => tree.has(folder, name)).slice(0, 1),
  );
  const developers = withIncluded(tree, folder, others.flat());
  const own = withIncluded(tree, folder, main);
  const shared = own.filter((name) => developers.includes(name));
  // A new package is added to the first, so that has to be one that production includes too.
  return [...new Set([...(shared.length > 0 ? shared : own), ...developers])];
}

function readPyProject(text = "") {
  try {
    return PyProject.parse(parse(text.trim()));
  } catch {
    return undefined;
  }
}

function readProject(tree: ProjectTree, folder: string): PythonProject | undefined {
  const textOf = (name: string) => tree.setUpTexts.get(inFolder(folder, name));
  const { project, tool, "dependency-groups": groups = {} } = readPyProject(textOf("pyproject.toml")) ?? {};
  const { poetry } = tool ?? {};
  const requirementFiles = requirementFilesOf(tree, folder);
  const declared = [project?.dependencies ?? [], ...Object.values(groups)].flat();
  const poetrys = [poetry, ...Object.values(poetry?.group ?? {}), { dependencies: poetry?.["dev-dependencies"] }]
    .flatMap((table) => Object.entries(table?.dependencies ?? {}))
    .map(([name, wanted]): [string, string] => [
      normalised(name),
      typeof wanted === "string" ? wanted : wanted.version,
    ]);
  const isPoetrys = poetrys.length > 0 || tree.has(folder, "poetry.lock");
  const isDeclared = project && (project.dependencies.length > 0 || tree.has(folder, "uv.lock"));
  if (!isPoetrys && !isDeclared && requirementFiles.length === 0) return undefined;
  const kind = isPoetrys ? "poetry" : isDeclared ? "pyproject" : "requirements";
  const listed = requirementFiles.flatMap((name) => textOf(name)?.split("\n") ?? []);
  const packages = new Map(kind === "requirements" ? packagesIn(listed) : [...packagesIn(declared), ...poetrys]);
  const pythonRange = project?.["requires-python"] ?? packages.get("python");
  packages.delete("python");
  return { folder, kind, requirementFiles, packages, pythonRange, hasDevGroup: "dev" in groups };
}

const read = new WeakMap<ProjectTree, Map<string, PythonProject | undefined>>();

/** Detection asks this for each of a server's files, so a folder is read only once. */
function projectAt(tree: ProjectTree, folder: string): PythonProject | undefined {
  const known = read.get(tree) ?? new Map<string, PythonProject | undefined>();
  if (!known.has(folder)) read.set(tree, known.set(folder, readProject(tree, folder)));
  return known.get(folder);
}

/** Returns the project that a folder's code belongs to. */
export const projectAround = (tree: ProjectTree, folder: string) =>
  ancestry(folder)
    .values()
    .map((level) => projectAt(tree, level))
    .find(Boolean);

export function projectFolders(tree: ProjectTree): string[] {
  const folders = [...tree.setUpTexts.keys()]
    .filter((path) => /(\.txt|pyproject\.toml)$/.test(path))
    .map((path) => folderOf(path).replace(/(^|\/)requirements$/, ""));
  return [...new Set(folders)].filter((folder) => projectAt(tree, folder));
}
