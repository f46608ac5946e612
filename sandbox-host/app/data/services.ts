import { existsSync, globSync } from "node:fs";
import { dirname } from "node:path";
import { SERVICE_TITLES, type ServiceName } from "../../../worker/protocol/api/recipe.ts";
import { quote } from "../../sandbox/sandbox.ts";
import type { ProjectTree } from "../project-tree.ts";
import { OWN_DATABASE, SERVICE_PORTS } from "../recipe/addresses.ts";

/** The services' folder is inside the project's cache folder, and is kept as the app's data. */
export const SERVICES_FOLDER = "services";

/** PostgreSQL's socket is in this folder beside the services', so that our scripts reach it from their own sandbox. */
export const SOCKETS_FOLDER = "sockets";

/** These are only locations that a sandbox can see. The newest release comes last. */
const PROGRAMS: Record<ServiceName, { places: string[]; debian: string }> = {
  postgres: {
    places: ["/usr/bin/initdb", "/usr/local/bin/initdb", "/usr/lib/postgresql/*/bin/initdb"],
    debian: "postgresql",
  },
  redis: {
    places: ["/usr/bin/valkey-server", "/usr/local/bin/redis-server", "/usr/bin/redis-server"],
    debian: "redis-server",
  },
};

export const findProgram = (service: ServiceName) =>
  PROGRAMS[service].places.flatMap((place) => globSync(place).sort()).findLast(existsSync);

export const debianPackageOf = (service: ServiceName) => PROGRAMS[service].debian;

export const howToInstall = (service: ServiceName) =>
  `${SERVICE_TITLES[service]} is not installed on the machine that runs reshape. On Debian or Ubuntu, run: sudo apt-get install ${debianPackageOf(service)}`;

const POSTGRES_SETTINGS = [
  ...["listen_addresses=127.0.0.1", `port=${SERVICE_PORTS.postgres}`],
  ...["shared_buffers=16MB", "dynamic_shared_memory_type=mmap", "max_wal_size=64MB", "min_wal_size=32MB"],
  ...["ssl_key_file=/tmp/postgres.key", "ssl_cert_file=/tmp/postgres.crt"],
  // This is safe because only the process is ever killed, and the operating system keeps what it has written.
  "fsync=off",
];

/** PostgreSQL gets a certificate, because an app that was written for a hosted database insists on TLS. */
const MAKE_CERTIFICATE = `printf '[req]\\ndistinguished_name=req\\n' | openssl req -config /dev/stdin -x509 -subj /CN=localhost -nodes -days 365 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -keyout /tmp/postgres.key -out /tmp/postgres.crt 2>/dev/null`;

/** Finds the user or database names in an app's settings, so that those can be created too. */
function namesIn(tree: ProjectTree, pattern: RegExp): string[] {
  const found = [...tree.settingsTexts.values()].flatMap((text) =>
    Array.from(text.matchAll(pattern), ([, name]) => name ?? []),
  );
  return [...new Set(found.flat())].filter((name) => name !== "postgres").slice(0, 10);
}

function startPostgres(program: string, tree: ProjectTree): string {
  const roles = namesIn(tree, /(?:POSTGRES_USER|"username")["']?\s*[:=]\s*["']?([\w-]+)/g);
  const databases = new Set([
    OWN_DATABASE.name,
    ...namesIn(tree, /(?:POSTGRES_DB|"database")["']?\s*[:=]\s*["']?([\w-]+)/g),
  ]);
  const statements = [
    ...roles.map((role) => `CREATE ROLE "${role}" LOGIN SUPERUSER`),
    ...[...databases].map((name) => `CREATE DATABASE "${name}"`),
  ];
  // The cluster is renamed only once complete. A stale postmaster.pid could name a live process in this sandbox.
  return `set -e; PATH=${quote(dirname(program))}:$PATH
    if [ ! -d postgres ]; then
      rm -rf postgres.new
      initdb --no-sync --auth=trust --encoding=UTF8 --locale=C.UTF-8 --username=${OWN_DATABASE.user} postgres.new >/dev/null
      printf '%s\\n' ${statements.map(quote).join(" ")} | postgres --single -F -D postgres.new postgres >/dev/null
      mv postgres.new postgres
    fi
    sockets=$(dirname "$PWD")/${SOCKETS_FOLDER}
    rm -rf postgres/postmaster.pid "$sockets"; mkdir "$sockets"
    ${MAKE_CERTIFICATE} && ssl=on || ssl=off
    exec postgres -D postgres -c ssl=$ssl -c "unix_socket_directories=$sockets,/tmp" ${POSTGRES_SETTINGS.map((setting) => `-c ${setting}`).join(" ")}`;
}

const startRedis = (program: string) =>
  `mkdir -p redis && exec ${quote(program)} --bind 127.0.0.1 --port ${SERVICE_PORTS.redis} --dir redis --appendonly yes --save ''`;

/** Returns the command that starts a service in the services' folder, and the log line that means it is ready. */
export function serviceCommand(service: ServiceName, program: string, tree: ProjectTree) {
  return service === "postgres"
    ? { command: startPostgres(program, tree), readyLine: "database system is ready to accept connections" }
    : { command: startRedis(program), readyLine: "Ready to accept connections" };
}

/**
 * Returns a script, to run in the services' folder, that prints PostgreSQL's last commit. Every start rewrites the
 * cluster's files, so only its log tells whether a row has changed. The reader fails where the log ends.
 */
export function lastCommitScript(): string {
  const program = findProgram("postgres");
  if (!program) return "false";
  return `[ -d postgres ] || exit 0; PATH=${quote(dirname(program))}:$PATH
    pg_waldump --version
    field() { pg_controldata postgres | sed -n "s/^Latest checkpoint's $1: *//p"; }
    redo=$(field 'REDO location')
    segment=$(printf '%s/%X' "\${redo%/*}" $((0x\${redo#*/} & 0xFF000000)))
    commit=$(pg_waldump --path=postgres/pg_wal --start="$segment" --rmgr=Transaction 2>/dev/null | grep COMMIT | tail -1)
    echo "\${commit:-$segment}"`;
}
