import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdir, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { execa } from "execa";
import { findProgram } from "../../sandbox-host/app/services/index.ts";
import { readOperatorNpm } from "../../sandbox-host/app/toolchains/node/registry-settings.ts";
import { findBrowser } from "../../sandbox-host/check/browser/find-browser.ts";
import { Coverage } from "../../sandbox-host/check/coverage/coverage.ts";
import { ProjectPaths } from "../../sandbox-host/check/coverage/project-paths.ts";
import { freePort } from "../../scripts/launcher/ports.ts";
import { expressSequelize } from "../frameworks/kinds/whole-apps/express-sequelize.ts";
import { startInProcessHost } from "../host/in-process.ts";
import { alternate, compare, now } from "./measuring.ts";
import { scratchFolder } from "./plain-project.ts";

const ROWS = { "": 30_000, _10x: 300_000 };
const NEVER = new AbortController().signal;
const PROGRAMS = dirname(findProgram("postgres") ?? "");

const filesWith = (rows) => ({
  ...expressSequelize(undefined).files(),
  "server/seeders/20260102-rows.js": `exports.up = (db) => db.sequelize.query("CREATE TABLE events AS SELECT id, md5(id::text) || repeat('x', 100) AS text FROM generate_series(1, ${rows}) AS id");`,
});

/** Installs, migrates and seeds the app as an engineer would, and returns how to time a start of it. */
async function byHand({ browser, cleanUp }, files) {
  const cwd = await scratchFolder(cleanUp);
  for (const [path, text] of Object.entries(files)) {
    await mkdir(dirname(join(cwd, path)), { recursive: true });
    await writeFile(join(cwd, path), text);
  }
  const [PGPORT, PORT] = [`${await freePort()}`, `${await freePort()}`];
  const env = {
    ...{ ...process.env, NODE_COMPILE_CACHE: undefined, npm_config_local_prefix: undefined, NO_COLOR: "1" },
    ...{ PGPORT, PORT, DB_HOST: "127.0.0.1", DB_USER: "postgres", DB_NAME: "postgres", SESSION_SECRET: "bench" },
    ...{ CLIENT_URL: "http://localhost:5173", VITE_API_URL: `http://localhost:${PORT}/api` },
  };
  await writeFile(
    join(cwd, "server/config/database.js"),
    files["server/config/database.js"].replace("logging:", `port: ${PGPORT}, logging:`),
  );
  // PostgreSQL refuses to run as root, which it is not in a user namespace.
  const postgres = (program, ...flags) =>
    execa("unshare", ["--map-user=65534", `${PROGRAMS}/${program}`, "-D", "db", ...flags], {
      cwd,
      env,
      stdio: "ignore",
    });
  const startDatabase = () => postgres("pg_ctl", "start", "-o", `-k ${cwd} -c fsync=off`);
  await execa("npm", ["install", "--prefer-offline"], { cwd, env });
  await postgres("initdb", "--no-sync", "--auth=trust", "--username=postgres");
  cleanUp.defer(() => postgres("pg_ctl", "stop").catch(() => {}));
  await startDatabase();
  for (const step of ["db:migrate", "db:seed:all"])
    await execa("npx", ["sequelize-cli", step], { cwd: join(cwd, "server"), env });
  await postgres("pg_ctl", "stop");

  return async () => {
    const page = await browser.newPage();
    const start = now();
    await startDatabase();
    const dev = spawn("npm", ["run", "dev"], { cwd, env, detached: true, stdio: "ignore" });
    try {
      for (const address of [`${env.VITE_API_URL}/tickets`, env.CLIENT_URL])
        while (!(await fetch(address).catch(() => false))) await new Promise((resolve) => setTimeout(resolve, 20));
      await page.goto(env.CLIENT_URL);
      await page.getByLabel("Password").waitFor();
      return now() - start;
    } finally {
      process.kill(-dev.pid, "SIGKILL");
      await Promise.all([once(dev, "close"), page.close(), postgres("pg_ctl", "stop")]);
    }
  };
}

/** Times the twin of an app with PostgreSQL and a sign-in, against that app's own start. */
export async function twin(bench) {
  const { runs, cleanUp } = bench;
  const host = await startInProcessHost({ afterSession: (close) => cleanUp.defer(close) });
  cleanUp.defer(host.close);
  const options = { ...(await readOperatorNpm()), browserPath: await findBrowser() };
  const results = {};
  for (const [suffix, rows] of Object.entries(ROWS)) {
    const files = filesWith(rows);
    const baseline = await byHand(bench, files);
    const project = { source: { kind: "zip" }, app_id: crypto.randomUUID(), secret_seed: "bench" };
    const { workspace } = await host.sessionOf(files, { ...options, project });
    const { twin, pages, history } = workspace;
    using _ = twin.use();
    const timed = async (work, start = now()) => work().then(() => now() - start);
    const samples = await alternate(runs, {
      baseline,
      async twin() {
        await Promise.all([twin.forget(), pages.hasBrowser()]);
        return timed(async () => {
          await twin.follow(history.head);
          const visit = { signal: NEVER, coverage: new Coverage(new ProjectPaths([]), new Map()) };
          const seen = await pages.open({ path: "/", steps: [], width: 1_280 }, visit, async () => {});
          if (!seen?.reached || seen.problems.length > 0) throw new Error(twin.server.logs.lines.join("\n"));
        });
      },
      reset() {
        twin.hasSaved = true;
        return timed(() => twin.reset().then(() => twin.ready(NEVER)));
      },
    });
    await Promise.all([twin.stop(), workspace.app.server.close()]);
    for (const name of ["twin", "reset"]) results[name + suffix] = compare(samples[name], samples.baseline);
  }
  return results;
}
