import { existsSync } from "node:fs";
import { mkdir, rm } from "node:fs/promises";
import { homedir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { OnlineService } from "../sandbox/egress/online-service.ts";
import { ruleFor } from "../sandbox/egress/policy.ts";
import type { LogTail } from "../sandbox/log-tail.ts";
import type { Mount } from "../sandbox/sandbox.ts";
import { NODE, npmFolder } from "../sandbox/tools.ts";
import type { AppHost } from "./app-host.ts";
import type { Installed } from "./packages/store.ts";

/** Runtimes lie in the package store as if they were one app's installs, so they share its budget. */
const SHELF = "runtimes";
/** conda-forge has these under other names. Its `go` would bring a C compiler. */
const CONDA_NAMES: Record<string, string> = { node: "nodejs", go: "go-nocgo", java: "openjdk" };

export const NO_MICROMAMBA =
  "micromamba is not installed on the machine that runs reshape. Put it on the PATH, as mamba.readthedocs.io tells under Installation.";

// "$1" is a program, and "$2" says where packages come from. A runtime holds its own path, so it is made where it stays.
const FROM_CONDA = `program=$1 channel=$2; shift 2
  "$program" create --yes --no-rc --root-prefix "$PWD/home" --prefix "$PWD/env" --override-channels --channel "$channel" "$@" > log 2>&1
  code=$?; [ $code = 0 ] || tail -8 log; rm -rf home log; exit $code`;
const FROM_NPM = `node "$1" install --global --prefix "$PWD/env" --registry "$2" --no-audit --no-fund --no-update-notifier "$3"
  code=$?; rm -rf home; exit $code`;

export const findMicromamba = () =>
  [...(process.env.PATH ?? "").split(delimiter), join(homedir(), ".local/bin")]
    .map((folder) => join(folder, "micromamba"))
    .find(existsSync);

/** Node came with OpenSSL 1 until 17, and the bundlers of its time need that one's hashes. */
const condaPackagesOf = (spec: string) => [
  spec.replace(/^[^=]+/, (name) => CONDA_NAMES[name] ?? name),
  ...(/^node=1[0-6]\b/.test(spec) ? ["openssl=1.1"] : []),
];

const keyOf = (runtime: string) => runtime.replace(/[^\w.]+/g, "-");
/** Bun's makers publish each release on npm. */
const isOnNpm = (runtime: string) => /^bun(=|$)/.test(runtime);

/** A runtime is one or more packages, such as "python=3.12". Sandboxes see it here, and cannot write to it. */
export const mountOf = ({ packages }: Pick<AppHost, "packages">, runtime: string): Mount => ({
  host: join(packages.folderOf(SHELF, keyOf(runtime)), "files"),
  inside: `/opt/runtimes/${keyOf(runtime)}`,
});

export const prefixOf = (host: Pick<AppHost, "packages" | "isolation">, runtime: string) =>
  `${host.isolation.pathOf(mountOf(host, runtime))}/env`;

export const isFetched = ({ packages }: Pick<AppHost, "packages">, runtime: string) =>
  packages.has(SHELF, keyOf(runtime));

export const canProvide = (host: Pick<AppHost, "packages">, runtime: string) =>
  isOnNpm(runtime) || findMicromamba() !== undefined || isFetched(host, runtime);

export const holdRuntime = ({ packages }: AppHost, runtime: string) => packages.hold(SHELF, keyOf(runtime));

type Context = { host: AppHost; logs: LogTail };

/** Fetches a runtime, once for all apps, in a sandbox that sees nothing of any. Returns undefined if that fails. */
export function fetchRuntime(context: Context, runtime: string, signal: AbortSignal): Promise<Installed | undefined> {
  const { host } = context;
  const key = keyOf(runtime);
  return host.packages.inTurn(SHELF, key, signal, async () => {
    if (isFetched(host, runtime)) return holdRuntime(host, runtime);
    const mount = { ...mountOf(host, runtime), writable: true };
    const folder = dirname(mount.host);
    await rm(folder, { recursive: true, force: true });
    await mkdir(mount.host, { recursive: true });
    try {
      if (await download(context, runtime, mount, signal)) await host.packages.add(SHELF, key, folder, []);
    } finally {
      if (!isFetched(host, runtime)) await rm(folder, { recursive: true, force: true });
    }
    return holdRuntime(host, runtime);
  });
}

function download({ host, logs }: Context, runtime: string, folder: Mount, signal: AbortSignal) {
  const { isolation, indexes, operatorNpm } = host;
  const { pathOf } = isolation;
  const source = isOnNpm(runtime)
    ? { command: FROM_NPM, tool: npmFolder(), file: "/bin/npm-cli.js", address: operatorNpm.registry }
    : {
        command: FROM_CONDA,
        tool: { host: findMicromamba() ?? "", inside: "/opt/reshape/micromamba" },
        file: "",
        address: indexes.conda,
      };
  const packages = isOnNpm(runtime) ? [runtime.replace("=", "@")] : runtime.split(" ").flatMap(condaPackagesOf);
  const service = new OnlineService(isolation, {
    script: "run.mjs",
    cwd: folder,
    mounts: [source.tool, indexes.certificates],
    rules: { trusted: [ruleFor(source.address), ...host.egressAllow], publicOnly: [] },
    onBlocked: (blocked) => logs.addOnce(`Blocked: ${blocked.host}`),
    caFile: operatorNpm.caFile,
    keepsOwnLoopback: false,
  });
  logs.follow(service.child.stdout);
  logs.follow(service.child.stderr);
  const cwd = pathOf(folder);
  const env = {
    HOME: `${cwd}/home`,
    PATH: `${dirname(pathOf(NODE))}:/usr/bin:/bin`,
    MAMBA_SSL_VERIFY: pathOf(indexes.certificates),
  };
  const values = [pathOf(source.tool) + source.file, source.address, ...packages];
  return service.runToEnd(() => ({ command: source.command, values, cwd, env }), signal);
}
