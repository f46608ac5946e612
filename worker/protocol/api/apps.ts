import * as z from "zod";
import { MAX_TITLE_CHARS } from "../common/limits.ts";
import { ApiKeyRequest } from "./codex-auth.ts";
import { Guidance, UpdateGuidance } from "./guidance.ts";
import { ImportSource, ProjectSettings, UpdateProjectSettings } from "./projects.ts";
import { Session, Success } from "./sessions.ts";
import { Person, Role } from "./team.ts";

export const INVITATION_DAYS = 7;
export const MAX_OPEN_INVITATIONS = 50;
/** The limit covers the cookies and the page's storage together. */
export const MAX_TEST_SIGN_IN_BYTES = 1024 ** 2;

export const LOCAL_INVITATION =
  "This reshape answers on this computer only, so the link opens nowhere else. To work with others, deploy it: see docs/operators/deploy.md.";

export const MAX_TEST_USERS = 10;
export const DEFAULT_TEST_USER = "Test user";
export const SIGNED_OUT = "Signed out";

export const TestUserName = z
  .string()
  .normalize()
  .trim()
  .min(1, "Give the test user a name")
  .max(40)
  .refine((name) => name.toLowerCase() !== SIGNED_OUT.toLowerCase(), `name: “${SIGNED_OUT}” is taken.`);

export const TestUser = z
  .object({
    id: z.string(),
    name: z.string(),
    signs_in_afresh: z.boolean().describe("Its steps are kept. Otherwise everyone shares one saved sign-in"),
  })
  .meta({ id: "TestUser" });
export type TestUser = z.infer<typeof TestUser>;

export const isSameName = (one: string, other: string) => one.toLowerCase() === other.toLowerCase();

export const App = Guidance.extend({
  id: z.string(),
  name: z.string(),
  role: Role.describe("Yours"),
  source: ImportSource,
  base: z
    .object({ commit: z.string(), title: z.string() })
    .describe("What a new change starts from, unless the repository has a later commit"),
  api_key: z.string().nullable().describe("How the key ends that pays for members who have no credential"),
  monthly_token_cap: z.number().nullable().describe("What that key may spend in a month, in uncached tokens"),
  test_sign_in_at: z.iso.datetime().nullable().describe("When a test user was last saved"),
  test_users: z.array(TestUser).describe("A preview starts as the first"),
  local_only: z.boolean().describe("A local install answers on its own computer only"),
  created_at: z.iso.datetime(),
}).meta({ id: "App" });
export type App = z.infer<typeof App>;

export const AppWithSettings = App.extend({ settings: ProjectSettings.optional().describe("Not for viewers") });

export const UpdateApp = z.object({
  ...UpdateGuidance.shape,
  ...UpdateProjectSettings.shape,
  name: z.string().trim().min(1, "Give the app a name").max(MAX_TITLE_CHARS).optional(),
  api_key: ApiKeyRequest.shape.api_key.nullish().describe("An OpenAI API key. Null removes it"),
  monthly_token_cap: z.int().min(0).nullish().describe("Null removes it"),
});
export type UpdateApp = z.input<typeof UpdateApp>;

export const Member = z
  .object({
    user_id: z.string(),
    name: z.string(),
    email: z.string().nullable(),
    role: Role,
    is_disabled: z.boolean().optional(),
  })
  .meta({ id: "Member" });
export type Member = z.infer<typeof Member>;

export const Removal = Success.extend({
  replaced_review_links: z.array(z.string()).describe("The ids of the sessions whose reviewers need the new link"),
});

export const NewInvitation = z.object({ role: Role, days: z.int().min(1).max(30).default(INVITATION_DAYS) });

export const Invitation = z
  .object({ id: z.string(), role: Role, expires_at: z.iso.datetime() })
  .meta({ id: "Invitation" });
export type Invitation = z.infer<typeof Invitation>;

export const InvitationLink = Invitation.extend({
  url: z.string().describe("It ends in the token, and is told only this once"),
  notice: z.string().optional().describe("On a local install, why the link opens nowhere else"),
});
export type InvitationLink = z.infer<typeof InvitationLink>;

export const Invited = z.object({ app_name: z.string(), role: Role });

export const WorkState = z.enum(["draft", "in_review", "pull_request_open", "merged"]);
export type WorkState = z.infer<typeof WorkState>;

export const Work = Session.extend({
  state: WorkState,
  is_running: z.boolean().describe("Its app's server is running"),
  is_working: z.boolean().describe("A turn is running in it"),
  is_published: z.boolean(),
  decision: z
    .enum(["approved", "changes_requested"])
    .nullable()
    .describe("Whether a reviewer still asks for changes, or else one has approved the current version"),
  thumbnail: z.object({ version_id: z.number(), picture_id: z.string() }).nullable(),
  people: z.array(Person.extend({ is_here: z.boolean() })).describe("Who has asked for something, or has it open"),
  is_behind: z.boolean().describe("The repository has commits that it lacks"),
  newer_base: z.string().nullable().describe("The title of its zip app's base, if that is not one of its own versions"),
  overlaps: z
    .array(z.object({ session_id: z.string(), title: z.string(), files: z.array(z.string()) }))
    .describe("Up to three of the app's other open sessions that change some of the same files"),
}).meta({ id: "Work" });
export type Work = z.infer<typeof Work>;
