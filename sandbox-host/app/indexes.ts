import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { rootCertificates } from "node:tls";
import { ruleFor } from "../sandbox/egress/policy.ts";
import type { Mount } from "../sandbox/sandbox.ts";
import { writeAtomically } from "../sandbox/write-atomically.ts";
import { type HostSettings, PUBLIC_INDEXES } from "../settings.ts";

/** These serve only published packages, and Prisma 6 and 7 cannot do without their engines from the last. */
const PUBLIC_HOSTS = [
  "files.pythonhosted.org",
  "sum.golang.org",
  "repo.maven.apache.org",
  "repo1.maven.org",
  "rubygems.org",
  "index.rubygems.org",
  "repo.packagist.org",
  "binaries.prisma.sh",
];

/** These are the package indexes besides npm's. `rules` admit an install to them. */
export type Indexes = { python: string; go: string; conda: string; rules: string[]; certificates: Mount };

type Settings = Partial<Pick<HostSettings, keyof typeof PUBLIC_INDEXES>>;

/** An install runs a project's code, which must not get the operator's password. */
const withoutPassword = (address: string) => address.replace(/\/\/[^/]*@/, "//");

export async function prepareIndexes(
  given: Settings,
  hostFolder: string,
  caFile: string | undefined,
): Promise<Indexes> {
  const addressOf = (name: keyof Settings) => withoutPassword(given[name] ?? PUBLIC_INDEXES[name]);
  const own = { python: addressOf("PIP_INDEX_URL"), go: addressOf("GOPROXY"), conda: addressOf("CONDA_CHANNEL") };
  const addresses = [
    own.python,
    own.go,
    PUBLIC_INDEXES.PIP_INDEX_URL,
    ...PUBLIC_HOSTS.map((name) => `https://${name}`),
  ];
  // Other tools than Node take a file in place of the usual authorities, and not beside them.
  const certificates = { host: join(hostFolder, "certificates.pem"), inside: "/etc/ssl/certs/ca-certificates.crt" };
  await writeAtomically(
    certificates.host,
    [...rootCertificates, caFile ? await readFile(caFile, "utf8") : ""].join("\n"),
  );
  return { ...own, rules: addresses.map(ruleFor), certificates };
}

/** Tells each language's tools where the indexes are, and keeps their downloads among the caches. */
export function indexVariables({ python, go }: Indexes, certificates: string, home: string): Record<string, string> {
  const readers = ["SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "PIP_CERT", "GIT_SSL_CAINFO"];
  return {
    ...Object.fromEntries(readers.map((name) => [name, certificates])),
    PIP_INDEX_URL: python,
    UV_DEFAULT_INDEX: python,
    GOPROXY: go,
    GOMODCACHE: `${home}/.cache/go-modules`,
    GOFLAGS: "-modcacherw -buildvcs=false",
    BUNDLE_PATH: `${home}/.cache/gems`,
  };
}
