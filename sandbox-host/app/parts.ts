import { type PartState, SERVICE_TITLES, type ServiceName } from "../../worker/protocol/api/recipe.ts";
import { parseRule } from "../sandbox/egress/policy.ts";
import type { Part } from "../sandbox/inside/protocol.ts";
import type { CommandContext, ProjectCommands } from "./commands.ts";
import { findProgram, howToInstall, SERVICES_FOLDER, serviceCommand } from "./data/services.ts";
import type { Plan } from "./plan.ts";
import type { ProjectTree } from "./project-tree.ts";
import { namesOutside, namesOutsideDatabase, portsOf } from "./recipe/addresses.ts";
import type { Variables } from "./recipe/env-files.ts";

type Context = Pick<CommandContext, "host" | "settings">;

const NEEDS_SANDBOX = "runs only inside a sandbox, and isolation is off on this computer.";
const NOT_OURS = "Not run, because the app's database is not the preview's own.";

/** Returns the recipe's services that the owner has not pointed elsewhere, and why any of them cannot run here. */
export function servicesOf({ host, settings }: Context, { recipe }: Plan) {
  const isHostsOwn = (service: ServiceName) =>
    portsOf(settings.env, service).some((port) => forwardedPorts(host).includes(port));
  const wanted = recipe.services.filter((service) => !namesOutside(settings.env, service) && !isHostsOwn(service));
  const whyNot = (service: ServiceName) =>
    host.isolation.isolated
      ? !findProgram(service) && howToInstall(service)
      : `${SERVICE_TITLES[service]} ${NEEDS_SANDBOX}`;
  return {
    provided: wanted.filter((service) => !whyNot(service)),
    missing: wanted.flatMap((name): PartState[] => {
      const detail = whyNot(name);
      return detail ? [{ name, status: "failed", detail }] : [];
    }),
  };
}

/** The operator may let servers on the host's own loopback appear in sandboxes, at the same ports. */
const forwardedPorts = ({ egressAllow }: Context["host"]) =>
  egressAllow
    .map(parseRule)
    .flatMap(({ hostname, port }) => (port && /^(localhost$|127\.|::1$)/.test(hostname) ? [port] : []));

/** Tells whether migrations and seeds can reach only data that belongs to this preview. */
export function ownsDatabase(context: Context, plan: Plan, seenIn: (folder: string) => Variables): boolean {
  const { provided } = servicesOf(context, plan);
  const variables = plan.recipe.setup.map(({ folder }) => seenIn(folder));
  const lacksService = plan.recipe.services.includes("postgres") && !provided.includes("postgres");
  // Without a sandbox, "localhost" is the user's own computer.
  const hasServer = variables.some(
    (all) =>
      Object.values(all).some((value) => /^(?!https?:|redis|file:)[a-z+]+:\/\//.test(value)) ||
      Object.keys(all).some((name) => /(DB|DATABASE)_HOST/.test(name)),
  );
  const mayLeave =
    !context.host.isolation.isolated || (forwardedPorts(context.host).length > 0 && !provided.includes("postgres"));
  return !lacksService && !(mayLeave && hasServer) && !variables.some(namesOutsideDatabase);
}

type PendingSteps = { migrate: boolean; seed: boolean; isAdopted: boolean };

/** Returns the parts that start before the page's process, in order, and their states. Without `due`, no step runs. */
export function partsOf(commands: ProjectCommands, tree: ProjectTree, plan: Plan, due: PendingSteps | undefined) {
  const { provided, missing } = servicesOf(commands.context, plan);
  const inFolder = (folder: string) => ({ cwd: commands.pathOf(folder), env: commands.envFor(folder) });
  const services = provided.map((name): Part => {
    const { command, readyLine } = serviceCommand(name, findProgram(name) ?? "", tree);
    const { HOME = "", PATH = "" } = commands.envFor("");
    return {
      name,
      command,
      cwd: `${commands.cache}/${SERVICES_FOLDER}`,
      env: { HOME, PATH },
      until: { line: readyLine },
    };
  });
  const steps = (["migrate", "seed"] as const).flatMap((kind) =>
    plan.recipe.setup
      .filter((step) => step.kind === kind)
      .map(({ folder, command }, index) => {
        // A seed that fails halfway, for example on calling a payment service, often leaves enough to work with.
        const mayFail = kind === "seed" || due?.isAdopted === true;
        const part: Part = {
          name: index === 0 ? kind : `${kind}-${index + 1}`,
          command,
          ...inFolder(folder),
          until: "exit",
          mayFail,
        };
        return { kind, part };
      }),
  );
  const dueSteps = steps.filter(({ kind }) => due?.[kind]);
  const processes = plan.recipe.processes.map(
    ({ name, folder, command, listens }): Part => ({
      name,
      command,
      ...inFolder(folder),
      until: listens ? "port" : "started",
      mayFail: !listens,
    }),
  );
  const dueOf = (kind: string) => dueSteps.filter((step) => step.kind === kind).map(({ part }) => part);
  // Some back ends create their own tables as they start, so seeds come after them.
  const parts = [...services, ...dueOf("migrate"), ...processes, ...dueOf("seed")];
  const skipped = due
    ? []
    : steps.map(({ part }): PartState => ({ name: part.name, status: "done", detail: NOT_OURS }));
  const states = [...missing, ...skipped, ...parts.map(({ name }): PartState => ({ name, status: "waiting" }))];
  const lastOf = (kind: string) => dueOf(kind).at(-1)?.name;
  return { parts, states, lastMigration: lastOf("migrate"), lastSeed: lastOf("seed") };
}

/** Returns the parts that give one command empty databases of its own, migrated and seeded if they are ours. */
export function disposableDatabases(
  commands: ProjectCommands,
  tree: ProjectTree,
  plan: Plan,
  ownsData: boolean,
): Part[] {
  const due = ownsData ? { migrate: true, seed: true, isAdopted: true } : undefined;
  const { parts } = partsOf(commands, tree, { ...plan, recipe: { ...plan.recipe, processes: [] } }, due);
  // Services run only in a sandbox, whose /tmp ends with it.
  return parts.map((part) => (part.until === "exit" ? part : { ...part, cwd: `/tmp/${SERVICES_FOLDER}` }));
}
