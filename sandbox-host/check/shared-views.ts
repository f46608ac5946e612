import { isDeepStrictEqual } from "node:util";
import type { TurnRequest } from "../../worker/protocol/host/turns.ts";
import type { RecordedError, SharedView } from "../../worker/protocol/page/views.ts";
import { withTimeout } from "../sandbox/waiting.ts";
import { redactVisitors } from "./secrets.ts";
import type { View } from "./views.ts";

/** For each visitor. Enough for the requests that wait behind a running turn. */
const MAX_KEPT = 12;
/** A view is sent just before its request, but by another way. */
const ARRIVAL_MS = 1_000;

export type Whereabouts = Pick<TurnRequest, "visitor" | "pagePath" | "viewId" | "viewport">;

/** Phone, tablet or desktop, so that resizing a window does not outdate the pictures. */
const usualWidth = (own: number | undefined) => [390, 768].find((width) => own && own <= width + 100) ?? 1_280;

type Kept = SharedView & { cookie: string | undefined; visitor: string };

/** The views that editors' previews have sent. Each serves its own visitor's requests only, and stays in this memory. */
export class SharedViews {
  /** By visitor, from their last request. */
  private readonly cookies = new Map<string, string | undefined>();
  private kept: Kept[] = [];
  private arrival = Promise.withResolvers<void>();

  noteCookie(cookie: string | undefined, visitor = "") {
    this.cookies.set(visitor, cookie);
  }

  add(view: SharedView, cookie: string | undefined, visitor = "") {
    const own = this.of(visitor);
    const { storage } = own.at(-1) ?? {};
    const dropped = own.filter(({ id }, at) => id === view.id || at <= own.length - MAX_KEPT);
    this.kept = this.kept.filter((each) => !dropped.includes(each));
    const isSame = storage && isDeepStrictEqual(storage, view.storage);
    this.kept.push({ ...view, cookie, visitor, storage: isSame ? storage : view.storage });
    this.arrival.resolve();
    this.arrival = Promise.withResolvers();
  }

  /** Another project's pages get nothing of this one's. */
  clear() {
    this.kept = [];
  }

  /** Waits a moment for it. */
  async find(where: Whereabouts): Promise<Kept | undefined> {
    const arrived = async () => {
      while (!this.named(where)) await this.arrival.promise;
      return this.named(where);
    };
    return where.viewId ? withTimeout(ARRIVAL_MS, arrived()).catch(() => undefined) : undefined;
  }

  /** Without the view that a request names, its author is still who they last were. */
  async viewFor(where: Whereabouts): Promise<View> {
    const { visitor = "", pagePath = "/", viewport } = where;
    const shared = await this.find(where);
    if (!shared)
      return {
        path: pagePath,
        steps: [],
        width: usualWidth(viewport?.width),
        cookie: this.cookies.get(visitor),
        storage: this.of(visitor).at(-1)?.storage,
      };
    const { path, steps, cookie, storage } = shared;
    // A step needs the layout in which it was taken.
    const width =
      steps.length > 0
        ? Math.min(1_920, Math.max(320, Math.round(shared.width)))
        : usualWidth(viewport?.width ?? shared.width);
    return { path, steps, width, cookie, storage };
  }

  /** What has gone wrong in the page of a view that has arrived. */
  errorsIn(where: Whereabouts): RecordedError[] {
    return this.named(where)?.errors ?? [];
  }

  /** For what the app says, which goes on to the model, the chat and reviewers. */
  redact(text: string): string {
    return redactVisitors([...this.cookies.values().map((cookie) => ({ cookie })), ...this.kept], text);
  }

  private of(visitor = "") {
    return this.kept.filter((each) => each.visitor === visitor);
  }

  private named({ visitor, viewId }: Whereabouts) {
    return this.of(visitor).find(({ id }) => id === viewId);
  }
}
