import { isUtf8 } from "node:buffer";
import { once } from "node:events";
import { readdir, readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { createRequire } from "node:module";
import { join, resolve } from "node:path";
import { unescape as decode } from "node:querystring";
import { addMarks, projectPath } from "./marks.mjs";

const NOT_FOUND = '<!doctype html><html lang="en"><title>Not found</title><p>This site has no page at this address.';
const DECLARES_ENCODING = /<meta\s[^>]*charset\s*=/i;

/** Finds a folder's index page in any letter case, as Windows and macOS would. @param {string} folder */
async function indexIn(folder) {
  const names = (await readdir(folder).catch(() => [])).filter((name) => /^index\.html?$/i.test(name));
  return names
    .sort()
    .slice(-1)
    .map((name) => join(folder, name));
}

/** Reads the first of these pages, with source marks and every other byte as it is. @param {string[]} files @param {string} workspace */
async function markedPage(files, workspace) {
  for (const file of files.filter((name) => /\.html?$/i.test(name))) {
    const bytes = projectPath(workspace, file) && (await readFile(file).catch(() => undefined));
    if (!bytes) continue;
    const encoding = isUtf8(bytes) ? "utf8" : "latin1";
    const text = bytes.toString(encoding);
    // An encoding that the page declares is left to the browser. Without one, web hosts say UTF-8.
    const type = encoding === "utf8" && !DECLARES_ENCODING.test(text) ? "text/html;charset=utf-8" : "text/html";
    return { type, body: Buffer.from(await addMarks(text, workspace, file), encoding) };
  }
}

/** Serves a static site as a web host would. @param {string} folder @param {string} sharedModules @param {string} workspace */
export async function serveFiles(folder, sharedModules, workspace) {
  const sirv = createRequire(`${sharedModules}/`)("sirv");
  const sendFile = sirv(folder, { dev: true, extensions: [] });
  const root = resolve(folder);
  const server = createServer(async (request, response) => {
    /** @param {number} status @param {{ type: string, body: Buffer }} page */
    const send = (status, { type, body }) =>
      response
        .writeHead(status, { "content-type": type, "cache-control": "no-store", "content-length": body.length })
        .end(body);
    const [, path = "/", query = ""] = /^([^?]*)(.*)$/s.exec(request.url ?? "") ?? [];
    const asked = join(root, join("/", decode(path))).replace(/\/$/, "");
    const index = await indexIn(asked);
    // Without the slash, a folder's page would look for its images and links in the folder above.
    if (index.length > 0 && /^\/[^/\\].*(?<!\/)$/.test(path))
      return response.writeHead(302, { location: `${path}/${query}` }).end();
    const named = asked === root ? [] : [asked, `${asked}.html`, `${asked}.htm`];
    const twin = /\/index\.html?$/i.test(asked) ? await indexIn(join(asked, "..")) : [];
    const page = await markedPage([...named, ...index, ...twin], workspace);
    if (page) return send(200, page);
    sendFile(request, response, async () => {
      const own = await markedPage([join(root, "404.html")], workspace);
      send(404, own ?? { type: "text/html", body: Buffer.from(NOT_FOUND) });
    });
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  console.log("Serving the files as they are");
  return () => server.address();
}
