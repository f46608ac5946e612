import type { ServiceName } from "../../../worker/protocol/api/recipe.ts";
import type { Variables } from "./env-files.ts";

export const SERVICE_PORTS: Record<ServiceName, number> = { postgres: 5432, redis: 6379 };
export const OWN_DATABASE = { user: "postgres", name: "app" };

const HOST = "127.0.0.1";

/** How a service is named in an app's variables: as a whole address, or in parts. */
type Kind = { scheme: RegExp; usual: string; whole: RegExp; part: RegExp; address: string; parts: Variables };

const KINDS: Record<ServiceName, Kind> = {
  postgres: {
    scheme: /^postgres(ql)?:\/\//,
    usual: "DATABASE_URL",
    whole: /^(DATABASE|DB|POSTGRES|PG|DIRECT)\w*_(URL|URI|STRING)(_\w+)?$|^DIRECT_URL$/,
    part: /^(?:\w+_)?(?:DB|DATABASE|POSTGRES|PG)_?(HOST|PORT|USER|PASS|NAME|DATABASE|DB|SSL|DIALECT)(?:NAME|WORD)?$/,
    address: `postgres://${OWN_DATABASE.user}:postgres@${HOST}:${SERVICE_PORTS.postgres}/${OWN_DATABASE.name}`,
    parts: {
      HOST,
      PORT: `${SERVICE_PORTS.postgres}`,
      USER: OWN_DATABASE.user,
      PASS: "postgres",
      SSL: "false",
      DIALECT: "postgres",
      NAME: OWN_DATABASE.name,
      DATABASE: OWN_DATABASE.name,
      DB: OWN_DATABASE.name,
    },
  },
  redis: {
    scheme: /^rediss?:\/\//,
    usual: "REDIS_URL",
    whole: /^REDIS_(URL|URI)$/,
    part: /^(?:\w+_)?REDIS_(HOST|PORT|PASS)(?:WORD)?$/,
    address: `redis://${HOST}:${SERVICE_PORTS.redis}`,
    parts: { HOST, PORT: `${SERVICE_PORTS.redis}`, PASS: "" },
  },
};

const DATABASE_SCHEME = /^(postgres(ql)?|mysql|mariadb|mongodb(\+srv)?|sqlserver|libsql|prisma(\+postgres)?):\/\//;

/** In a sandbox, loopback and a compose file's names can only mean what runs there. */
const isElsewhere = (hostname: string) => /[.:]/.test(hostname) && !/^(127\.|0\.0\.0\.0|\[?::1)/.test(hostname);

function hostsIn(variables: Variables, { scheme, part }: Pick<Kind, "scheme" | "part">): string[] {
  return Object.entries(variables).flatMap(([name, value]) => {
    // An address that cannot be read might lead anywhere.
    if (scheme.test(value)) return URL.parse(value)?.hostname ?? "unknown.invalid";
    return part.exec(name)?.[1] === "HOST" ? value : [];
  });
}

export const mentions = (variables: Variables, service: ServiceName) =>
  Object.values(variables).some((value) => KINDS[service].scheme.test(value));

export const namesOutside = (variables: Variables, service: ServiceName) =>
  hostsIn(variables, KINDS[service]).some(isElsewhere);

/** The service's usual port, and those that these name for it. */
export function portsOf(variables: Variables, service: ServiceName): number[] {
  const { scheme, part } = KINDS[service];
  const named = Object.entries(variables).map(([name, value]) =>
    scheme.test(value) ? URL.parse(value)?.port : part.exec(name)?.[1] === "PORT" && value,
  );
  return [SERVICE_PORTS[service], ...named.map(Number)];
}

/** Whether any of these leads to a database of whatever kind that is not in the sandbox. */
export const namesOutsideDatabase = (variables: Variables) =>
  hostsIn(variables, { scheme: DATABASE_SCHEME, part: KINDS.postgres.part }).some(isElsewhere);

/** Our service's address, under each name by which the app asks for it. */
export function addressesOf(service: ServiceName, known: Variables): Variables {
  const { scheme, usual, whole, part, address, parts } = KINDS[service];
  const filled = Object.entries({ [usual]: "", ...known }).flatMap(([name, value]) => {
    const isOther = /^(file:|(?!postgres|redis)[a-z+]+:\/\/)/.test(value);
    const ours = scheme.test(value) || (whole.test(name) && !isOther) ? address : parts[part.exec(name)?.[1] ?? ""];
    // Tests and shadow databases empty theirs.
    return ours === undefined || /TEST|SHADOW|PROD/.test(name) || (service === "postgres" && name.includes("REDIS"))
      ? []
      : [[name, ours]];
  });
  return Object.fromEntries(filled);
}
