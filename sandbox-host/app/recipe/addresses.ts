import { ServiceName } from "../../../worker/protocol/api/recipe.ts";
import { SERVICES } from "../services/index.ts";
import type { Naming } from "../services/service.ts";
import type { Variables } from "./env-files.ts";

const DATABASE_SCHEME = /^(postgres(ql)?|mysql|mariadb|mongodb|sqlserver|libsql|prisma)(\+\w+)?:\/\//;

/** In a sandbox, loopback and a compose file's names can only mean what runs there. */
const isElsewhere = (hostname: string) => /[.:]/.test(hostname) && !/^(127\.|0\.0\.0\.0|\[?::1)/.test(hostname);

function hostsIn(variables: Variables, { scheme, part }: Pick<Naming, "scheme" | "part">): string[] {
  return Object.entries(variables).flatMap(([name, value]) => {
    // An address that cannot be read might lead anywhere.
    if (scheme.test(value)) return URL.parse(value)?.hostname ?? "unknown.invalid";
    return /^(HOST|SERVER)$/.test(part.exec(name)?.[1] ?? "") ? value : [];
  });
}

export const mentions = (variables: Variables, service: ServiceName) =>
  Object.values(variables).some((value) => SERVICES[service].naming.scheme.test(value));

/** Mail is always caught, since a preview must write to nobody. */
export const namesOutside = (variables: Variables, service: ServiceName) =>
  service !== "mail" && hostsIn(variables, SERVICES[service].naming).some(isElsewhere);

/** The service's usual port, and those that these name for it. */
export function portsOf(variables: Variables, service: ServiceName): number[] {
  const { scheme, part } = SERVICES[service].naming;
  const named = Object.entries(variables).map(([name, value]) =>
    scheme.test(value) ? URL.parse(value)?.port : part.exec(name)?.[1] === "PORT" && value,
  );
  return [SERVICES[service].port, ...named.map(Number)];
}

/** Whether any of these leads to a database of whatever kind that is not in the sandbox. */
export const namesOutsideDatabase = (variables: Variables) =>
  ServiceName.options
    .filter((service) => SERVICES[service].isDatabase)
    .flatMap((service) => hostsIn(variables, { scheme: DATABASE_SCHEME, part: SERVICES[service].naming.part }))
    .some(isElsewhere);

const SPELLINGS_OF_NO: [RegExp, string][] = [
  [/^(True|False)$/, "False"],
  [/^(TRUE|FALSE)$/, "FALSE"],
  [/^[01]$/, "0"],
];

/** An app may take a switch only in the spelling that its example has. */
const spelledLike = (value: string, ours: string) =>
  (ours === "false" && SPELLINGS_OF_NO.find(([pattern]) => pattern.test(value))?.[1]) || ours;

/** Our service's address, under each name by which the app asks for it. */
export function addressesOf(service: ServiceName, known: Variables): Variables {
  const { scheme, usual, whole, part, address, parts } = SERVICES[service].naming;
  const unset = Object.fromEntries(usual.map((name) => [name, ""]));
  const filled = Object.entries({ ...unset, ...known }).flatMap(([name, value]) => {
    const own = scheme.exec(value);
    const isOther = !own && (/^(file:|[a-z+\d]+:\/\/)/.test(value) || (name === "DATABASE" && value !== ""));
    // The scheme tells SQLAlchemy which driver to use.
    const withDriver = address.replace("://", `${own?.groups?.driver ?? ""}://`);
    const ours = own || (whole.test(name) && !isOther) ? withDriver : parts[part.exec(name)?.[1] ?? ""];
    const isAnothers = !own && SERVICES[service].isDatabase && /REDIS/.test(name);
    const isMongos = !own && service !== "mongodb" && /MONGO/.test(name);
    // Tests and shadow databases empty theirs.
    return ours === undefined || /TEST|SHADOW|PROD/.test(name) || isAnothers || isMongos
      ? []
      : [[name, spelledLike(value, ours)]];
  });
  return Object.fromEntries(filled);
}
