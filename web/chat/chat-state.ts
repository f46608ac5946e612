import type { Attachment } from "../../worker/protocol/api/attachments.ts";
import type { PickedElement } from "../../worker/protocol/api/elements.ts";
import type {
  Effort,
  Message,
  Mode,
  OutgoingMessage,
  PreviewLocation,
  TurnState,
} from "../../worker/protocol/api/messages.ts";
import type { Session } from "../../worker/protocol/api/sessions.ts";
import type { Person } from "../../worker/protocol/api/team.ts";
import type { LinkState } from "../lib/channel.ts";

/** A message can carry these besides its text. */
export type MessageDetails = Pick<
  OutgoingMessage,
  "intent" | "mode" | "effort" | "elements" | "evidence" | "answers"
> & { attachments?: Attachment[] };

/** Describes an image in the composer. It has no attachment while it is being uploaded. */
export interface DraftImage {
  key: string;
  name: string;
  attachment?: Attachment;
}

/** A pending message is one of the user's that the server has not acknowledged. */
export interface PendingMessage extends MessageDetails, PreviewLocation {
  requestId: string;
  content: string;
  createdAt: string;
  failed: boolean;
}

/** A local note is a reply that exists only in this tab. It sorts after the message that it follows, not by time. */
export interface LocalNote {
  id: string;
  role: "assistant" | "system";
  content: string;
  createdAt: string;
  follows: string | null;
}

interface ChatNotice {
  text: string;
  kind: "error" | "unsent" | "saved_offline" | "info" | "held";
}

export interface ChatState {
  load: "loading" | "ready" | "missing" | "failed";
  loadError: string | null;
  session: Session | null;
  /** The server last reported these as open. Later messages may have used some up. */
  openScenarios: string[];
  /** The user's id is set only in an app's session, where others may write too. */
  ownId: string | undefined;
  /** These other people have the session open. */
  others: Person[];
  link: LinkState;
  /** These messages are in the order of the server's log. */
  stored: Message[];
  pending: PendingMessage[];
  notes: LocalNote[];
  draft: string;
  draftElements: PickedElement[];
  draftImages: DraftImage[];
  mode: Mode;
  effort: Effort;
  notice: ChatNotice | null;
  phase: "idle" | "working" | "done";
  turns: TurnState | null;
  progress: { status: string; detail: string | null };
  /** Codex's browser last showed this, in that turn. */
  browserView: { turn_id: string; image: string } | null;
  playfulWord: string;
}

export const initialChatState = (): ChatState => ({
  load: "loading",
  loadError: null,
  session: null,
  openScenarios: [],
  ownId: undefined,
  others: [],
  link: "connecting",
  stored: [],
  pending: [],
  notes: [],
  draft: "",
  draftElements: [],
  draftImages: [],
  mode: "change",
  effort: "quick",
  notice: null,
  phase: "idle",
  turns: null,
  progress: { status: "working", detail: null },
  browserView: null,
  playfulWord: "",
});

export const isUploading = (state: { draftImages: readonly DraftImage[] }) =>
  state.draftImages.some(({ attachment }) => !attachment);

export const isSending = (state: { pending: readonly { failed: boolean }[] }) =>
  state.pending.some(({ failed }) => !failed);

/** Returns the author, unless that is the user. */
export const unlessOwn = ({ ownId }: { ownId?: string | undefined }, author: Person | undefined) =>
  ownId && author?.id !== ownId ? author : undefined;
