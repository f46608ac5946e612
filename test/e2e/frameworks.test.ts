// @module-tag slow
// Three kinds of the matrix in test/frameworks, which `npm run test:frameworks` runs whole.
import { afterAll, beforeAll, test } from "vitest";
import { JOURNEY_TIMEOUT_MS, journey, startStage } from "../frameworks/journey.ts";
import { express, staticHtml } from "../frameworks/kinds/servers.ts";
import { viteReact } from "../frameworks/kinds/vite.ts";

let stage: Awaited<ReturnType<typeof startStage>>;

beforeAll(async () => {
  stage = await startStage();
});

afterAll(() => stage?.close());

for (const kind of [viteReact, express, staticHtml]) {
  test(`${kind.name}: import, see the page, edit, see the edit`, { timeout: JOURNEY_TIMEOUT_MS }, () =>
    journey(stage, kind),
  );
}
