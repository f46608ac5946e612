import type { Disk } from "../sandbox/disk.ts";
import type { Isolation } from "../sandbox/sandbox.ts";
import type { Indexes } from "./indexes.ts";
import type { PackageStore } from "./packages/store.ts";
import type { OperatorNpm } from "./toolchains/node/registry-settings.ts";

/** All apps on a host share these. */
export type AppHost = {
  isolation: Isolation;
  disk: Disk;
  operatorNpm: OperatorNpm;
  indexes: Indexes;
  egressAllow: string[];
  packages: PackageStore;
  /** Maps each package that the templates get from our own installation to its version. */
  provided: Map<string, string | undefined>;
};
