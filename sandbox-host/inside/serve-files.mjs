import { once } from "node:events";
import { existsSync } from "node:fs";
import { createServer } from "node:http";
import { createRequire } from "node:module";
import { join } from "node:path";
import { unescape as decode } from "node:querystring";

/** Serves a static site as a web host would. @param {string} folder @param {string} sharedModules */
export async function serveFiles(folder, sharedModules) {
  const sirv = createRequire(`${sharedModules}/`)("sirv");
  const sendFile = sirv(folder, { dev: true, extensions: ["html", "htm"] });
  const server = createServer((request, response) => {
    const [, path, query] = /^\/([^/\\?][^?]*)(?<!\/)(\?.*)?$/.exec(request.url ?? "") ?? [];
    // Without the slash, a folder's page would look for its images and links in the folder above.
    if (path && existsSync(join(folder, decode(path), "index.html")))
      response.writeHead(302, { location: `/${path}/${query ?? ""}` }).end();
    else sendFile(request, response);
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  console.log("Serving the files as they are");
  return () => server.address();
}
