import { AppError } from "../../worker/protocol/common/errors.ts";
import type {
  CapturedSignIn,
  CaptureRequest,
  HostsTestUser,
  SignedIn,
  SignInRequest,
  SignInResult,
} from "../../worker/protocol/host/test-users.ts";
import type { DataStore } from "../app/data/data-store.ts";
import type { DevServer } from "../app/dev-server.ts";
import type { RunningApp } from "../app/launch.ts";
import type { Checker } from "../check/browser/checker.ts";
import { isSignedOut, signIn, visit } from "../check/browser/sign-in.ts";
import type { SharedViews } from "../check/shared-views.ts";

const NOT_SIGNED_IN =
  "The preview is not signed in on this page. Sign in there, open a page that needs it, and save again.";

type Deps = {
  server: DevServer;
  /** This is not the check's, since Codex may hold that one's tab for minutes. */
  checker: Checker;
  views: SharedViews;
  data: Pick<DataStore, "copy">;
  fetchUsers(): Promise<HostsTestUser[]>;
  closed: AbortSignal;
};

/** Signs in to the preview in the host's own browser, so that no password reaches anyone else's. */
export class PreviewSignIns {
  private readonly deps: Deps;

  constructor(deps: Deps) {
    this.deps = deps;
  }

  /** Returns how a visitor has signed in, once that is seen to work, with the data that holds their account. */
  async capture({ visitor, viewId }: CaptureRequest): Promise<CapturedSignIn> {
    const { server, views, checker, data, closed } = this.deps;
    const [shared, app] = await Promise.all([views.find({ visitor, viewId }), this.app()]);
    if (!shared) throw new AppError("conflict", "The preview did not answer. Reload it, sign in, and save again.");
    const own = { cookie: shared.cookie ?? "", storage: shared.storage, path: shared.path };
    if (!(await this.holds(own, app))) throw new AppError("conflict", NOT_SIGNED_IN);
    for (const steps of views.signInsOf(visitor)) {
      server.logs.hide([steps.password]);
      const fresh = await signIn(checker, app, steps, closed);
      if (fresh) return { ...fresh, steps, data: await data.copy() };
    }
    return { ...own, data: await data.copy() };
  }

  async signIn({ userId, visitor, runId }: SignInRequest): Promise<SignInResult> {
    const { server, views, checker, fetchUsers, closed } = this.deps;
    const [app, users] = await Promise.all([this.app(), fetchUsers()]);
    // Every editor can read the log, and an app may print what it is sent.
    server.logs.hide(users.flatMap(({ steps }) => steps?.password ?? []));
    const user = users.find(({ id }) => id === userId);
    const { runId: now } = server;
    if (user?.steps && visitor) views.noteSignIn(user.steps, visitor);
    if (!user || runId === now) return { runId: now, hasFailed: !user };
    if (user.steps && (await checker.isFull())) {
      const signedIn = await signIn(checker, app, user.steps, closed);
      return { runId: now, signedIn, hasFailed: !signedIn };
    }
    const { cookie, storage, path } = user;
    return { runId: now, signedIn: { cookie, storage, path }, hasFailed: !(await this.holds(user, app)) };
  }

  private async app(): Promise<RunningApp> {
    const app = await this.deps.server.target();
    if (!app) throw new AppError("conflict", "The app is not running. Try again when it does.");
    return app;
  }

  /** Without a browser nothing speaks against it. */
  private async holds({ cookie, storage, path }: SignedIn, app: RunningApp): Promise<boolean> {
    const { checker, closed: signal } = this.deps;
    return !(await visit(
      checker,
      app,
      path,
      { cookie, storage, signal },
      async (tab) => tab.isTurnedAway || isSignedOut(tab),
    ));
  }
}
