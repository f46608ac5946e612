import { manifest } from "../../support/archives.ts";
import { inFolder, PICTURE, withText } from "../file-edits.ts";
import { lockFile, scaffold } from "../scaffold.ts";

const FORBID_FRAMING = `app.use(function (req, res, next) {
  res.set({ 'X-Frame-Options': 'DENY', 'Content-Security-Policy': "default-src 'self'; frame-ancestors 'none'" });
  next();
});
`;

export const express = {
  name: "Express",
  manager: "Yarn 1",
  package: "express",
  from: "git",
  detected: { project_type: "express", package_manager: "yarn", confidence: 1 },
  edit: { text: "Order desk", file: "routes/index.js" },
  async files() {
    let files = await scaffold("express-generator@4.16.1 --view=ejs app");
    files = { ...files, ...(await lockFile("yarn1", files)) };
    const registry = /(?<=resolved ")\S+?(?=[\w.-]+\/-\/)/g;
    files = withText(files, "yarn.lock", registry, "https://artifacts.corp.example/api/npm/");
    files = withText(files, "routes/index.js", "'Express'", "'Order desk'");
    return withText(files, "app.js", "app.use(logger", `${FORBID_FRAMING}$&`);
  },
};

const SERVER = `import { createServer } from "node:http";
import { pages, picture } from "./pages.js";

createServer((request, response) => {
  if (request.url === "/") return response.writeHead(302, { location: "http://localhost:8123/home" }).end();
  if (request.url === "/logo.svg") return response.writeHead(200, { "content-type": "image/svg+xml" }).end(picture);
  const page = pages[request.url];
  response.writeHead(page ? 200 : 404, { "content-type": "text/html" }).end(page);
}).listen(8123, "0.0.0.0");
`;

const PAGES = `const title = "Team directory";
export const picture = '${PICTURE}';
export const pages = {
  "/home": \`<h1>\${title}</h1><a href="/people/7">Ada</a>\`,
  "/people/7": '<h1>Her profile</h1><img src="/logo.svg" alt="">',
};
`;

export const plainNode = {
  name: "Plain Node server",
  manager: "none",
  from: "zip",
  detected: { project_type: "node", package_manager: null },
  edit: { text: "Team directory", file: "pages.js" },
  deepRoute: { link: "Ada", path: "/people/7", text: "Her profile" },
  files: () => ({
    "package.json": manifest({ type: "module", scripts: { start: "node --env-file=.env server.js" } }),
    "server.js": SERVER,
    "pages.js": PAGES,
  }),
};

export const staticHtml = {
  name: "Static HTML",
  manager: "none",
  from: "zip",
  detected: { project_type: "static", package_manager: null, root: "site" },
  edit: { text: "Fresh bread daily", file: "site/index.html" },
  deepRoute: { link: "Menu", path: "/shop/menu/", text: "Rye and spelt" },
  files: () => ({
    "README.md": "# Bakery\n",
    ...inFolder("site", {
      "index.html": '\ufeff<!doctype html>\r\n<h1>Fresh bread daily</h1>\r\n<a href="shop/menu">Menu</a>\r\n',
      "shop/menu/index.html":
        '<!doctype html><h1>Rye and spelt</h1><img src="../../logo.svg" alt=""><img src="loaf.svg" alt="">',
      "shop/menu/loaf.svg": PICTURE,
      "logo.svg": PICTURE,
    }),
  }),
};
