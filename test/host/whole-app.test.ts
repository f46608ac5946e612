import { once } from "node:events";
import { afterAll, expect, test } from "vitest";
import { WebSocket } from "ws";
import { findBrowser } from "../../sandbox-host/check/browser/find-browser.ts";
import { manifest } from "../support/archives.ts";
import { run, say } from "../support/model-service.ts";
import { SLOW } from "../support/suites.ts";
import { WHOLE_APP, WHOLE_APP_SETTINGS } from "../support/whole-app.ts";
import { startInProcessHost } from "./in-process.ts";

const { model, sessionOf, close } = await startInProcessHost();
afterAll(close);

async function wholeApp(more = {}) {
  const session = await sessionOf(WHOLE_APP, { project: WHOLE_APP_SETTINGS, ...more });
  const { server } = session.workspace.app;
  expect(server.state.status, server.logs.lines.join("\n")).toBe("running");
  const api = async (path) => {
    await session.workspace.app.server.settled(new AbortController().signal);
    return session.preview(path, 4100);
  };
  return { session, api, state: () => session.workspace.app.server.state };
}

test("an app gets PostgreSQL, is migrated and seeded once, and keeps its rows through a sleep and on another host", async () => {
  const { session, api, state } = await wholeApp();
  expect(state().parts.map(({ name, status }) => `${name} ${status}`)).toEqual([
    ...["postgres running", "migrate done", "api running", "seed done"],
  ]);
  expect(await api("/add")).toBe("Seeded\nAdded");
  await expect(session.preview("/", 5432)).rejects.toThrow();
  await session.reopen();
  expect(await api("/notes")).toBe("Seeded\nAdded");
  await session.workspace.data.store();
  await session.reopen(session.loseDisk);
  expect(await api("/notes")).toBe("Seeded\nAdded");
});

test("a back-end edit restarts that process alone, and one that crashes it is set aside", SLOW, async () => {
  const { session, api } = await wholeApp();
  const app = session.workspace.app.server.app;
  const pid = await api("/pid");
  model.script(run("sed -i s/nobody/guest/ api/api.js"), say("Done."));
  await session.ask("Call them guests");
  expect([await api("/me"), session.workspace.app.server.app === app]).toEqual(["guest", true]);
  expect(await api("/pid")).not.toBe(pid);

  model.script(run("echo 'null.x' >> api/api.js"), ...Array(4).fill(say("Done.")));
  expect(await session.ask("Break it")).toMatchObject({ kind: "set_aside" });
  expect(await api("/me")).toBe("guest");
});

test("a reset returns to the seeds, and what it replaced can be brought back", SLOW, async () => {
  const { session, api, state } = await wholeApp();
  const changed = (action) => session.workspace.changeData(action).then(() => api("/notes"));
  await expect(changed("rewind")).rejects.toThrow("has not been reset");
  await api("/add");
  expect([await changed("reset"), state().earlier_data_at]).toEqual(["Seeded", expect.any(String)]);
  expect([await changed("rewind"), await changed("rewind")]).toEqual(["Seeded\nAdded", "Seeded"]);
});

test("the check reaches the API, sees it fail, and saves nothing through it", SLOW, async () => {
  const { session, api } = await wholeApp({ browserPath: await findBrowser() });
  model.script(
    run(`sed -i 's/"POST").then(show)/"POST").then((text) => show(text.trim()))/' web/index.html`),
    say("Done."),
  );
  expect(await session.ask("Tidy the list")).toMatchObject({ kind: "changed" });
  expect(await api("/notes")).toBe("Seeded");
  model.script(
    run(`sed -i 's/  response.end(url/  response.statusCode = 500; &/' api/api.js`),
    ...Array(4).fill(say("Done.")),
  );
  expect(await session.ask("Break the list")).toMatchObject({ kind: "set_aside" });
});

test("SQLite data from before there was a recipe is not seeded over, and Redis keeps its keys", SLOW, async () => {
  const open =
    'const db = new (require("node:sqlite").DatabaseSync)("app.db"); db.exec("CREATE TABLE IF NOT EXISTS notes (title)");';
  const session = await sessionOf({
    "package.json": manifest({ scripts: { start: "node server.js" } }),
    "seed.js": `${open} db.exec("DELETE FROM notes");`,
    "server.js": `${open} require("http").createServer(({ url }, out) => {
      if (url === "/add") db.exec("INSERT INTO notes VALUES (1)");
      const redis = () => require("child_process").execSync("redis-cli -u $REDIS_URL incr visits");
      out.setHeader("content-type", "text/html").end("" + (url === "/visit" ? redis() : db.prepare("SELECT * FROM notes").all().length));
    }).listen(4567);`,
  });
  await session.preview("/add");
  session.settings.recipe = {
    services: ["redis"],
    setup: [{ kind: "seed", folder: "", command: "node seed.js" }],
    processes: [],
  };
  await session.start();
  expect([await session.preview("/"), await session.preview("/visit")]).toEqual(["1", "1\n"]);
  await session.reopen();
  expect(await session.preview("/visit")).toBe("2\n");

  const { twin, history } = session.workspace;
  await twin.follow(history.head);
  await twin.ready(new AbortController().signal);
  const inTwin = () => session.preview("/visit", undefined, twin.app);
  const visits = [await inTwin(), await inTwin(), await session.preview("/visit")];
  expect(visits, "the twin has a copy of the keys").toEqual(["3\n", "4\n", "3\n"]);
});

test("a Procfile runs a program that is not Node", SLOW, async () => {
  const session = await sessionOf({
    Procfile: "web: cd site && python3 -m http.server $PORT",
    "site/index.html": "RunningServer",
  });
  expect(await session.preview("/")).toBe("RunningServer");
});

test("Reset data also empties the app's home folder", async () => {
  const session = await sessionOf({
    "server.js": `const [fs, file] = [require("fs"), process.env.HOME + "/notes"];
      require("http").createServer(({ url }, out) => {
        fs.appendFileSync(file, url === "/add" ? "note" : "");
        out.setHeader("content-type", "text/html").end(fs.readFileSync(file));
      }).listen(4567);`,
  });
  expect(await session.preview("/add")).toBe("note");
  await session.workspace.changeData("reset");
  expect(await session.preview("/")).toBe("");
});

test("Vite serves its pages and its socket under the owner's host name", SLOW, async () => {
  const session = await sessionOf(undefined, { project: { host_name: "acme.shop.test" } });
  expect(await session.preview("/")).toContain("/@vite/client");
  const { socketPath, port } = await session.workspace.app.target();
  const socket = new WebSocket(`ws+unix:${socketPath}:/__preview_hmr`, "vite-hmr", {
    headers: { host: `localhost:${port}` },
  });
  expect(JSON.parse((await once(socket, "message"))[0])).toEqual({ type: "connected" });
  socket.close();
});

test("a step that fails for want of a host names it, also when the install got by without", async () => {
  const fetchEngine = `node -e 'fetch("https://engines.invalid/").catch(() => { console.log("Error: ENGINE_CHECKSUM is missing at engines.invalid"); process.exit(1) })'`;
  const setup = [{ kind: "generate", folder: "", command: `NODE_USE_ENV_PROXY=1 ${fetchEngine}` }];
  const project = { install_command: `${setup[0].command}; true`, recipe: { services: [], processes: [], setup } };
  const session = await sessionOf({ "index.html": "Shop" }, { project: { ...project, start_command: "true" } });
  expect(session.workspace.app.server.state).toMatchObject({
    error: expect.stringContaining("tried to reach engines.invalid"),
    blocked_hosts: [{ host: "engines.invalid", can_allow: true }],
  });
});
