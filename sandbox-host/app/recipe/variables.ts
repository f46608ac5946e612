import { createHmac } from "node:crypto";
import type { ServiceName } from "../../../worker/protocol/api/recipe.ts";
import type { LaunchSettings } from "../../../worker/protocol/host/launch.ts";
import { inFolder, type ProjectTree } from "../project-tree.ts";
import { addressesOf } from "./addresses.ts";
import { envFilesOf, type Variables } from "./env-files.ts";
import { expandVariables } from "./expand.ts";
import { stagingVariables } from "./staging-api.ts";

/** The app signs its own things with these, so nobody else has to know them. */
const OWN_SECRET =
  /^(?:(?:DJANGO|FLASK|JWT|SESSION|AUTH|NEXTAUTH|BETTER_AUTH|COOKIE|CSRF|APP|ENCRYPTION|HONEYPOT|PAYLOAD|HASH|(?:JWT_|AUTH_)?(?:ACCESS|REFRESH|JWT|RESET|VERIFY)(?:_TOKEN)?|TOKEN)_(?:SECRET(?:_KEY)?|KEY|SALT)|SECRET(?:_KEY(?:_BASE)?)?)$/;

export const isOwnSecret = (name: string) => OWN_SECRET.test(name);

/** Matches code that reads a variable, and has no value to fall back on. */
const READ_WITHOUT_FALLBACK =
  /process\.env\.([A-Z]\w+)\b(?!\s*(?:\|\||\?))|\b(?:environ\[|(?:environ\.get|getenv|env(?:\.str|\.db)?|config)\()["']([A-Z]\w+)["'][\])](?! or )/g;

type Sources = {
  tree: ProjectTree;
  settings: Pick<LaunchSettings, "env" | "secret_seed">;
  services: ServiceName[];
  stagingApi?: string | undefined;
};

/** A project with no example file tells only in its code which variables it needs. */
function namesInCode({ codeTexts }: ProjectTree, folder: string): Variables {
  const texts = [...codeTexts].flatMap(([path, text]) => (path.startsWith(folder) ? text : []));
  const names = texts.flatMap((text) => Array.from(text.matchAll(READ_WITHOUT_FALLBACK), ([, js, py]) => js ?? py));
  return Object.fromEntries(names.map((name) => [name, ""]));
}

/** A project with several settings modules may leave it to each developer to name theirs. */
function djangoSettings(tree: ProjectTree, folder: string): Variables {
  const manager = tree.codeTexts.get(inFolder(folder, "manage.py"));
  if (!manager || manager.includes("DJANGO_SETTINGS_MODULE")) return {};
  const path = tree.within(folder).find((each) => /^(\w+\/)*settings\/(dev|development|local)\.py$/.test(each));
  return path ? { DJANGO_SETTINGS_MODULE: path.slice(0, -3).replaceAll("/", ".") } : {};
}

/**
 * A folder's variables: the example's, then generated secrets, then the owner's, then the addresses of our services.
 * `empty` names those that the example leaves to be filled in.
 */
export function variablesFor({ tree, settings, services, stagingApi }: Sources, folder: string) {
  const { example, loaded } = envFilesOf(tree, folder);
  const asked = { ...namesInCode(tree, folder), ...djangoSettings(tree, folder), ...example };
  const secret = (name: string) =>
    createHmac("sha256", settings.secret_seed ?? "")
      .update(name)
      .digest("hex");
  const known = { ...asked, ...loaded, ...settings.env };
  // Where two databases answer to one name, the first gets it.
  const addresses: Variables = Object.assign(
    stagingApi ? stagingVariables(tree, stagingApi, known) : {},
    ...services.toReversed().map((service) => addressesOf(service, known)),
  );
  const defaults = Object.entries(expandVariables(asked, { ...loaded, ...settings.env, ...addresses }))
    // The process's own variables would win over the file that the app loads.
    .filter(([name]) => !loaded[name])
    .map(([name, value]) => [name, isOwnSecret(name) && settings.secret_seed ? secret(name) : value])
    .filter(([, value]) => value);
  // Resend's client refuses to start without a key, which the mailbox does not read.
  const placeholders = services.includes("mail") && !loaded.RESEND_API_KEY && { RESEND_API_KEY: "re_mailbox" };
  const given: Variables = { ...placeholders, ...Object.fromEntries(defaults), ...settings.env, ...addresses };
  const seen = { ...loaded, ...given };
  return { given, seen, empty: Object.keys(example).filter((name) => !seen[name] && !(name in addresses)) };
}
