import { cloudflareTest, readD1Migrations } from "@cloudflare/vitest-pool-workers";
import { defineConfig } from "vitest/config";
import { TEST_TIMEOUT_MS, WAIT_TIMEOUT_MS } from "./test/support/timeouts.ts";

const workerd = cloudflareTest({
  wrangler: { configPath: "wrangler.toml" },
  remoteBindings: false,
  miniflare: {
    assets: { directory: "web/public" },
    bindings: {
      MIGRATIONS: await readD1Migrations("migrations"),
      CHAOS: process.env.CHAOS ?? "",
      PUBLIC_URL: "http://localhost:8000",
      SANDBOX_HOST_URL: "http://host.test",
      MODEL_BASE_URL: "http://model.test/v1",
      CHATGPT_ISSUER: "http://issuer.test",
      GITHUB_API_URL: "http://api.github.test",
      HOST_SECRET: "host-secret-for-the-worker-tests-only",
      AUTH_SECRET: "auth-secret-for-the-worker-tests-only",
      CREDENTIAL_SECRET: "credential-secret-for-the-worker-tests",
    },
  },
});

const timeouts = {
  testTimeout: TEST_TIMEOUT_MS,
  hookTimeout: TEST_TIMEOUT_MS,
  expect: { poll: { timeout: WAIT_TIMEOUT_MS, interval: 100 } },
};

const tags = [{ name: "slow", description: "Left to npm run test:all, unless its file or its name is asked for" }];

const project = (name: string) => ({ name, include: [`test/${name}/**/*.test.ts`], tags, ...timeouts });

export default defineConfig({
  test: {
    // A third worker fills the time that two spend waiting.
    maxWorkers: 3,
    globalSetup: "test/support/global-setup.ts",
    teardownTimeout: WAIT_TIMEOUT_MS,
    silent: "passed-only",
    projects: [
      { plugins: [workerd], test: { ...project("worker"), setupFiles: ["test/worker/setup.ts"] } },
      { test: project("host") },
      { test: project("web") },
      // A worker keeps its modules from one of these files to the next, and with them its browser.
      { test: { ...project("e2e"), isolate: false } },
      // A long suite runs only when its npm script names it.
      ...["frameworks", "install"]
        .filter((name) => process.argv.includes(name))
        .map((name) => ({ test: project(name) })),
    ],
  },
});
