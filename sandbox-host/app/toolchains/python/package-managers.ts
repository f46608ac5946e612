import { ancestry, type ProjectTree } from "../../project-tree.ts";
import type { Install, PackageManager, Retry } from "../toolchain.ts";
import { type PythonProject, projectAround } from "./project.ts";
import { pythonFor } from "./version.ts";

const LOCKED = ".venv/locked.txt";
const EXCLUDED = ".venv/excluded.txt";

/** Scripts call pip, and older packages import `pkg_resources`, which setuptools 81 dropped. */
const PREPARE = `uv venv --quiet --seed --allow-existing --python python3 .venv && uv pip install --quiet 'setuptools<81' &&
  printf '%s\\n' psycopg2 psycopg-c mysqlclient uwsgi pywin32 pypiwin32 twisted-iocpsupport pkg-resources > ${EXCLUDED}`;

/** A list that was frozen on someone's computer names packages for Windows, or that need a database's headers. */
const RETRIES: Retry[] = [
  {
    when: /pg_config|libpq-fe|pywin32|iocpsupport|pkg.resources==|Failed to build `(mysqlclient|uwsgi)/,
    flag: `--excludes ${EXCLUDED} psycopg2-binary`,
  },
];

const COMMON = { prepare: PREPARE, retries: RETRIES, manifest: "pyproject.toml" };

/** FastAPI itself brings no server. */
const serverFor = ({ packages }: PythonProject) => (packages.has("fastapi") ? " uvicorn" : "");

function uv(project: PythonProject, isLocked: boolean): PackageManager {
  const flags = isLocked ? "--no-sync --python python3" : "--frozen";
  // The lock file is exported, since a sync would fetch from the addresses in it and not from the operator's index.
  const sources = isLocked
    ? `uv export --quiet --frozen --all-packages --no-emit-workspace --no-hashes -o ${LOCKED} && uv pip install -r ${LOCKED}`
    : `uv pip install -r pyproject.toml${project.hasDevGroup ? " --group dev" : ""}`;
  return {
    ...COMMON,
    name: "uv",
    install: sources + serverFor(project),
    lockFiles: ["uv.lock"],
    change: {
      add: `uv add ${flags}`,
      addDev: `uv add --dev ${flags}`,
      remove: `uv remove ${flags}`,
      lock: "uv lock --python python3",
    },
  };
}

const POETRY_EXPORT = `poetry export --quiet --all-groups --without-hashes --without-urls -o ${LOCKED}`;

const poetry = (project: PythonProject): PackageManager => ({
  ...COMMON,
  name: "poetry",
  install: `{ ${POETRY_EXPORT} || { poetry lock && ${POETRY_EXPORT}; }; } && uv pip install -r ${LOCKED}${serverFor(project)}`,
  lockFiles: ["poetry.lock"],
  change: {
    add: "poetry add --lock",
    addDev: "poetry add --lock --group dev",
    remove: "poetry remove --lock",
    lock: "poetry lock",
  },
});

function requirements(project: PythonProject): PackageManager {
  const [manifest = "requirements.txt"] = project.requirementFiles;
  const add = `edit-requirements add ${manifest}`;
  return {
    ...COMMON,
    name: "uv",
    manifest,
    install: `uv pip install ${project.requirementFiles.map((name) => `-r ${name}`).join(" ")}${serverFor(project)}`,
    lockFiles: [],
    change: { add, addDev: add, remove: `edit-requirements remove ${manifest}`, lock: "true" },
  };
}

export function installFor(tree: ProjectTree, appRoot: string): Install {
  const project = projectAround(tree, appRoot);
  if (!project) throw new Error(`There is no Python project around ${appRoot}`);
  const { folder, kind } = project;
  const workspace = kind === "pyproject" ? ancestry(folder).find((level) => tree.has(level, "uv.lock")) : undefined;
  const manager =
    kind === "pyproject" ? uv(project, workspace !== undefined) : (kind === "poetry" ? poetry : requirements)(project);
  // uv's compiler needs Python 3.7.
  const prefix = /^3\.[0-6]$/.test(pythonFor(tree, folder)) ? "export UV_COMPILE_BYTECODE=0; " : "";
  return { folder: workspace ?? folder, manager: { ...manager, install: prefix + manager.install }, isNeeded: true };
}
