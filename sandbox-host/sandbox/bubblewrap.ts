import { existsSync, lstatSync, readlinkSync } from "node:fs";
import { mkdir, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { overlayFlags } from "./overlays.ts";
import { type Isolation, type Mount, QUIET_TOOLS } from "./sandbox.ts";
import { NODE, SCRIPTS } from "./tools.ts";

const GIB = 1024 ** 3;

const SANDBOX_ENV = {
  ...QUIET_TOOLS,
  HOME: "/tmp/home",
  PATH: `${dirname(NODE.inside)}:/usr/local/bin:/usr/bin:/bin`,
  // With no zone named, each Node and Chromium process searches all the zone files at its first date.
  TZ: "UTC",
};

/**
 * These limits apply to each process. The data limit counts memory that is only reserved, as Angular does by the
 * gigabyte; the watchdog counts real use.
 */
const LIMITS = [`--data=${8 * GIB}`, `--fsize=${GIB}`, "--nproc=1024", "--nofile=4096", "--core=0"];
const TMP_BYTES = GIB;

// Only programs and libraries are mounted, since containers often keep the application and its data in /usr too.
const PROGRAM_FOLDERS = ["bin", "sbin", "lib", "lib32", "lib64", "libexec", "share", "include"];
const SYSTEM_PATHS = [
  ...["/usr", "/usr/local", "/"].flatMap((prefix) => PROGRAM_FOLDERS.map((name) => join(prefix, name))),
  "/etc/alternatives",
  "/etc/ld.so.cache",
  "/etc/fonts",
  // MongoDB aborts if it cannot read this.
  "/sys/devices/system/cpu/possible",
];

const ETC_FILES = {
  // Vite exits when it cannot resolve the first name. Code that was written for a compose file uses the others.
  hosts: "127.0.0.1 localhost workspace db database postgres mysql mongo mongodb redis mailhog mailpit\n",
  passwd: "workspace:x:1000:1000::/tmp/home:/bin/bash\n",
  group: "workspace:x:1000:\n",
};

const FLAGS = [
  ["--unshare-all", "--unshare-user", "--die-with-parent", "--new-session", "--hostname", "workspace"],
  // Root would keep its capabilities without the drop, and Codex cannot edit as a root that has none.
  ["--cap-drop", "ALL", "--uid", "1000", "--gid", "1000"],
  ["--proc", "/proc", "--dev", "/dev", "--size", `${TMP_BYTES}`, "--tmpfs", "/tmp", "--dir", "/tmp/home"],
].flat();

const mountFlags = ({ host, inside, writable, overlays = [] }: Mount) => [
  ...[writable ? "--bind" : "--ro-bind", host, inside],
  ...overlays.flatMap((overlay) => overlayFlags(host, inside, overlay)),
];

const systemFlags = () =>
  SYSTEM_PATHS.filter(existsSync).flatMap((path) =>
    lstatSync(path).isSymbolicLink() ? ["--symlink", readlinkSync(path), path] : ["--ro-bind", path, path],
  );

export async function bubblewrap(program: string, hostFolder: string): Promise<Isolation> {
  const etc = join(hostFolder, "etc");
  await mkdir(etc, { recursive: true });
  const etcMounts: Mount[] = [];
  for (const [name, content] of Object.entries(ETC_FILES)) {
    await writeFile(join(etc, name), content);
    etcMounts.push({ host: join(etc, name), inside: `/etc/${name}` });
  }
  const common = [program, ...FLAGS, ...systemFlags(), ...[...etcMounts, NODE, SCRIPTS].flatMap(mountFlags)];

  return {
    isolated: true,
    pathOf: (mount) => mount.inside,
    prepare: ({ command, cwd, mounts = [], env }) => ({
      command: [
        ...common,
        ...[cwd, ...mounts].flatMap(mountFlags),
        // The root folder is in memory too, and has no size limit.
        ...["--remount-ro", "/", "--chdir", cwd.inside, "prlimit", ...LIMITS, "--"],
        ...command,
      ],
      cwd: "/",
      // Bubblewrap passes its own environment on, which keeps the variables off its command line.
      env: { ...SANDBOX_ENV, ...env },
    }),
  };
}
