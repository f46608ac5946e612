import { type Isolation, type Mount, runJob, shell } from "../isolation/sandbox.ts";
import type { SessionFolders } from "../session/folders.ts";

type Options = { values?: string[]; input?: string; mounts?: Mount[]; buffer?: boolean };

const AUTHOR = { NAME: "reshape", EMAIL: "reshape@reshape.local" };

/** Runs shell scripts of git commands on one session, in a sandbox, with none of the machine's git settings. */
export class Git {
  readonly isolation: Isolation;
  readonly folders: SessionFolders;

  constructor(isolation: Isolation, folders: SessionFolders) {
    this.isolation = isolation;
    this.folders = folders;
  }

  run(script: string, { values = [], mounts = [], ...streams }: Options = {}) {
    const { workspace, history } = this.folders;
    const env = {
      GIT_DIR: this.isolation.pathOf(history),
      GIT_WORK_TREE: this.isolation.pathOf(workspace),
      GIT_CONFIG_GLOBAL: "/dev/null",
      GIT_CONFIG_NOSYSTEM: "1",
      GIT_AUTHOR_NAME: AUTHOR.NAME,
      GIT_AUTHOR_EMAIL: AUTHOR.EMAIL,
      GIT_COMMITTER_NAME: AUTHOR.NAME,
      GIT_COMMITTER_EMAIL: AUTHOR.EMAIL,
    };
    const job = { command: shell(script, ...values), cwd: workspace, mounts: [history, ...mounts], env };
    return runJob(this.isolation, job, streams);
  }

  async text(script: string, options?: Options): Promise<string> {
    return Buffer.from((await this.run(script, options)).stdout ?? []).toString();
  }

  async hash(script: string, options?: Options): Promise<string> {
    return (await this.text(script, options)).trim();
  }

  /** For output under `-z`. */
  async list(script: string, options?: Options): Promise<string[]> {
    return (await this.text(script, options)).split("\0").slice(0, -1);
  }
}
