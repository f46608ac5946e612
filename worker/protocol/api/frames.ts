import * as z from "zod";
import { ErrorBody } from "../common/errors.ts";
import { Message, OutgoingMessage, PreviewLocation, RequestId, TurnState } from "./messages.ts";
import { BrowserView } from "./pictures.ts";
import { FileChange, ServerStatus } from "./preview.ts";
import { Person } from "./team.ts";
import { RevisedCheck } from "./verdicts.ts";

/** The runtime answers exactly this text without waking the session object. */
export const PING_TEXT = '{"type":"ping"}';
export const PONG_TEXT = '{"type":"pong","data":{}}';

/** Browsers hide a socket's HTTP status, so a refused one is accepted, sent an error and closed with one of these. */
export const CloseCode = {
  invalidToken: 4401,
  forbidden: 4403,
  notFound: 4404,
  replaced: 4409,
  invalid: 4422,
  /** This code comes with no error frame. The client reconnects to get its new role. */
  roleChanged: 4205,
} as const;

const requestId = RequestId.optional();
const Ping = z.object({ type: z.literal("ping"), requestId });

export const ChatClientFrame = z.discriminatedUnion("type", [
  z.object({ type: z.literal("chat_message"), data: z.object({ message: OutgoingMessage }), requestId }),
  z.object({ type: z.literal("get_session_status"), requestId }),
  /** This hints that the user has begun to type. It gets no answer. */
  z.object({ type: z.literal("prepare"), data: PreviewLocation, requestId }),
  Ping,
]);
export type ChatClientFrame = z.input<typeof ChatClientFrame>;

export const PreviewClientFrame = z.discriminatedUnion("type", [
  /** A ping with a timestamp means that someone is looking, which keeps the session awake or wakes it. */
  Ping.extend({ timestamp: z.unknown().optional() }),
  /** This reports an error in the open preview. It feeds the verdict on a host that has no browser. */
  z.object({ type: z.literal("page_error"), data: z.object({ message: z.string().max(2_000) }), requestId }),
]);

const sharedServerFrames = [
  z.object({ type: z.literal("connection_established"), data: z.object({ sessionId: z.string() }) }),
  z.object({ type: z.literal("pong"), data: z.object({}), requestId }),
  z.object({ type: z.literal("error"), data: ErrorBody, requestId }),
] as const;

export const ChatServerFrame = z.discriminatedUnion("type", [
  ...sharedServerFrames,
  /** This carries a log entry that does not end a turn. It also echoes a user's message, as an acknowledgement. */
  z.object({ type: z.literal("chat_response"), data: z.object({ message: Message }), seq: z.number(), requestId }),
  /** This carries the log entry that ends a turn. */
  z.object({
    type: z.literal("summary"),
    data: z.object({ text: z.string(), ok: z.boolean(), message: Message.optional() }),
    seq: z.number().optional(),
  }),
  /** `text` is a ProgressStatus, "error" or "done."; `detail` says in plain words what is happening. */
  z.object({ type: z.literal("status"), data: z.object({ text: z.string(), detail: z.string().nullish() }) }),
  /** This appends one entry to the running turn's `steps`. */
  z.object({ type: z.literal("step"), data: z.object({ turn_id: z.string(), text: z.string() }) }),
  /** This is what Codex's browser shows. It is unfinished work, so only the turn's author gets it. */
  z.object({ type: z.literal("browser_view"), data: BrowserView.extend({ turn_id: z.string() }) }),
  z.object({ type: z.literal("session_status"), data: TurnState, requestId }),
  /** A version's verdict, pictures or project checks have changed since its reply. */
  z.object({ type: z.literal("check_revised"), data: RevisedCheck }),
  /** The session's title or description has changed, or its app's name or key has. */
  z.object({ type: z.literal("session_changed"), data: z.object({}) }),
  /** This lists who has the session open. It is not sent to someone who has been alone since they connected. */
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
