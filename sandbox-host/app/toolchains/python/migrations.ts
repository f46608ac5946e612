import type { SetupStep } from "../../../../worker/protocol/api/recipe.ts";
import { quote } from "../../../sandbox/sandbox.ts";
import type { ProjectTree } from "../../project-tree.ts";
import type { MigrationTool, Steps } from "../toolchain.ts";
import { appIn } from "./apps.ts";
import { projectAround } from "./project.ts";

const SEED = /^(seed\w*|populate\w*|initial_data|load_(initial|demo|sample)_data)$/;
const CLI_COMMAND = /@(?:app\.cli|click)\.command\((?:(?:name=)?["']([\w-]+)["'])?.*\n(?: *@.*\n)* *def (\w+)/g;
const MAX_FIXTURES = 20;

function djangoSeed(paths: string[]): string | undefined {
  const command = paths
    .flatMap((path) => /management\/commands\/(\w+)\.py$/.exec(path)?.[1] ?? [])
    .find((name) => SEED.test(name));
  const fixtures = paths.filter((path) => /(^|\/)fixtures\/[^/]+\.(json|ya?ml)$/.test(path) && !/test/i.test(path));
  if (command) return `python manage.py ${command}`;
  return fixtures.length > 0
    ? `python manage.py loaddata ${fixtures.slice(0, MAX_FIXTURES).map(quote).join(" ")}`
    : undefined;
}

/** Click names a command after its function, with dashes, unless it is given a name. */
function flaskSeed({ codeTexts }: ProjectTree): string | undefined {
  return codeTexts
    .values()
    .flatMap((text) => text.matchAll(CLI_COMMAND))
    .map(([, given, own = ""]) => given ?? own.replaceAll("_", "-"))
    .find((name) => SEED.test(name.replaceAll("-", "_")));
}

export function setupIn(tree: ProjectTree, folder: string): Steps {
  const project = projectAround(tree, folder);
  const app = project && appIn(tree, project.folder);
  if (!project || (app?.root !== folder && project.folder !== folder)) return {};
  const paths = tree.within(folder);
  const script = paths.find((path) => SEED.test(/^(?:\w+\/)?(\w+)\.py$/.exec(path)?.[1] ?? ""));
  const command = app?.flaskApp && flaskSeed(tree);
  const seed =
    app?.root === folder &&
    (command ? `${app.flaskApp} flask ${command}` : script && `python -m ${script.slice(0, -3).replace("/", ".")}`);
  // Some projects leave their migrations out of git, and the last flag makes those apps' tables.
  if (app?.framework.id === "django" && app.root === folder)
    return { migrate: "python manage.py migrate --noinput --run-syncdb", seed: djangoSeed(paths) ?? seed };
  if (app?.flaskApp && project.packages.has("flask-migrate") && paths.includes("migrations/env.py"))
    return { migrate: `${app.flaskApp} flask db upgrade`, seed };
  return { migrate: paths.includes("alembic.ini") && "alembic upgrade head", seed };
}

export function migrationToolOf(_tree: ProjectTree, { command }: SetupStep): MigrationTool {
  const generator = command
    .replace(/(?<=manage\.py )migrate.*/, () => 'makemigrations --noinput --name "$1"')
    .replace(/(?<=flask.* db )upgrade.*/, () => 'migrate --message "$1"')
    .replace(/(?<=alembic.* )upgrade head.*/, () => 'revision --autogenerate --message "$1"');
  return generator === command ? {} : { generator };
}
