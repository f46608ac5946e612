import { expect, test } from "vitest";
import { newProblems, sameProblem } from "../../sandbox-host/check/browser/compare.ts";

const thrown = (message) => ({ kind: "exception" as const, message });
const BLANK = { kind: "blank_page" as const, message: "The page is blank." };
const page = (path, ...problems) => ({ path, reached: true, problems, links: [] });

test.each([
  [
    "lines",
    "Error: no\n    at App (/src/App.tsx:3:9)",
    "Error: no\n    at Shop (/src/App.tsx?t=17:41:2)\n    at b (/c.js:1:1)",
  ],
  ["ports", "Cannot load http://localhost:5173/a.js", "Cannot load http://localhost:40001/a.js"],
  ["chunks", "Error: no\n    at /deps/chunk-AB12CD34.js:1:1", "Error: no\n    at /deps/chunk-x_9ZqKtw.js:1:1"],
  ["hashes", "Module app_3fa9c1e0 failed", "Module app_b77d02aa failed"],
  ["ids", "No order 6f1c0e52-aaaa-4bcd-8eef-0123456789ab", "No order c2d4e6f8-1b3d-4f5a-beef-ba9876543210"],
  ["times", "Late at 2026-01-31T23:59:59.123Z", "Late at 2026-02-01T00:00:04.001Z"],
  [
    "code frames",
    "a.ts:2:1\nUnexpected token\n1 | one\n2 | two\n  | ^",
    "a.ts:9:1\nUnexpected token\n 8 │ new\n 9 │ two",
  ],
])("%s that shift do not make another problem", (_what, a, b) => {
  expect(sameProblem(thrown(a), thrown(b))).toBe(true);
});

test.each([
  ["ReferenceError: price1 is not defined", "ReferenceError: price2 is not defined"],
  ["Error: no\n    at App (/src/App.tsx:3:9)", "Error: no\n    at App (/src/Cart.tsx:3:9)"],
  ["Error: no\n    at /src/use-wishlist.js:3:9", "Error: no\n    at /src/use-calendar.js:3:9"],
])("%j is not %j", (a, b) => {
  expect(sameProblem(thrown(a), thrown(b))).toBe(false);
});

test("only what no page had before is new, and is named once", () => {
  const old = thrown("old");
  const fresh = thrown("fresh");
  const after = [page("/", old), page("/a", fresh, BLANK), page("/b", fresh)];
  expect(newProblems([page("/elsewhere", old)], after)).toEqual([{ ...fresh, path: "/a" }]);
});

test("a page that was always blank does not excuse one that used to work", () => {
  const before = [page("/"), page("/empty", BLANK)];
  expect(newProblems(before, [page("/empty", BLANK), page("/unseen", BLANK)])).toEqual([]);
  expect(newProblems(before, [page("/", BLANK)])).toEqual([{ ...BLANK, path: "/" }]);
});
