// Gives a folder of source files the packages of the running copy, and the types that its framework has generated.
import { constants, cpSync, existsSync, mkdirSync, readdirSync, readlinkSync, rmSync, symlinkSync } from "node:fs";
import { basename, join } from "node:path";
import { json } from "node:stream/consumers";
import { lowerPriority } from "./low-priority.mjs";

const { sources, packages, isBackground } = /** @type {import("./protocol.ts").ProvidePackagesRequest} */ (
  await json(process.stdin)
);

const CACHE = /^\.(cache|tmp|vite.*)$/;

/** Makes a real folder of links, since tools write their caches beside the packages. @param {string} from @param {string} path */
function link(from, path) {
  mkdirSync(path, { recursive: true });
  for (const entry of readdirSync(join(from, path), { withFileTypes: true })) {
    const inner = join(path, entry.name);
    // A workspace's own packages are relative links, which then lead to their source.
    if (entry.isSymbolicLink()) symlinkSync(readlinkSync(join(from, inner)), inner);
    else if (entry.name.startsWith("@") && entry.isDirectory()) link(from, inner);
    else if (!CACHE.test(entry.name)) symlinkSync(join(from, inner), inner);
  }
}

/**
 * Caches are left out, since the running app rewrites them meanwhile. Where the disk can, the copies share their
 * blocks.
 * @param {string} from @param {string} path
 */
function copy(from, path) {
  mkdirSync(path, { recursive: true });
  for (const name of readdirSync(join(from, path)).filter((entry) => !CACHE.test(entry)))
    cpSync(join(from, path, name), join(path, name), {
      recursive: true,
      verbatimSymlinks: true,
      mode: constants.COPYFILE_FICLONE,
    });
}

if (isBackground) lowerPriority();
for (const { from, path } of sources) {
  rmSync(path, { recursive: true, force: true });
  if (!existsSync(join(from, path))) continue;
  if (packages === "copy" || !["node_modules", ".venv"].includes(basename(path))) copy(from, path);
  else if (packages === "link") link(from, path);
  else mkdirSync(path, { recursive: true });
}
