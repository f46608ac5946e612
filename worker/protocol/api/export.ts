import * as z from "zod";
import { Commit } from "./changes.ts";
import { CheckRun } from "./project-checks.ts";
import { ImportSource, Token } from "./projects.ts";
import { Choice, CodeReview, Link, PullReply, PullText } from "./pull-request.ts";

export const MAX_CHECK_MS = 5 * 60_000;

export const ExportFormat = z.enum(["zip", "patch"]);
export type ExportFormat = z.infer<typeof ExportFormat>;

export const ConnectGitHub = z.object({ token: Token.min(1, "Paste a token first") });
export const GitHubAccount = z
  .object({
    available: z.boolean().describe("False for guests and demo accounts"),
    login: z.string().nullable().describe("Null until a token is connected"),
    site: z.url(),
  })
  .meta({ id: "GitHubAccount" });
export type GitHubAccount = z.infer<typeof GitHubAccount>;

export const singleSignOnText = (url: string | undefined) =>
  `Your organisation uses single sign-on. Authorise the token for it on GitHub, then try again${url ? `: ${url}` : "."}`;

/** Returns a sentence for the user if GitHub's message says that an organisation forbids this kind of token. */
export function tokenPolicyText(message: string): string | undefined {
  const said = /^.*(forbids access via|tokens \(classic\) are forbidden).*$/im.exec(message)?.[0];
  if (!said) return undefined;
  const advice = /lifetime/i.test(said)
    ? "one that expires sooner"
    : /classic/i.test(said)
      ? "a fine-grained one"
      : "a classic one";
  const quoted = said
    .replace(/^remote: | - https:\/\/docs\.\S+$/g, "")
    .slice(0, 400)
    .trim()
    .toWellFormed();
  return `Your organisation does not allow this token. Connect ${advice}. GitHub says: “${quoted}”`;
}

export const GitHubRepositories = z
  .object({
    repositories: z.array(z.object({ name: z.string(), url: z.url(), private: z.boolean() })),
    has_more: z.boolean(),
    some_need_sso: z.boolean().describe("Some are left out until the token is authorised for single sign-on"),
  })
  .meta({ id: "GitHubRepositories" });
export type GitHubRepositories = z.infer<typeof GitHubRepositories>;

export const GitHubExportRequest = z.object({
  repository: z
    .string()
    .trim()
    .regex(/^([\w-]{1,39}\/)?(?!\.+$)[\w.-]{1,100}$/, "Use only letters, digits, dots and dashes in the name")
    .transform((name) => name.replace(/(?<=[^/])\.git$/, ""))
    .optional()
    .describe("A new repository, as `name` or `organisation/name`. Not for a project that came from GitHub"),
  private: z.boolean().default(true),
  ...PullText.partial().shape,
  version_id: z.number().optional().describe("That of the draft. If the app has moved on, the answer is a 409"),
  changes: Choice.shape.changes.optional(),
  with_review_link: z
    .boolean()
    .optional()
    .describe("Adds the review link, and makes one if there is none. It stays on"),
  replies: z.array(PullReply).max(20).optional(),
});
export type GitHubExportRequest = z.infer<typeof GitHubExportRequest>;

export const UpdateRequest = z.object({ token: Token.optional().describe("For a private repository") });

export const ExportStep = z.enum(["preparing", "trying", "checking", "pushing", "describing"]);
export type ExportStep = z.infer<typeof ExportStep>;

export const ExportRun = z.discriminatedUnion("status", [
  z.object({ status: z.literal("running"), step: ExportStep }),
  z.object({
    status: z.literal("done"),
    detail: z.string(),
    notes: z.array(z.string()),
    report: z.array(z.string()).optional().describe("As it was at that export"),
    is_outdated: z.boolean().optional().describe("The session has moved on since"),
  }),
  z.object({
    status: z.literal("failed"),
    detail: z.string(),
    output: z.string().optional().describe("Of the check command, or what fails with the chosen changes alone"),
    fix_request: z.string().optional().describe("A message that asks Codex to fix it"),
    needs_other_branch: z.boolean().optional(),
    needs_update: z.boolean().optional().describe("Engineers' commits must be brought in first"),
  }),
]);
export type ExportRun = z.infer<typeof ExportRun>;

export const ExportStatus = z
  .object({
    source: ImportSource.nullable().describe("Where the current version came from"),
    kind: z.enum(["pull_request", "repository"]),
    repository: z.string().nullable(),
    url: Link.nullable(),
    changes: z.number().describe("How many changes the repository has not merged"),
    check_command: z.string().nullable(),
    project_checks: z.array(CheckRun).optional().describe("Of the current version"),
    report: z.array(z.string()).describe("Sentences: what passed, failed or has not run, and lock files out of date"),
    tests: z.number().describe("How many acceptance tests those changes have"),
    review: CodeReview.optional(),
    run: ExportRun.nullable(),
  })
  .meta({ id: "ExportStatus" });
export type ExportStatus = z.infer<typeof ExportStatus>;

export const UpstreamToken = z.object({ token: z.string().optional() });

export const HeadRequest = UpstreamToken.extend({ url: z.url(), branch: z.string().optional() });
export type HeadRequest = z.infer<typeof HeadRequest>;
export const Head = Commit.nullable();

export const BaseCommit = z.object({ commit: Commit });
