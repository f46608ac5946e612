import { once } from "node:events";
import { existsSync } from "node:fs";
import { mkdir, realpath } from "node:fs/promises";
import { join } from "node:path";
import { isLoopback } from "../worker/protocol/common/settings.ts";
import { Capacity } from "./app/capacity.ts";
import { prepareIndexes } from "./app/indexes.ts";
import { PackageStore } from "./app/packages/store.ts";
import { readOperatorNpm } from "./app/toolchains/node/registry-settings.ts";
import { findBrowser } from "./check/browser/find-browser.ts";
import { imageLibrary } from "./check/pictures/store-pictures.ts";
import { provideTemplateModules } from "./demo/template-modules.ts";
import { createHostServer } from "./http/server.ts";
import { log } from "./log.ts";
import { CODEX_UNCONFINED, probeMachine } from "./probe.ts";
import { Disk } from "./sandbox/disk.ts";
import { portOf } from "./sandbox/handover.ts";
import { Watchdog } from "./sandbox/watchdog/watchdog.ts";
import { sessionsFolder, templateModules } from "./session/folders.ts";
import { splitFolders } from "./session/migrate-folders.ts";
import { Registry } from "./session/registry.ts";
import { type HostSettings, StartupError } from "./settings.ts";

const MB = 1024 ** 2;
const SWEEP_INTERVAL_MS = 60 * 60_000;
const FOLDER_CHECK_MS = 1_000;

const emptyFolderOf = (hostFolder: string) => join(hostFolder, "empty");

/** Loading these holds the event loop for most of a second, which is harmless only before the first session. */
const loadCheckLibraries = () => Promise.all([import("playwright-core"), imageLibrary()]);

async function detectCapabilities({ SANDBOX }: HostSettings, hostFolder: string) {
  const machine = await probeMachine(SANDBOX, hostFolder);
  const emptyFolder = emptyFolderOf(hostFolder);
  await mkdir(emptyFolder, { recursive: true });
  const browserPath = await findBrowser({ isolation: machine.isolation, emptyFolder });
  if (browserPath) await loadCheckLibraries();
  return { machine, browserPath };
}

export async function startHost(settings: HostSettings) {
  await mkdir(sessionsFolder(join(settings.DATA_DIR, "host")), { recursive: true, mode: 0o700 });
  // Codex and Vite compare paths with their links resolved.
  const hostFolder = await realpath(join(settings.DATA_DIR, "host"));
  splitFolders(sessionsFolder(hostFolder));
  const provided = await provideTemplateModules(templateModules(hostFolder).host);

  const [{ machine, browserPath }, operatorNpm] = await Promise.all([
    detectCapabilities(settings, hostFolder),
    readOperatorNpm(),
  ]);
  const isLocal = isLoopback(settings.HOST_ADDRESS) && isLoopback(new URL(settings.PUBLIC_URL).hostname);
  if (!machine.isolation.isolated && !isLocal) {
    throw new StartupError(
      `Isolation is off because ${machine.whyNotIsolated}, so this host serves only its own computer: unset PUBLIC_URL and HOST_ADDRESS, or use Linux with bubblewrap.`,
    );
  }
  const warning = machine.isolation.isolated && !machine.codexConfinesCommands ? CODEX_UNCONFINED : undefined;
  // Its commands could then spend the turn's credential, which only someone on their own computer may risk.
  if (warning && !isLocal) throw new StartupError(warning);

  const disk = new Disk(hostFolder, settings.MIN_FREE_DISK_MB * MB);
  const watchdog = new Watchdog({
    memoryBytes: settings.SANDBOX_MEMORY_MB * MB,
    processes: settings.SANDBOX_PROCESSES,
    diskBytes: settings.SANDBOX_DISK_MB * MB,
    logBytesPerMinute: settings.SANDBOX_LOG_MB * MB,
  });
  const packages = new PackageStore(
    join(hostFolder, "packages"),
    settings.PACKAGES_DISK_MB * MB,
    machine.canLayer === true,
  );
  const shared = {
    provided,
    browserPath,
    disk,
    watchdog,
    operatorNpm,
    indexes: await prepareIndexes(settings, hostFolder, operatorNpm.caFile),
    packages,
    capacity: new Capacity(settings.MAX_LIVE_SESSIONS),
  };
  const registry = new Registry({ settings, hostFolder, machine, ...shared });
  await registry.ready.start();
  const capabilities = { isolated: machine.isolation.isolated, browser: Boolean(browserPath) };
  const server = createHostServer(registry, capabilities, settings.HOST_SECRET);
  await once(server.listen(settings.HOST_PORT ?? 0, settings.HOST_ADDRESS), "listening");

  const closed = new AbortController();
  const sweep = () => registry.sweep(closed.signal).catch((err) => log.error({ err }, "Could not sweep old folders"));
  const sweeper = setInterval(sweep, SWEEP_INTERVAL_MS);
  void sweep();

  const folderLost = Promise.withResolvers<void>();
  const folderWatch = setInterval(() => {
    if (!existsSync(emptyFolderOf(hostFolder))) folderLost.resolve();
    else registry.closeDeleted().catch((err) => log.error({ err }, "Could not close a session"));
  }, FOLDER_CHECK_MS);

  return {
    port: portOf(server),
    whyNotIsolated: machine.whyNotIsolated,
    warning,
    /** This resolves if the host's own folder is deleted, which only a new start rebuilds. */
    folderLost: folderLost.promise,
    async close() {
      clearInterval(sweeper);
      clearInterval(folderWatch);
      closed.abort();
      server.close();
      server.closeAllConnections();
      await registry.closeAll();
    },
  };
}
