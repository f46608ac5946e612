import { afterEach, expect, test } from "vitest";
import root from "../../package.json" with { type: "json" };
import { apiClient, fetchPreview, register } from "../support/api-user.ts";
import { manifest, zipOf } from "../support/archives.ts";
import { htmlPage } from "../support/screens.ts";
import { sharedProduct } from "../support/shared-product.ts";

const product = await sharedProduct();
const user = await register(product);
afterEach(() => user.cleanUp());

const PRIVATE = {
  "notes/launch-plan.md": "# Secret plan",
  "db/seed.sql": "-- Secret rows",
  "service-account.json": '{ "key": "Secret" }',
  "tools/deploy.js": "// Secret script",
};

async function imported(files) {
  const session = await user.starterSession();
  expect(await session.import(await zipOf({ ...PRIVATE, ...files }))).toMatchObject({ status: "running" });
  const own = `/sessions/${session.id}`;
  async function reviewersAddress() {
    const { url } = await user.call("POST", `${own}/review`);
    return (await apiClient(product, "").call("GET", new URL(url).pathname)).preview_url;
  }
  const version = async () => `${own}/versions/${(await session.versions()).at(-1).id}`;
  async function publish() {
    let copy = { status: "building" };
    while (copy.status === "building") copy = await user.call("POST", `${await version()}/copy`);
    return { ...(await user.call("POST", `${await version()}/publish`)), firstPage: copy.first_page };
  }
  return { session, own, reviewersAddress, publish };
}

const statuses = (address, paths) =>
  Promise.all(paths.map(async (path) => (await fetchPreview(address, `/${path}`)).status));

test("a plain site's pages and what they load go out, to the public and to reviewers, and nothing else", async () => {
  const { session, own, reviewersAddress, publish } = await imported({
    "Index.HTML": htmlPage('<link rel="stylesheet" href="css/a.css"><h1>Shop</h1>', '<script src="app.js"></script>'),
    "about.html": htmlPage("About"),
    "css/a.css": "h1 { color: navy }",
    "app.js": 'fetch(["prices", "json"].join(".")); onclick = () => fetch(["later", "json"].join("."));',
    "prices.json": "[]",
    "later.json": "[]",
  });
  const { url, firstPage } = await publish();
  const site = ["", "about", "css/a.css", "app.js"];
  expect(firstPage.status).toBe("works");
  expect(await statuses(url, [...site, "prices.json", "later.json"])).toEqual([200, 200, 200, 200, 200, 404]);
  expect(await statuses(url, Object.keys(PRIVATE))).toEqual([404, 404, 404, 404]);
  await user.call("PUT", `${own}/publication/files`, { include: ["later.json"] });
  await publish();
  expect(await statuses(url, ["later.json"])).toEqual([200]);

  const review = await reviewersAddress();
  expect((await session.preview("/db/seed.sql", { "sec-fetch-dest": "document" })).text).toContain("Secret");
  await session.preview("/later.json", { "sec-fetch-dest": "empty" });
  expect(await statuses(review, [...site, "later.json"])).toEqual([200, 200, 200, 200, 200]);
  const spellings = ["db/%73eed.sql?a=1", "css/../db//seed.sql", "db/seed.sql/"];
  expect(new Set(await statuses(review, [...Object.keys(PRIVATE), ...spellings]))).toEqual(new Set([404]));

  await user.call("PUT", `${own}/publication/files`, { exclude: ["about.html"] });
  await expect.poll(() => statuses(review, ["", "about", "about.html", "about/"])).toEqual([200, 404, 404, 404]);
  expect((await session.preview("/about")).status).toBe(200);
});

test.each([
  ["throws", "<h1>Shop</h1><script>shop.open()</script>", "fails", "shop is not defined"],
  ["lacks its script", '<div id="root"></div><script src="gone.js"></script>', "fails", "/gone.js is not among"],
  [
    "needs another site",
    '<script src="https://cdn.example/a.js"></script><script>Money.show()</script>',
    "not_checked",
    "a script from cdn.example, which the check cannot reach",
  ],
])("a first page that %s", async (_, body, status, detail) => {
  const { url, firstPage } = await (await imported({ "index.html": htmlPage(body) })).publish();
  expect(firstPage).toMatchObject({ status, detail: expect.stringContaining(detail) });
  expect(url === null).toBe(status === "fails");
});

test.each([
  ["on its own", "vite"],
  ["by a longer script", "echo Starting && vite"],
])("under Vite, started %s, a reviewer gets the files that the pages load and no others", async (_, dev) => {
  const { session, reviewersAddress, publish } = await imported({
    "package.json": manifest({
      type: "module",
      scripts: { dev, build: "vite build" },
      devDependencies: { vite: root.dependencies.vite },
    }),
    "index.html": htmlPage('<h1></h1><script type="module" src="./src/main.js"></script>'),
    "src/main.js": `import words from "./words.json";
      if (import.meta.env.PROD) words.missing.heading;
      document.querySelector("h1").textContent = words.heading;
      onclick = () => [import("./later.js"), fetch(new URL("./rows.csv", import.meta.url))];`,
    "src/words.json": '{ "heading": "Shop" }',
    "src/later.js": "",
    "src/rows.csv": "1,2",
    "public/terms.txt": "Terms",
  });
  const review = await reviewersAddress();
  for (const path of [
    "",
    "@vite/client",
    "src/main.js",
    "src/words.json?import",
    "src/later.js",
    "src/rows.csv",
    "terms.txt",
  ])
    expect(await statuses(review, [path]), path).toEqual([200]);
  const spellings = [
    "service-account",
    "db/seed.sql?raw&import",
    "@fs/workspace/db/seed.sql",
    "@id//workspace/tools/deploy.js",
  ];
  for (const path of [...Object.keys(PRIVATE), ...spellings]) {
    for (const accept of ["*/*", "text/html"])
      expect((await fetchPreview(review, `/${path}`, { accept })).text, path).not.toContain("Secret");
    expect((await session.preview(`/${path}`)).text, path).toContain("Secret");
  }
  // The dev server has no such fault, so only opening the built copy can show it.
  expect(await publish()).toMatchObject({ status: "failed", url: null, output: expect.stringContaining("heading") });
});
