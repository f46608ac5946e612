import { mkdir, rm } from "node:fs/promises";
import type { Readable } from "node:stream";
import { MAX_FETCH_MS } from "../../worker/protocol/common/limits.ts";
import { type Mount, runCommand, shell } from "../sandbox/sandbox.ts";
import { GIT_SETTINGS, type Git } from "../source/git.ts";

/** These are the operator's rules for reaching a git remote. */
type Network = { gitAllow: string[]; caFile: string | undefined };

/** Stages a project for import or export, in a temporary bare repository. Only commits pass in and out of it. */
export class StagingRepo {
  readonly git: Git;
  readonly folder: Mount;
  readonly network: Network;

  constructor(git: Git, folder: Mount, network: Network) {
    this.git = git;
    this.folder = folder;
    this.network = network;
  }

  /** Creates the repository for the duration of `work`, whose signal also aborts when the transfer times out. */
  async use<Result>(stopped: AbortSignal, tooLate: () => Error, work: (signal: AbortSignal) => Promise<Result>) {
    const clear = () => rm(this.folder.host, { recursive: true, force: true });
    const deadline = AbortSignal.timeout(MAX_FETCH_MS);
    await clear();
    await mkdir(this.folder.host);
    try {
      // Searching media for deltas would take most of an import's time, and find none.
      await this.run("git init --quiet --bare --template= && git config pack.window 0");
      return await work(AbortSignal.any([stopped, deadline]));
    } catch (error) {
      throw deadline.aborted ? tooLate() : error;
    } finally {
      await clear();
    }
  }

  /** Runs a script in a sandbox that sees only this repository. */
  async run(script: string, input?: string | Readable): Promise<string> {
    const { isolation } = this.git;
    const env = { ...GIT_SETTINGS, GIT_DIR: isolation.pathOf(this.folder) };
    const { stdout } = await runCommand(isolation, { command: shell(script), cwd: this.folder, env }, { input });
    return Buffer.from(stdout ?? []).toString();
  }

  async addBranch(commit: string, branch: string) {
    const values = [this.git.isolation.pathOf(this.folder), `${commit}:refs/heads/${branch}`];
    await this.git.job('git push --quiet "$1" "$2"', { values, mounts: [this.folder] });
  }

  /** Fetches a branch into the session's history, and returns its commit. */
  async take(branch: string): Promise<string> {
    const values = [this.git.isolation.pathOf(this.folder), branch];
    const mounts = [{ ...this.folder, writable: false }];
    await this.git.job('git fetch --quiet --no-tags --no-recurse-submodules "$1" "$2"', { values, mounts });
    return this.git.hash("git rev-parse FETCH_HEAD");
  }
}
