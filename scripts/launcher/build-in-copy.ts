import { cpSync, globSync, mkdirSync, readFileSync, rmSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { manifest, packageFolder, ROOT } from "../boot/installation.mjs";
import { inScratchFolder } from "./scratch-folder.ts";

/**
 * Builds an installed package from a copy that is laid out like a checkout. The tools write beside the sources,
 * and Tailwind and React's plugin skip whatever lies under node_modules.
 */
export const buildInCopy = (sources: string[], build: (folder: string) => Promise<void>, target: string) =>
  inScratchFolder(async (copy) => {
    const place = (path: string) => {
      mkdirSync(dirname(join(copy, path)), { recursive: true });
      return join(copy, path);
    };
    for (const path of globSync(sources, { cwd: ROOT })) {
      // Copying would carry a read-only mode over.
      if (statSync(join(ROOT, path)).isFile()) writeFileSync(place(path), readFileSync(join(ROOT, path)));
    }
    for (const name of Object.keys(manifest().dependencies))
      symlinkSync(packageFolder(name), place(`node_modules/${name}`));
    await build(copy);
    rmSync(target, { recursive: true, force: true });
    cpSync(join(copy, "dist"), target, { recursive: true });
  });
