import { expect, test } from "vitest";
import { referencedFiles } from "../../worker/protocol/common/site-references.ts";

const PRIVATE = {
  "notes/launch-plan.md": "",
  "db/seed.sql": "",
  "service-account.json": "",
  "server.js": 'require("./service-account.json")',
  "img/unused.png": "",
};

async function referenced(files) {
  const all = { ...PRIVATE, ...files };
  return [...(await referencedFiles(Object.keys(all), async (path) => all[path]))].sort();
}

test.each([
  ["pages, linked or not", { "index.html": "", "shop/Sale.HTM": "", "404.html": "" }],
  ["what browsers ask for", { "favicon.ico": "", "robots.txt": "", ".well-known/security.txt": "" }],
  [
    "attributes",
    {
      "a/index.html":
        '<link href="../s.css?v=2"><a href="/f/price%20list.pdf#p2"></a><img data-src=./l.png><meta content="/og.png">',
      "s.css": "",
      "f/price list.pdf": "",
      "a/l.png": "",
      "og.png": "",
    },
  ],
  ["source sets", { "index.html": '<img srcset="a.png 1x,b.png 2x">', "a.png": "", "b.png": "" }],
  [
    "templates and noscript",
    {
      "index.html": "<template><img src=a.png></template><noscript><img src=b.png></noscript>",
      "a.png": "",
      "b.png": "",
    },
  ],
  ["a base", { "index.html": '<base href="/shop/"><img src="a.png">', "shop/a.png": "" }],
  [
    "names as people save them",
    {
      "50% off/index.html": '<img src="café & co+1.png"><img src="pics\\b.png">',
      "50% off/café & co+1.png": "",
      "50% off/pics/b.png": "",
    },
  ],
  [
    "styles",
    {
      "index.html": '<style>@import "css/a.css"</style><p style="background:url(p.png)">',
      "css/a.css": "@font-face { src: url( '../f.woff2?#x' ) }",
      "p.png": "",
      "f.woff2": "",
    },
  ],
  [
    "modules",
    {
      "index.html": '<script type="module">import "./js/a.js"</script>',
      "js/a.js": "import('./b.mjs')",
      "js/b.mjs": "",
    },
  ],
  [
    "what a script loads, from its page",
    {
      "shop/index.html": "<script src=/js/a.js></script>",
      "js/a.js": "fetch(`items.json`)",
      "shop/items.json": '[{"photo": "p\\/1.jpg"}]',
      "shop/p/1.jpg": "",
    },
  ],
  ["markup in a script", { "index.html": "<script>out.innerHTML = '<img src=\"a.png\">'</script>", "a.png": "" }],
  [
    "computed addresses",
    {
      // biome-ignore lint/suspicious/noTemplateCurlyInString: it is the page's own template
      "index.html": '<script>`<img src="p/${id}.jpg">`; fetch("lang/" + code + ".json")</script>',
      "p/1.jpg": "",
      "lang/de.json": "",
    },
  ],
  [
    "a manifest's icons",
    {
      "index.html": "<link rel=manifest href=m/site.webmanifest>",
      "m/site.webmanifest": '{"icons":[{"src":"i.png"}]}',
      "m/i.png": "",
    },
  ],
])("a site holds %s", async (_, files) => {
  expect(await referenced(files)).toEqual(Object.keys(files).sort());
});

test.each([
  "<!-- <a href=notes/launch-plan.md> -->",
  '<p title="db/seed.sql">See notes/launch-plan.md</p>',
  '<script>// "service-account.json"\n/* fetch("db/seed.sql") */ alert("Read notes/launch-plan.md")</script>',
  "<style>/* url(img/unused.png) */</style>",
  '<a href="https://other.example/server.js"></a><a href="//other.example/server.js"></a><a href="notes/"></a>',
  '<script>location = "/notes/" + id; fetch("/" + name + ".json"); fetch("./" + name + ".js")</script>',
])("%s refers to nothing", async (page) => {
  expect(await referenced({ "index.html": page })).toEqual(["index.html"]);
});
