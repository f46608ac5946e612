import { proxy } from "valtio/vanilla";
import { MAX_ELEMENTS, type PickedElement } from "../../worker/protocol/api/elements.ts";
import type { BridgeMessage } from "../../worker/protocol/api/preview.ts";
import type { Mark, PickerCommand } from "../../worker/protocol/page/picker.ts";
import type { Step } from "../../worker/protocol/page/views.ts";

interface PickerDeps {
  send(command: PickerCommand): void;
  /** Tells whether the user has just acted in the frame. */
  isInUse(): boolean;
  /** The picker's consumer owns the selection, and must call `sync` when it changes. */
  selection(): readonly PickedElement[];
  /** `steps` lead from the page to an element that has just been picked. */
  select(elements: PickedElement[], steps?: Step[]): void;
}

/** Features that build on the picker add these to its command. */
type Extras = Pick<PickerCommand, "watch" | "reportsDoubleClicks"> & { pins: Mark[] };

interface PickerState {
  picking: boolean;
  /** This is true if a button elsewhere started the picker, so the user needs a hint about what it is for. */
  guided: boolean;
  selected: Mark[];
  isFull: boolean;
}

/** Lets the user point at elements of a framed app, and keeps them outlined. */
export class PickerStore {
  readonly state = proxy<PickerState>({ picking: false, guided: false, selected: [], isFull: false });
  readonly #deps: PickerDeps;
  /** Each selector's page is remembered, because on another page it would match another element. */
  readonly #pickedOn = new Map<string, string>();
  #extras: Extras = { watch: null, reportsDoubleClicks: false, pins: [] };

  constructor(deps: PickerDeps) {
    this.#deps = deps;
  }

  start({ guided = false } = {}) {
    Object.assign(this.state, { picking: true, guided });
    this.#tellPage();
  }

  stop() {
    Object.assign(this.state, { picking: false, guided: false, isFull: false });
    this.#tellPage();
  }

  unselect(selector: string) {
    this.#select(this.#deps.selection().filter((element) => element.selector !== selector));
  }

  /** Replaces a selected element with another of the same page. */
  swap(selector: string, element: PickedElement) {
    const page = this.#pickedOn.get(selector);
    if (page) this.#pickedOn.set(element.selector, page);
    this.#select(this.#deps.selection().map((selected) => (selected.selector === selector ? element : selected)));
  }

  show(extras: Partial<Extras>) {
    this.#extras = { ...this.#extras, ...extras };
    this.#tellPage();
  }

  sync() {
    const selection = this.#deps.selection();
    this.state.isFull &&= selection.length >= MAX_ELEMENTS;
    this.state.selected = selection.map(({ selector }, index) => ({
      selector,
      label: selection.length > 1 ? `${index + 1}` : undefined,
      page: this.#pickedOn.get(selector),
    }));
    this.#tellPage();
  }

  onBridgeMessage(message: BridgeMessage) {
    if (message.type === "reshape:hello") this.#tellPage();
    if (!this.state.picking) return;
    if (message.type === "reshape:escape") this.stop();
    if (message.type === "reshape:picked" && this.#deps.isInUse()) this.#toggle(message);
  }

  #toggle({ element, page, steps }: Extract<BridgeMessage, { type: "reshape:picked" }>) {
    const selection = this.#deps.selection();
    const others = selection.filter(({ selector }) => selector !== element.selector);
    const isSelected = others.length < selection.length && this.#pickedOn.get(element.selector) === page;
    if (isSelected) return this.#select(others);
    this.state.isFull = others.length >= MAX_ELEMENTS;
    if (this.state.isFull) return;
    this.#pickedOn.set(element.selector, page);
    this.#select([...others, element], steps);
  }

  #select(elements: PickedElement[], steps?: Step[]) {
    this.#deps.select(elements, steps);
    this.sync();
  }

  #tellPage() {
    const { pins, ...extras } = this.#extras;
    const { picking, selected } = this.state;
    this.#deps.send({ type: "reshape:picker", picking, marks: [...pins, ...selected], ...extras });
  }
}
