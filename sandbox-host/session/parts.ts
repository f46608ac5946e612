import type { Logger } from "pino";
import type { HostEvent } from "../../worker/protocol/host.ts";
import type { Agent } from "../codex/agent.ts";
import type { DevServer } from "../dev-server/dev-server.ts";
import type { HostContext } from "../host-context.ts";
import type { Service } from "../isolation/sandbox.ts";
import type { Verifier } from "../turns/verifier.ts";
import type { Files } from "../workspace/files.ts";
import type { Git } from "../workspace/git.ts";
import type { History } from "../workspace/history.ts";
import type { BlobStore } from "./blob-store.ts";
import type { SessionFolders } from "./folders.ts";
import type { PreviewGate } from "./preview-gate.ts";
import type { WorkerApi } from "./worker-api.ts";

/** What a session's dev server, Codex and turns all work with. */
export type SessionParts = {
  host: HostContext;
  folders: SessionFolders;
  log: Logger;
  api: WorkerApi;
  blobs: BlobStore;
  git: Git;
  files: Files;
  history: History;
  gate: PreviewGate;
  /** Resolves when the workspace's files are in place. */
  whenOpen: Promise<void>;
  emit(event: HostEvent): void;
  /** Puts a process under the watchdog, which calls `onBreach` once. The caller stops the process. */
  guard(service: Service, onBreach: (sentence: string) => void): void;
};

export type TurnParts = SessionParts & { agent: Agent; devServer: DevServer; verifier: Verifier };
