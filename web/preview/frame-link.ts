import { proxy } from "valtio/vanilla";
import { BRIDGE_PATH, type BridgeCommand, BridgeMessage } from "../../worker/protocol/api/preview.ts";
import { randomHex } from "../lib/random.ts";
import { type OutsidePage, returnChannel, WindowReturn } from "./outside-page.ts";

/** A key pressed this recently in our page means that the user is typing there, not pointing at the app. */
const TYPING_MS = 500;
/** A page's first message may arrive this long after its load event. */
const HELLO_MS = 500;

/** A browser may deny a preview one of these. */
export type BrowserLimit = "storage" | "cookies" | "address";

/** Talks to the script in a framed app. It knows no session, so any page that frames an app can use it. */
export class FrameLink {
  readonly state = proxy<{ limit: BrowserLimit | null; dismissed: BrowserLimit | null; outside: OutsidePage | null }>({
    limit: null,
    dismissed: null,
    outside: null,
  });
  readonly #listeners = new Set<(message: BridgeMessage) => void>();
  readonly #scriptless = new Set<() => void>();
  #peer: { iframe: HTMLIFrameElement; origin: string } | null = null;
  #typedAt = -Infinity;
  /** This id distinguishes the popups that this page has opened from those of another tab. */
  readonly #windowId = randomHex(16);

  /** Returns a function that ends the connection. */
  connect(iframe: HTMLIFrameElement, address: string) {
    const { origin } = new URL(address);
    const ended = new AbortController();
    let hellos = 0;
    let loads = 0;
    let isSigningIn = false;
    const onMessage = (event: MessageEvent) => {
      if (event.origin !== origin || event.source !== iframe.contentWindow) return;
      const message = BridgeMessage.safeParse(event.data);
      if (!message.success) return;
      if (message.data.type === "reshape:hello") {
        hellos++;
        this.state.limit = null;
        this.state.outside = null;
      }
      if (message.data.type === "reshape:viewing_as") isSigningIn = true;
      if (message.data.type === "reshape:leaving")
        this.state.outside = { id: this.#windowId, url: message.data.url, origin };
      if (message.data.type === "reshape:denied") this.state.limit = message.data.what;
      for (const listener of this.#listeners) listener(message.data);
    };
    // A picture, plain text and the browser's own error page all load without our script.
    const onLoad = async () => {
      const load = ++loads;
      await new Promise((resolve) => setTimeout(resolve, HELLO_MS));
      // Our own page leads on to the app, whose greeting belongs to the next load.
      if (isSigningIn) {
        isSigningIn = false;
        return;
      }
      // Another page has loaded meanwhile, and its greeting must be left for it.
      if (load < loads) {
        hellos = Math.max(0, hellos - 1);
        return;
      }
      const hadScript = hellos > 0;
      hellos = 0;
      if (hadScript || ended.signal.aborted) return;
      const isReachable = await fetch(origin + BRIDGE_PATH, { mode: "no-cors", cache: "no-store" }).then(
        () => true,
        () => false,
      );
      if (ended.signal.aborted) return;
      if (!isReachable && navigator.onLine) this.state.limit = "address";
      if (hellos === 0) for (const listener of this.#scriptless) listener();
    };
    iframe.addEventListener("load", onLoad, { signal: ended.signal });
    // These keys end the typing, so no further keys are expected after them.
    const onKey = ({ key, timeStamp }: KeyboardEvent) => {
      this.#typedAt = ["Enter", "Escape", "Tab"].includes(key) ? -Infinity : timeStamp;
    };
    addEventListener("message", onMessage, { signal: ended.signal });
    addEventListener("keydown", onKey, { signal: ended.signal, capture: true });
    const returns = returnChannel();
    returns.onmessage = ({ data }) => {
      const { id, path = "/" } = WindowReturn.safeParse(data).data ?? {};
      if (id === this.#windowId) this.comeBackTo(path);
    };
    this.#peer = { iframe, origin };
    return () => {
      returns.close();
      ended.abort();
      this.#peer = null;
    };
  }

  listen(listener: (message: BridgeMessage) => void) {
    this.#listeners.add(listener);
  }

  /** Calls the listener when the frame shows something that is not a page of the app. */
  onScriptlessPage(listener: () => void) {
    this.#scriptless.add(listener);
  }

  dismissLimit() {
    this.state.dismissed = this.state.limit;
  }

  dismissOutside() {
    this.state.outside = null;
  }

  /** Completes an outside sign-in in the frame, which has the cookies and storage that the sign-in began with. */
  comeBackTo(path: string) {
    this.dismissOutside();
    this.#peer?.iframe.contentWindow?.location.replace(this.#peer.origin + path);
  }

  send(command: BridgeCommand) {
    // The command is copied, because store state is a proxy, which cannot be posted.
    this.#peer?.iframe.contentWindow?.postMessage(JSON.parse(JSON.stringify(command)), this.#peer.origin);
  }

  hasFocus() {
    return document.activeElement === this.#peer?.iframe;
  }

  /** Tells whether the user has just acted in the frame, as far as the browser can confirm it. */
  isInUse() {
    const isTypingHere = performance.now() - this.#typedAt < TYPING_MS;
    return this.hasFocus() && navigator.userActivation.isActive && !isTypingHere;
  }
}
