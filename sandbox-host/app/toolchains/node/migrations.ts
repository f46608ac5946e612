import semver from "semver";
import type { SetupStep } from "../../../../worker/protocol/api/recipe.ts";
import { dependenciesOf } from "../../manifest.ts";
import type { ProjectTree } from "../../project-tree.ts";
import type { MigrationTool, Steps } from "../toolchain.ts";
import { forPreview } from "./start-command.ts";

const DATABASE_PACKAGE =
  /^(pg|postgres|mysql2?|mongoose|mongodb|sqlite3?|better-sqlite3|prisma|sequelize|knex|drizzle-orm|typeorm|kysely|@libsql\/client)$/;
const MIGRATE_SCRIPTS = ["db:migrate", "migrate", "migration:run", "migrations:run", "migrate:latest", "migrate:up"];
const SEED_SCRIPTS = ["db:seed", "seed", "db:seed:all", "seed:run"];
/** These need a person, a container or a hosted service. */
const NOT_FOR_HERE = /\b(docker|wrangler|supabase|vercel|studio)\b|prisma migrate dev/;

const PRISMA_PUSH = "prisma db push --accept-data-loss";
const DRIZZLE_PUSH = "drizzle-kit push --force";

const GENERATORS: Record<string, string> = {
  prisma: 'prisma migrate dev --create-only --name "$1"',
  knex: 'knex migrate:make "$1"',
  "node-pg-migrate": 'node-pg-migrate create "$1"',
  "sequelize-cli": 'sequelize-cli migration:generate --name "$1"',
};

const isPrisma8 = (tree: ProjectTree, folder: string) =>
  (semver.coerce(dependenciesOf(tree.manifests.get(folder)).prisma)?.major ?? 0) >= 8;

const usesDrizzle = (tree: ProjectTree, folder: string) =>
  "drizzle-kit" in dependenciesOf(tree.manifests.get(folder)) &&
  tree.within(folder).some((path) => path.startsWith("drizzle.config."));

export function setupIn(tree: ProjectTree, folder: string): Steps {
  const manifest = tree.manifests.get(folder);
  const packages = dependenciesOf(manifest);
  const scripts = manifest?.scripts ?? {};
  const has = (pattern: RegExp) => tree.within(folder).some((path) => pattern.test(path));
  const script = (names: string[]) => {
    const text = names.map((name) => scripts[name]).find((each) => each && !NOT_FOR_HERE.test(each));
    return text && forPreview(text);
  };
  const migrate = script(MIGRATE_SCRIPTS);
  const seed = script(SEED_SCRIPTS);

  // Prisma 8 has no command for seeds, and its own names for the rest.
  if (isPrisma8(tree, folder) && has(/^prisma\.config\./))
    return {
      generate: "prisma contract emit",
      migrate: has(/(^|\/)migrations\/./) ? "prisma db migrate" : "prisma db update",
      seed,
    };
  if (("prisma" in packages || "@prisma/client" in packages) && has(/^(src\/)?prisma\/.*\.prisma$/)) {
    return {
      generate: "prisma generate",
      migrate: has(/prisma\/migrations\/.*\.sql$/) ? "prisma migrate deploy" : PRISMA_PUSH,
      seed: seed ?? (manifest?.prisma?.seed || (has(/^prisma\.config\./) && has(/prisma\/seed\./) && "prisma db seed")),
    };
  }
  if (usesDrizzle(tree, folder))
    return {
      migrate: has(/\/(\d{4,}_[^/]*|migration)\.sql$/)
        ? (migrate ?? "drizzle-kit migrate")
        : // Before 0.21 the command names its database, and takes no such flag.
          (Object.values(scripts)
            .join(" ")
            .match(/drizzle-kit push:\w+/)?.[0] ?? DRIZZLE_PUSH),
      seed,
    };
  if ("sequelize-cli" in packages) {
    return {
      migrate: migrate ?? (has(/(^|\/)migrations\//) && "sequelize-cli db:migrate"),
      seed: seed ?? (has(/(^|\/)seeders\//) && "sequelize-cli db:seed:all"),
    };
  }
  if ("knex" in packages && has(/^knexfile\./))
    return { migrate: migrate ?? "knex migrate:latest", seed: seed ?? (has(/(^|\/)seeds\//) && "knex seed:run") };
  return migrate || Object.keys(packages).some((name) => DATABASE_PACKAGE.test(name)) ? { migrate, seed } : {};
}

export function migrationToolOf(tree: ProjectTree, { folder, command }: SetupStep): MigrationTool {
  if (/\bpush\b|db update/.test(command)) return {};
  if (isPrisma8(tree, folder)) return { generator: 'prisma contract emit && prisma migration plan --name "$1"' };
  if (usesDrizzle(tree, folder) && !/\bprisma\b/.test(command))
    return { schemaBuilder: DRIZZLE_PUSH, generator: 'drizzle-kit generate --name "$1"' };
  const packages = dependenciesOf(tree.manifests.get(folder));
  const tool = Object.keys(GENERATORS).find((name) => name in packages);
  // The flags say where the tool's settings and migrations are.
  const flags = command.match(/ (--(knexfile|cwd|env|config|migrations-(dir|path)|schema)|-m)[ =]\S+/g) ?? [];
  return {
    schemaBuilder: /\bprisma\b/.test(command) ? PRISMA_PUSH : undefined,
    generator: tool && `${GENERATORS[tool]}${flags.join("")}`,
  };
}
