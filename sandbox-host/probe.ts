import { existsSync } from "node:fs";
import { mkdir, readlink, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { prepareLayers } from "./app/packages/installed-packages.ts";
import { AppServer } from "./codex/app-server.ts";
import { log } from "./log.ts";
import { bubblewrap } from "./sandbox/bubblewrap.ts";
import { removeLayers } from "./sandbox/overlays.ts";
import { type Isolation, type Machine, noIsolation, runCommand, shell } from "./sandbox/sandbox.ts";
import { codexFolder } from "./sandbox/tools.ts";
import { prepareFolders, type SessionFolders, sessionFolders } from "./session/folders.ts";
import { type HostSettings, StartupError } from "./settings.ts";

export const CODEX_UNCONFINED =
  'Codex\'s own sandbox does not start inside ours, so its commands can reach its model access: allow nested user namespaces (on Ubuntu, see "AppArmor" in docs/operators/install.md).';

const bubblewrapCandidates = () =>
  ["/usr/bin/bwrap", "/usr/local/bin/bwrap", join(codexFolder().host, "codex-resources/bwrap")].filter(existsSync);

/** A Codex whose sandbox cannot start still reports its turns as completed, so only a written file proves it. */
async function proveCodexCanEdit(isolation: Isolation, folders: SessionFolders) {
  const codex = await AppServer.start({ isolation, codexConfinesCommands: true }, folders, () => {});
  const proof = join(folders.source.host, "proof");
  await rm(proof, { force: true });
  const output = await codex.execute(["touch", "proof"]).finally(() => codex.stop());
  if (!existsSync(proof)) throw new Error(`Codex could not write a file: ${output}`);
}

async function proveIsolation(isolation: Isolation, folders: SessionFolders) {
  const outside = join(folders.root, "outside");
  await writeFile(outside, "");
  const script = `git --version
    test ! -e "$1" || { echo "DATA_DIR is inside a system folder" >&2; exit 1; }
    test "$(readlink /proc/self/ns/net)" != "$2" || { echo "it shares the host's network" >&2; exit 1; }`;
  const command = shell(script, outside, await readlink("/proc/self/ns/net"));
  await runCommand(isolation, { command, cwd: folders.source });
}

/** bubblewrap before 0.11 cannot, nor can a file system that is itself an overlay, as a container's may be. */
async function canLayer(isolation: Isolation, { source, cache, layers }: SessionFolders) {
  await mkdir(join(source.host, "layered"), { recursive: true });
  await prepareLayers(layers, { paths: ["layered"] });
  const overlays = [{ path: "layered", under: [cache.host], over: join(layers, "0") }];
  return runCommand(isolation, { command: ["touch", "layered/proof"], cwd: { ...source, overlays } }).then(
    () => true,
    () => false,
  );
}

const canCodexConfine = (isolation: Isolation, folders: SessionFolders) =>
  proveCodexCanEdit(isolation, folders).then(
    () => true,
    (err) => {
      log.info({ err }, "Codex's own sandbox does not work here");
      return false;
    },
  );

const firstLine = (error: unknown) => {
  const stderr = error instanceof Error && "stderr" in error && error.stderr instanceof Uint8Array ? error.stderr : [];
  return `${Buffer.from(stderr).toString() || error}`.trim().split("\n")[0];
};

export async function probeMachine(
  mode: HostSettings["SANDBOX"],
  hostFolder: string,
  programs = bubblewrapCandidates(),
): Promise<Machine> {
  const folders = sessionFolders(hostFolder, "probe");
  await prepareFolders(folders);
  try {
    let whyNotIsolated = mode === "off" ? "SANDBOX=off is set" : "bubblewrap runs on Linux only";
    let oursAlone: Machine | undefined;
    const candidates = [];
    for (const program of mode === "off" ? [] : programs) {
      const isolation = await bubblewrap(program, hostFolder);
      candidates.push({ program, isolation, canLayer: await canLayer(isolation, folders) });
    }
    for (const { program, ...found } of candidates.sort((a, b) => Number(b.canLayer) - Number(a.canLayer))) {
      const { isolation } = found;
      try {
        await proveIsolation(isolation, folders);
        if (await canCodexConfine(isolation, folders)) return { ...found, codexConfinesCommands: true };
        oursAlone ??= { ...found, codexConfinesCommands: false };
      } catch (error) {
        log.info({ err: error, program }, "This bubblewrap does not work here");
        whyNotIsolated = `the sandbox does not work here (${firstLine(error)})`;
      }
    }
    if (oursAlone) return oursAlone;
    if (mode === "on")
      throw new StartupError(`SANDBOX=on is set, but ${whyNotIsolated}: use Linux with user namespaces allowed.`);

    const home = join(hostFolder, "home");
    await mkdir(home, { recursive: true });
    const isolation = noIsolation(home);
    const codexConfinesCommands = await canCodexConfine(isolation, folders);
    return { isolation, codexConfinesCommands, whyNotIsolated };
  } finally {
    await removeLayers(folders.layers);
    await rm(folders.root, { recursive: true, force: true });
  }
}
