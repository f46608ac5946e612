import { readOperatorNpm } from "../../../sandbox-host/app/toolchains/node/registry-settings.ts";
import { findBrowser } from "../../../sandbox-host/check/browser/find-browser.ts";
import { startInProcessHost } from "../../host/in-process.ts";
import { sharedView, stepOn } from "../../host/views.ts";
import { addFiles, addTest, say } from "../../support/model-service.ts";
import { APPS, filesOf } from "./apps.ts";
import { helpdesk } from "./features/helpdesk.ts";
import { plantShop } from "./features/plant-shop.ts";
import { stockroom } from "./features/stockroom.ts";

export const FEATURES = Object.entries({ helpdesk, stockroom, "plant-shop": plantShop }).flatMap(([name, features]) =>
  features.map((feature) => ({ ...feature, app: APPS.find((app) => app.name === name) })),
);

function testUserOf({ email, password }) {
  const fill = (label, value) => stepOn(label, { action: "fill", value, target: { tag: "input" } });
  const steps = {
    path: "/",
    lead: [],
    password,
    steps: [fill("Email", email), fill("Password", password), stepOn("Sign in")],
  };
  return { id: "user", name: "User", steps, cookie: "", storage: sharedView().storage, path: "/" };
}

/** Starts a feature's app on a host of its own, with the product's default settings and no Worker. */
export async function openFeature({ app, request, tests }, cleanUp) {
  const host = await startInProcessHost({ afterSession: (close) => cleanUp.defer(close) });
  cleanUp.defer(host.close);
  const settings = {
    ...(await readOperatorNpm()),
    browserPath: await findBrowser(),
    CHECK_PAGES: 3,
    CHECK_PICTURES: true,
  };
  const session = await host.sessionOf(filesOf(app), settings);
  const { status, error } = session.workspace.app.server.state;
  if (status !== "running") throw new Error(`${app.name} did not start: ${error}`);
  session.testUsers = app.account ? [testUserOf(app.account)] : [];

  return {
    session,
    /** The model writes the files, and submits the feature's tests if told to. It mends nothing that it hears of. */
    ask(files, { withTests, lastWord = say("That is done.") }) {
      const submitted = withTests ? Object.entries(tests).map(([title, steps]) => addTest(title, steps)) : [];
      host.model.script(addFiles(files), ...submitted, lastWord, say("I found nothing to repair."));
      return session.ask(request);
    },
    /** Goes back to a version and its tests. */
    async restore(versionId, keptTests = []) {
      await session.goBack("restore", versionId);
      session.tests = keptTests;
    },
  };
}
