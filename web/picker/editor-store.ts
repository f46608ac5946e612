import { proxy, type Snapshot, snapshot, subscribe } from "valtio/vanilla";
import { type InPlaceEdit, StyleChange } from "../../worker/protocol/api/elements.ts";
import type { BridgeMessage } from "../../worker/protocol/api/preview.ts";
import type { ComputedStyle, Inspection, TextRun } from "../../worker/protocol/page/picker.ts";
import type { PickerStore } from "./picker-store.ts";

interface EditorDeps {
  isInUse(): boolean;
  /** Returns whether the edit was accepted. */
  submit(edit: InPlaceEdit): boolean;
}

interface EditorState {
  /** This is the one selected element. Its `look` is the style from before the user began trying changes. */
  subject: Inspection | null;
  style: StyleChange;
  typing: { run: TextRun; draft: string } | null;
}

/** Edits elements in place. The app's page only describes them: an edit is sent only by an action in our page. */
export class EditorStore {
  readonly state = proxy<EditorState>({ subject: null, style: {}, typing: null });
  readonly #picker: PickerStore;
  readonly #deps: EditorDeps;
  #selector: string | undefined;

  constructor(picker: PickerStore, deps: EditorDeps) {
    this.#picker = picker;
    this.#deps = deps;
    subscribe(picker.state, () => this.#followSelection(), true);
    picker.show({ reportsDoubleClicks: true });
  }

  onBridgeMessage(message: BridgeMessage) {
    if (message.type === "reshape:inspected") this.#onInspected(message.inspection);
    if (message.type === "reshape:double_clicked" && !this.state.typing && this.#deps.isInUse())
      this.#type(message.text);
  }

  /** A container is often covered by its children, and so cannot be clicked. */
  selectParent() {
    const { subject } = snapshot(this.state);
    if (subject?.parent) this.#picker.swap(subject.element.selector, subject.parent);
  }

  editText() {
    if (this.state.subject?.text) this.#type(snapshot(this.state.subject.text));
  }

  setDraft(draft: string) {
    if (this.state.typing) this.state.typing.draft = draft;
  }

  saveText() {
    if (!this.state.typing) return;
    const { run, draft } = snapshot(this.state.typing);
    const to = draft.replace(/\s+/g, " ").trim();
    if (to === run.value || this.#submit({ type: "edit_text", element: run.element, from: run.value, to })) {
      this.cancelText();
    }
  }

  cancelText() {
    this.state.typing = null;
    this.#watch();
  }

  /** Passing undefined, or the value that the element already has, clears the setting. */
  setStyle<Key extends keyof StyleChange>(key: Key, value: StyleChange[Key]) {
    const { subject, style } = this.state;
    if (!subject) return;
    if (value === undefined || value === startingStyle(subject.computed)[key]) delete style[key];
    else style[key] = value;
    this.#watch();
  }

  applyStyle() {
    const { subject, style } = snapshot(this.state);
    const change = StyleChange.safeParse(style.hidden ? { hidden: true } : style).data;
    if (!subject || !change) return;
    this.#submit({ type: "edit_style", element: subject.element, style: change, rules: subject.rules });
  }

  #type(run: TextRun) {
    this.state.typing = { run, draft: run.value };
    this.#watch();
  }

  #submit(edit: InPlaceEdit) {
    const selector = this.#selector;
    const isSelected = [selector, this.state.subject?.text?.element.selector].includes(edit.element.selector);
    if (!this.#deps.submit(edit)) return false;
    // Unselecting also ends the style preview, so that the page shows only what the files say.
    if (selector && isSelected) this.#picker.unselect(selector);
    return true;
  }

  #onInspected(inspection: Inspection | null) {
    const { typing, subject, style } = this.state;
    if (typing) {
      // Only the editor's position follows the page. The text being replaced stays what the user saw.
      if (inspection?.text?.element.selector === typing.run.element.selector) typing.run.box = inspection.text.box;
    } else if (!inspection) this.state.subject = null;
    else if (inspection.element.selector === this.#selector) {
      const isTryingOut = subject && Object.keys(style).length > 0;
      if (!isTryingOut) this.state.subject = inspection;
    }
  }

  #followSelection() {
    const { picking, selected } = this.#picker.state;
    const selector = picking && selected.length === 1 ? selected[0]?.selector : undefined;
    if (selector === this.#selector) return;
    this.#selector = selector;
    Object.assign(this.state, { subject: null, style: {} });
    this.#watch();
  }

  #watch() {
    const { typing, style } = this.state;
    const mark = this.#picker.state.selected.find(({ selector }) => selector === this.#selector);
    if (typing) this.#picker.show({ watch: { selector: typing.run.element.selector, run: typing.run.index } });
    else this.#picker.show({ watch: mark ? { ...mark, tryOut: StyleChange.safeParse(style).data } : null });
  }
}

/** Returns each setting's initial value. A transparent colour, or sides that differ, have none. */
export function startingStyle({ color, background, font_size, padding, margin }: Snapshot<ComputedStyle>): StyleChange {
  const common = (sides: readonly number[]) => (new Set(sides).size === 1 ? sides[0] : undefined);
  const colours = { color: color ?? undefined, background: background ?? undefined };
  return { ...colours, font_size, padding: common(padding), margin: common(margin) };
}
