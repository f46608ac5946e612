import { proxy } from "valtio/vanilla";
import type { PickedElement } from "../../worker/protocol/api/elements.ts";
import type { NewComment } from "../../worker/protocol/api/review.ts";
import type { Step } from "../../worker/protocol/page/views.ts";
import { ApiError, errorText } from "../lib/api-error.ts";
import { randomHex } from "../lib/random.ts";

const NAME_KEY = "reviewer-name";
const ID_KEY = "reviewer-id";

interface DraftState {
  name: string;
  text: string;
  /** An element belongs to the page where it was picked, wherever the reviewer goes next. */
  target: { element: PickedElement; page_path: string; steps: Step[] | undefined } | null;
  sending: boolean;
  error: string | null;
}

/** Holds the comment that a reviewer is writing, until the server has it. */
export class DraftStore {
  readonly state = proxy<DraftState>({
    name: localStorage.getItem(NAME_KEY) ?? "",
    text: "",
    target: null,
    sending: false,
    error: null,
  });
  readonly #pagePath: () => string;
  readonly #post: (comment: NewComment) => Promise<unknown>;
  /** A retry of the same words has the same id, since the first try may have arrived. */
  #tried: { id: string; text: string } | null = null;

  constructor(pagePath: () => string, post: (comment: NewComment) => Promise<unknown>) {
    this.#pagePath = pagePath;
    this.#post = post;
  }

  setName(name: string) {
    this.state.name = name;
    localStorage.setItem(NAME_KEY, name);
  }

  /** Returns this browser's name and id, for a reply or a decision. */
  signature() {
    const { name } = this.state;
    if (!name.trim()) throw new ApiError(422, "invalid_input", "Give your name first.");
    const reviewer_id = localStorage.getItem(ID_KEY) ?? randomHex(16);
    localStorage.setItem(ID_KEY, reviewer_id);
    return { name, reviewer_id };
  }

  setText(text: string) {
    this.state.text = text;
  }

  pinTo(element: PickedElement | undefined, steps?: Step[]) {
    this.state.target = element ? { element, page_path: this.#pagePath(), steps } : null;
  }

  async send() {
    const { name, text, target, sending } = this.state;
    if (sending) return;
    this.state.error =
      [!name.trim() && "Give your name first.", !text.trim() && "Write a comment first."].find(Boolean) || null;
    if (this.state.error) return;
    if (this.#tried?.text !== text) this.#tried = { id: randomHex(16), text };
    this.state.sending = true;
    try {
      await this.#post({ ...this.#tried, name, page_path: this.#pagePath(), ...target });
      this.#tried = null;
      Object.assign(this.state, { text: "", target: null });
    } catch (error) {
      this.state.error = errorText(error, "Your comment was not sent. Check your connection and try again.");
    }
    this.state.sending = false;
  }
}
