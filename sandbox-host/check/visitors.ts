import { hash } from "node:crypto";
import { isSameName, SIGNED_OUT } from "../../worker/protocol/api/apps.ts";
import type { HostsTestUser, SignedIn } from "../../worker/protocol/host/test-users.ts";
import type { PageStorage, SignInSteps } from "../../worker/protocol/page/views.ts";
import type { DevServer } from "../app/dev-server.ts";
import type { RunningApp } from "../app/launch.ts";
import type { Twin } from "../app/twin.ts";
import { keepNewest } from "../sandbox/keep-newest.ts";
import type { Checker } from "./browser/checker.ts";
import { labelsIn } from "./browser/read-page.ts";
import { signIn, visit } from "./browser/sign-in.ts";
import { redactPasswords, redactVisitors } from "./secrets.ts";
import { type Author, storageBefore, type View, type Visitor, visitorKey } from "./views.ts";

const MAX_REMEMBERED = 20;

/** Says in which app to open a view, and with what. */
export type Pass = Omit<Visitor, "width"> & { app: RunningApp; hasFailed?: boolean };

type Way = "cookies" | "steps" | "preview";
type Deps = { checker: Checker; twin: Twin; preview: DevServer; fetchUsers(): Promise<HostsTestUser[]> };

/** The user's own settings stay, under what the sign-in has stored. */
const merged = (own: PageStorage | undefined, fresh: PageStorage): PageStorage => ({
  ...fresh,
  local: [...new Map([...(own?.local ?? []), ...fresh.local])],
  session: [...new Map([...(own?.session ?? []), ...fresh.session])],
});

/** Gets the check and Codex into the twin as the user or a test user, though the preview's sessions may not hold there. */
export class Visitors {
  private readonly deps: Deps;
  private users: HostsTestUser[] = [];
  private readonly ways = new Map<string, Way>();
  /** Failures are kept too, so that a wrong password is sent only once in each run of the twin. */
  private readonly signedIn = new Map<string, SignedIn | undefined>();

  constructor(deps: Deps) {
    this.deps = deps;
  }

  /** Reads the app's test users anew, and returns their names. */
  async refresh(): Promise<string[]> {
    this.users = await this.deps.fetchUsers();
    return this.names;
  }

  get names(): string[] {
    return this.users.map(({ name }) => name);
  }

  /** `app` is the twin's. */
  async passFor(view: View, app: RunningApp, signal: AbortSignal): Promise<Pass> {
    const own = { app, cookie: view.cookie, storage: view.storage };
    if (view.keepsCookies) return own;
    if (view.as !== undefined) {
      const { cookie, storage } = this.userOf(view) ?? {};
      return (await this.signInFor(view, app, signal)) ?? { app, cookie, storage, hasFailed: view.as !== SIGNED_OUT };
    }
    const way = view.author ? await this.wayFor(view, view.author, app, signal) : "cookies";
    if (way === "steps") return (await this.signInFor(view, app, signal)) ?? own;
    const preview = way === "preview" && (await this.likePreview());
    return preview ? { ...own, app: preview } : own;
  }

  /** Takes a sign-in's steps in the twin, and returns who that has made the tab. */
  async trySignIn(steps: SignInSteps, signal: AbortSignal): Promise<SignedIn | undefined> {
    const { checker, twin } = this.deps;
    return twin.server.app && signIn(checker, twin.server.app, steps, signal);
  }

  canSignIn(view: View): boolean {
    return this.stepsFor(view).length > 0;
  }

  /** Signs in again after the twin has turned a view away. */
  async renew(view: View, app: RunningApp, signal: AbortSignal): Promise<Pass | undefined> {
    for (const key of this.stepsFor(view).map((steps) => this.keyOf(steps)))
      if (this.signedIn.get(key)) this.signedIn.delete(key);
    const pass = await this.signInFor(view, app, signal);
    if (pass && view.author && view.as === undefined) this.ways.set(wayKey(view, view.author), "steps");
    return pass;
  }

  /** Returns the preview's app while it runs the same files as the twin. */
  async likePreview(): Promise<RunningApp | undefined> {
    const { twin, preview } = this.deps;
    return (await twin.isLikePreview()) ? preview.target() : undefined;
  }

  redact(text: string): string {
    const passwords = this.users.flatMap(({ steps }) => steps?.password ?? []);
    const visitors = [...this.users, ...this.signedIn.values().filter((visitor) => !!visitor)];
    return redactVisitors(visitors, redactPasswords(passwords, text));
  }

  private userOf({ as, author, cookie }: View) {
    if (as !== undefined) return this.users.find(({ name }) => isSameName(name, as));
    // Someone who sends a request with no preview open is taken for the first test user.
    return author && !author.labels && !cookie ? this.users[0] : undefined;
  }

  private stepsFor(view: View): SignInSteps[] {
    const steps = this.userOf(view)?.steps;
    return [...(view.as === undefined ? (view.author?.signIns ?? []) : []), ...(steps ? [steps] : [])];
  }

  private keyOf(steps: SignInSteps) {
    return `${this.deps.twin.server.runId} ${hash("sha1", JSON.stringify(steps))}`;
  }

  private async signInFor(view: View, app: RunningApp, signal: AbortSignal): Promise<Pass | undefined> {
    for (const steps of this.stepsFor(view)) {
      const key = this.keyOf(steps);
      if (!this.signedIn.has(key)) this.signedIn.set(key, await signIn(this.deps.checker, app, steps, signal));
      const fresh = this.signedIn.get(key);
      keepNewest(this.signedIn, MAX_REMEMBERED);
      const own = view.as === undefined ? view.storage : undefined;
      if (fresh) return { app, cookie: fresh.cookie, storage: merged(own, fresh.storage) };
    }
    const saved = this.userOf(view);
    return saved && !saved.steps ? { app, cookie: saved.cookie, storage: saved.storage } : undefined;
  }

  /**
   * Finds the way in that shows the author's page most nearly as they saw it. The preview is the last resort, for a
   * sign-in that lives in its server's memory and has no steps, and nothing is ever saved there.
   */
  private async wayFor(view: View, author: Author, app: RunningApp, signal: AbortSignal): Promise<Way> {
    const key = wayKey(view, author);
    const canSignIn = this.canSignIn(view) || this.userOf(view) !== undefined;
    const known = view.cookie || canSignIn ? this.ways.get(key) : "cookies";
    if (known) return known;
    const remember = (way: Way) => {
      keepNewest(this.ways.set(key, way), MAX_REMEMBERED);
      return way;
    };
    const compare = (pass: Pass) => this.compare(pass, view, author, signal);
    const own = await compare({ app, cookie: view.cookie, storage: view.storage });
    if (!own || own.likeness === 1) return remember("cookies");
    const fresh = await this.signInFor(view, app, signal);
    if (fresh && ((await compare(fresh))?.likeness ?? 0) > own.likeness) return remember("steps");
    if (!view.cookie || !own.isOtherPage) return remember("cookies");
    const preview = await this.likePreview();
    if (!preview) return "cookies";
    const there = await compare({ app: preview, cookie: view.cookie, storage: view.storage });
    return remember(there && there.likeness > own.likeness ? "preview" : "cookies");
  }

  /** `likeness` is the share of the author's controls that the page has. */
  private compare({ app, cookie, storage }: Pass, { width }: View, { place, labels }: Author, signal: AbortSignal) {
    const maySave = app !== this.deps.preview.app && app.mayBeWrittenTo;
    const manner = { cookie, width, maySave, signal, storage: storageBefore(place.steps, storage) };
    return visit(this.deps.checker, app, place.steps[0]?.path ?? place.path, manner, async (tab) => {
      if (!tab.report.reached || (!labels && tab.asksForPassword)) return { likeness: -1, isOtherPage: true };
      for (const step of place.steps) if (tab.isUsable) await tab.take(step);
      const seen = new Set(labels);
      const shown = new Set(await labelsIn(tab));
      return {
        likeness: seen.size > 0 ? seen.intersection(shown).size / seen.size : 1,
        isOtherPage: !shown.isSubsetOf(seen),
      };
    });
  }
}

const wayKey = (view: View, { place, labels, signIns }: Author) =>
  hash("sha1", JSON.stringify([visitorKey(view), place.path, labels, signIns]));
