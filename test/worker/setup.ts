import { applyD1Migrations } from "cloudflare:test";
import { env } from "cloudflare:workers";
import { afterEach, beforeEach, vi } from "vitest";
import { outside, resetOutside } from "./support/outside.ts";

await applyD1Migrations(env.DB, env.MIGRATIONS);

const initialSettings = { ...env };

// Never put back, since an alarm may still call out after the last test.
globalThis.fetch = async (input, init) => {
  const request = new Request(input, init);
  return outside.services[new URL(request.url).hostname](request);
};

beforeEach(resetOutside);

afterEach(() => {
  vi.useRealTimers();
  for (const name of Object.keys(env)) env[name] = initialSettings[name];
});
