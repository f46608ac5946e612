import { proxy } from "valtio/vanilla";
import { type BridgeMessage, START_PATH } from "../../worker/protocol/api/preview.ts";

interface TestUserState {
  /** The preview was opened as this test user. It is null while the person signs in and out by themselves. */
  name: string | null;
  hasFailed: boolean;
  isSignedOut: boolean;
  isSwitching: boolean;
  /** A sign-in that the person has just made can be kept. */
  isOffered: boolean;
  asksForPassword: boolean;
  /** The person has got in, or has declined help with that. */
  hasAccount: boolean;
}

interface Frame {
  route(): string;
  /** Loads a path in the frame, which keeps its cookies and storage. */
  open(path: string): void;
  shareView(): string | undefined;
}

/** Follows as whom the preview is signed in, as far as its pages say. */
export class TestUserStore {
  readonly state = proxy<TestUserState>({
    name: null,
    hasFailed: false,
    isSignedOut: false,
    isSwitching: false,
    isOffered: false,
    asksForPassword: false,
    hasAccount: false,
  });
  readonly frame: Frame;
  #hasSentSignIn = false;

  constructor(frame: Frame) {
    this.frame = frame;
  }

  /** Any name but a test user's signs out. */
  viewAs(name: string) {
    this.#hasSentSignIn = false;
    Object.assign(this.state, { name, isSwitching: true, isOffered: false, hasFailed: false });
    this.frame.open(`${START_PATH}?${new URLSearchParams({ to: this.frame.route(), as: name })}`);
  }

  onBridgeMessage(message: BridgeMessage) {
    if (message.type === "reshape:viewing_as") {
      const { name, hasFailed } = message;
      Object.assign(this.state, { name, hasFailed, isSignedOut: name === null, isSwitching: false });
    } else if (message.type === "reshape:sign_in_sent") {
      this.#hasSentSignIn = true;
      Object.assign(this.state, { name: null, hasFailed: false, isOffered: false });
    } else if (message.type === "reshape:password") {
      this.state.asksForPassword = message.isAsked;
      if (message.isAsked) Object.assign(this.state, { isSignedOut: true, isOffered: false });
      else if (this.#hasSentSignIn)
        Object.assign(this.state, { isSignedOut: false, isOffered: true, hasAccount: true });
      else if (this.state.name) this.state.isSignedOut = false;
      this.#hasSentSignIn &&= message.isAsked;
    }
  }

  dismiss() {
    this.state.hasAccount = true;
    Object.assign(this.state, { isOffered: false, hasFailed: false, ...(this.state.hasFailed && { name: null }) });
  }
}
