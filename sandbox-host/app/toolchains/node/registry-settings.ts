import { existsSync } from "node:fs";
import { execa } from "execa";
import * as z from "zod";
import type { LaunchSettings } from "../../../../worker/protocol/host/launch.ts";
import { npmFolder } from "../../../sandbox/tools.ts";

const withSlash = (address: string) => address.replace(/\/*$/, "/");

export type OperatorNpm = { registry: string; scopes: Record<string, string>; caFile: string | undefined };

/** Reads the operator's registries and certificate authorities. npm leaves tokens out of this listing. */
export async function readOperatorNpm(): Promise<OperatorNpm> {
  const { stdout } = await execa(process.execPath, [`${npmFolder().host}/bin/npm-cli.js`, "config", "list", "--json"]);
  const config = z.looseObject({ registry: z.string(), cafile: z.string().nullish() }).parse(JSON.parse(stdout));
  const scopes = Object.entries(config).flatMap(([name, value]) =>
    /^@.+:registry$/.test(name) && typeof value === "string" ? [[name.replace(":registry", ""), withSlash(value)]] : [],
  );
  const caFile = [config.cafile, process.env.NODE_EXTRA_CA_CERTS].find((path) => path && existsSync(path)) ?? undefined;
  return { registry: withSlash(config.registry), scopes: Object.fromEntries(scopes), caFile };
}

export type Registries = { main: string; scopes: Record<string, string>; all: string[] };

/**
 * The owner's registry serves the scope that they named, or else the scopes that the project's own config assigns to
 * it. If there are neither, it serves everything.
 */
export function chooseRegistries(operator: OperatorNpm, settings: LaunchSettings, projectConfig: string): Registries {
  const { registry_url: own, registry_scope: scope } = settings;
  const isScopedByProject =
    own !== null && projectConfig.split("\n").some((line) => /^\s*"?@/.test(line) && line.includes(new URL(own).host));
  const main = own && !scope && !isScopedByProject ? own : operator.registry;
  const scopes = { ...operator.scopes, ...(own && scope && { [scope]: own }) };
  return { main, scopes, all: [main, ...Object.values(scopes), ...(own ? [own] : [])] };
}

/** Returns the same settings for npm, pnpm and both kinds of Yarn. The environment overrides a project's files. */
export function registryConfig({ main, scopes }: Registries, settings: LaunchSettings, proxyUrl: string) {
  const { registry_url: own, registry_token: token } = settings;
  const scoped = Object.entries(scopes);
  const isPrivate = own !== null && token !== undefined;
  const npmrc = [
    `registry=${main}`,
    ...scoped.map(([scope, address]) => `${scope}:registry=${address}`),
    ...(isPrivate ? [`${own.replace(/^https?:/, "")}:_authToken=${JSON.stringify(token)}`, "always-auth=true"] : []),
  ];
  const yarnrc = {
    npmScopes: Object.fromEntries(scoped.map(([scope, address]) => [scope.slice(1), { npmRegistryServer: address }])),
    npmRegistries: isPrivate ? { [own]: { npmAuthToken: token, npmAlwaysAuth: true } } : {},
    unsafeHttpWhitelist: ["*"],
    httpProxy: proxyUrl,
    httpsProxy: proxyUrl,
  };
  const env = {
    npm_config_registry: main,
    pnpm_config_registry: main,
    ...Object.fromEntries(scoped.map(([scope, address]) => [`npm_config_${scope}:registry`, address])),
    YARN_NPM_REGISTRY_SERVER: main,
    BUN_CONFIG_REGISTRY: main,
    // A project's own .npmrc most often takes its token from these variables.
    NPM_TOKEN: token ?? settings.env.NPM_TOKEN ?? "",
    NODE_AUTH_TOKEN: token ?? settings.env.NODE_AUTH_TOKEN ?? "",
  };
  const homeFiles = {
    ".npmrc": npmrc.join("\n"),
    ".yarnrc": `registry ${JSON.stringify(main)}`,
    ".yarnrc.yml": JSON.stringify(yarnrc),
  };
  return { env, homeFiles };
}
