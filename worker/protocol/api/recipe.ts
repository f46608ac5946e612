import * as z from "zod";

export const MAX_PROCESSES = 6;
export const MAX_SETUP_STEPS = 10;

export const Folder = z
  .string()
  .trim()
  .max(500)
  .refine((path) => !path.split(/[\\/]/).includes(".."), "The folder must be inside the project.");
const Command = z.string().trim().min(1, "Enter a command").max(2_000);

export const ServiceName = z.enum(["postgres", "mysql", "mongodb", "redis", "mail"]);
export type ServiceName = z.infer<typeof ServiceName>;
export const SERVICE_TITLES: Record<ServiceName, string> = {
  postgres: "PostgreSQL",
  mysql: "MySQL",
  mongodb: "MongoDB",
  redis: "Redis",
  mail: "Mailbox",
};
/** The mailbox shows on this port of the app what the app has sent. */
export const MAILBOX_PORT = 8025;

const MAX_RUNTIMES = 8;
const Runtime = z
  .string()
  .trim()
  .regex(/^[a-z\d][\w.-]{0,39}(=\d[\w.]{0,19})?$/, "recipe: Name a runtime as go, or with its version as go=1.25");

const StagingAddress = z
  .string()
  .trim()
  .max(2_000)
  .transform((typed) => URL.parse(typed.includes("://") ? typed : `https://${typed}`))
  .transform((url) => (url && /^https?:$/.test(url.protocol) ? url.origin + url.pathname.replace(/\/+$/, "") : ""))
  .pipe(z.string().min(1, "recipe: Enter the API's address, such as https://staging.company.com"));

/** A process, such as a back end, runs beside the one that serves the page. */
export const Process = z.object({
  name: z
    .string()
    .trim()
    .regex(/^[\w.-]{1,40}$/, "A name has only letters, digits and dashes"),
  folder: Folder,
  command: Command,
  listens: z.boolean().default(true).describe("Whether the next process waits until this one has opened a port"),
});
export type Process = z.infer<typeof Process>;

export const SetupStep = z.object({
  kind: z.enum(["generate", "migrate", "seed"]).describe("Runs at every start, when the migrations change, or once"),
  folder: Folder,
  command: Command,
});
export type SetupStep = z.infer<typeof SetupStep>;

/** A recipe lists what a project needs besides the process that serves its page, in starting order. */
export const Recipe = z
  .object({
    runtimes: z
      .array(Runtime)
      .max(MAX_RUNTIMES)
      .optional()
      .describe("Packages of conda-forge, such as go=1.25, php or ruby. Node, Bun and Python are found by themselves"),
    staging_api: StagingAddress.optional().describe("This stands in for the app's back end. Its host must be allowed"),
    services: z.array(ServiceName).max(ServiceName.options.length),
    setup: z.array(SetupStep).max(MAX_SETUP_STEPS),
    processes: z.array(Process).max(MAX_PROCESSES),
  })
  .refine(
    ({ processes }) => new Set(processes.map(({ name }) => name)).size === processes.length,
    "recipe: Each process needs a name of its own.",
  )
  .meta({ id: "Recipe" });
export type Recipe = z.infer<typeof Recipe>;

export const PartState = z.object({
  name: z.string().describe("Its lines in the log begin with this, in square brackets"),
  status: z.enum(["waiting", "starting", "running", "done", "failed"]),
  detail: z.string().optional().describe("Why it is not there, and what to do"),
  needs_set_up: z.boolean().optional().describe("Another recipe is the remedy"),
});
export type PartState = z.infer<typeof PartState>;

/** Returns the log lines that one part of the recipe has printed. */
export const linesOfPart = (lines: string[], name: string) =>
  lines.flatMap((line) => (line.startsWith(`[${name}] `) ? [line.slice(name.length + 3)] : []));
