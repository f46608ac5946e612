import { dependenciesOf } from "../../manifest.ts";
import type { Toolchain } from "../toolchain.ts";
import { appAt } from "./apps.ts";
import { checkIn } from "./checks.ts";
import { migrationToolOf, setupIn } from "./migrations.ts";
import { CONFIG_FILES, installFor, LOCK_FILES } from "./package-managers.ts";
import { runtimesFor } from "./version.ts";

/** These turn off prompts, telemetry, update checks, git hooks, and downloads of browsers that only tests need. */
const UNATTENDED = {
  NEXT_TELEMETRY_DISABLED: "1",
  NUXT_TELEMETRY_DISABLED: "1",
  ASTRO_TELEMETRY_DISABLED: "1",
  ASTRO_DISABLE_UPDATE_CHECK: "true",
  TURBO_TELEMETRY_DISABLED: "1",
  NG_CLI_ANALYTICS: "false",
  CHECKPOINT_DISABLE: "1",
  PRISMA_DISABLE_TELEMETRY: "1",
  SCARF_ANALYTICS: "false",
  NO_UPDATE_NOTIFIER: "1",
  NODE_NO_WARNINGS: "1",
  HUSKY: "0",
  CYPRESS_INSTALL_BINARY: "0",
  PUPPETEER_SKIP_DOWNLOAD: "1",
  PLAYWRIGHT_SKIP_BROWSER_DOWNLOAD: "1",
  SKIP_YARN_COREPACK_CHECK: "1",
  YARN_ENABLE_TELEMETRY: "0",
  YARN_ENABLE_IMMUTABLE_INSTALLS: "false",
  YARN_NODE_LINKER: "node-modules",
  npm_config_audit: "false",
  npm_config_fund: "false",
  npm_config_update_notifier: "false",
  pnpm_config_update_notifier: "false",
  npm_config_engine_strict: "false",
  // pnpm would otherwise install again before each script, since the lock file is put back as it was.
  pnpm_config_verify_deps_before_run: "false",
  // npm would otherwise stay silent for minutes about a registry that it cannot reach.
  npm_config_fetch_retries: "1",
  npm_config_fetch_retry_mintimeout: "1000",
};

export const node: Toolchain = {
  installInputs: ["package.json", "pnpm-workspace.yaml", "bun.lockb", ...LOCK_FILES, ...CONFIG_FILES],
  lockFiles: [...LOCK_FILES, "bun.lockb", "deno.lock"],
  folders: (tree) => [...tree.manifests.keys()],
  appAt,
  isUsed: (tree, folder) => tree.manifests.has(folder),
  dependenciesIn: (tree, folder) => Object.keys(dependenciesOf(tree.manifests.get(folder))),
  runtimesFor,
  installFor,
  setupIn,
  migrationToolOf,
  checkIn,
  environment: (folders) => ({
    programs: folders.map((folder) => `${folder}/node_modules/.bin`),
    variables: {
      ...UNATTENDED,
      // Create React App with a proxy would look for this computer's network address, and a sandbox has none.
      DANGEROUSLY_DISABLE_HOST_CHECK: "true",
      // Each native build tool would otherwise reserve 1 GiB, which counts against the sandbox's limit even unused.
      MIMALLOC_ARENA_RESERVE: "64MiB",
      // An idle server would otherwise hold on to the memory that its bundler has freed.
      MIMALLOC_PURGE_DELAY: "0",
    },
  }),
};
