import { createHash } from "node:crypto";
import { mkdir, mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { execa } from "execa";
import { sendJson, serveOnLoopback } from "./loopback.ts";

async function tarballOf(manifest, source) {
  const folder = await mkdtemp(join(tmpdir(), "reshape-package-"));
  await mkdir(join(folder, "package"));
  await writeFile(join(folder, "package/package.json"), JSON.stringify(manifest));
  await writeFile(join(folder, "package/index.js"), source);
  const { stdout } = await execa("tar", ["czf", "-", "package"], {
    cwd: folder,
    encoding: "buffer",
    stripFinalNewline: false,
  });
  await rm(folder, { recursive: true });
  return Buffer.from(stdout);
}

/** An npm registry on loopback, below a path as company registries are. With a token, it serves nothing without it. */
export async function startNpmRegistry({ token = undefined } = {}) {
  const packages = new Map();
  const archives = new Map();
  const requests = [];

  const server = await serveOnLoopback((request, response) => {
    const path = decodeURIComponent(request.url.replace(/^\/npm\//, ""));
    requests.push(path);
    if (token && request.headers.authorization !== `Bearer ${token}`)
      return sendJson(response, 401, { error: "Unauthorized" });
    if (archives.has(path)) return response.end(archives.get(path));
    sendJson(response, packages.has(path) ? 200 : 404, packages.get(path) ?? { error: "Not found" });
  });
  const url = `${server.url}/npm/`;

  return {
    ...server,
    url,
    requests,
    async publish(name, version, source = "", fields = {}) {
      const manifest = { name, version, main: "index.js", ...fields };
      const archive = await tarballOf(manifest, source);
      const path = `${name}/-/${name.split("/").at(-1)}-${version}.tgz`;
      const dist = {
        tarball: url + path,
        integrity: `sha512-${createHash("sha512").update(archive).digest("base64")}`,
      };
      archives.set(path, archive);
      packages.set(name, {
        name,
        "dist-tags": { latest: version },
        versions: { ...packages.get(name)?.versions, [version]: { ...manifest, dist } },
      });
      return dist;
    },
  };
}
