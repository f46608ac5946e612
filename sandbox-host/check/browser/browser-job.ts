import { existsSync, realpathSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Isolation, Mount, SpawnOptions } from "../../sandbox/sandbox.ts";
import { NODE, SCRIPTS } from "../../sandbox/tools.ts";

/** What the launch scripts of Linux distributions read or run, beyond the system's program folders. */
const DISTRIBUTION_PATHS = ["/etc/chromium", "/etc/chromium.d", "/opt/google/chrome"];

/** Each of these starts a process for every window, which more than doubles the cost of loading a small page. */
export const COSTLY_FEATURES = [
  ["InitialWebUI", "PreloadTopChromeWebUI", "WebUIReloadButton", "SpareRendererForSitePerProcess"],
  ["WebUIOmniboxPopup", "WebUIOmniboxAimPopup", "WebUIOmniboxFullPopup"],
].join();

const FLAGS = [
  ["--headless", "--remote-debugging-pipe", "--no-startup-window", "--no-first-run", "--mute-audio"],
  ["--disable-gpu", "--disable-dev-shm-usage", "--hide-scrollbars", "--force-color-profile=srgb"],
  ["--font-render-hinting=none", "--disable-lcd-text"],
  ["--disable-extensions", "--disable-component-extensions-with-background-pages", "--disable-default-apps"],
  ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-breakpad"],
  ["--disable-field-trial-config", "--disable-back-forward-cache", "--password-store=basic", "--use-mock-keychain"],
  ["--disable-background-timer-throttling", "--disable-renderer-backgrounding", "--disable-hang-monitor"],
  [`--disable-features=HttpsUpgrades,MediaRouter,OptimizationHints,PaintHolding,Translate,${COSTLY_FEATURES}`],
  // Without a sandbox, these alone keep a page from the network. Loopback and WebRTC bypass a proxy unless told not to.
  ["--proxy-bypass-list=<-loopback>", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--disable-quic"],
  ["--webrtc-ip-handling-policy=disable_non_proxied_udp", "--force-webrtc-ip-handling-policy=disable_non_proxied_udp"],
  // On Linux, Chromium's own sandbox needs what root, containers and some distributions deny. Ours takes its place.
  process.platform === "linux" ? ["--no-sandbox"] : [],
].flat();

function installation(program: string): Mount[] {
  // A lone script or binary may lie in a home folder, of which nothing else may be seen.
  const folder = dirname(program);
  const own = existsSync(join(folder, "icudtl.dat")) ? folder : program;
  return [...DISTRIBUTION_PATHS.filter(existsSync), own].map((path) => ({ host: path, inside: path }));
}

/** Returns the browser's program as a sandbox sees it, and the mounts that it needs there. */
export function browserIn(isolation: Isolation, browserPath: string) {
  const program = isolation.isolated ? realpathSync(browserPath) : browserPath;
  return { program, mounts: installation(program) };
}

/** Only asks the browser for its version, in the same surroundings. */
export function versionJob(isolation: Isolation, browserPath: string, emptyFolder: string): SpawnOptions {
  const { job, command } = browserJob(isolation, browserPath, emptyFolder);
  return { ...job, command: [...command(0).slice(0, 1), "--version"] };
}

/** The job that starts a browser, and the command that it is sent once the gateway's port is known. */
export function browserJob(isolation: Isolation, browserPath: string, emptyFolder: string) {
  const { program, mounts } = browserIn(isolation, browserPath);
  const job: SpawnOptions = {
    command: [isolation.pathOf(NODE), `${isolation.pathOf(SCRIPTS)}/browser-start.mjs`],
    cwd: { host: emptyFolder, inside: "/browser" },
    mounts,
  };
  // In a sandbox the profile lies in memory, so the browser can write nothing of the host's.
  const profile = isolation.isolated ? "/tmp/profile" : emptyFolder;
  const command = (gatewayPort: number) => [
    program,
    ...FLAGS,
    `--user-data-dir=${profile}`,
    `--proxy-server=socks5://127.0.0.1:${gatewayPort}`,
  ];
  return { job, command };
}
