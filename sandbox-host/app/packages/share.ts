import { mkdir, rm } from "node:fs/promises";
import { join } from "node:path";
import { type Mount, runCommand, shell } from "../../sandbox/sandbox.ts";
import type { Files } from "../../source/files.ts";
import { GENERATED_FOLDERS, PACKAGE_FOLDERS } from "../../source/git.ts";
import { ProjectCommands } from "../commands.ts";
import { FIND_IN_HOME } from "../data/archive.ts";
import type { Installed, PackageStore } from "./store.ts";

const anyNamed = (names: string[]) => `\\( ${names.map((name) => `-name ${name}`).join(" -o ")} \\)`;
const SKIP_GENERATED = `${anyNamed(GENERATED_FOLDERS.filter((name) => !PACKAGE_FOLDERS.includes(name)))} -prune -o`;

// Reads the source's paths from stdin. Prints whether the install built project files, then the package folders.
const SORT_OUT = `mkdir layers empty; cd workspace
  find . ${SKIP_GENERATED} ${anyNamed(PACKAGE_FOLDERS)} -type d -prune -printf '%P\\n' > ../paths
  at=0; while read -r path; do mv "$path" "../layers/$at"; mkdir -p "../empty/$path"; at=$((at + 1)); done < ../paths
  xargs -0 rm -f -- 2> /dev/null || true
  find . ${SKIP_GENERATED} \\( -name .husky -o -name .yarn -o -name '*lock*' \\) -prune -o ! -type d -print | head -1 | wc -l
  cd ..; cat paths
  { find workspace ! -type d -print0; [ ! -d cache/tools ] || printf 'cache/tools\\0'; ${FIND_IN_HOME} -print0; } | tar -cf outputs.tar --null -T -
  rm -rf workspace cache paths`;

/** The base is the commit that a session's changes build on. It holds no session's edits. */
export type Base = { commit: string; files: Files; writeTo(folder: Mount): Promise<unknown> };

type Deps = { store: PackageStore; appId: string; commands: ProjectCommands; folder: string; base(): Promise<Base> };

/** Finds an app's install in the store, or creates it there. */
export class SharedInstalls {
  private readonly deps: Deps;

  constructor(deps: Deps) {
    this.deps = deps;
  }

  /** An install whose scripts built some of the project's own files is valid only for its commit. */
  async find(key: string): Promise<Installed | undefined> {
    const { store, appId, base } = this.deps;
    return store.hold(appId, key) ?? store.hold(appId, `${key}-${(await base()).commit}`);
  }

  /** Installs in a fresh copy of the base, which holds nothing that a session has written. */
  make(key: string, install: (commands: ProjectCommands) => Promise<void>, signal: AbortSignal) {
    const { store, appId, commands, folder } = this.deps;
    return store.inTurn(appId, key, signal, async () => {
      const made = await this.find(key);
      if (made) return made;
      const { commit, files, writeTo } = await this.deps.base();
      const { folders, host } = commands.context;
      const workspace = within(folder, folders.workspace);
      const cache = within(folder, folders.cache);
      try {
        await rm(folder, { recursive: true, force: true });
        for (const { host } of [workspace, cache]) await mkdir(host, { recursive: true });
        await writeTo(workspace);
        await install(
          new ProjectCommands({ ...commands.context, folders: { ...folders, workspace, cache }, overlays: () => [] }),
        );
        const job = { command: shell(SORT_OUT), cwd: { host: folder, inside: "/making", writable: true } };
        const { stdout } = await runCommand(host.isolation, job, { input: (await files.paths()).join("\0"), signal });
        const [built, ...paths] = Buffer.from(stdout ?? [])
          .toString()
          .split("\n")
          .slice(0, -1);
        await store.add(appId, built === "0" ? key : `${key}-${commit}`, folder, paths);
      } finally {
        await rm(folder, { recursive: true, force: true });
      }
      return this.find(key);
    });
  }
}

const within = (folder: string, mount: Mount): Mount => ({ ...mount, host: join(folder, mount.inside) });
