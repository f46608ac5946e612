import { expect, test, vi } from "vitest";
import { HeldWrites } from "../../sandbox-host/check/browser/held-writes.ts";
import { OpenPreview } from "../../sandbox-host/check/open-preview.ts";
import { PreviewErrors } from "../../sandbox-host/check/preview-errors.ts";
import { nameOfPage, pageOfFile, routesAmong } from "../../sandbox-host/check/routes.ts";
import { SharedViews } from "../../sandbox-host/check/shared-views.ts";
import { storageBefore } from "../../sandbox-host/check/views.ts";
import { describeNotTried, describeVisits } from "../../sandbox-host/check/wording.ts";
import { sharedView, stepOn } from "./views.ts";

const ORIGIN = "http://localhost:4321";
const holds = (writes, method, path, body?) =>
  writes.holdsBack({ method, url: ORIGIN + path, body: JSON.stringify(body) });

test.each([
  ["GET", undefined, false],
  ["POST", { name: "Ana" }, true],
  ["DELETE", undefined, true],
  ["POST", { query: "{ orders { id } }" }, false],
  ["POST", { query: "# all\nquery All { ...Some } fragment Some on Query { id }" }, false],
  ["POST", [{ query: "{ a }" }, { query: "query { b }" }], false],
  ["POST", { query: "mutation { pay }" }, true],
  ["POST", { query: "query A { a } mutation B { pay }", operationName: "B" }, true],
  ["POST", [{ query: "{ a }" }, { query: "mutation { pay }" }], true],
  ["POST", { query: "red shoes" }, true],
  ["POST", { extensions: { persistedQuery: { sha256Hash: "abc" } } }, true],
  ["PUT", { query: "{ a }" }, true],
])("%s with %j is held back: %s", (method, body, expected) => {
  expect(holds(new HeldWrites(ORIGIN), method, "/api", body)).toBe(expected);
});

test("after a step, a GET counts as a save if its address says that it acts", () => {
  const [held, free] = [new HeldWrites(ORIGIN), new HeldWrites(ORIGIN, true)];
  holds(free, "POST", "/api/search");
  held.hasActed = free.hasActed = true;
  for (const path of ["/api/orders", "/api/orders/1/delete", "/logout", "/src/delete-order.tsx?t=1"]) {
    holds(held, "GET", path);
    expect(holds(free, "GET", path)).toBe(false);
  }
  expect([[...held.held], free.saved]).toEqual([["GET /api/orders/1/delete", "GET /logout"], 2]);
});

test("pages are told apart by route, and named as a person would", () => {
  const paths = [
    "/",
    "/host",
    "/categories/a",
    "/categories/b",
    "/categories/c",
    "/orders/7",
    "/orders/new",
    "/settings/team",
    "/settings/plan",
    "/settings/me?tab=1",
  ];
  const routeOf = routesAmong(paths);
  expect([...new Set(paths.map((path) => nameOfPage(path, routeOf(path))))]).toEqual([
    ...["the home page", "/host", "a category's page", "an order's page", "/orders/new"],
    ...["/settings/team", "/settings/plan", "/settings/me"],
  ]);
});

test("a verdict says what was opened and tried, and never what was typed", () => {
  const told = [stepOn("Filters"), stepOn("City"), stepOn("City", { action: "fill", value: "Lisbon" })];
  const visits = [
    { path: "/a", problems: [], told: [] },
    { path: "/b", problems: [], told: [] },
    { path: "/", problems: [], told },
  ];
  expect(describeVisits(visits, (path) => (path === "/" ? "the home page" : path))).toBe(
    "Opened /a and /b; opened the home page, then clicked Filters and typed in City: no errors.",
  );
});

test("a request gets the view that it names, though that comes second, and otherwise the last sign-in with no steps", async () => {
  const views = new SharedViews();
  const view = sharedView({ path: "/cart", steps: [stepOn("Pay")], local: { token: "a" }, width: 900.4 });
  const waiting = views.viewFor({ viewId: view.id });
  views.add(view, "user=pat");
  expect(await waiting).toMatchObject({ path: "/cart", steps: [{}], width: 900, cookie: "user=pat" });
  expect(await views.viewFor({ pagePath: "/help" })).toMatchObject({ path: "/help", steps: [], storage: view.storage });
});

test("cookies and stored values are hidden in what the app says, and the names around them are not", () => {
  const views = new SharedViews();
  views.add(
    sharedView({ local: { auth: '{"accessToken":"eyJhbGci.abc.def","theme":"dark"}' } }),
    "sid=s%3A12345678; a=b",
  );
  expect(views.redact("accessToken eyJhbGci.abc.def is dark for s:12345678 or s%3A12345678")).toBe(
    "accessToken [hidden] is dark for [hidden] or [hidden]",
  );
});

test("steps are repeated from the storage as it was before them", () => {
  const wrote = (key, value) => stepOn("Tab", { overwrote: [{ area: "local", key, value }] });
  const { storage } = sharedView({ local: { tab: "3", seen: "yes", token: "a" } });
  expect(storageBefore([wrote("tab", "1"), wrote("tab", "2"), wrote("seen", null)], storage).local).toEqual([
    ["tab", "1"],
    ["token", "a"],
  ]);
});

test("an error in the preview marks only the version that first had it", () => {
  using _ = { [Symbol.dispose]: vi.useFakeTimers().useRealTimers };
  const later = [];
  const errors = new PreviewErrors((message) => later.push(message));
  vi.advanceTimersByTime(1);
  errors.excuse(["TypeError: ancient\n at x"]);
  for (const message of ["ancient", "first", "first", "Failed to fetch"]) errors.note(message);
  errors.beginAttempt();
  for (const message of ["first", "on trial"]) errors.note(message);
  expect(errors.duringAttempt).toEqual(["on trial"]);
  errors.endAttempt(false);
  errors.note("an echo of what was taken back");
  vi.advanceTimersByTime(5_000);
  errors.note("second");
  expect(later).toEqual(["first", "second"]);
});

test("a save marks the version if it is newly refused in the preview, and not if the input was only wrong", () => {
  const marked = [];
  const preview = new OpenPreview((message) => marked.push(message));
  const answers = [
    ["/notes", 400, "one"],
    ["/notes", 201, "one"],
    ["/notes", 422, "one"],
    ["/orders/7", 200, "one"],
    ["/orders/8", 400, "two"],
    ["/note", 404, "two"],
  ];
  for (const [url, status, version] of answers) preview.noteAnswer({ method: "POST", url }, status, version);
  expect(marked).toEqual(["POST /orders/8 answered 400", "POST /note answered 404"]);
});

test("signing out is not called a save", () => {
  const visits = [{ held: ["GET /logout", "POST /pay"], skipped: [], view: {} }];
  expect(describeNotTried(visits, { files: [], carried: [] })).toEqual([
    "Not tried, so that nothing was saved: POST /pay.",
    "Not tried: signing out.",
  ]);
});

test.each([
  ["app/page.tsx", "/"],
  ["src/app/(shop)/cart/page.tsx", "/cart"],
  ["src/routes/about/+page.svelte", "/about"],
  ["pages/help/index.vue", "/help"],
  ["app/orders/[id]/page.tsx", undefined],
  ["pages/api/pay.ts", undefined],
  ["src/pages/HomePage.tsx", undefined],
])("%s is the page %s", (file, page) => expect(pageOfFile(file)).toBe(page));
