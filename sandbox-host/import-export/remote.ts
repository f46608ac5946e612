import { existsSync } from "node:fs";
import { text } from "node:stream/consumers";
import { MAX_PROJECT_BYTES } from "../../worker/protocol/common/limits.ts";
import { OnlineService } from "../sandbox/egress/online-service.ts";
import { proxyFor } from "../sandbox/egress/operator-proxy.ts";
import {
  checkDestination,
  destinationOf,
  type EgressRules,
  formatDestination,
  matchesRules,
  ruleFor,
} from "../sandbox/egress/policy.ts";
import { LogTail } from "../sandbox/log-tail.ts";
import { type Git, gitConfig } from "../source/git.ts";
import { refusal } from "./refusal.ts";
import type { StagingRepo } from "./staging-repo.ts";

const SYSTEM_CA_FILES = ["/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt", "/etc/ssl/cert.pem"];
const WITH_CA = '[ -z "$NODE_EXTRA_CA_CERTS" ] || export GIT_SSL_CAINFO="$NODE_EXTRA_CA_CERTS"';

/** Fetches the branch "$2" of the remote "$1" as `theirs`. */
export const FETCH_BRANCH = `ulimit -f ${MAX_PROJECT_BYTES / 512} && git fetch --quiet --no-tags -- "$1" "+refs/heads/$2:refs/heads/theirs"`;

/** Allows only this remote, and allows it on a private network only if the operator lists it. */
async function rulesFor(url: URL, gitAllow: string[]): Promise<EgressRules> {
  const destination = destinationOf(url);
  const own = [ruleFor(url.href)];
  const isListed = matchesRules(gitAllow, destination);
  const rules = isListed ? { trusted: own, publicOnly: [] } : { trusted: [], publicOnly: own };
  const decision = await checkDestination(rules, destination);
  if ("address" in decision || (decision.refusal === "unknown_name" && proxyFor(url))) return rules;
  throw refusal(
    decision.refusal === "unknown_name"
      ? `There is no server called ${url.hostname}. Check the address.`
      : `${formatDestination(destination)} is on a private network. The operator can allow it with GIT_ALLOW.`,
  );
}

/** Runs git in a sandbox of its own, which alone holds the token and sees nothing but the incoming repository. */
export async function openRemote(
  { git, folder, network }: Pick<StagingRepo, "folder" | "network"> & { git: Pick<Git, "isolation"> },
  url: string,
  token: string | undefined,
) {
  const address = new URL(url);
  const rules = await rulesFor(address, network.gitAllow);
  const caFile = network.caFile ?? SYSTEM_CA_FILES.find(existsSync);
  const job = { cwd: folder, mounts: [], rules, caFile, keepsOwnLoopback: false, onBlocked: () => {} };
  const cwd = git.isolation.pathOf(folder);
  const login = token && Buffer.from(token.includes(":") ? token : `x-access-token:${token}`).toString("base64");
  const env = {
    HOME: cwd,
    GIT_DIR: cwd,
    GIT_TERMINAL_PROMPT: "0",
    GIT_ALLOW_PROTOCOL: "http:https",
    ...gitConfig({
      // This keeps the download in one pack file, whose size can be limited.
      "fetch.unpackLimit": "1",
      "http.lowSpeedLimit": "1",
      "http.lowSpeedTime": "60",
      ...(login && { [`http.${address.origin}/.extraHeader`]: `Authorization: Basic ${login}` }),
    }),
  };
  return {
    async run(command: string, values: string[], signal: AbortSignal) {
      const service = new OnlineService(git.isolation, { ...job, script: "run.mjs" });
      const errors = new LogTail();
      errors.hide([token ?? ""]);
      errors.follow(service.child.stderr);
      const output = service.child.stdout ? text(service.child.stdout) : "";
      const succeeded = await service.runToEnd(() => ({ command: `${WITH_CA}; ${command}`, values, cwd, env }), signal);
      return { succeeded, output: await output, errors: errors.lines.join("\n") };
    },
  };
}
