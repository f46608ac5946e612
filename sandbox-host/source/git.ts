import type { Readable } from "node:stream";
import { type Isolation, type Mount, runCommand, type SpawnOptions, shell } from "../sandbox/sandbox.ts";
import { type ScriptInput, Shell } from "../sandbox/shell.ts";

/** These folders hold a project's packages, and never its data. */
export const PACKAGE_FOLDERS = ["node_modules", ".venv"];

/** Installs and dev servers generate these folders, whether or not a project's .gitignore lists them. */
export const GENERATED_FOLDERS = [
  ...PACKAGE_FOLDERS,
  ...["__pycache__", ".next", ".nuxt", ".output", ".svelte-kit", ".astro", ".angular", ".react-router"],
  ...[".turbo", ".parcel-cache", ".pnpm-store"],
];

// Our attributes override a project's, so files are stored byte for byte. A killed git leaves stale locks behind.
export const INITIALISE = `
  rm -f "$GIT_DIR"/*.lock "$GIT_DIR"/refs/heads/*.lock
  if [ ! -s "$GIT_DIR/info/exclude" ]; then
    git init --quiet --template=
    git symbolic-ref HEAD refs/heads/main
    mkdir -p "$GIT_DIR/info"
    echo '* -text -filter -ident -working-tree-encoding -export-ignore -export-subst' > "$GIT_DIR/info/attributes"
  fi
  printf '%s\\n' ${GENERATED_FOLDERS.join(" ")} '**/.yarn/install-state.gz' > "$GIT_DIR/info/exclude"`;

/** Leaves exactly the tree "$1" in the work tree, plus the generated folders. */
export const CHECK_OUT = `
  git read-tree --reset -u "$1"
  git clean -ffdxq ${GENERATED_FOLDERS.map((name) => `-e ${name}`).join(" ")}`;

/** Returns git settings as environment variables. */
export const gitConfig = (settings: Record<string, string>): Record<string, string> => ({
  GIT_CONFIG_GLOBAL: "/dev/null",
  GIT_CONFIG_NOSYSTEM: "1",
  GIT_CONFIG_COUNT: `${Object.keys(settings).length}`,
  ...Object.fromEntries(
    Object.entries(settings).flatMap(([key, value], index) => [
      [`GIT_CONFIG_KEY_${index}`, key],
      [`GIT_CONFIG_VALUE_${index}`, value],
    ]),
  ),
});

export const GIT_SETTINGS = {
  // Versions that were set aside or replaced by an import have no branch, so garbage collection would drop them.
  ...gitConfig({ "gc.auto": "0", "maintenance.auto": "false", "core.fsync": "none" }),
  GIT_AUTHOR_NAME: "reshape",
  GIT_AUTHOR_EMAIL: "reshape@reshape.local",
  GIT_COMMITTER_NAME: "reshape",
  GIT_COMMITTER_EMAIL: "reshape@reshape.local",
};

/** Runs shell scripts of git commands on one repository. The caller decides where they run. */
export class GitScripts {
  readonly bytes: (script: string, input?: ScriptInput) => Promise<Buffer>;

  constructor(bytes: GitScripts["bytes"]) {
    this.bytes = bytes;
  }

  async text(script: string, input?: ScriptInput): Promise<string> {
    return (await this.bytes(script, input)).toString();
  }

  async hash(script: string, input?: ScriptInput): Promise<string> {
    return (await this.text(script, input)).trim();
  }

  /** Splits the NUL-separated output of `-z`. */
  async list(script: string, input?: ScriptInput): Promise<string[]> {
    return (await this.text(script, input)).split("\0").slice(0, -1);
  }
}

type JobOptions = { values?: string[]; input?: string | Readable; mounts?: Mount[]; buffer?: boolean };

/** Runs git scripts in a sandbox, without the machine's git settings, so the host never follows a project's links. */
export class Git extends GitScripts {
  readonly isolation: Isolation;
  private readonly options: Omit<SpawnOptions, "command">;
  private readonly shell: Shell;

  constructor(isolation: Isolation, repository: Mount, workTree: Mount, visible: Mount[] = []) {
    const env = { ...GIT_SETTINGS, GIT_DIR: isolation.pathOf(repository), GIT_WORK_TREE: isolation.pathOf(workTree) };
    const options = { cwd: workTree, mounts: [repository, ...visible], env };
    const shell = new Shell(isolation, options);
    super((script, input) => shell.run(script, input));
    this.isolation = isolation;
    this.options = options;
    this.shell = shell;
  }

  /** Runs a script in its own sandbox, for when it streams or needs more mounts. */
  job(script: string, { values = [], mounts = [], ...streams }: JobOptions = {}) {
    const job = {
      ...this.options,
      command: shell(script, ...values),
      mounts: [...(this.options.mounts ?? []), ...mounts],
    };
    return runCommand(this.isolation, job, streams);
  }

  close() {
    return this.shell.close();
  }
}
