import { join } from "node:path";
import { execa } from "execa";
import { expect } from "vitest";
import { BASE_SETTINGS, ROOT } from "./product.ts";

/** Returns the tarball's path and the paths in it. */
export async function pack(destination, checkout = ROOT) {
  const { stdout } = await execa("npm", ["pack", "--json", "--pack-destination", destination], { cwd: checkout });
  const [{ filename, files }] = JSON.parse(stdout);
  return { tarball: join(destination, filename), paths: files.map(({ path }) => path) };
}

/** What a user's terminal would hold: nothing that our own scripts or npm have added. */
export function plainEnvironment() {
  const isOurs = (name) => /^(npm_|NODE_(ENV|OPTIONS|COMPILE_CACHE)$|VITEST)/.test(name);
  const PATH = process.env.PATH.split(":").filter((folder) => !folder.includes("node_modules"));
  return { ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !isOurs(name))), PATH: PATH.join(":") };
}

/** An installed `reshape` command, run in `cwd`. A setting that is undefined is left to `.env`. */
export function installedCommand(program, cwd, options = {}) {
  const run = (args, settings = {}) =>
    execa(program, args, {
      cwd,
      env: { ...plainEnvironment(), ...BASE_SETTINGS, XDG_CACHE_HOME: join(cwd, "cache"), ...settings },
      extendEnv: false,
      reject: false,
      all: true,
      stdin: "ignore",
      ...options,
    });

  /** Resolves once it serves. */
  async function serve(args, settings = {}) {
    const running = run(args, settings);
    let output = "";
    await new Promise<void>((resolve, reject) => {
      running.stdout.on("data", (chunk) => {
        output += Buffer.from(chunk);
        if (/is (running at|listening on)/.test(output)) resolve();
      });
      running.then(({ all }) => reject(new Error(`reshape ended early:\n${all}`)));
    });
    return {
      pid: running.pid,
      output,
      async stop() {
        running.kill("SIGINT");
        expect((await running).exitCode).toBe(0);
      },
    };
  }
  return { run, serve };
}
