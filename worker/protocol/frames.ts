import * as z from "zod";
import { ErrorBody } from "./errors.ts";
import { Message, OutgoingMessage, PreviewLocation, RequestId, TurnState } from "./messages.ts";
import { FileChange, ServerStatus } from "./preview.ts";
import { Person } from "./team.ts";
import { RevisedCheck } from "./verdicts.ts";

/** The runtime answers exactly this text without waking the session object. */
export const PING_TEXT = '{"type":"ping"}';
export const PONG_TEXT = '{"type":"pong","data":{}}';

/** A refused socket is accepted, sent an error frame and closed with one of these, as browsers hide HTTP statuses. */
export const CloseCode = {
  invalidToken: 4401,
  forbidden: 4403,
  notFound: 4404,
  replaced: 4409,
  invalid: 4422,
  /** Sent with no error frame. Connecting again brings the new role. */
  roleChanged: 4205,
} as const;

const requestId = RequestId.optional();
const Ping = z.object({ type: z.literal("ping"), requestId });

export const ChatClientFrame = z.discriminatedUnion("type", [
  z.object({ type: z.literal("chat_message"), data: z.object({ message: OutgoingMessage }), requestId }),
  z.object({ type: z.literal("get_session_status"), requestId }),
  /** The user has begun to write. It is only a hint, and has no answer. */
  z.object({ type: z.literal("prepare"), data: PreviewLocation, requestId }),
  Ping,
]);
export type ChatClientFrame = z.input<typeof ChatClientFrame>;

export const PreviewClientFrame = z.discriminatedUnion("type", [
  /** With a timestamp it says that someone is looking, which keeps the session awake or wakes it. */
  Ping.extend({ timestamp: z.unknown().optional() }),
  /** An error in the open preview. It feeds the verdict on a host that has no browser. */
  z.object({ type: z.literal("page_error"), data: z.object({ message: z.string().max(2_000) }), requestId }),
]);

const sharedServerFrames = [
  z.object({ type: z.literal("connection_established"), data: z.object({ sessionId: z.string() }) }),
  z.object({ type: z.literal("pong"), data: z.object({}), requestId }),
  z.object({ type: z.literal("error"), data: ErrorBody, requestId }),
] as const;

export const ChatServerFrame = z.discriminatedUnion("type", [
  ...sharedServerFrames,
  /** A log entry that does not end a turn. A user's message comes back this way, which acknowledges it. */
  z.object({ type: z.literal("chat_response"), data: z.object({ message: Message }), seq: z.number(), requestId }),
  /** The log entry that ends a turn. */
  z.object({
    type: z.literal("summary"),
    data: z.object({ text: z.string(), ok: z.boolean(), message: Message.optional() }),
    seq: z.number().optional(),
  }),
  /** `text` is a ProgressStatus, "error" or "done."; `detail` says in plain words what is happening. */
  z.object({ type: z.literal("status"), data: z.object({ text: z.string(), detail: z.string().nullish() }) }),
  /** One more of the running turn's `steps`. */
  z.object({ type: z.literal("step"), data: z.object({ turn_id: z.string(), text: z.string() }) }),
  z.object({ type: z.literal("session_status"), data: TurnState, requestId }),
  /** A version's verdict, pictures or project checks have changed since its reply. */
  z.object({ type: z.literal("check_revised"), data: RevisedCheck }),
  /** The session's title or description has changed, or its app's name or key. */
  z.object({ type: z.literal("session_changed"), data: z.object({}) }),
  /** Who has the session open. Someone who has been alone since they connected gets none. */
  z.object({ type: z.literal("presence"), data: z.object({ people: z.array(Person) }) }),
]);
export type ChatServerFrame = z.infer<typeof ChatServerFrame>;

export const PreviewServerFrame = z.discriminatedUnion("type", [
  ...sharedServerFrames,
  z.object({ type: z.literal("file_change"), data: FileChange }),
  z.object({ type: z.literal("server_status"), data: ServerStatus }),
  z.object({ type: z.literal("comments_changed"), data: z.object({ revision: z.number() }) }),
]);
export type PreviewServerFrame = z.infer<typeof PreviewServerFrame>;
