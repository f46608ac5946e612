import { type BridgeCommand, BridgeMessage } from "../../worker/protocol/preview.ts";

/** A key pressed this recently in our page means that the user is typing there, not pointing at the app. */
const TYPING_MS = 500;

/** The one line to the script in a framed app. It knows no session, so any page that frames an app can use it. */
export class FrameLink {
  readonly #listeners = new Set<(message: BridgeMessage) => void>();
  #peer: { iframe: HTMLIFrameElement; origin: string } | null = null;
  #typedAt = -Infinity;

  /** Answers with the function that ends the connection. */
  connect(iframe: HTMLIFrameElement, address: string) {
    const { origin } = new URL(address);
    const ended = new AbortController();
    const onMessage = (event: MessageEvent) => {
      if (event.origin !== origin || event.source !== iframe.contentWindow) return;
      const message = BridgeMessage.safeParse(event.data);
      if (message.success) for (const listener of this.#listeners) listener(message.data);
    };
    // These keys end the typing, and leave no others on their way.
    const onKey = ({ key, timeStamp }: KeyboardEvent) => {
      this.#typedAt = ["Enter", "Escape", "Tab"].includes(key) ? -Infinity : timeStamp;
    };
    addEventListener("message", onMessage, { signal: ended.signal });
    addEventListener("keydown", onKey, { signal: ended.signal, capture: true });
    this.#peer = { iframe, origin };
    return () => {
      ended.abort();
      this.#peer = null;
    };
  }

  listen(listener: (message: BridgeMessage) => void) {
    this.#listeners.add(listener);
  }

  send(command: BridgeCommand) {
    // Store state is a proxy, which cannot be posted.
    this.#peer?.iframe.contentWindow?.postMessage(JSON.parse(JSON.stringify(command)), this.#peer.origin);
  }

  /** Whether the user has just acted in the frame, as far as the browser vouches for it. */
  isInUse() {
    const isTypingHere = performance.now() - this.#typedAt < TYPING_MS;
    return document.activeElement === this.#peer?.iframe && navigator.userActivation.isActive && !isTypingHere;
  }
}
