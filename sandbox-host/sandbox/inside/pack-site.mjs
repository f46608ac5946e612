// Prints one line of JSON that lists a site's files, and then their bytes. It follows no link.
import { lstatSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { json } from "node:stream/consumers";

const { root, builtSince, maxBytes, maxFiles } = /** @type {import("./protocol.ts").PackRequest} */ (
  await json(process.stdin)
);

const MAX_DEPTH = 4;
/** A source map holds the source. */
const PRIVATE = /^(\.(?!well-known$)|node_modules$|(package(-lock)?\.json|yarn\.lock|pnpm-lock\.yaml)$)|\.map$/;

/** @param {string} folder */
const entriesOf = (folder) => readdirSync(folder, { withFileTypes: true });

/** Finds the shallowest folder below `top` into which the build has written a page. @param {string} top @param {number} since */
function findOutput(top, since) {
  for (let level = [top], depth = 0; depth < MAX_DEPTH; depth++) {
    level = level.flatMap((folder) =>
      entriesOf(folder)
        .filter((entry) => entry.isDirectory() && (entry.name === ".output" || !PRIVATE.test(entry.name)))
        .map(({ name }) => join(folder, name)),
    );
    const isNew = (/** @type {string} */ page) => (lstatSync(page, { throwIfNoEntry: false })?.ctimeMs ?? 0) >= since;
    const found = level.find((folder) => ["index.html", "200.html"].some((name) => isNew(join(folder, name))));
    if (found) return found;
  }
}

/** @param {string} folder @returns {Generator<string>} */
function* filesIn(folder, prefix = "") {
  for (const entry of entriesOf(folder).filter(({ name }) => !PRIVATE.test(name))) {
    if (entry.isFile()) yield prefix + entry.name;
    if (entry.isDirectory()) yield* filesIn(join(folder, entry.name), `${prefix}${entry.name}/`);
  }
}

const top = root || ".";
const folder = builtSince === undefined ? top : (findOutput(top, builtSince) ?? findOutput(".", builtSince));
const paths = folder ? [...filesIn(folder).take(maxFiles + 1)] : [];
const files = paths.map((path) => ({ path, size: lstatSync(join(folder ?? "", path)).size }));
const isTooLarge = files.length > maxFiles || files.reduce((sum, { size }) => sum + size, 0) > maxBytes;
process.stdout.write(`${JSON.stringify({ files: isTooLarge ? [] : files, isTooLarge })}\n`);
if (!isTooLarge) for (const path of paths) process.stdout.write(readFileSync(join(folder ?? "", path)));
