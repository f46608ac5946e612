import { proxy } from "valtio/vanilla";
import type { Comment } from "../../worker/protocol/api/review.ts";
import type { Mark } from "../../worker/protocol/page/picker.ts";

type Picker = { show(marks: { pins: Mark[] }): void };
type Frame = { state: { route: string }; goTo(path: string): void };

/** `number` labels the pin. Team-only comments are numbered separately, so that "2" is the same for everyone. */
export type NumberedComment = Comment & { number: string };

export function numbered(comments: Comment[] = []): NumberedComment[] {
  const counts = { team: 0, shared: 0 };
  return comments.map((comment) => ({
    ...comment,
    number: comment.team_only ? `T${++counts.team}` : `${++counts.shared}`,
  }));
}

/** Draws comments as pins on the app, and navigates to the chosen one. */
export class PinStore {
  readonly state = proxy<{ chosen: NumberedComment | null }>({ chosen: null });
  readonly #picker: Picker;
  readonly #frame: Frame;
  #pinned: NumberedComment[] = [];
  #choices = 0;

  constructor(picker: Picker, frame: Frame) {
    this.#picker = picker;
    this.#frame = frame;
  }

  /** Pins these comments, which show while no single comment is chosen. */
  pin(comments: NumberedComment[]) {
    this.#pinned = comments;
    this.#draw();
  }

  /** Refreshes the chosen comment, which may have been resolved, renumbered or deleted. */
  follow(comments: NumberedComment[]) {
    const { chosen } = this.state;
    if (!chosen) return;
    this.state.chosen = comments.find(({ id }) => id === chosen.id) ?? null;
    this.#draw();
  }

  choose(comment: NumberedComment | null) {
    this.state.chosen = comment;
    this.#choices++;
    if (comment && comment.page_path !== this.#frame.state.route) this.#frame.goTo(comment.page_path);
    this.#draw();
  }

  #draw() {
    const { chosen } = this.state;
    const pins = (chosen ? [chosen] : this.#pinned).flatMap(({ element, number, page_path }) => {
      if (!element) return [];
      const { selector, tag, text, identity } = element;
      const reveal = chosen ? this.#choices : undefined;
      return { selector, of: { tag, text, identity }, label: number, page: page_path, reveal };
    });
    this.#picker.show({ pins });
  }
}
