import { proxy } from "valtio/vanilla";
import type { BridgeCommand, BridgeMessage } from "../../worker/protocol/api/preview.ts";
import type { PageError } from "../../worker/protocol/common/fix-request.ts";
import { MAX_RECENT_STEPS, PagePath, type Step } from "../../worker/protocol/page/views.ts";
import { type Clock, Timer } from "../lib/clock.ts";
import { randomHex } from "../lib/random.ts";
import { withStep } from "./user-steps.ts";

const RELOAD_DELAY_MS = 500;
const MIN_RELOAD_GAP_MS = 400;
/** A large app may compile for most of a minute before its first page shows. */
const LOAD_TIMEOUT_MS = 60_000;
/** One fault often raises several errors, and the last is seldom its cause. */
const KEPT_ERRORS = 3;
const KEPT_ROUTES = 50;
/** Back needs a timeout, because a page that has left the app, or has hung, never answers. */
const BACK_TIMEOUT_MS = 2_000;
/** This is longer than a busy page takes to answer. */
const HUNG_AFTER_MS = 3_000;

/** These values survive a reload of our own page. */
export interface FrameMemory {
  route: string;
  allowForms: boolean;
  /** This is true once the user has set `allowForms` themselves. */
  isChosen?: boolean | undefined;
}

interface FrameState extends FrameMemory {
  /** The iframe was last told to load this. It changes only for a reload, never because the user navigated. */
  load: { route: string; version: number } | null;
  /** "silent" has reported neither a load nor a failure for too long. "other" is not a page of the app. */
  page: "loading" | "loaded" | "broken" | "silent" | "other";
  /** These are the errors since the page last loaded, oldest first. */
  errors: PageError[];
  formBlocked: boolean;
  /** Back leads to these routes, oldest first. Unlike the frame's own history, they survive a reload. */
  trail: string[];
}

/** Decides when the iframe reloads. Every reload costs the user the page's state, so there are as few as possible. */
export class FrameStore {
  readonly state: FrameState;
  readonly #clock: Clock;
  readonly #remember: (memory: FrameMemory) => void;
  readonly #command: (command: BridgeCommand) => void;
  readonly #reload: Timer;
  readonly #goingBack: Timer;
  readonly #loadTimer: Timer;
  readonly #hung: Timer;
  /** Dismissed errors are remembered, or one that repeats on a timer would be back at once. */
  readonly #dismissed = new Set<string>();
  #recent: { step: Step }[] = [];
  #loadedAt = -Infinity;
  #heardFromPage = false;
  #previousInPage: string | undefined;

  constructor(
    clock: Clock,
    memory: FrameMemory,
    remember: (memory: FrameMemory) => void,
    command: (command: BridgeCommand) => void,
  ) {
    this.state = proxy<FrameState>({
      ...memory,
      load: null,
      page: "loading",
      errors: [],
      formBlocked: false,
      trail: [],
    });
    this.#command = command;
    this.#goingBack = new Timer(clock);
    this.#clock = clock;
    this.#remember = remember;
    this.#reload = new Timer(clock);
    this.#loadTimer = new Timer(clock);
    this.#hung = new Timer(clock);
  }

  /** Returns the path that the user is on, or undefined if the server would refuse it. */
  pagePath() {
    return PagePath.safeParse(this.state.route).data;
  }

  /** Asks the page to send its view to the host, and returns the view's id, or undefined if it has no bridge. */
  shareView(): string | undefined {
    if (!this.#heardFromPage) return undefined;
    const id = randomHex(16);
    this.#command({ type: "reshape:share_view", id, recent: this.#recent.map(({ step }) => step) });
    return id;
  }

  reload() {
    const waitMs = this.#loadedAt + MIN_RELOAD_GAP_MS - this.#clock.now();
    if (waitMs > 0) return this.#reload.set(waitMs, () => this.reload());
    this.unload();
    this.#loadedAt = this.#clock.now();
    this.state.load = { route: this.state.route, version: this.#loadedAt };
    this.#loadTimer.set(LOAD_TIMEOUT_MS, () => this.#setPage("silent"));
  }

  /** Removes the page, which would only report misleading errors once its server is gone. */
  unload() {
    this.#reload.clear();
    this.#goingBack.clear();
    this.#hung.clear();
    this.#heardFromPage = false;
    this.#previousInPage = undefined;
    this.#setPage("loading");
    this.#forgetErrors();
    this.state.load = null;
  }

  /** Resets the route for another app, in which the previous app's route means nothing. */
  goHome() {
    this.state.trail = [];
    this.#recent = [];
    if (this.state.route !== "/") this.#open("/");
  }

  goTo(route: string) {
    if (route !== this.state.route) this.#leaveRoute();
    this.#open(route);
  }

  /** The page goes back by itself if it can, which keeps its state. A crashed page is reloaded, or it stays blank. */
  back() {
    const route = this.state.trail.pop();
    if (route === undefined) return;
    if (route !== this.#previousInPage || this.state.page === "broken") return this.#open(route);
    this.#previousInPage = undefined;
    this.state.route = route;
    this.#goingBack.set(BACK_TIMEOUT_MS, () => this.#open(route));
    this.#command({ type: "reshape:back" });
  }

  clearStorage() {
    this.#command({ type: "reshape:clear_storage" });
  }

  /** Debounces reloads, so that a burst of file changes causes only one. */
  reloadSoon() {
    this.#reload.set(RELOAD_DELAY_MS, () => this.reload());
  }

  /** Hot reload cannot revive a page that crashed, never started or hangs. */
  reloadIfBroken() {
    const { page } = this.state;
    if (page === "loading" ? !this.#heardFromPage : page !== "loaded") this.reload();
    else if (this.shareView()) this.#hung.set(HUNG_AFTER_MS, () => this.reload());
  }

  onBridgeMessage(message: BridgeMessage) {
    switch (message.type) {
      case "reshape:route":
        return this.#onRoute(message);
      case "reshape:step":
        this.#recent = withStep(this.#recent, message).slice(-MAX_RECENT_STEPS);
        return;
      case "reshape:sharing":
        return this.#hung.clear();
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

  onScriptlessPage() {
    this.#previousInPage = undefined;
    this.#setPage("other");
  }

  /** An imported app starts with forms allowed. Call this before the page loads. */
  followProject(isImported: boolean) {
    if (!this.state.isChosen) this.state.allowForms ||= isImported;
  }

  /** A browser applies a new sandbox attribute only to the next page that it loads. */
  setAllowForms(allowForms: boolean) {
    this.state.allowForms = allowForms;
    this.state.isChosen = true;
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
    this.#goingBack.clear();
    this.#loadTimer.clear();
    this.#hung.clear();
  }

  #open(route: string) {
    this.state.route = route;
    this.#save();
    if (this.state.load) this.reload();
  }

  #leaveRoute() {
    this.state.trail = [...this.state.trail, this.state.route].slice(-KEPT_ROUTES);
  }

  #onRoute({ path, move, previous }: Extract<BridgeMessage, { type: "reshape:route" }>) {
    // A first report that differs from the requested route is a redirect, which Back must not lead into again.
    if (this.#heardFromPage && path !== this.state.route && move !== "replace") {
      if (move === "traverse" && path === this.state.trail.at(-1)) this.state.trail.pop();
      else this.#leaveRoute();
    }
    this.#goingBack.clear();
    // A page that has just loaded never got our probe, so it must not count as hung.
    this.#hung.clear();
    this.#heardFromPage = true;
    this.#previousInPage = previous;
    this.state.route = path;
    this.#save();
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
    this.#loadTimer.clear();
    this.state.page = page;
  }

  #save() {
    const { route, allowForms, isChosen } = this.state;
    this.#remember({ route, allowForms, isChosen });
  }
}
