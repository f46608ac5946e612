import { proxy } from "valtio/vanilla";
import type { Comment } from "../../worker/protocol/api/review.ts";
import type { Mark } from "../../worker/protocol/page/picker.ts";
import type { ReplayStore } from "./replay-store.ts";

type Picker = { show(marks: { pins: Mark[] }): void };
type Frame = { state: { route: string }; goTo(path: string): void };
type Replay = Pick<ReplayStore, "show" | "dismiss">;

/** Team-only comments are numbered separately, so that "2" is the same for everyone. */
export const labelOf = ({ number, team_only }: Pick<Comment, "number" | "team_only">) =>
  `${team_only ? "T" : ""}${number}`;

/** Draws comments as pins on the app, and navigates to the chosen one. */
export class PinStore {
  readonly state = proxy<{ chosen: Comment | null }>({ chosen: null });
  readonly #picker: Picker;
  readonly #frame: Frame;
  readonly #replay: Replay;
  #pinned: Comment[] = [];
  #choices = 0;

  constructor(picker: Picker, frame: Frame, replay: Replay) {
    this.#picker = picker;
    this.#frame = frame;
    this.#replay = replay;
  }

  /** Pins these comments, which show while no single comment is chosen. */
  pin(comments: Comment[]) {
    this.#pinned = comments;
    this.#draw();
  }

  /** Refreshes the chosen comment, which may have been resolved or deleted. */
  follow(comments: Comment[]) {
    const { chosen } = this.state;
    if (!chosen) return;
    this.state.chosen = comments.find(({ id }) => id === chosen.id) ?? null;
    this.#draw();
  }

  choose(comment: Comment | null) {
    this.state.chosen = comment;
    this.#choices++;
    this.#replay.dismiss();
    const { page_path: path, steps = [] } = comment ?? {};
    // Anyone with the link may have written these steps, so they must save nothing.
    if (path && steps.length > 0) this.#replay.show({ path, steps, words: [] }, { holdsSaves: true });
    else if (path && path !== this.#frame.state.route) this.#frame.goTo(path);
    this.#draw();
  }

  #draw() {
    const { chosen } = this.state;
    const pins = (chosen ? [chosen] : this.#pinned).flatMap((comment) => {
      const { element, page_path } = comment;
      if (!element) return [];
      const { selector, tag, text, identity } = element;
      const reveal = chosen ? this.#choices : undefined;
      return { selector, of: { tag, text, identity }, label: labelOf(comment), page: page_path, reveal };
    });
    this.#picker.show({ pins });
  }
}
