import * as z from "zod";

/** A setting left empty, as in a copied .env file, counts as unset. */
export const setting = <Schema extends z.ZodType>(schema: Schema) =>
  z.preprocess((value) => (typeof value === "string" ? value.trim() || undefined : value), schema);

const NEEDS_ADDRESS = "must be an address that starts with http:// or https://";
export const Address = z
  .url({ protocol: /^https?$/, error: NEEDS_ADDRESS })
  .transform((url) => url.replace(/\/+$/, ""));

const NEEDS_SECRET = "must be a random text of at least 32 characters";
export const Secret = z.string(NEEDS_SECRET).min(32, NEEDS_SECRET);

const NEEDS_COUNT = "must be a whole number, 0 or more";
export const Count = z.coerce.number(NEEDS_COUNT).int(NEEDS_COUNT).min(0, NEEDS_COUNT);

const NEEDS_PORT = "must be a number from 1 to 65535";
export const Port = z.coerce.number(NEEDS_PORT).int(NEEDS_PORT).min(1, NEEDS_PORT).max(65_535, NEEDS_PORT);

export const LogLevel = z.enum(["debug", "info", "warn", "error"], "must be debug, info, warn or error");

const NEEDS_DOMAINS = "must list domains, such as company.com, company.de";
const Domains = z
  .string()
  .transform((list) =>
    list
      .toLowerCase()
      .split(/[\s,;]+/)
      .filter(Boolean)
      .map((domain) => domain.replace(/^@/, "")),
  )
  .pipe(z.array(z.hostname(NEEDS_DOMAINS)).min(1, NEEDS_DOMAINS));

export const WorkerSettings = z
  .object({
    LOG_LEVEL: setting(LogLevel.optional()),
    PUBLIC_URL: setting(Address),
    PREVIEW_DOMAIN: setting(
      z.hostname("must be a domain name alone, such as previews.example").toLowerCase().default("localhost"),
    ),
    SANDBOX_HOST_URL: setting(Address),
    HOST_SECRET: setting(Secret),
    AUTH_SECRET: setting(Secret),
    CREDENTIAL_SECRET: setting(Secret),
    ADMIN_TOKEN: setting(z.string().optional()),
    MODEL_BASE_URL: setting(Address.default("https://api.openai.com/v1")),
    CODEX_MODEL: setting(z.string().optional()),
    DEMO_API_KEY: setting(z.string().optional()),
    DEMO_MODEL: setting(z.string().optional()),
    CHATGPT_ISSUER: setting(Address.default("https://auth.openai.com")),
    CHATGPT_CLIENT_ID: setting(z.string().optional()),
    CHATGPT_CLIENT_SECRET: setting(z.string().optional()),
    GITHUB_API_URL: setting(Address.default("https://api.github.com")),
    SIGN_UP: setting(
      z
        .string()
        .toLowerCase()
        .pipe(z.enum(["open", "invitation"], "must be open or invitation"))
        .default("open"),
    ),
    // An issuer must match to the letter, so a slash at its end stays.
    OIDC_ISSUER: setting(z.url({ protocol: /^https?$/, error: NEEDS_ADDRESS }).optional()),
    OIDC_CLIENT_ID: setting(z.string().optional()),
    OIDC_CLIENT_SECRET: setting(z.string().optional()),
    OIDC_DOMAINS: setting(Domains.optional()),
    OIDC_NAME: setting(z.string().default("your company account")),
    OIDC_ONLY: setting(z.stringbool("must be on or off").default(false)),
    /** Cloudflare can take an object back by 30 days. */
    KEEP_REPLACED_HOURS: setting(Count.default(31 * 24)),
    MESSAGE_LIMIT_GUEST: setting(Count.default(5)),
    MESSAGE_LIMIT_DEMO: setting(Count.default(20)),
    MESSAGE_LIMIT_FULL: setting(Count.default(0)),
    MESSAGE_LIMIT_DEMO_TOTAL: setting(Count.default(500)),
  })
  .superRefine((given, context) => {
    const usesOidc = given.OIDC_ISSUER ?? given.OIDC_CLIENT_ID ?? given.OIDC_DOMAINS ?? given.OIDC_ONLY;
    for (const name of ["OIDC_ISSUER", "OIDC_CLIENT_ID", "OIDC_CLIENT_SECRET"] as const)
      if (usesOidc && !given[name])
        context.addIssue({ code: "custom", path: [name], message: "is needed with the other OIDC settings" });
  });
export type WorkerSettings = z.infer<typeof WorkerSettings>;

export function describeBadSetting({ issues: [issue] }: z.ZodError): string {
  return `The setting ${issue?.path[0]?.toString()} ${issue?.message}.`;
}

export const isLoopback = (hostname: string) => ["localhost", "127.0.0.1", "[::1]"].includes(hostname);

const LogSettings = z.object({ LOG_LEVEL: setting(LogLevel.optional()), PUBLIC_URL: setting(Address) });

/** A deployment logs what happens, and a local install only what goes wrong. */
export function logLevelOf(env: unknown): z.infer<typeof LogLevel> {
  const given = LogSettings.safeParse(env).data;
  return given?.LOG_LEVEL ?? (!given || isLoopback(new URL(given.PUBLIC_URL).hostname) ? "warn" : "info");
}
