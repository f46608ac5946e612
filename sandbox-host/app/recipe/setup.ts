import { MAX_SETUP_STEPS, SetupStep } from "../../../worker/protocol/api/recipe.ts";
import { dependenciesOf } from "../manifest.ts";
import type { ProjectTree } from "../project-tree.ts";
import { forPreview } from "../start-command.ts";

type Steps = Partial<Record<SetupStep["kind"], string | undefined | false>>;

const DATABASE_PACKAGE =
  /^(pg|postgres|sqlite3?|better-sqlite3|prisma|sequelize|knex|drizzle-orm|typeorm|kysely|@libsql\/client)$/;
const MIGRATE_SCRIPTS = ["db:migrate", "migrate", "migration:run", "migrations:run", "migrate:latest", "migrate:up"];
const SEED_SCRIPTS = ["db:seed", "seed", "db:seed:all", "seed:run"];
/** These need a person, a container or a hosted service. */
const NOT_FOR_HERE = /\b(docker|wrangler|supabase|vercel|studio)\b|prisma migrate dev/;

const MIGRATION_FILE = /(^|\/)((migrations?|drizzle)\/|(db|database)\/schemas?[./]|schema\.sql$)|\.prisma$/;
export const isMigration = (path: string) => MIGRATION_FILE.test(path);

function stepsIn(tree: ProjectTree, folder: string): Steps {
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

  if (("prisma" in packages || "@prisma/client" in packages) && has(/^(src\/)?prisma\/.*\.prisma$/)) {
    return {
      generate: "prisma generate",
      migrate: has(/prisma\/migrations\/.*\.sql$/) ? "prisma migrate deploy" : "prisma db push --accept-data-loss",
      seed: seed ?? (manifest?.prisma?.seed || (has(/^prisma\.config\./) && has(/prisma\/seed\./) && "prisma db seed")),
    };
  }
  if ("drizzle-kit" in packages && has(/^drizzle\.config\./))
    return {
      migrate: has(/\/(\d{4,}_[^/]*|migration)\.sql$/)
        ? (migrate ?? "drizzle-kit migrate")
        : // Before 0.21 the command names its database, and takes no such flag.
          (Object.values(scripts)
            .join(" ")
            .match(/drizzle-kit push:\w+/)?.[0] ?? "drizzle-kit push --force"),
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

export function detectSetup(tree: ProjectTree, folders: string[]): SetupStep[] {
  const found = folders.map((folder) => ({ folder, steps: stepsIn(tree, folder) }));
  return SetupStep.shape.kind.options
    .flatMap((kind) => {
      const all = found.flatMap(({ folder, steps }) => (steps[kind] ? [{ kind, folder, command: steps[kind] }] : []));
      // The top folder's script usually only calls a package's, and seeding twice would double the rows.
      return all.length > 1 ? all.filter(({ folder }) => folder !== "") : all;
    })
    .slice(0, MAX_SETUP_STEPS);
}
