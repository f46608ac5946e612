import * as z from "zod";
import { MAX_MESSAGE_CHARS } from "../common/limits.ts";
import { PagePath, Step, ViewId } from "../page/views.ts";
import { Ask } from "./asks.ts";
import { Attachment, MAX_ATTACHMENTS, TOO_MANY_ATTACHMENTS } from "./attachments.ts";
import { ElementEdit, MAX_ELEMENTS, PickedElement, Viewport } from "./elements.ts";
import { Person } from "./team.ts";
import { VersionCheck } from "./verdicts.ts";

export const MessageContent = z
  .string()
  .trim()
  .min(1, "Write a message first")
  .max(MAX_MESSAGE_CHARS, `A message can have at most ${MAX_MESSAGE_CHARS} characters`);

export const RequestId = z.string().min(1).max(128);

/** An intent states what a button means, so that its message needs no interpreting. */
export const Intent = z.discriminatedUnion("type", [
  z.object({ type: z.literal("scenario"), name: z.string().max(100) }),
  z.object({
    type: z.literal("replace_text"),
    from: z.string().min(1).max(MAX_MESSAGE_CHARS),
    to: z.string().max(MAX_MESSAGE_CHARS),
    places: z.union([z.literal("all"), z.array(z.string().max(200)).min(1).max(100)]),
  }),
  ...ElementEdit.options,
  z.object({ type: z.literal("update"), resolve: z.boolean().describe("Have Codex resolve any conflict") }),
  z.object({ type: z.literal("take_out"), version_id: z.number() }).describe("Have Codex undo a change"),
  z.object({ type: z.literal("set_up") }).describe("Have Codex find the settings with which the app starts"),
]);
export type Intent = z.infer<typeof Intent>;

export const Mode = z.enum(["change", "ask"]).describe("In `ask`, Codex answers or plans, and cannot write");
export type Mode = z.infer<typeof Mode>;

export const Effort = z.enum(["quick", "thorough"]).describe("How long the model thinks. Unset is `quick`");
export type Effort = z.infer<typeof Effort>;

const Evidence = z
  .string()
  .max(MAX_MESSAGE_CHARS)
  .describe("Errors or logs that the request is about. Codex gets them as data, and the chat folds them away");

export const Usage = z.object({
  model: z.string().optional(),
  effort: Effort,
  input_tokens: z.number().describe("The cached ones included"),
  cached_tokens: z.number(),
  output_tokens: z.number(),
});
export type Usage = z.infer<typeof Usage>;

const Steps = z.array(z.string()).describe("What Codex did, in plain words and in order");

/** An action is a button under a reply. */
export const MessageAction = z.discriminatedUnion("type", [
  z.object({
    type: z.literal("send"),
    label: z.string(),
    content: z.string(),
    intent: Intent.optional(),
    mode: Mode.optional(),
    evidence: Evidence.optional(),
  }),
  z.object({ type: z.literal("pick"), label: z.string() }),
  z.object({ type: z.literal("retry"), label: z.string(), turn_id: z.string() }),
  z.object({ type: z.literal("undo"), label: z.string(), version_id: z.number() }),
  z.object({ type: z.literal("connect"), label: z.string() }),
  z.object({ type: z.literal("sign_up"), label: z.string() }),
  z.object({ type: z.literal("link"), label: z.string(), url: z.url({ protocol: /^https$/ }) }),
]);
export type MessageAction = z.infer<typeof MessageAction>;

export const MadeBy = z.enum(["codex", "direct_edit", "scenario", "import", "restore", "undo", "update", "specs"]);
export type MadeBy = z.infer<typeof MadeBy>;

/** The result says how a turn ended. It comes from the files, never from the model's wording. */
export const TurnResult = z.object({
  kind: z.enum(["changed", "unchanged", "question", "kept", "failed", "stopped"]),
  message_id: z.string().optional().describe("The request that this answers"),
  request: z.string().optional().describe("How that request begins"),
  made_by: MadeBy.optional(),
  version_id: z.number().optional(),
  files: z.array(z.string()).optional(),
  scenario: z.string().optional(),
  ...VersionCheck.shape,
  steps: Steps.optional(),
  usage: Usage.optional().describe("Of the model, in this turn"),
  attempt_version_id: z.number().optional().describe("A change that broke the app and was set aside"),
  notes_at: z.number().optional().describe("Where the notes that end the content begin. They are Markdown"),
  switched_project: z.boolean().optional().describe("The app is now another project, with its own settings and pages"),
});
export type TurnResult = z.infer<typeof TurnResult>;

export const Message = z
  .object({
    id: z.string(),
    seq: z.number().describe("Position in the session's log"),
    role: z.enum(["user", "assistant", "system"]),
    content: z.string(),
    created_at: z.iso.datetime().describe("Rises strictly with seq"),
    request_id: z.string().optional(),
    author: Person.optional().describe("On what a person wrote or answered"),
    result: TurnResult.optional().describe("On the one reply that ends a turn"),
    actions: z.array(MessageAction).optional(),
    mode: Mode.optional(),
    elements: z.array(PickedElement).optional(),
    viewport: Viewport.optional(),
    steps: z.array(Step).optional().describe("The way to the comment that this is about"),
    attachments: z.array(Attachment).optional(),
    effort: Effort.optional(),
    evidence: Evidence.optional(),
    ask: Ask.optional().describe("On what Codex asks while its turn goes on"),
    answers: z.string().optional().describe("The id of the message whose `ask` or buttons this answers"),
  })
  .meta({ id: "Message" });
export type Message = z.infer<typeof Message>;

/** Splits a reply from its notes, which are for the session's owner and are always Markdown. */
export function splitNotes({ content, result }: { content: string; result?: Pick<TurnResult, "notes_at"> }) {
  const at = result?.notes_at ?? content.length;
  return { text: content.slice(0, at), notes: content.slice(at).trim() };
}

/** Strips the most common Markdown syntax from Codex's text, since it would be noise in plain text. */
export const withoutMarks = (text: string) => text.replace(/!?\[([^[\]]*)\]\([^()]*\)|\*\*|`/g, "$1");

const Seq = z.coerce.number().int().min(0);

/** An empty range selects the whole log. */
export const MessageRange = z.object({
  after: Seq.optional().describe("Only messages with a higher seq"),
  before: Seq.optional().describe("Only messages with a lower seq"),
  limit: Seq.optional().describe("Only the newest so many"),
});
export type MessageRange = z.infer<typeof MessageRange>;

export const OutgoingMessage = z.object({
  content: MessageContent,
  role: z.literal("user").default("user"),
  intent: Intent.optional(),
  page_path: PagePath.optional().describe("The page that the user is on, which is checked first"),
  view_id: ViewId.optional(),
  mode: Mode.optional(),
  elements: z.array(PickedElement).max(MAX_ELEMENTS).optional().describe("What the user pointed at"),
  viewport: Viewport.optional().describe("The size of the user's preview"),
  attachment_ids: z.array(z.string().max(100)).max(MAX_ATTACHMENTS, TOO_MANY_ATTACHMENTS).optional(),
  effort: Effort.optional(),
  evidence: Evidence.optional(),
  answers: z
    .string()
    .max(100)
    .optional()
    .describe("The id of a question. If the running turn asked it, that hears this at once"),
});
export type OutgoingMessage = z.infer<typeof OutgoingMessage>;

/** The location says where in the app the user is when they send a request. */
export const PreviewLocation = OutgoingMessage.pick({ page_path: true, view_id: true, viewport: true });
export type PreviewLocation = z.infer<typeof PreviewLocation>;

/** A route that has no body takes the location in its query. */
export const PreviewLocationQuery = PreviewLocation.extend({
  viewport: z
    .string()
    .regex(/^\d{1,5}x\d{1,5}$/, "Give it as WIDTHxHEIGHT")
    .transform((size) => {
      const [width = 0, height = 0] = size.split("x").map(Number);
      return { width, height };
    })
    .optional()
    .describe("The size of the user's preview, as `1280x720`"),
});

export const SendMessageRequest = OutgoingMessage.extend({
  requestId: RequestId.optional().describe("A send that repeats a requestId returns the first one's message"),
});

export const ProgressStatus = z.enum(["working", "applying", "running", "checking"]);
export type ProgressStatus = z.infer<typeof ProgressStatus>;

/** The `checking` status has this detail once the user's page has passed, while other pages are checked. */
export const PAGE_IS_SOUND = "This page works. Checking other pages";

/** `message_id` is null for an import, which is a turn with no message. */
export const TurnState = z
  .object({
    session_id: z.string(),
    turn: z
      .object({
        id: z.string(),
        message_id: z.string().nullable(),
        author: Person.optional(),
        status: ProgressStatus,
        detail: z.string().nullable(),
        steps: Steps.optional(),
      })
      .nullable(),
    queued: z.array(z.object({ id: z.string(), message_id: z.string().nullable(), author: Person.optional() })),
    last_seq: z.number(),
  })
  .meta({ id: "TurnState" });
export type TurnState = z.infer<typeof TurnState>;
