import * as z from "zod";
import { OutsideAddress } from "../page/outside-pages.ts";
import { PICKER_MESSAGES, type PickerCommand } from "../page/picker.ts";
import { type ChangeView, PagePath, Step } from "../page/views.ts";
import { DataAmount } from "./data-loss.ts";
import { ProjectCheck } from "./project-checks.ts";
import { PartState, Recipe } from "./recipe.ts";
import type { Role } from "./team.ts";

const AppChoice = z.object({ root: z.string(), name: z.string() });

/** A failure says what the user can do about a server's `error`. */
export const ServerFailure = z.object({
  kind: z.enum(["choose_app", "needs_consent", "no_project", "install", "start", "busy", "host"]),
  choices: z.array(AppChoice).optional().describe("For choose_app: save one's `root` in the project's settings"),
  fix_request: z.string().optional().describe("Where code is the likely cause: a message that asks Codex to fix it"),
  variables: z.array(z.string()).optional().describe("The names of those that the app has failed for want of"),
});
export type ServerFailure = z.infer<typeof ServerFailure>;

export const StartPhase = z.object({
  name: z.enum(["fetching", "installing", "building", "starting"]),
  started_at: z.iso.datetime(),
  deadline_at: z.iso.datetime(),
});
export type StartPhase = z.infer<typeof StartPhase>;

export const BlockedHost = z.object({
  host: z.string(),
  can_allow: z.boolean().describe("False on a private network, which only the operator can open (EGRESS_ALLOW)"),
  by_check: z.boolean().optional().describe("The page uses it, so only the check's browser was refused"),
  by_install: z.boolean().optional().describe("Only an install or a build was refused, so `install_hosts` is enough"),
});
export type BlockedHost = z.infer<typeof BlockedHost>;

export const ServerState = z.object({
  status: z.enum(["stopped", "starting", "running", "error"]),
  port: z.number().nullable().describe("The dev server's port inside its sandbox"),
  error: z.string().nullable(),
  failure: ServerFailure.optional(),
  phase: StartPhase.optional(),
  blocked_hosts: z.array(BlockedHost).optional().describe("Hosts that the app or its install was kept from calling"),
  parts: z.array(PartState).optional().describe("The recipe's services, set-up steps and further processes"),
  is_imported: z.boolean().optional(),
  has_back_end: z
    .boolean()
    .optional()
    .describe("It runs apart from the front end, so a staging API could take its place"),
  earlier_data_at: z.iso
    .datetime()
    .optional()
    .describe("The data was reset then, and `rewind` brings back what that replaced"),
  data_loss: z
    .array(DataAmount)
    .optional()
    .describe("This version's migrations would remove these, so they wait for `migrate`"),
  asleep: z.boolean().optional().describe("Stopped for being idle. Looking at the session wakes it"),
});
export type ServerState = z.infer<typeof ServerState>;

export const ServerStatus = ServerState.extend({
  session_id: z.string(),
  running: z.boolean(),
  server_info: z.object({ port: z.number() }).nullable(),
  import_error: z.string().optional().describe("Why the last import was refused. The session is as it was"),
  preview_url: z.string().describe("Your own origin for the preview. Whoever knows it can see the app"),
}).meta({ id: "ServerStatus" });
export type ServerStatus = z.infer<typeof ServerStatus>;

/** This part of the status is the same for every member. */
export type SharedStatus = Omit<ServerStatus, "preview_url">;

/** Hides `fix_request` from viewers, because it quotes the server's log, which is for editors. */
export function statusFor(role: Role, status: SharedStatus, preview_url: string): ServerStatus {
  const { failure } = status;
  return {
    ...status,
    preview_url,
    ...(role === "viewer" && failure && { failure: { ...failure, fix_request: undefined } }),
  };
}

export type ServerAction = "start" | "stop" | "restart";
export const ServerActionResult = ServerStatus.extend({ success: z.boolean() });
export const BulkServerResult = z.object({ success: z.boolean(), session_ids: z.array(z.string()) });
export const ServerLogs = z.object({ success: z.boolean(), logs: z.array(z.string()) });

export const FileChange = z.object({
  event_type: z.enum(["created", "modified", "deleted"]),
  file_path: z.string(),
  should_reload: z.boolean().describe("False when the dev server updates the page by itself"),
});
export type FileChange = z.infer<typeof FileChange>;

export const ProjectDetection = z
  .object({
    project_type: z.string().nullable(),
    confidence: z.number().min(0).max(1),
    configuration: z.object({ name: z.string(), port: z.number().nullable() }),
    file_structure: z.object({ all_files: z.array(z.string()) }),
    fallback_mode: z.boolean(),
    is_static: z.boolean().optional().describe("It builds to static files, so it can be published"),
  })
  .meta({ id: "ProjectDetection" });
export type ProjectDetection = z.infer<typeof ProjectDetection>;

export const ProjectAnalysis = ProjectDetection.extend({
  evidence: z.array(z.string()).describe("What the confidence rests on"),
  root: z.string().optional().describe("The app's folder"),
  apps: z.array(AppChoice).optional(),
  package_manager: z.string().nullish(),
  commands: z
    .object({ install: z.string().nullable(), build: z.string().nullable(), start: z.string().nullable() })
    .optional(),
  runtimes: z.array(z.string()).optional().describe("Those that the app runs on, besides reshape's own Node"),
  recipe: Recipe.optional().describe("As found in the project's files"),
  checks: z.array(ProjectCheck).optional().describe("Found among the scripts"),
  dependencies: z.array(z.string()),
  scripts: z.record(z.string(), z.string()),
}).meta({ id: "ProjectAnalysis" });
export type ProjectAnalysis = z.infer<typeof ProjectAnalysis>;

export const ProjectType = z.object({ id: z.string(), name: z.string(), port: z.number() });

export const Health = z
  .object({
    status: z.enum(["ok", "degraded"]),
    host: z.object({
      reachable: z.boolean(),
      isolated: z.boolean().nullable(),
      version: z.string().optional(),
      browser: z.boolean().optional().describe("Without one, checks are partial"),
      disk_full: z.boolean().optional().describe("Changes and imports are then refused"),
      load: z.number().optional().describe("The share of the host's places for live sessions that is taken, 0 to 1"),
    }),
  })
  .meta({ id: "Health" });
export type Health = z.infer<typeof Health>;

export const DataAction = z.enum(["reset", "rewind", "migrate"]);
export type DataAction = z.infer<typeof DataAction>;

/** This query parameter names the app's port that a preview request is for. The app never sees it. */
export const PORT_PARAMETER = "__reshape_port";

/** These are the names by which a developer's machine calls itself. */
export const LOCAL_NAME =
  /(?:[\w-]+\.)*(?:localhost|lvh\.me|localtest\.me)|host\.docker\.internal|127\.0\.0\.1|0\.0\.0\.0|\[::1?\]/;

export const START_PATH = "/__reshape/start";

export function viaTestUser({ origin, pathname, search, hash }: URL): string {
  return `${origin}${START_PATH}?${new URLSearchParams({ to: pathname + search })}${hash}`;
}

export const BRIDGE_PATH = "/__reshape/bridge.js";

/** The script injected into a preview posts these. The page is untrusted, and can forge any of them. */
export const BridgeMessage = z.discriminatedUnion("type", [
  z.object({
    type: z.literal("reshape:route"),
    path: PagePath,
    move: z.enum(["push", "replace", "traverse"]).optional(),
    /** This is the previous entry in the frame's own history. */
    previous: z.string().max(2_000).optional(),
  }),
  z.object({ type: z.literal("reshape:error"), message: z.string().max(2_000) }),
  /** The page has loaded and shows something. A blank page, a server error or a compile error is an error instead. */
  z.object({ type: z.literal("reshape:loaded") }),
  z.object({ type: z.literal("reshape:form_blocked") }),
  /** The page tried to open another site in the frame, which may show only the app. */
  z.object({ type: z.literal("reshape:leaving"), url: OutsideAddress }),
  /** The browser denies the frame storage or cookies, which is not the app's fault. */
  z.object({ type: z.literal("reshape:denied"), what: z.enum(["storage", "cookies"]) }),
  /** This acknowledges `reshape:share_view`. A page that has hung never sends it. */
  z.object({ type: z.literal("reshape:sharing") }),
  z.object({ type: z.literal("reshape:sign_in_sent") }),
  /** The user has taken a step. Its element is the `nth` control with that label, `within` the row with these words. */
  z.object({
    type: z.literal("reshape:step"),
    step: Step,
    nth: z.int().min(1).max(1_000).catch(1),
    within: z.string().max(200).optional(),
  }),
  z.object({ type: z.literal("reshape:password"), isAsked: z.boolean() }),
  /** Our own page says as whom the app opens. The name is null if the person signs in by themselves. */
  z.object({ type: z.literal("reshape:viewing_as"), name: z.string().max(100).nullable(), hasFailed: z.boolean() }),
  /** This answers `reshape:show`. */
  z.object({ type: z.literal("reshape:shown"), isWhole: z.boolean() }),
  ...PICKER_MESSAGES,
]);
export type BridgeMessage = z.infer<typeof BridgeMessage>;

/** The page around the frame posts these to the injected script. */
export type BridgeCommand =
  | PickerCommand
  | { type: "reshape:back" }
  | { type: "reshape:clear_storage" }
  | { type: "reshape:share_view"; id: string; recent: Step[] }
  | { type: "reshape:show"; view: ChangeView; holdsSaves: boolean };
