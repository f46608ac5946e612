import { proxy } from "valtio/vanilla";
import type { TestStep } from "../../worker/protocol/api/acceptance-tests.ts";
import type { BridgeMessage } from "../../worker/protocol/api/preview.ts";
import type { Step } from "../../worker/protocol/page/views.ts";
import { withStep } from "./user-steps.ts";

type Entry = { step: Step; nth: number; within?: string | undefined };
type Frame = { reload(): void; shareView(): string | undefined };

const NO_TARGET = { tag: "", label: "", key: "", classes: "", position: "", source: "", others: [] };

function asTestStep({ step: { action, target, value }, nth, within }: Entry): TestStep[] {
  const where = { ...(within && { within }), ...(nth > 1 && { nth }) };
  if (action === "open") return [{ go_to: value }];
  if (action === "press") return [{ press: value === " " ? "Space" : value }];
  // A click on nothing that has a name cannot be found again, and seldom does anything.
  if (!target.label || /^(body|html|main|form)$/.test(target.tag)) return [];
  if (action === "click") return [{ click: target.label, ...where }];
  return [
    target.tag === "select"
      ? { choose: target.label, option: value, ...where }
      : { type: target.label, text: value, ...where },
  ];
}

/** Records what the user does in the preview, as the steps of a test that must keep working. */
export class RecordingStore {
  readonly state = proxy<{ steps: TestStep[] | null }>({ steps: null });
  /** This names the page's cookies and storage as they were when the recording began. */
  viewId: string | undefined;
  readonly #frame: Frame;
  #entries: Entry[] = [];
  #isStarting = false;

  constructor(frame: Frame) {
    this.#frame = frame;
  }

  /** The page is loaded afresh, as the test will load it. */
  start() {
    this.#entries = [];
    this.#isStarting = true;
    this.state.steps = [];
    this.#frame.reload();
  }

  stop() {
    this.state.steps = null;
  }

  /** Call this when the frame is told to load a page, and not when the app goes there by itself. */
  onLoad(path: string) {
    this.#add({ step: { action: "open", value: path, path, target: NO_TARGET, overwrote: [] }, nth: 1 });
  }

  onBridgeMessage(message: BridgeMessage) {
    if (message.type === "reshape:step") this.#add(message);
    if (message.type !== "reshape:loaded" || !this.#isStarting) return;
    this.#isStarting = false;
    this.viewId = this.#frame.shareView();
  }

  #add(entry: Entry) {
    if (!this.state.steps) return;
    this.#entries = withStep(this.#entries, entry);
    this.state.steps = this.#entries.flatMap(asTestStep);
  }
}
