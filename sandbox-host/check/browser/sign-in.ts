import type { SignedIn } from "../../../worker/protocol/host/test-users.ts";
import { isSignInPage } from "../../../worker/protocol/page/sign-in-paths.ts";
import { PagePath, type SignInSteps } from "../../../worker/protocol/page/views.ts";
import type { Visit } from "./app-client.ts";
import type { Checker } from "./checker.ts";
import { visitorIn } from "./read-page.ts";
import { type AppTarget, ownUrl } from "./report.ts";
import type { Tab } from "./tab.ts";

export type App = AppTarget & { entry: string };

export const addressIn = ({ entry, port }: App, path: string) =>
  ownUrl(path === "/" ? entry : path, `http://localhost:${port}`);

/** Opens a page of an app. The result is undefined without a browser. */
export async function visit<Result>(
  checker: Checker,
  app: App,
  path: string,
  manner: Omit<Visit, "target" | "timeouts">,
  use: (tab: Tab) => Promise<Result>,
) {
  const url = addressIn(app, path);
  return url && checker.inTab({ ...manner, target: app, timeouts: checker.timeouts }, url, use);
}

export const isSignedOut = (tab: Tab) => !tab.isUsable || tab.asksForPassword || isSignInPage(tab.path);

/** Takes a sign-in's steps in a new tab. It has worked if the form was there, and the app has then let the tab past it. */
export async function signIn(checker: Checker, app: App, { path, lead, steps }: SignInSteps, signal: AbortSignal) {
  const result = await visit(
    checker,
    app,
    path,
    { signal, maySave: true },
    async (tab): Promise<{ signedIn?: SignedIn | undefined }> => {
      for (const step of lead) if (tab.isUsable && !tab.asksForPassword) await tab.take(step);
      if (!tab.asksForPassword) return {};
      for (const step of steps) if (tab.isUsable) await tab.take(step);
      const visitor = isSignedOut(tab) ? undefined : await visitorIn(tab);
      return { signedIn: visitor && { ...visitor, path: PagePath.catch("/").parse(tab.path) } };
    },
  );
  return result?.signedIn;
}
