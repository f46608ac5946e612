import type { FormAnswer } from "../../worker/protocol/asks.ts";
import type {
  Message,
  MessageRange,
  OutgoingMessage,
  PreviewLocation,
  TurnState,
} from "../../worker/protocol/messages.ts";
import type { SessionWithMessages, VersionVerb } from "../../worker/protocol/sessions.ts";
import type { Socket, SocketEvents } from "../lib/channel.ts";
import type { Clock } from "../lib/clock.ts";

/** All that the chat store knows of the world outside, for one session. */
export interface ChatDeps {
  clock: Clock;
  random(): number;
  newId(): string;
  /** Has the preview share its view with the host, and answers at once with where the user is. */
  shareLocation(): PreviewLocation;
  connect(afterSeq: number, events: SocketEvents): Socket;
  http: {
    session(range: MessageRange): Promise<SessionWithMessages>;
    messages(range: MessageRange): Promise<Message[]>;
    send(message: OutgoingMessage & { requestId: string }): Promise<Message>;
    answerForm(messageId: string, answer: FormAnswer): Promise<Message>;
    stopTurn(turnId: string): Promise<TurnState>;
    retryTurn(turnId: string, place: PreviewLocation): Promise<TurnState>;
    withdrawTurn(turnId: string): Promise<TurnState>;
    actOnVersion(verb: VersionVerb, versionId: number, place: PreviewLocation): Promise<unknown>;
  };
  /** Called shortly after a turn has ended, when what depends on the files is worth fetching again. */
  onTurnSettled(): void;
  /** Called when a version's verdict, pictures or project checks have changed since its reply. */
  onCheckRevised(): void;
  /** Called when a teammate may have changed the app that the session belongs to. */
  onAppChanged(): void;
  /** Called when another project has replaced the app. */
  onProjectSwitched(): void;
}
