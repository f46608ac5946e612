import { proxy } from "valtio/vanilla";
import { PagePath } from "../../worker/protocol/messages.ts";
import type { BridgeMessage } from "../../worker/protocol/preview.ts";
import { type Clock, Timer } from "../lib/clock.ts";
import type { PageError } from "./page-errors.ts";

const RELOAD_DELAY_MS = 500;
const MIN_RELOAD_GAP_MS = 400;
/** A large app may compile for most of a minute before its first page shows. */
const LOAD_PATIENCE_MS = 60_000;
/** One fault often raises several errors, and the last is seldom its cause. */
const KEPT_ERRORS = 3;

/** What survives a reload of our own page. */
export interface FrameMemory {
  route: string;
  allowForms: boolean;
}

interface FrameState extends FrameMemory {
  /** What the iframe was last told to load. It changes only to reload, never because the user navigated inside. */
  load: { route: string; version: number } | null;
  /** "silent" has said neither that it loaded nor that it failed, for too long. */
  page: "loading" | "loaded" | "broken" | "silent";
  /** Since the page last loaded, oldest first. */
  errors: PageError[];
  formBlocked: boolean;
}

/** Decides when the iframe reloads. Every reload costs the user the page's state, so there are as few as possible. */
export class FrameStore {
  readonly state: FrameState;
  readonly #clock: Clock;
  readonly #remember: (memory: FrameMemory) => void;
  readonly #reload: Timer;
  readonly #patience: Timer;
  /** An error that repeats on a timer would otherwise be back at once. */
  readonly #dismissed = new Set<string>();
  #loadedAt = -Infinity;
  #heardFromPage = false;

  constructor(clock: Clock, memory: FrameMemory, remember: (memory: FrameMemory) => void) {
    this.state = proxy<FrameState>({ ...memory, load: null, page: "loading", errors: [], formBlocked: false });
    this.#clock = clock;
    this.#remember = remember;
    this.#reload = new Timer(clock);
    this.#patience = new Timer(clock);
  }

  /** The page that the user is on, unless the server would refuse it as a path. */
  pagePath() {
    return PagePath.safeParse(this.state.route).data;
  }

  reload() {
    const waitMs = this.#loadedAt + MIN_RELOAD_GAP_MS - this.#clock.now();
    if (waitMs > 0) return this.#reload.set(waitMs, () => this.reload());
    this.unload();
    this.#loadedAt = this.#clock.now();
    this.state.load = { route: this.state.route, version: this.#loadedAt };
    this.#patience.set(LOAD_PATIENCE_MS, () => this.#setPage("silent"));
  }

  /** A page whose server has gone would only report errors that are nobody's fault. */
  unload() {
    this.#reload.clear();
    this.#heardFromPage = false;
    this.#setPage("loading");
    this.#forgetErrors();
    this.state.load = null;
  }

  /** For another app, in which the last one's route means nothing. */
  goHome() {
    if (this.state.route === "/") return;
    this.state.route = "/";
    this.#save();
    if (this.state.load) this.reload();
  }

  /** A burst of file changes ends in one reload. */
  reloadSoon() {
    this.#reload.set(RELOAD_DELAY_MS, () => this.reload());
  }

  /** Hot reload cannot revive a page that crashed or never started. */
  reloadIfUnwell() {
    const { page } = this.state;
    if (page === "loading" ? !this.#heardFromPage : page !== "loaded") this.reload();
  }

  onBridgeMessage(message: BridgeMessage) {
    switch (message.type) {
      case "reshape:route":
        this.#heardFromPage = true;
        this.state.route = message.path;
        return this.#save();
      case "reshape:loaded":
        this.#forgetErrors();
        return this.#setPage("loaded");
      case "reshape:error":
        this.#setPage("broken");
        return this.#addError(message.message);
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

  dismissErrors() {
    for (const { message } of this.state.errors) this.#dismissed.add(message);
    this.state.errors = [];
  }

  dismissFormBlocked() {
    this.state.formBlocked = false;
  }

  dispose() {
    this.#reload.clear();
    this.#patience.clear();
  }

  #addError(message: string) {
    const { errors, route } = this.state;
    if (this.#dismissed.has(message) || errors.some((error) => error.message === message)) return;
    this.state.errors = [...errors, { path: route, message }].slice(-KEPT_ERRORS);
  }

  #forgetErrors() {
    this.#dismissed.clear();
    this.state.errors = [];
  }

  #setPage(page: FrameState["page"]) {
    this.#patience.clear();
    this.state.page = page;
  }

  #save() {
    this.#remember({ route: this.state.route, allowForms: this.state.allowForms });
  }
}
