import { once } from "node:events";
import { mkdir, realpath } from "node:fs/promises";
import { join } from "node:path";
import * as z from "zod";
import { isLoopback } from "../worker/protocol/settings.ts";
import { createHostServer } from "./http/server.ts";
import { probeMachine } from "./isolation/probe.ts";
import { log } from "./log.ts";
import { sessionsFolder, templateModules } from "./session/folders.ts";
import { Registry } from "./session/registry.ts";
import { type HostSettings, StartupError } from "./settings.ts";
import { provideTemplateModules } from "./workspace/template-modules.ts";

const SWEEP_INTERVAL_MS = 60 * 60_000;

export async function startHost(settings: HostSettings) {
  await mkdir(sessionsFolder(join(settings.DATA_DIR, "host")), { recursive: true, mode: 0o700 });
  // Codex and Vite compare paths with their links resolved.
  const hostFolder = await realpath(join(settings.DATA_DIR, "host"));
  await provideTemplateModules(templateModules(hostFolder).host);

  const machine = await probeMachine(settings.SANDBOX, hostFolder);
  const isLocal = isLoopback(settings.HOST_ADDRESS) && isLoopback(new URL(settings.PUBLIC_URL).hostname);
  if (!machine.isolation.isolated && !isLocal) {
    throw new StartupError(
      `Isolation is off because ${machine.whyNotIsolated}, so this host serves only its own computer: unset PUBLIC_URL and HOST_ADDRESS, or use Linux with bubblewrap.`,
    );
  }

  const registry = new Registry({ hostFolder, publicUrl: settings.PUBLIC_URL, machine });
  const server = createHostServer(registry, machine, settings.HOST_SECRET);
  await once(server.listen(settings.HOST_PORT ?? 0, settings.HOST_ADDRESS), "listening");

  const closed = new AbortController();
  const sweep = () => registry.sweep(closed.signal).catch((err) => log.error({ err }, "Could not sweep old folders"));
  const sweeper = setInterval(sweep, SWEEP_INTERVAL_MS);
  void sweep();

  return {
    port: z.object({ port: z.number() }).parse(server.address()).port,
    whyNotIsolated: machine.whyNotIsolated,
    async close() {
      clearInterval(sweeper);
      closed.abort();
      server.close();
      server.closeAllConnections();
      await registry.closeAll();
    },
  };
}
