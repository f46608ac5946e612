import { lookup } from "node:dns/promises";
import { expect, onTestFinished, test, vi } from "vitest";
import { lookUp } from "../../sandbox-host/sandbox/egress/look-up.ts";

vi.mock("node:dns/promises");

test("a burst of connections asks the resolver once, and asks again after a failure or half a minute", async () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const [first, later] = [[{ address: "192.0.2.1" }], [{ address: "192.0.2.2" }]];
  vi.mocked(lookup).mockRejectedValueOnce(new Error("EAI_AGAIN")).mockResolvedValueOnce(first).mockResolvedValue(later);
  await expect(lookUp("registry.invalid")).rejects.toThrow("EAI_AGAIN");
  expect(new Set(await Promise.all(Array.from({ length: 100 }, () => lookUp("registry.invalid"))))).toEqual(
    new Set([first]),
  );
  vi.advanceTimersByTime(30_000);
  expect(await lookUp("registry.invalid")).toEqual(later);
});
