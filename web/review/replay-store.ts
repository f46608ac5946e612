import { proxy } from "valtio/vanilla";
import type { BridgeCommand, BridgeMessage } from "../../worker/protocol/api/preview.ts";
import type { ChangeView } from "../../worker/protocol/page/views.ts";

type Frame = { state: { route: string }; goTo(path: string): void };

/** Reloads a page and replays the steps that lead to a change or a pin. */
export class ReplayStore {
  /** `miss` says why the last replay did not get there. */
  readonly state = proxy<{ miss: string | null }>({ miss: null });
  readonly #frame: Frame;
  readonly #send: (command: BridgeCommand) => void;
  #wanted: { view: ChangeView; holdsSaves: boolean; hasNewPage: boolean; isSent: boolean } | null = null;

  constructor(frame: Frame, send: (command: BridgeCommand) => void) {
    this.#frame = frame;
    this.#send = send;
  }

  show(view: ChangeView, { holdsSaves = false } = {}) {
    this.dismiss();
    this.#wanted = { view, holdsSaves, hasNewPage: false, isSent: false };
    this.#frame.goTo(view.path);
  }

  dismiss() {
    this.#wanted = null;
    this.state.miss = null;
  }

  onBridgeMessage(message: BridgeMessage) {
    const wanted = this.#wanted;
    if (!wanted) return;
    if (message.type === "reshape:hello") wanted.hasNewPage = true;
    if (message.type === "reshape:loaded" && wanted.hasNewPage && !wanted.isSent) {
      wanted.isSent = true;
      if (this.#isAstray(wanted.view)) this.#end(wanted.view, false);
      else this.#send({ type: "reshape:show", view: wanted.view, holdsSaves: wanted.holdsSaves });
    }
    if (message.type === "reshape:shown" && wanted.isSent) this.#end(wanted.view, message.isWhole);
  }

  #isAstray({ path }: ChangeView) {
    const [asked, reached] = [path, this.#frame.state.route].map((route) => route.replace(/\/?(\?.*)?$/, ""));
    return asked !== reached;
  }

  #end(view: ChangeView, isWhole: boolean) {
    this.#wanted = null;
    if (this.#isAstray(view))
      this.state.miss = `The app did not stay on ${view.path}. If it asks you to sign in, do so, then try again.`;
    else if (!isWhole) this.state.miss = "This is the page, but a step on the way could not be repeated here.";
  }
}
