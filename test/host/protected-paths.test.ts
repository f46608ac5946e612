import { expect, test } from "vitest";
import { refuseProtectedChanges } from "../../sandbox-host/turns/protected-paths.ts";

test.each([
  ["billing/", ["billing/a.ts", "src/Billing/deep/a.ts", "billing"], ["billing.ts", "rebilling/a.ts"]],
  ["src/pay", ["src/pay/a.ts", "apps/web/src/pay/a.ts"], ["src/payments/a.ts", "pay/a.ts"]],
  ["/index.html", ["index.html"], ["docs/index.html"]],
  ["*.sql", ["a.sql", "db/b.sql"], ["a.sql.ts"]],
  ["billing/**", ["billing/deep/a.ts"], ["other/a.ts"]],
  ["app/[id]/(shop)", ["app/[id]/(shop)/page.tsx"], ["app/i/(shop)/page.tsx"]],
  ["!keep #1", ["!keep #1/a"], ["keep"]],
  ["café", ["cafe\u0301/a"], ["cafe/a"]],
  ["/", ["a", "b/c"], []],
])("%s", (rule, refused, allowed) => {
  for (const path of refused) expect(() => refuseProtectedChanges([{ path }], [rule]), path).toThrow();
  for (const path of allowed) expect(() => refuseProtectedChanges([{ path }], [rule]), path).not.toThrow();
});
