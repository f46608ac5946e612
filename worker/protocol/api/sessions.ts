import * as z from "zod";
import { MAX_DESCRIPTION_CHARS, MAX_TITLE_CHARS } from "../common/limits.ts";
import { Guidance, UpdateGuidance } from "./guidance.ts";
import { MadeBy, Message } from "./messages.ts";
import { Person, Role } from "./team.ts";
import { Verdict, VersionCheck } from "./verdicts.ts";

export const DEFAULT_SESSION_TITLE = "New Chat Session";

export const NEW_CHANGE_TITLE = "New change";

export const Template = z.enum(["airbnb-clone", "react-starter"]);
export type Template = z.infer<typeof Template>;

const Title = z.string().trim().max(MAX_TITLE_CHARS);
const Description = z.string().trim().max(MAX_DESCRIPTION_CHARS);

export const CreateSessionRequest = z.object({
  title: Title.nullish(),
  description: Description.nullish(),
  app_id: z.string().max(100).nullish().describe("Makes it a new change of this app"),
});
export const UpdateSessionRequest = UpdateGuidance.extend({
  title: Title.min(1).optional(),
  description: Description.nullish(),
});

export const Session = z
  .object({
    id: z.string(),
    title: z.string(),
    description: z.string().nullable(),
    demo_id: z.string().nullable(),
    app_id: z.string().nullable().describe("Null for the starter and the demo"),
    role: Role.describe("Yours"),
    created_by: z.string().describe("A user's id"),
    created_at: z.iso.datetime(),
    updated_at: z.iso.datetime(),
  })
  .meta({ id: "Session" });
export type Session = z.infer<typeof Session>;

export const GuidedSession = Session.extend(Guidance.shape);
export type GuidedSession = z.infer<typeof GuidedSession>;

export const SessionWithMessages = GuidedSession.extend({
  messages: z.array(Message),
  your_id: z.string().optional().describe("Tells your messages from those of others"),
  open_scenarios: z.array(z.string()).optional().describe("The demo's prepared changes that are still to be had"),
}).meta({
  id: "SessionWithMessages",
});
export type SessionWithMessages = z.infer<typeof SessionWithMessages>;

export const Version = z
  .object({
    id: z.number(),
    title: z.string().describe("What was asked for"),
    subject: z.string().optional().describe("What it did, in a short line"),
    change: z
      .object({ id: z.number().describe("Its first version, which the others correct"), title: z.string() })
      .optional()
      .describe("The change that it is part of, while the app has that"),
    is_undone: z.boolean().optional().describe("Nothing of what it did is left in the app"),
    is_from_other_direction: z.boolean().optional().describe("It can be undone, but the app was never at it"),
    files: z.array(z.string()),
    made_by: MadeBy.nullable().describe("Null for the starting point"),
    set_aside: z.boolean().optional().describe("An attempt that broke the app. Later versions do not build on it"),
    switched_project: z.boolean().optional().describe("The version before it is of another project"),
    commit: z.string(),
    author: Person.optional(),
    verdict: Verdict.optional(),
    picture_id: z.string().optional().describe("Of the page where its change shows"),
    project_checks: VersionCheck.shape.project_checks,
    created_at: z.iso.datetime(),
  })
  .meta({ id: "Version" });
export type Version = z.infer<typeof Version>;

/** Returns false for a starting point or an import, which is a whole project and not a change to one. */
export const isChange = ({ made_by, switched_project }: Version) =>
  made_by !== null && made_by !== "import" && !switched_project;

/** Each of these actions on a version runs as a turn. */
export type VersionVerb = "restore" | "undo" | "check";

export const VersionAction = z.object({
  message: Message.describe("The request, as the chat shows it"),
  reply: Message.optional().describe("Absent while it is still queued or running"),
});

export const Success = z.object({ success: z.boolean() }).meta({ id: "Success" });

export const Demo = z.object({ id: z.string(), demo_id: z.string(), name: z.string(), description: z.string() });
export const DemoSessionRequest = z.object({ demo_id: z.string().max(100) });
export const DemoSession = z.object({ session_id: z.string() });
export const Scenario = z
  .object({ name: z.string(), title: z.string(), prompt: z.string(), description: z.string() })
  .meta({ id: "Scenario" });
export type Scenario = z.infer<typeof Scenario>;
export const QuickStart = z.object({
  title: z.string(),
  steps: z.array(z.object({ title: z.string(), description: z.string() })),
});
export const ApplyScenarioRequest = z.object({ scenario_name: z.string().max(100), session_id: z.string().optional() });
export const AppliedScenario = z.object({ success: z.boolean(), session_id: z.string(), message: Message });

/** Takes the versions oldest first, as the server lists them. */
export const currentOf = (versions: readonly Version[]) =>
  versions.findLast(({ set_aside, is_from_other_direction }) => !set_aside && !is_from_other_direction);
