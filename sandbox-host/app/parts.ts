import { dirname } from "node:path";
import { type PartState, SERVICE_TITLES, type ServiceName, type SetupStep } from "../../worker/protocol/api/recipe.ts";
import { ASSET_HOSTS, parseRule } from "../sandbox/egress/policy.ts";
import type { Part } from "../sandbox/inside/protocol.ts";
import { type Mount, quote } from "../sandbox/sandbox.ts";
import type { CommandContext, ProjectCommands } from "./commands.ts";
import type { Plan } from "./plan.ts";
import type { ProjectTree } from "./project-tree.ts";
import { mentions, namesOutside, namesOutsideDatabase, portsOf } from "./recipe/addresses.ts";
import type { Variables } from "./recipe/env-files.ts";
import { stagingPort } from "./recipe/staging-api.ts";
import { canProvide, isFetched, mountOf, NO_MICROMAMBA, prefixOf } from "./runtimes.ts";
import { findProgram, howToInstall, SERVICES } from "./services/index.ts";
import { SERVICES_FOLDER } from "./services/service.ts";

type Context = Pick<CommandContext, "host" | "settings">;

const NEEDS_SANDBOX = "runs only inside a sandbox, and isolation is off on this computer.";
const NOT_OURS = "Not run, because the app's database is not the preview's own.";

/** Returns the recipe's services that the owner has not pointed elsewhere, and why any of them cannot run here. */
export function servicesOf({ host, settings }: Context, { recipe, serviceRuntimes }: Plan) {
  const isHostsOwn = (service: ServiceName) =>
    portsOf(settings.env, service).some((port) => forwardedPorts(host).includes(port));
  const wanted = recipe.services.filter((service) => !namesOutside(settings.env, service) && !isHostsOwn(service));
  function whyNot(service: ServiceName) {
    const runtime = serviceRuntimes[service];
    if (!host.isolation.isolated) return `${SERVICE_TITLES[service]} ${NEEDS_SANDBOX}`;
    if (SERVICES[service].system) return !findProgram(service) && howToInstall(service);
    return runtime && !canProvide(host, runtime) && `${SERVICE_TITLES[service]} cannot be fetched. ${NO_MICROMAMBA}`;
  }
  return {
    provided: wanted.filter((service) => !whyNot(service)),
    missing: wanted.flatMap((name): PartState[] => {
      const detail = whyNot(name);
      return detail ? [{ name, status: "failed", detail }] : [];
    }),
  };
}

/** `programs` is the folder of a service's programs, which a sandbox sees with `mounts`. */
export type ProvidedService = { name: ServiceName; programs: string; mounts: Mount[] };

export function providedServices(context: Context, plan: Plan): ProvidedService[] {
  const { host } = context;
  return servicesOf(context, plan).provided.map((name) => {
    const runtime = plan.serviceRuntimes[name];
    return runtime && isFetched(host, runtime)
      ? { name, programs: `${prefixOf(host, runtime)}/bin`, mounts: [mountOf(host, runtime)] }
      : { name, programs: dirname(findProgram(name) ?? ""), mounts: [] };
  });
}

/** The operator may let servers on the host's own loopback appear in sandboxes, at the same ports. */
const forwardedPorts = ({ egressAllow }: Context["host"]) =>
  egressAllow
    .map(parseRule)
    .flatMap(({ hostname, port }) => (port && /^(localhost$|127\.|::1$)/.test(hostname) ? [port] : []));

type SeenIn = (folder: string) => Variables;

function namesOthersDatabase(context: Context, plan: Plan, variables: Variables[]): boolean {
  const { provided } = servicesOf(context, plan);
  const databases = plan.recipe.services.filter((service) => SERVICES[service].isDatabase);
  const lacksService = databases.some((service) => !provided.includes(service));
  // Without a sandbox, "localhost" is the user's own computer.
  const hasServer = variables.some(
    (all) =>
      Object.values(all).some((value) => /^(?!https?:|redis|smtp|sqlite|file:)[a-z+]+:\/\//.test(value)) ||
      Object.keys(all).some((name) => /(DB|DATABASE)_HOST/.test(name)),
  );
  const mayLeave =
    !context.host.isolation.isolated || (forwardedPorts(context.host).length > 0 && databases.length === 0);
  return lacksService || (mayLeave && hasServer) || variables.some(namesOutsideDatabase);
}

/** Tells whether migrations and seeds can reach only data that belongs to this preview. */
export function ownsDatabase(context: Context, plan: Plan, seenIn: SeenIn): boolean {
  const variables = plan.recipe.setup.map(({ folder }) => seenIn(folder));
  return !namesOthersDatabase(context, plan, variables);
}

/** Tells whether what the running app saves may leave its own copy of the data. */
export function reachesOutside(context: Context, plan: Plan, seenIn: SeenIn): boolean {
  const { host, settings } = context;
  const registry = settings.registry_url && parseRule(settings.registry_url).hostname;
  const isSystem = (rule: string) => {
    const { hostname } = parseRule(rule);
    return hostname !== registry && !ASSET_HOSTS.includes(hostname) && !settings.install_hosts.includes(hostname);
  };
  if (host.egressAllow.some(isSystem) || settings.allowed_hosts.some((name) => !ASSET_HOSTS.includes(name)))
    return true;
  if (host.isolation.isolated) return false;
  const variables = [plan.app.root, ...plan.recipe.processes.map(({ folder }) => folder)].map(seenIn);
  const usesRedis = plan.recipe.services.includes("redis") || variables.some((all) => mentions(all, "redis"));
  return usesRedis || namesOthersDatabase(context, plan, variables);
}

const placeOf = (commands: ProjectCommands, folder: string) => ({
  cwd: commands.pathOf(folder),
  env: commands.envFor(folder),
});

export function serviceParts(commands: ProjectCommands, tree: ProjectTree, plan: Plan): Part[] {
  const { HOME = "", PATH = "" } = commands.envFor("");
  return providedServices(commands.context, plan).map(({ name, programs }) => ({
    name,
    cwd: `${commands.cache}/${SERVICES_FOLDER}`,
    env: { HOME, PATH },
    ...SERVICES[name].start({ programs, tree, runScript: (script) => commands.script(script) }),
  }));
}

function stagingParts(commands: ProjectCommands, tree: ProjectTree, { recipe }: Plan): Part[] {
  if (!recipe.staging_api) return [];
  const command = `exec ${commands.script("staging-api.mjs")} ${stagingPort(tree)} ${quote(recipe.staging_api)}`;
  return [{ name: "staging", command, cwd: commands.cache, env: {}, until: "port" }];
}

/** A seed that fails halfway, for example on calling a payment service, often leaves enough to work with. */
export const stepParts = (commands: ProjectCommands, setup: SetupStep[], kind: "migrate" | "seed"): Part[] =>
  setup
    .filter((step) => step.kind === kind)
    .map(({ folder, command }, index) => ({
      name: index === 0 ? kind : `${kind}-${index + 1}`,
      command,
      ...placeOf(commands, folder),
      until: "exit",
      mayFail: true,
    }));

const HOSTED_DRIVER = /^(@neondatabase\/serverless|@vercel\/postgres|@planetscale\/database)$/;

/** These drivers speak a protocol of their service's own, which no database of ours does. */
function hostedDriverNotices({ settings }: Context, { manifests }: ProjectTree): PartState[] {
  const packages = [...manifests.values()].flatMap((manifest) => Object.keys(manifest?.dependencies ?? {}));
  const driver = packages.find((name) => HOSTED_DRIVER.test(name));
  if (!driver || packages.some((name) => /^(pg|postgres|mysql2)$/.test(name)) || namesOutsideDatabase(settings.env))
    return [];
  const detail = `The app uses ${driver}, which works only with that service's own databases. In the settings, enter the address of one that is for testing, and allow its host.`;
  return [{ name: "database", status: "failed", detail }];
}

/** Returns the parts that start before the page's process, in order, and the states of all parts. */
export function partsOf(
  commands: ProjectCommands,
  tree: ProjectTree,
  plan: Plan,
  due: { ownsData: boolean; migrate: boolean; seeds: SetupStep[] },
) {
  const services = serviceParts(commands, tree, plan);
  const migrations = stepParts(commands, plan.recipe.setup, "migrate");
  const seeds = stepParts(commands, due.seeds, "seed");
  const processes = plan.recipe.processes.map(
    ({ name, folder, command, listens }): Part => ({
      name,
      command,
      ...placeOf(commands, folder),
      until: listens ? "port" : "started",
      mayFail: !listens,
    }),
  );
  // Some back ends create their own tables as they start, so seeds come after them.
  const later = [...stagingParts(commands, tree, plan), ...processes, ...seeds];
  const skipped = due.ownsData ? [] : [...migrations, ...stepParts(commands, plan.recipe.setup, "seed")];
  const states = [
    ...servicesOf(commands.context, plan).missing,
    ...(plan.shortfall
      ? [{ name: "back end", status: "failed", detail: plan.shortfall, needs_set_up: true } as const]
      : []),
    ...hostedDriverNotices(commands.context, tree),
    ...skipped.map(({ name }): PartState => ({ name, status: "done", detail: NOT_OURS })),
    ...[...services, ...(due.migrate ? migrations : []), ...later].map(
      ({ name }): PartState => ({ name, status: "waiting" }),
    ),
  ];
  return { parts: [...services, ...later], states, migrations, lastSeed: seeds.at(-1)?.name };
}

/** Returns the parts that give one command empty databases of its own, migrated and seeded if they are ours. */
export function disposableDatabases(
  commands: ProjectCommands,
  tree: ProjectTree,
  plan: Plan,
  ownsData: boolean,
): Part[] {
  const setup = ownsData ? plan.recipe.setup : [];
  return [
    // Services run only in a sandbox, whose /tmp ends with it.
    ...serviceParts(commands, tree, plan).map((part) => ({ ...part, cwd: `/tmp/${SERVICES_FOLDER}` })),
    ...stepParts(commands, setup, "migrate"),
    ...stepParts(commands, setup, "seed"),
  ];
}
