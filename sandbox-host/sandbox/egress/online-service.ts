import type { BlockedHost } from "../../../worker/protocol/api/preview.ts";
import { portOf, receiveListeners } from "../handover.ts";
import { type Isolation, type Mount, Service } from "../sandbox.ts";
import { NODE, SCRIPTS } from "../tools.ts";
import { type EgressRules, parseRule } from "./policy.ts";
import { EgressProxy } from "./proxy.ts";

const LOOPBACK_NAMES = ["localhost", "127.0.0.1", "::1"];
/** Lower ports cannot be opened without privileges. */
const FIRST_OPEN_PORT = 1024;

export type OnlineJob = {
  script: "run.mjs" | "serve.mjs" | "migrate.mjs";
  cwd: Mount;
  mounts: Mount[];
  rules: EgressRules;
  onBlocked(blocked: BlockedHost): void;
  /** This file holds the operator's certificate authorities. */
  caFile: string | undefined;
  /** This is false for a job that serves nothing itself, so that "localhost" can mean the host's. */
  keepsOwnLoopback: boolean;
  descriptors?: (number | "pipe")[];
};

type BuildRequest = (proxyUrl: string) => { env: Record<string, string | undefined> };

/**
 * Runs a script of ours in a sandbox whose only way out is an egress proxy. The script waits for `begin`, which is how
 * secrets reach it without appearing on a command line.
 */
export class OnlineService extends Service {
  private readonly proxy: EgressProxy;
  private readonly forwardedPorts: number[];
  private readonly directNames: string[];

  constructor(
    isolation: Isolation,
    { script, cwd, mounts, rules, onBlocked, caFile, keepsOwnLoopback, descriptors = [] }: OnlineJob,
  ) {
    const onLoopback = rules.trusted.map(parseRule).filter(({ hostname }) => LOOPBACK_NAMES.includes(hostname));
    const ports = isolation.isolated && keepsOwnLoopback ? onLoopback.map(({ port = 0 }) => port) : [];
    const forwardedPorts = [...new Set(ports.filter((port) => port >= FIRST_OPEN_PORT))];
    const ca = caFile === undefined ? [] : [{ host: caFile, inside: "/etc/reshape-ca.pem" }];
    const command = [
      isolation.pathOf(NODE),
      `${isolation.pathOf(SCRIPTS)}/${script}`,
      ...[...forwardedPorts, 0].map(String),
    ];
    const env = Object.fromEntries(ca.map((file) => ["NODE_EXTRA_CA_CERTS", isolation.pathOf(file)]));
    super(isolation, { command, cwd, mounts: [...mounts, ...ca], env }, [
      "pipe",
      "pipe",
      "pipe",
      ...descriptors,
      "ipc",
    ]);

    this.forwardedPorts = forwardedPorts;
    // An operator who allows all of a loopback name means their own computer by it.
    const isOperators = (name: string) =>
      onLoopback.some(({ hostname, port }) => hostname === name && port === undefined);
    this.directNames = keepsOwnLoopback ? LOOPBACK_NAMES.filter((name) => !isOperators(name)) : [];
    this.proxy = new EgressProxy(rules, onBlocked);
  }

  /** Runs a job that ends by itself, and says whether it succeeded. */
  async runToEnd(buildRequest: BuildRequest, signal: AbortSignal): Promise<boolean> {
    const stop = () => void this.stop();
    signal.addEventListener("abort", stop);
    try {
      signal.throwIfAborted();
      await this.begin(buildRequest);
      await this.drained;
    } finally {
      signal.removeEventListener("abort", stop);
      await this.stop();
    }
    signal.throwIfAborted();
    return this.child.exitCode === 0;
  }

  /** Gives the proxy's address to `buildRequest`, and its result to the script. */
  async begin(buildRequest: BuildRequest) {
    const listeners = await receiveListeners(this, this.forwardedPorts.length + 1);
    let proxyUrl = "";
    for (const [index, listener] of listeners.entries()) {
      const port = this.forwardedPorts[index];
      if (port) this.proxy.forward(listener, port);
      else {
        this.proxy.serve(listener);
        proxyUrl = `http://127.0.0.1:${portOf(listener)}`;
      }
    }
    void this.ended.then(() => this.proxy.close());
    const { env, ...rest } = buildRequest(proxyUrl);
    const proxying = { HTTP_PROXY: proxyUrl, HTTPS_PROXY: proxyUrl, NO_PROXY: this.directNames.join(",") };
    const lowerCase = Object.fromEntries(Object.entries(proxying).map(([name, value]) => [name.toLowerCase(), value]));
    this.child.send({ ...rest, env: { ...env, ...proxying, ...lowerCase, NODE_USE_ENV_PROXY: "1" } }, () => {});
  }
}
