import * as z from "zod";
import { VariableName } from "./asks.ts";
import { MAX_PROJECT_CHECKS, ProjectCheck } from "./project-checks.ts";
import { Recipe } from "./recipe.ts";

const MAX_COMMAND_CHARS = 2_000;
const MAX_ENV_CHARS = 64_000;
export const MAX_ALLOWED_HOSTS = 50;

/** Normalises a project folder as people type it: `./apps/web/`, `apps\web`. The project's root is "". */
const ProjectFolder = z
  .string()
  .max(500)
  .transform((path) =>
    path
      .trim()
      .normalize("NFC")
      .split(/[\\/]/)
      .filter((name) => name !== "" && name !== "."),
  )
  .refine((names) => !names.includes(".."), "root: The folder must be inside the project.")
  .transform((names) => names.join("/"));

export const Token = z
  .string()
  .trim()
  .max(2_000)
  .regex(/^[\x21-\x7e]*$/, "Paste the token alone, with no spaces or other text");

export const GitImportRequest = z.object({
  git_url: z.string().trim().min(1).max(2_000),
  branch: z.string().trim().max(250).nullish(),
  root: ProjectFolder.nullish(),
  token: Token.nullish().describe("For a private repository. Use `name:token` where the service needs a user name"),
});
export type GitImportRequest = z.input<typeof GitImportRequest>;

export const ImportOptions = z.object({
  file_name: z.string().max(500).optional().describe("The zip's name, after which the app is named"),
  as_base: z.stringbool().optional().describe("The zip is a newer copy of this session's app, and becomes its base"),
});

/** Parses a host name with an optional port. The user may paste a whole URL. */
export const HostName = z
  .string()
  .trim()
  .max(2_000)
  .transform((typed) => URL.parse(typed.includes("://") ? typed : `https://${typed}`)?.host ?? "")
  .pipe(z.string().regex(/^[\w.:[\]-]+$/, "Enter a host name such as api.company.com"));

/** Parses the host name that the app's server sees in requests. The user may paste a whole URL. */
const SeenHostName = z
  .string()
  .trim()
  .max(2_000)
  .transform((typed) => typed && (URL.parse(typed.includes("://") ? typed : `https://${typed}`)?.hostname ?? "?"))
  .pipe(z.string().regex(/^[\w.-]{0,253}$/, "Enter a host name such as acme.company.com"));

const Command = z.string().trim().max(MAX_COMMAND_CHARS);
const RegistryAddress = z
  .string()
  .trim()
  .max(2_000)
  .transform((typed) => (typed === "" || typed.includes("://") ? typed : `https://${typed}`))
  .refine(
    (address) => address === "" || /^https?:\/\/[^\s@"'$]+$/.test(URL.parse(address)?.href ?? ""),
    "registry_url: Enter the registry's address, such as https://npm.company.com, with the token in its own field.",
  )
  .transform((address) => address && new URL(address).href.replace(/\/*$/, "/"));

/** An omitted field stays as it is. Null resets a field to the detected value, as does "" for any but `root`. */
export const UpdateProjectSettings = z.object({
  root: ProjectFolder.nullish(),
  install_command: Command.nullish(),
  build_command: Command.nullish(),
  start_command: Command.nullish(),
  check_command: Command.nullish().describe("A lint or test command that must pass before an export to GitHub"),
  checks: z.array(ProjectCheck).max(MAX_PROJECT_CHECKS).nullish().describe("Run after each change. `[]` is none"),
  env: z.string().max(MAX_ENV_CHARS).nullish().describe("The text of a .env file. It replaces all variables"),
  more_env: z.string().max(MAX_ENV_CHARS).optional().describe("The same, but it leaves the other variables be"),
  variables: z
    .record(
      VariableName,
      z
        .string()
        .max(MAX_ENV_CHARS)
        .regex(/^[^\0]*$/, "It holds a null character")
        .nullable(),
    )
    .optional()
    .describe("Sets each of these, or with null removes it, and leaves the others be"),
  recipe: Recipe.nullish(),
  host_name: SeenHostName.nullish().describe("The host name that the app's server sees, in place of localhost"),
  registry_url: RegistryAddress.nullish(),
  registry_scope: z
    .string()
    .trim()
    .regex(/^(@?[\w.-]{1,200})?$/, "Enter one scope, such as @company")
    .transform((scope) => scope.replace(/^(?=[^@])/, "@"))
    .nullish()
    .describe("Use the registry for this scope's packages alone"),
  registry_token: Token.nullish(),
  allowed_hosts: z.array(HostName).max(MAX_ALLOWED_HOSTS).optional(),
  install_hosts: z
    .array(HostName)
    .max(MAX_ALLOWED_HOSTS)
    .optional()
    .describe("Installs and builds may reach these, and the running app may not"),
  may_save_outside: z
    .boolean()
    .optional()
    .describe(
      "Says that the outside systems are for testing, so Codex and the check may save, and the project's checks call out",
    ),
  run_without_isolation: z.boolean().optional().describe("Consent to run an imported project while isolation is off"),
});
export type UpdateProjectSettings = z.input<typeof UpdateProjectSettings>;

export const ImportSource = z.object({
  kind: z.enum(["git", "zip"]),
  url: z.string().optional(),
  branch: z.string().optional(),
});
export type ImportSource = z.infer<typeof ImportSource>;

/** A null setting means that the detected value is used. Secrets are never sent back. */
export const ProjectSettings = z
  .object({
    source: ImportSource.nullable().describe("Null for the starter and the demo"),
    root: z.string().nullable(),
    install_command: z.string().nullable(),
    build_command: z.string().nullable(),
    start_command: z.string().nullable(),
    check_command: z.string().nullable().default(null),
    checks: z.array(ProjectCheck).nullable().default(null),
    recipe: Recipe.nullable().default(null),
    host_name: z.string().nullable().default(null),
    env_names: z.array(z.string()),
    registry_url: z.string().nullable(),
    registry_scope: z.string().nullable(),
    has_registry_token: z.boolean(),
    allowed_hosts: z.array(z.string()),
    install_hosts: z.array(z.string()).default([]),
    may_save_outside: z.boolean().default(false),
    run_without_isolation: z.boolean(),
  })
  .meta({ id: "ProjectSettings" });
export type ProjectSettings = z.infer<typeof ProjectSettings>;

/** Returns the sentence that a download includes about the session's variables, if there are any. */
export const variablesLeftOut = (names: string[]) =>
  names.length > 0
    ? [`The variables' values are not included, so whoever runs it has to set ${names.join(", ")}.`]
    : [];
