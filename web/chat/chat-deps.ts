import type { FormAnswer } from "../../worker/protocol/api/asks.ts";
import type {
  Message,
  MessageRange,
  OutgoingMessage,
  PreviewLocation,
  TurnState,
} from "../../worker/protocol/api/messages.ts";
import type { SessionWithMessages, VersionVerb } from "../../worker/protocol/api/sessions.ts";
import type { Socket, SocketEvents } from "../lib/channel.ts";
import type { Clock } from "../lib/clock.ts";

/** The chat store of one session reaches the outside world only through these. */
export interface ChatDeps {
  clock: Clock;
  random(): number;
  newId(): string;
  /** Asks the preview to share its view with the host, and returns at once with where the user is. */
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
  /** This is called shortly after a turn ends, when data that depends on the files should be fetched again. */
  onTurnSettled(): void;
  /** This is called when a version's verdict, pictures or project checks have changed since its reply. */
  onCheckRevised(): void;
  /** This is called when a teammate may have changed the app that the session belongs to. */
  onAppChanged(): void;
  /** This is called when another project has replaced the app. */
  onProjectSwitched(): void;
}
