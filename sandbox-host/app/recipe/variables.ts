import { createHmac } from "node:crypto";
import type { ServiceName } from "../../../worker/protocol/api/recipe.ts";
import type { LaunchSettings } from "../../../worker/protocol/host/launch.ts";
import type { ProjectTree } from "../project-tree.ts";
import { addressesOf } from "./addresses.ts";
import { envFilesOf, type Variables } from "./env-files.ts";

/** The app signs its own things with these, so nobody else has to know them. */
const OWN_SECRET =
  /^(?:(?:JWT|SESSION|AUTH|NEXTAUTH|BETTER_AUTH|COOKIE|CSRF|APP|ENCRYPTION|HONEYPOT|PAYLOAD|HASH|(?:JWT_|AUTH_)?(?:ACCESS|REFRESH|JWT|RESET|VERIFY)(?:_TOKEN)?|TOKEN)_(?:SECRET(?:_KEY)?|KEY|SALT)|SECRET(?:_KEY(?:_BASE)?)?)$/;

export const isOwnSecret = (name: string) => OWN_SECRET.test(name);

type Sources = { tree: ProjectTree; settings: Pick<LaunchSettings, "env" | "secret_seed">; services: ServiceName[] };

/** A folder's variables: the example's, then generated secrets, then the owner's, then the addresses of our services. */
export function variablesFor(
  { tree, settings, services }: Sources,
  folder: string,
): { given: Variables; seen: Variables } {
  const { example, loaded } = envFilesOf(tree, folder);
  const secret = (name: string) =>
    createHmac("sha256", settings.secret_seed ?? "")
      .update(name)
      .digest("hex");
  const known = { ...example, ...loaded, ...settings.env };
  const addresses: Variables = Object.assign({}, ...services.map((service) => addressesOf(service, known)));
  const expand = (value: string) =>
    value.replace(/\$\{(\w+)\}/g, (all, name: string) => addresses[name] ?? known[name] ?? all);
  const defaults = Object.entries(example)
    // The process's own variables would win over the file that the app loads.
    .filter(([name]) => !loaded[name])
    .map(([name, value]) => [name, isOwnSecret(name) && settings.secret_seed ? secret(name) : expand(value)])
    .filter(([, value]) => value);
  const given: Variables = { ...Object.fromEntries(defaults), ...settings.env, ...addresses };
  return { given, seen: { ...loaded, ...given } };
}
