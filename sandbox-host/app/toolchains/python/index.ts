import type { ProjectTree } from "../../project-tree.ts";
import type { CheckKind, FoundCheck, Toolchain } from "../toolchain.ts";
import { appAt } from "./apps.ts";
import { migrationToolOf, setupIn } from "./migrations.ts";
import { installFor } from "./package-managers.ts";
import { projectAround, projectFolders } from "./project.ts";
import { pythonFor } from "./version.ts";

const PROGRAM =
  /(^|[\s;&"'/])(python3?|pip3?|uv|poetry|uvicorn|gunicorn|daphne|flask|fastapi|celery|alembic|streamlit)\s/;

/** Many JavaScript projects carry a requirements.txt for a tool of theirs, so something has to call Python. */
function isUsed(tree: ProjectTree, folder: string, command: string): boolean {
  const { postinstall = "", ...scripts } = tree.manifests.get(folder)?.scripts ?? {};
  const called = Object.entries(scripts).flatMap(([name, line]) => (command.includes(name) ? line : []));
  return !!projectAround(tree, folder) && [command, postinstall, ...called].some((line) => PROGRAM.test(line));
}

function checkIn(tree: ProjectTree, folder: string, kind: CheckKind): FoundCheck | undefined {
  const project = appAt(tree, folder)?.root === folder ? projectAround(tree, folder) : undefined;
  if (kind === "Lint")
    return project?.packages.has("ruff") ? { command: "ruff check --output-format concise" } : undefined;
  if (kind !== "Tests" || !project || !tree.within(folder).some((path) => /(^|\/)test\w*\.py$|_test\.py$/.test(path)))
    return undefined;
  if (project.packages.keys().some((name) => name.startsWith("pytest"))) return { command: "python -m pytest -q" };
  return { command: tree.has(folder, "manage.py") ? "python manage.py test --noinput" : "python -m unittest" };
}

export const python: Toolchain = {
  installInputs: ["pyproject.toml", "uv.lock", "poetry.lock", "*requirements*.txt", "requirements/*.txt"],
  lockFiles: ["uv.lock", "poetry.lock"],
  folders: projectFolders,
  appAt,
  isUsed,
  dependenciesIn: (tree, folder) => [...(projectAround(tree, folder)?.packages.keys() ?? [])],
  runtimesFor: (tree, folder) => [`python=${pythonFor(tree, folder)}`, "uv"],
  installFor,
  setupIn,
  migrationToolOf,
  checkIn,
  environment: (folders) => ({
    programs: folders.map((folder) => `${folder}/.venv/bin`),
    variables: {
      PYTHONPATH: `${folders[0]}:${folders[0]}/src`,
      // Python tells a stale compiled file by its time in whole seconds, which two quick edits would defeat.
      PYTHONDONTWRITEBYTECODE: "1",
      // Before 3.7, Python would otherwise take files and output to be ASCII.
      LANG: "C.UTF-8",
      // The linker that comes with Python cannot find the host's libraries.
      CC: "cc",
      CXX: "c++",
      LDSHARED: "cc -shared",
      // `fastapi dev` would set this.
      FASTAPI_ENV: "development",
      PYTEST_ADDOPTS: "-p no:cacheprovider",
      RUFF_NO_CACHE: "true",
      PIP_DISABLE_PIP_VERSION_CHECK: "1",
      UV_COMPILE_BYTECODE: "1",
      UV_LINK_MODE: "copy",
      UV_NO_PROGRESS: "1",
      UV_NO_SYNC: "1",
      UV_PYTHON_DOWNLOADS: "never",
      POETRY_NO_INTERACTION: "1",
    },
  }),
};
