// @module-tag slow
import { afterAll, expect, test } from "vitest";
import { findBrowser } from "../../sandbox-host/check/browser/find-browser.ts";
import { SCENARIOS } from "../../worker/protocol/api/demos.ts";
import { startInProcessHost } from "./in-process.ts";

const { sessionOf, close } = await startInProcessHost();
const browserPath = await findBrowser();
afterAll(close);

test("each of the demo's suggestions is green by its own tests, on top of all the others", async () => {
  const session = await sessionOf(undefined, { browserPath, template: "airbnb-clone" });
  for (const { name, prompt } of SCENARIOS) {
    const { verdict } = await session.ask(prompt, { task: { type: "scenario", name } });
    expect
      .soft(verdict, `${name}: ${verdict.note}`)
      .toMatchObject({ status: "passed", summary: expect.stringMatching(/tests? show/i) });
  }
});
