import type { Part } from "../../sandbox/inside/protocol.ts";
import type { ProjectTree } from "../project-tree.ts";
import type { Variables } from "../recipe/env-files.ts";

/** The services' folder is inside the project's cache folder, and is kept as the app's data. */
export const SERVICES_FOLDER = "services";
export const SERVICE_HOST = "127.0.0.1";
export const OWN_DATABASE = "app";

/** An app's variables name a service by a `whole` address, or in parts, of which `part` captures the kind. */
export type Naming = {
  scheme: RegExp;
  usual: string[];
  whole: RegExp;
  part: RegExp;
  address: string;
  parts: Variables;
};

/** `programs` is the folder of the service's own, and `runScript` gives the command for one of ours. */
export type StartContext = { programs: string; tree: ProjectTree; runScript(name: string): string };

/**
 * A service keeps all that it holds in a folder of its own name. So the twin's copy of it, and each reset, is a copy of
 * that folder.
 */
export interface ServiceDefinition {
  port: number;
  isDatabase: boolean;
  /** A project needs it if it has such a package, a compose file has such an image, or its code has such words. */
  signs: { package: RegExp; image: RegExp; code?: RegExp };
  naming: Naming;
  /** It is the host's own program, at the last of these places. */
  system?: { places: string[]; debian: string };
  /** Returns the packages of conda-forge that bring it, if it needs any. `named` are the recipe's runtimes. */
  runtimeFor?(tree: ProjectTree, named: string[]): string | undefined;
  /** The command runs in the services' folder. */
  start(context: StartContext): Pick<Part, "command" | "until" | "forward" | "isReachable">;
}

export const sqlPart = (names: string) =>
  RegExp(
    `^(?:\\w+_)?(?:DB|DATABASE|SQL|${names})_?(HOST|SERVER|PORT|USER|PASS|NAME|DATABASE|DB|SSL|DIALECT)(?:NAME|WORD)?$`,
  );

export const sqlParts = (user: string, port: number, dialect: string): Variables => ({
  HOST: SERVICE_HOST,
  SERVER: SERVICE_HOST,
  PORT: `${port}`,
  USER: user,
  PASS: user,
  SSL: "false",
  DIALECT: dialect,
  NAME: OWN_DATABASE,
  DATABASE: OWN_DATABASE,
  DB: OWN_DATABASE,
});
