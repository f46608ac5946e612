import { applyD1Migrations } from "cloudflare:test";
import { env } from "cloudflare:workers";
import { afterEach, beforeEach, vi } from "vitest";
import { outside, resetOutside } from "./support/outside.ts";

await applyD1Migrations(env.DB, env.MIGRATIONS);

const initialSettings = { ...env };

beforeEach(() => {
  resetOutside();
  vi.spyOn(globalThis, "fetch").mockImplementation(async (input, init) => {
    const request = new Request(input, init);
    return outside.services[new URL(request.url).hostname](request);
  });
});

afterEach(() => {
  vi.useRealTimers();
  for (const name of Object.keys(env)) env[name] = initialSettings[name];
});
