import * as z from "zod";
import { ARCHIVE } from "../../sandbox/inside/lock-files.mjs";

const Entries = z.record(z.string(), z.record(z.string(), z.unknown()));
const NpmLock = z.record(z.string(), z.unknown());

/** These flags say how a package is needed. The rest of its entry depends only on its version. */
const ROLE_FLAGS = ["dev", "optional", "devOptional"];

type Options = {
  name: string;
  before: string;
  after: string;
  /** These are the URLs of the operator's registries, which mean nothing outside this host. */
  operatorRegistries: string[];
};

const formatOf = (lock: string) =>
  /lockfileVersion"?: *'?(\d+)|^__metadata:\s+version: (\d+)/m.exec(lock)?.slice(1).join("");
const scopeOf = (archive: string) => /^@[\w.-]+/.exec(archive)?.[0] ?? "";
const keyOf = (archive: string) => archive.replace(/%2f/i, "/");

/** A known package keeps its URL. A new one gets the registry of its neighbours, or else the public registry. */
function withOwnAddresses({ name, before, after, operatorRegistries }: Options): string {
  const earlier = new Map(
    Array.from(before.matchAll(ARCHIVE), ([address, archive = ""]) => [keyOf(archive), { address, archive }]),
  );
  const bases = new Map(
    earlier.values().map(({ address, archive }) => [scopeOf(archive), address.slice(0, -archive.length)]),
  );
  const usual =
    bases.get("") ?? (name === "yarn.lock" ? "https://registry.yarnpkg.com/" : "https://registry.npmjs.org/");
  const origins = operatorRegistries.map((address) => new URL(address).origin);
  const isOperators = (address: string) => origins.includes(URL.parse(address)?.origin ?? "");
  return after
    .replace(ARCHIVE, (address, archive: string) => {
      const own = earlier.get(keyOf(archive))?.address;
      return own ?? (isOperators(address) ? (bases.get(scopeOf(archive)) ?? usual) + archive : address);
    })
    .replace(/::__archiveUrl=([^"\s]+)/g, (all, address: string) =>
      isOperators(decodeURIComponent(address)) && !before.includes(all) ? "" : all,
    );
}

/** Keeps the original entries of unchanged packages, since each npm release writes different fields. */
function withOwnEntries(before: string, after: string): string {
  const old = NpmLock.parse(JSON.parse(before.trim()));
  const fresh = NpmLock.parse(JSON.parse(after.trim()));
  const oldEntries = Entries.safeParse(old.packages).data;
  const entries = Entries.safeParse(fresh.packages).data;
  const installed = Object.entries(oldEntries ?? {}).filter(
    ([path, { link }]) => path.includes("node_modules/") && !link,
  );
  const omitsAddresses = installed.length > 0 && installed.every(([, { resolved }]) => !/\.tgz$/.test(`${resolved}`));
  for (const [path, entry] of Object.entries(entries ?? {})) {
    const was = oldEntries?.[path];
    if (omitsAddresses && /\/-\/.*\.tgz$/.test(`${entry.resolved}`)) delete entry.resolved;
    // npm names a project that has no name after its folder, so the original name is restored.
    if (path === "" && was) entry.name = was.name;
    const isSame = was && path.includes("node_modules/") && was.version === entry.version && !entry.link;
    if (
      entries &&
      isSame &&
      ROLE_FLAGS.every((flag) => was[flag] === entry[flag]) &&
      (entry.peer || !was.peer || !isDirect(entries, path))
    )
      entries[path] = was;
  }
  const named = entries?.[""] && oldEntries?.[""] && { "": { name: undefined, ...entries[""] } };
  const lock = { ...fresh, name: old.name, packages: entries && { ...entries, ...named } };
  return JSON.stringify(lock, null, /^[ \t]+/m.exec(before)?.[0]) + (/\s*$/.exec(before.slice(-2))?.[0] ? "\n" : "");
}

const isDirect = (entries: z.infer<typeof Entries>, path: string) =>
  ["dependencies", "devDependencies"].some(
    (kind) => path.replace(/^node_modules\//, "") in Object(entries[""]?.[kind]),
  );

const patternsOf = (block: string) => /^(\S.*):\r?$/m.exec(block)?.[1]?.split(", ") ?? [];
const versionOf = (block: string) => /^ {2}version .*/m.exec(block)?.[0];

/** Regroups aliases: some Yarn 1 releases give an alias its own entry, while others list it with its package. */
function withOwnAliases(before: string, after: string): string {
  const gap = after.includes("\r\n") ? "\r\n\r\n" : "\n\n";
  let blocks = after.trimEnd().split(gap);
  for (const old of before.trimEnd().split(gap)) {
    const patterns = patternsOf(old);
    if (patterns.length < 2 || !patterns.some((pattern) => pattern.includes("@npm:"))) continue;
    const parts = blocks.filter(
      (block) => versionOf(block) === versionOf(old) && patternsOf(block).every((each) => patterns.includes(each)),
    );
    if (parts.flatMap(patternsOf).length === patterns.length)
      blocks = blocks.flatMap((block) => (block === parts[0] ? [old] : parts.includes(block) ? [] : [block]));
  }
  return blocks.join(gap) + after.slice(after.trimEnd().length);
}

/** Removes this host's traces from a lock file that was written here, or says why that is not possible. */
export default function tidyLock(order: Options): { text: string } | { whyNot: string } {
  const { name, before, after, operatorRegistries } = order;
  const formats = [formatOf(before), formatOf(after)];
  if (formats[0] !== formats[1]) return { whyNot: "its package manager would write it in another format" };
  const addressed = withOwnAddresses(order);
  const isYarnClassic = name === "yarn.lock" && !formats[0];
  const tidy = name.endsWith(".json") ? withOwnEntries : isYarnClassic ? withOwnAliases : undefined;
  const text = tidy?.(before, addressed) ?? addressed;
  const hosts = operatorRegistries
    .map((address) => new URL(address).host)
    .filter((host) => !/^(registry\.(npmjs\.org|yarnpkg\.com)|pypi\.org)$/.test(host));
  if (hosts.some((host) => text.includes(host) && !before.includes(host)))
    return { whyNot: "it would name this host's own registry" };
  return { text };
}
