import * as z from "zod";
import { MAX_MESSAGE_CHARS, MAX_TITLE_CHARS } from "../common/limits.ts";
import { ChangeView, PagePath, PinSteps } from "../page/views.ts";
import { PickedElement } from "./elements.ts";
import { MadeBy } from "./messages.ts";
import { PagePictures } from "./pictures.ts";
import { Verdict } from "./verdicts.ts";

export const MAX_COMMENT_CHARS = 2_000;
export const MAX_NAME_CHARS = 60;
export const MAX_COMMENTS = 500;
export const MAX_COMMENTS_PER_MINUTE = 20;
export const MAX_REPLIES = 50;
export const MAX_DECISIONS = 100;

const Reply = z.object({
  id: z.string(),
  name: z.string(),
  text: z.string(),
  is_member: z.boolean().optional().describe("Signed in, so the name is theirs"),
  created_at: z.iso.datetime(),
});

export const Comment = z
  .object({
    id: z.string(),
    number: z.number().describe("It never changes. The team's own comments are counted apart"),
    name: z.string(),
    text: z.string(),
    page_path: PagePath,
    steps: PinSteps.optional(),
    version_id: z.number(),
    element: PickedElement.optional(),
    is_member: Reply.shape.is_member,
    team_only: z
      .boolean()
      .optional()
      .describe("Reviewers, the review file and a pull request get neither it nor its replies"),
    resolved: z.boolean(),
    replies: z.array(Reply).readonly().optional(),
    sent: z.boolean().optional().describe("Codex has it, or has answered it. Not if that request failed or was undone"),
    created_at: z.iso.datetime(),
  })
  .meta({ id: "Comment" });
export type Comment = z.infer<typeof Comment>;

export const NewComment = z.object({
  id: z
    .string()
    .regex(/^[\w-]{16,64}$/)
    .describe("Made up by the sender. A send that repeats it is stored once"),
  name: z
    .string()
    .trim()
    .min(1, "Give your name")
    .max(MAX_NAME_CHARS)
    .regex(/^[^\p{Cc}\p{Zl}\p{Zp}]*$/u, "A name is one line"),
  text: z.string().trim().min(1, "Write a comment first").max(MAX_COMMENT_CHARS),
  page_path: PagePath,
  steps: PinSteps.optional(),
  element: PickedElement.optional(),
});
export type NewComment = z.infer<typeof NewComment>;

export const MemberComment = NewComment.omit({ name: true }).extend({
  for_reviewers: z.boolean().optional().describe("Without this it stays in the team"),
});
export type MemberComment = z.infer<typeof MemberComment>;

/** Names the writer. A typed name is put in quotes that it cannot close, so it never passes for a member's. */
export function signature({ name, is_member, team_only }: Pick<Comment, "name" | "is_member" | "team_only">): string {
  if (is_member) return `${name} (team)`;
  const typed = `“${name.replace(/[\p{Cf}\p{Pi}\p{Pf}"]/gu, "")}” (name not verified)`;
  return team_only ? typed : `Reviewer ${typed}`;
}

export const NewReply = NewComment.pick({ id: true, name: true, text: true });
export type NewReply = z.infer<typeof NewReply>;

export const Decision = z
  .object({
    ...Reply.omit({ id: true, text: true }).shape,
    outcome: z.enum(["approved", "changes_requested"]),
    version_id: z.number().describe("The version that they saw"),
  })
  .meta({ id: "Decision" });
export type Decision = z.infer<typeof Decision>;

export const NewDecision = Decision.pick({ outcome: true, version_id: true }).extend({
  name: NewComment.shape.name,
  reviewer_id: NewComment.shape.id.describe(
    "Made up by the reviewer and never shown. Their new decision replaces the last",
  ),
});
export type NewDecision = z.infer<typeof NewDecision>;

/** Returns a phrase such as "approved version 4, and the app has changed since". */
export function decisionText({ outcome, version_id }: Decision, currentId: number): string {
  const did = outcome === "approved" ? "approved" : "asked for changes to";
  return `${did} version ${version_id}${version_id === currentId ? "" : ", and the app has changed since"}`;
}

export const Decisions = z.object({ version_id: z.number().describe("The current one"), decisions: z.array(Decision) });
export type Decisions = z.infer<typeof Decisions>;

export const ReviewSettings = z.object({
  title: z.string().trim().max(MAX_TITLE_CHARS).describe("The heading that reviewers see. It may be empty"),
  introduction: z.string().trim().max(MAX_COMMENT_CHARS),
  shows_pictures: z.boolean().describe("They show the app as its editors saw it, with their data"),
  starts_signed_in: z
    .boolean()
    .describe("As a test user. Only an owner turns it on. Revoking ends it, and so does replacing that user"),
  signed_in_as: z.string().optional().describe("That test user's name, by default the first. Reviewers are not told"),
});
export type ReviewSettings = z.infer<typeof ReviewSettings>;

export const ReviewLink = z
  .object({
    url: z.string().nullable().describe("Null while the session is not shared"),
    local_only: z.boolean().describe("A local install answers on its own computer only"),
    ...ReviewSettings.shape,
    has_test_sign_in: z.boolean(),
    test_users: z.array(z.string()),
    replaced_at: z.iso.datetime().optional().describe("When it took the place of a link that a removed member knew"),
  })
  .meta({ id: "ReviewLink" });
export type ReviewLink = z.infer<typeof ReviewLink>;

export const Review = z
  .object({
    preview_url: z.string().describe("This link's own origin for the app"),
    status: z.enum(["stopped", "starting", "running", "error"]),
    ...ReviewSettings.shape,
    ...Decisions.shape,
    has_offer: z.boolean().describe("Two versions are offered, to choose between"),
    comments_revision: z.number().describe("Rises whenever the comments or the decisions change"),
    texts_revision: z.number().describe("Rises whenever the text of a change is edited, shown or hidden"),
    check_revision: z.number().describe("Rises whenever the verdict or the pictures of a listed version change"),
  })
  .meta({ id: "Review" });
export type Review = z.infer<typeof Review>;

export const ReviewedChange = z
  .object({
    version_id: z.number(),
    earlier_version_ids: z
      .array(z.number())
      .optional()
      .describe("The change began with these, and this one corrects them"),
    title: z.string().optional().describe("Absent if the team has hidden or rewritten its text"),
    summary: z.string().describe("Markdown when made by Codex, else plain text. Empty while the team has not shown it"),
    made_by: MadeBy.optional(),
    verdict: Verdict.omit({ remedy: true, try_at: true }).optional(),
    pictures: z.array(PagePictures),
    view: ChangeView.optional(),
    created_at: z.iso.datetime(),
  })
  .meta({ id: "ReviewedChange" });
export type ReviewedChange = z.infer<typeof ReviewedChange>;

export const ChangeToShare = ReviewedChange.omit({ earlier_version_ids: true }).extend({
  corrects: z.number().optional().describe("Reviewers get it as part of the change that began with this version"),
  is_shown: z.boolean().describe("Whether reviewers get its summary, pictures and view, and its verdict's details"),
  is_new: z.boolean().describe("It was made after the link, and nobody has shown or hidden it yet"),
});
export type ChangeToShare = z.infer<typeof ChangeToShare>;

export const ChangeText = z.object({
  summary: z.string().trim().max(MAX_MESSAGE_CHARS).optional(),
  is_shown: z.boolean().optional(),
});
export type ChangeText = z.infer<typeof ChangeText>;

/** Returns "Version 2", or "Versions 2, 3 and 5" for a change with corrections. */
export const versionsLabel = (ids: readonly number[]) =>
  `${ids.length === 1 ? "Version" : "Versions"} ${new Intl.ListFormat("en-GB").format(ids.map(String))}`;
