import { execFileSync } from "node:child_process";
import { dirname } from "node:path";
import { quote } from "../../sandbox/sandbox.ts";
import { namesIn } from "./names.ts";
import { OWN_DATABASE, SERVICE_HOST, type ServiceDefinition, sqlPart, sqlParts } from "./service.ts";
import { findSystemProgram } from "./system-program.ts";

const PORT = 5432;
export const POSTGRES_USER = "postgres";
/** The socket is in this folder beside the services', so that our scripts reach it from their own sandbox. */
export const POSTGRES_SOCKETS = "sockets";
export const EXTENSIONS = ["pgvector", "postgis"];

const system = {
  places: ["/usr/bin/initdb", "/usr/local/bin/initdb", "/usr/lib/postgresql/*/bin/initdb"],
  debian: "postgresql",
};

const POSTGRES_SETTINGS = [
  `listen_addresses=${SERVICE_HOST}`,
  `port=${PORT}`,
  ...["shared_buffers=16MB", "dynamic_shared_memory_type=mmap", "max_wal_size=64MB", "min_wal_size=32MB"],
  ...["ssl_key_file=/tmp/postgres.key", "ssl_cert_file=/tmp/postgres.crt"],
  // This is safe because only the process is ever killed, and the operating system keeps what it has written.
  "fsync=off",
];

/** PostgreSQL gets a certificate, because an app that was written for a hosted database insists on TLS. */
const MAKE_CERTIFICATE = `printf '[req]\\ndistinguished_name=req\\n' | openssl req -config /dev/stdin -x509 -subj /CN=localhost -nodes -days 365 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -keyout /tmp/postgres.key -out /tmp/postgres.crt 2>/dev/null`;

let systemMajor: string | undefined;

/** An extension comes with a server of the host's own release, so that either opens the other's data. */
function withExtensions(extensions: string[]): string | undefined {
  const program = findSystemProgram({ system });
  if (extensions.length === 0 || !program) return undefined;
  systemMajor ??= /\d+/.exec(execFileSync(program, ["--version"], { encoding: "utf8" }))?.[0];
  return `postgresql=${systemMajor} ${extensions.join(" ")}`;
}

export const postgres: ServiceDefinition = {
  port: PORT,
  isDatabase: true,
  signs: {
    package: /^(pg|postgres|pg-promise|slonik|@prisma\/(adapter-pg|orm-postgres)|psycopg2?(-binary)?|asyncpg|pg8000)$/,
    image: /postgres|postgis|pgvector/,
    code: /provider *= *"postgres/,
  },
  naming: {
    scheme: /^postgres(ql)?(?<driver>\+\w+)?:\/\//,
    usual: ["DATABASE_URL"],
    whole: /^(SQLALCHEMY_)?(DATABASE|DB|POSTGRES|PG|DIRECT)\w*_(URL|URI|STRING)(_\w+)?$|^DIRECT_URL$/,
    part: sqlPart("POSTGRES|PG"),
    // SQLAlchemy takes only the long form of the scheme.
    address: `postgresql://${POSTGRES_USER}:${POSTGRES_USER}@${SERVICE_HOST}:${PORT}/${OWN_DATABASE}`,
    parts: sqlParts(POSTGRES_USER, PORT, "postgres"),
  },
  system,
  runtimeFor({ settingsTexts, setUpTexts, manifests, codeTexts }, named) {
    const packages = manifests.values().flatMap((manifest) => Object.keys(manifest?.dependencies ?? {}));
    const texts = [...named, ...packages, ...settingsTexts.values(), ...setUpTexts.values(), ...codeTexts.values()];
    return withExtensions(EXTENSIONS.filter((name) => texts.some((text) => text.includes(name))));
  },
  start({ programs, tree }) {
    const statements = [
      ...namesIn(tree, "users").map((role) => `CREATE ROLE "${role}" LOGIN SUPERUSER`),
      ...namesIn(tree, "databases").map((name) => `CREATE DATABASE "${name}"`),
    ];
    // The cluster is renamed only once complete. A stale postmaster.pid could name a live process in this sandbox.
    const command = `set -e; PATH=${quote(programs)}:$PATH
    if [ ! -d postgres ]; then
      rm -rf postgres.new
      initdb --no-sync --auth=trust --encoding=UTF8 --locale=C.UTF-8 --username=${POSTGRES_USER} postgres.new >/dev/null
      printf '%s\\n' ${statements.map(quote).join(" ")} | postgres --single -F -D postgres.new postgres >/dev/null
      mv postgres.new postgres
    fi
    sockets=$(dirname "$PWD")/${POSTGRES_SOCKETS}
    rm -rf postgres/postmaster.pid "$sockets"; mkdir "$sockets"
    ${MAKE_CERTIFICATE} && ssl=on || ssl=off
    exec postgres -D postgres -c ssl=$ssl -c "unix_socket_directories=$sockets,/tmp" ${POSTGRES_SETTINGS.map((setting) => `-c ${setting}`).join(" ")}`;
    return { command, until: { line: "database system is ready to accept connections" } };
  },
};

/**
 * Returns a script, to run in the services' folder, that prints PostgreSQL's last commit. Every start rewrites the
 * cluster's files, so only its log tells whether a row has changed. The reader fails where the log ends.
 */
export function lastCommitScript(): string {
  const program = findSystemProgram({ system });
  if (!program) return "false";
  return `[ -d postgres ] || exit 0; PATH=${quote(dirname(program))}:$PATH
    pg_waldump --version
    field() { pg_controldata postgres | sed -n "s/^Latest checkpoint's $1: *//p"; }
    redo=$(field 'REDO location')
    segment=$(printf '%s/%X' "\${redo%/*}" $((0x\${redo#*/} & 0xFF000000)))
    commit=$(pg_waldump --path=postgres/pg_wal --start="$segment" --rmgr=Transaction 2>/dev/null | grep COMMIT | tail -1)
    echo "\${commit:-$segment}"`;
}
