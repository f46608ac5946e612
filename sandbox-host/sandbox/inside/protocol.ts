// These types describe what the host and the scripts in this folder send each other.
import type { BASIC_COOKIE } from "../../../worker/protocol/host/calls.ts";
import type { Amount } from "./databases/types.ts";

export type BasicCookie = typeof BASIC_COOKIE;

export type ViteFlags = { mode?: string; base?: string; config?: string };
export type Start = { kind: "files" } | { kind: "vite"; flags: ViteFlags } | { kind: "command"; command: string };

export type InstallOptions = { lockFiles: string[]; registry: string; reachableRegistries: string[] };

export type CommandRequest = {
  cwd: string;
  command: string;
  values?: string[];
  homeFiles?: Record<string, string>;
  install?: InstallOptions;
  /** These start first, and end with the command. Their output is shown only if one of them fails. */
  parts?: Part[];
  /** A background command gets only the processor time that nothing else wants. */
  isBackground?: boolean | undefined;
};

/** A part is a service, a set-up step or a process that is started before the one that serves the page. */
export type Part = {
  name: string;
  cwd: string;
  command: string;
  env: Record<string, string>;
  /** The next part starts once this has happened. */
  until: "exit" | "port" | "started" | { line: string };
  mayFail?: boolean;
  /** Connections to this port go to the socket, whose path is relative to `cwd`. */
  forward?: { port: number; socket: string };
  /** A browser may reach a service's ports only if this is set. */
  isReachable?: boolean;
};

/** Reports are lines of JSON on descriptor 4. */
export type ServeReport =
  | { type: "part"; name: string; status: "starting" | "running" | "done" | "failed" }
  | { type: "ports"; ports: number[] }
  | { type: "page"; port: number; entry: string; restartsItself?: boolean; isMissing?: boolean };

export type ServeRequest = {
  parts: Part[];
  /** The page's process is given this as PORT, unless a part has taken it. */
  port: number | undefined;
  cwd: string;
  start: Start;
  workspace: string;
  sharedModules: string;
  basePaths: string[];
  hostName: string | null;
  fallbackAfterMs: number;
  /** This is false for a Node that is too old to load our script. */
  canPreload: boolean;
  mailPort: number | undefined;
  /** With a network of its own, whatever listens there is the app's. */
  ownsNetwork: boolean;
  /** This is set for a twin that has no network of its own, and must keep off these. */
  previewPorts: number[] | undefined;
};

/** `findSqlite` is a shell command. `programs` is the folder of a server's tools. */
export type DatabasePlaces = {
  findSqlite: string;
  postgres: { sockets: string; port: number; user: string; programs: string } | undefined;
  mysql: { socket: string; programs: string } | undefined;
};

export type MigrateRequest = DatabasePlaces & {
  services: Part[];
  steps: Part[];
  /** The steps then run on empty databases, and the rows are copied into those. */
  rebuilds: boolean;
  /** These steps build what the databases should now be like. What a baseline lacks is never blamed afterwards. */
  reference: { steps: Part[]; namesOnly: boolean; isBaseline: boolean } | undefined;
  /** These are fingerprints of all the migration files, and of those that are new, unless it is going back. */
  files: string[];
  cause: string[];
  /** These are the migration files' names, without their folders and endings. */
  stems: string[];
  setAsideFile: string;
};

/** `failed` names a part. `missing` are facts about the schema that should hold, and do not. */
export type MigrateReport = {
  failed?: string;
  losses: Amount[];
  returned: Amount[];
  rewritten: Amount[];
  missing: string[];
  hasEffect: boolean;
};

/** Each path is relative to its `from`, and to the folder in which the script runs. `mount` only makes room for them. */
export type ProvidePackagesRequest = {
  sources: { from: string; path: string }[];
  packages: "link" | "copy" | "mount";
  isBackground: boolean;
};

/** The check asks a dev server its questions under this header, which no preview request can bring. */
export type CheckHeader = "x-reshape-check";
export type CheckQuestion = "ping" | "coverage" | "start-up" | "script" | "map";

/** This header marks a request that came through a review link. */
export type ReviewerHeader = "x-reshape-reviewer";

/** `builtSince` is in ms since 1970. Without it, the folder itself is the site. */
export type PackRequest = { root: string; builtSince: number | undefined; maxBytes: number; maxFiles: number };
