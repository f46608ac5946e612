import { isDeepStrictEqual } from "node:util";
import type { TurnRequest } from "../../worker/protocol/host/turns.ts";
import type { RecordedError, SharedView, SignInSteps } from "../../worker/protocol/page/views.ts";
import { withTimeout } from "../sandbox/waiting.ts";
import { redactPasswords, redactVisitors } from "./secrets.ts";
import type { View } from "./views.ts";

/** For each visitor. Enough for the requests that wait behind a running turn. */
const MAX_KEPT = 12;
/** A form that only confirms a password looks like a sign-in too, so the real one may not be the last. */
const MAX_SIGN_INS = 3;
/** A view is sent just before its request, but by another way. */
const ARRIVAL_MS = 1_000;

export type ViewRef = Pick<TurnRequest, "visitor" | "pagePath" | "viewId" | "viewport" | "steps">;

/** Phone, tablet or desktop, so that resizing a window does not outdate the pictures. */
const usualWidth = (own: number | undefined) => [390, 768].find((width) => own && own <= width + 100) ?? 1_280;

type Kept = SharedView & { cookie: string | undefined; visitor: string };

/** The views that editors' previews have sent. Each serves its own visitor's requests only, and stays in this memory. */
export class SharedViews {
  /** By visitor, from their last request. */
  private readonly cookies = new Map<string, string | undefined>();
  private readonly signIns = new Map<string, SignInSteps[]>();
  private kept: Kept[] = [];
  private arrival = Promise.withResolvers<void>();

  noteCookie(cookie: string | undefined, visitor = "") {
    this.cookies.set(visitor, cookie);
  }

  noteSignIn(steps: SignInSteps, visitor = "") {
    const others = this.signInsOf(visitor).filter(({ path }) => path !== steps.path);
    this.signIns.set(visitor, [steps, ...others].slice(0, MAX_SIGN_INS));
  }

  signInsOf(visitor = ""): SignInSteps[] {
    return this.signIns.get(visitor) ?? [];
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
    this.signIns.clear();
  }

  /** Waits a moment for it. */
  async find(where: ViewRef): Promise<Kept | undefined> {
    const arrived = async () => {
      while (!this.named(where)) await this.arrival.promise;
      return this.named(where);
    };
    return where.viewId ? withTimeout(ARRIVAL_MS, arrived()).catch(() => undefined) : undefined;
  }

  /** Without the view that a request names, its author is still who they last were. */
  async viewFor(where: ViewRef): Promise<View> {
    const { visitor = "", pagePath = "/", viewport } = where;
    const shared = await this.find(where);
    const signIns = this.signInsOf(visitor);
    if (!shared)
      return {
        author: { place: { path: pagePath, steps: [] }, labels: undefined, signIns },
        path: pagePath,
        steps: where.steps ?? [],
        width: usualWidth(viewport?.width),
        cookie: this.cookies.get(visitor),
        storage: this.of(visitor).at(-1)?.storage,
      };
    const { path, steps, cookie, storage, labels, recent } = shared;
    // A step needs the layout in which it was taken.
    const width =
      steps.length > 0
        ? Math.min(1_920, Math.max(320, Math.round(shared.width)))
        : usualWidth(viewport?.width ?? shared.width);
    return { path, steps, width, cookie, storage, recent, author: { place: { path, steps }, labels, signIns } };
  }

  /** What has gone wrong in the page of a view that has arrived. */
  errorsIn(where: ViewRef): RecordedError[] {
    return this.named(where)?.errors ?? [];
  }

  /** For what the app says, which goes on to the model, the chat and reviewers. */
  redact(text: string): string {
    const passwords = [...this.signIns.values()].flat().map(({ password }) => password);
    const visitors = [...this.cookies.values().map((cookie) => ({ cookie })), ...this.kept];
    return redactVisitors(visitors, redactPasswords(passwords, text));
  }

  private of(visitor = "") {
    return this.kept.filter((each) => each.visitor === visitor);
  }

  private named({ visitor, viewId }: ViewRef) {
    return this.of(visitor).find(({ id }) => id === viewId);
  }
}
