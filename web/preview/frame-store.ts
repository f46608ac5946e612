import { proxy } from "valtio/vanilla";
import type { BridgeMessage } from "../../worker/protocol/preview.ts";
import { type Clock, Timer } from "../lib/clock.ts";

const RELOAD_DELAY_MS = 500;
const MIN_RELOAD_GAP_MS = 400;

/** What survives a reload of our own page. */
export interface FrameMemory {
  route: string;
  allowForms: boolean;
}

interface FrameState extends FrameMemory {
  /** What the iframe was last told to load. It changes only to reload, never because the user navigated inside. */
  load: { route: string; version: number } | null;
  pageError: string | null;
  formBlocked: boolean;
}

/** Decides when the iframe reloads. Every reload costs the user the page's state, so there are as few as possible. */
export class FrameStore {
  readonly state: FrameState;
  readonly #clock: Clock;
  readonly #remember: (memory: FrameMemory) => void;
  readonly #reload: Timer;
  #loadedAt = -Infinity;
  #health: "silent" | "well" | "broken" = "silent";

  constructor(clock: Clock, memory: FrameMemory, remember: (memory: FrameMemory) => void) {
    this.state = proxy<FrameState>({ ...memory, load: null, pageError: null, formBlocked: false });
    this.#clock = clock;
    this.#remember = remember;
    this.#reload = new Timer(clock);
  }

  reload() {
    const waitMs = this.#loadedAt + MIN_RELOAD_GAP_MS - this.#clock.now();
    if (waitMs > 0) return this.#reload.set(waitMs, () => this.reload());
    this.#reload.clear();
    this.#loadedAt = this.#clock.now();
    this.#health = "silent";
    this.state.pageError = null;
    this.state.load = { route: this.state.route, version: this.#loadedAt };
  }

  /** A burst of file changes ends in one reload. */
  reloadSoon() {
    this.#reload.set(RELOAD_DELAY_MS, () => this.reload());
  }

  /** Hot reload cannot revive a page that crashed or never started. */
  reloadIfUnwell() {
    if (this.#health !== "well") this.reload();
  }

  onBridgeMessage(message: BridgeMessage) {
    switch (message.type) {
      case "reshape:route":
        if (this.#health === "silent") this.#health = "well";
        this.state.route = message.path;
        return this.#save();
      case "reshape:error":
        this.#health = "broken";
        this.state.pageError = message.message;
        return;
      case "reshape:form_blocked":
        this.state.formBlocked = !this.state.allowForms;
    }
  }

  /** A browser applies a new sandbox attribute only to the next page that it loads. */
  setAllowForms(allowForms: boolean) {
    this.state.allowForms = allowForms;
    this.state.formBlocked = false;
    this.#save();
    if (this.state.load) this.reload();
  }

  dismissPageError() {
    this.state.pageError = null;
  }

  dismissFormBlocked() {
    this.state.formBlocked = false;
  }

  dispose() {
    this.#reload.clear();
  }

  #save() {
    this.#remember({ route: this.state.route, allowForms: this.state.allowForms });
  }
}
