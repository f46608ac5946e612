import { describe, expect, test } from "vitest";
import { analyseProject } from "../../sandbox-host/app/analyse.ts";
import { parseManifest } from "../../sandbox-host/app/manifest.ts";
import { planLaunch } from "../../sandbox-host/app/plan.ts";
import { folderOf, mayHoldApp, ProjectTree } from "../../sandbox-host/app/project-tree.ts";
import { forPreview, parseStartCommand } from "../../sandbox-host/app/toolchains/node/start-command.ts";
import { NODE_FRAMEWORKS } from "../../worker/protocol/common/frameworks.ts";

const DETECTED = { root: null, install_command: null, build_command: null, start_command: null };

/** A package.json's fields by folder, and the project's other paths. */
function treeOf(manifests, ...paths) {
  const byPath = Object.entries(manifests).map(([folder, fields]) => [
    folder ? `${folder}/package.json` : "package.json",
    parseManifest(typeof fields === "string" ? fields : JSON.stringify(fields)),
  ]);
  const read = byPath.filter(([path]) => mayHoldApp(path)).map(([path, manifest]) => [folderOf(path), manifest]);
  return new ProjectTree([...byPath.map(([path]) => path), ...paths], new Map(read));
}

const using = (packages, scripts = {}, fields = {}) => ({
  dependencies: Object.fromEntries(packages.map((name) => [name, "1.0.0"])),
  scripts,
  ...fields,
});
const analyse = (tree, settings = {}) => analyseProject(tree, { ...DETECTED, ...settings });
const plan = (tree, settings = {}) => planLaunch(tree, { ...DETECTED, ...settings });

const NEXT = using(["next", "react"], { dev: "next dev" });

describe("frameworks", () => {
  const TYPICAL = [
    ["next", ["next", "react"], "next dev", "app/page.tsx"],
    ["nuxt", ["nuxt", "vue", "vite"], "nuxt dev", "nuxt.config.ts"],
    ["sveltekit", ["@sveltejs/kit", "svelte", "vite"], "vite dev", "vite.config.ts"],
    ["astro", ["astro", "react", "vite"], "astro dev", "astro.config.mjs"],
    ["angular", ["@angular/core", "@angular/cli", "express"], "ng serve", "angular.json"],
    ["create-react-app", ["react", "react-scripts"], "react-scripts start", "public/index.html"],
    ["react-router", ["@react-router/dev", "react", "vite"], "react-router dev", "react-router.config.ts"],
    ["vite-vue", ["vite", "vue"], "vite", "vite.config.ts"],
    ["vite-svelte", ["vite", "svelte"], "vite", "vite.config.js"],
    ["vite-react", ["vite", "react", "react-router"], "vite", "vite.config.mts"],
    ["vite", ["vite"], "vite", "vite.config.ts"],
    ["express", ["express"], "node ./bin/www", "bin/www"],
    ["fastify", ["fastify"], "fastify start app.js", "app.js"],
    ["koa", ["koa"], "tsx src/index.ts", "src/index.ts"],
  ];

  test.each(TYPICAL)("%s is certain from its packages, script and files", (id, packages, start, marker) => {
    expect(analyse(treeOf({ "": using(packages, { start }) }, marker))).toMatchObject({
      project_type: id,
      confidence: 1,
      fallback_mode: false,
      commands: { start },
    });
  });

  test("every row of the table has a case here", () => {
    expect([...TYPICAL.map(([id]) => id), "node", "static"]).toEqual(NODE_FRAMEWORKS.map(({ id }) => id));
  });

  test.each([
    ["packages alone", treeOf({ "": using(["next"]) }), "next", 0.7, [/depends on next\. \(\+70%/]],
    ["a script too", treeOf({ "": NEXT }), "next", 0.9, [/\+70%/, /"dev" script runs next dev\. \(\+20%/]],
    ["a bare server", treeOf({}, "server.js"), "node", 0.55, [/No known framework.*\+45%/, /server\.js.*\+10%/]],
    ["a bare page", treeOf({}, "index.html"), "static", 0.9, [/index\.html.*\+70%/, /no package\.json.*\+20%/]],
    ["nothing to run", treeOf({}, "main.py"), null, 0, [/No web app was found/]],
    ["a damaged manifest", treeOf({ "": "{" }, "index.html"), null, 0, [/package\.json is not valid JSON/]],
  ])("confidence is the sum of the evidence: %s", (_name, tree, project_type, confidence, evidence) => {
    expect(analyse(tree)).toMatchObject({
      project_type,
      confidence,
      evidence: evidence.map((pattern) => expect.stringMatching(pattern)),
    });
  });
});

describe("which app", () => {
  const WORKSPACE = { workspaces: ["apps/*", "packages/*"], scripts: { dev: "turbo dev" } };

  test.each([
    ["a Vite library", using(["vite", "react"], { dev: "vite build --watch" })],
    ["a compiled library", using(["typescript"], { dev: "tsc --watch" }, { main: "dist/index.js" })],
    ["shared settings", using(["eslint"])],
  ])("%s beside the app is not one", (_name, library) => {
    const tree = treeOf({ "": WORKSPACE, "apps/web": NEXT, "packages/ui": library }, "packages/ui/index.ts");
    expect(plan(tree)).toMatchObject({ app: { root: "apps/web" }, installFolder: "" });
  });

  test("several are asked about, and a named folder settles it", () => {
    const tree = treeOf({ "": { ...WORKSPACE, ...NEXT }, "apps/web": NEXT, "apps/blog": using(["astro"]) });
    expect(() => plan(tree)).toThrow("several apps");
    expect(analyse(tree).apps.map(({ name }) => name)).toEqual(["apps/web (Next.js)", "apps/blog (Astro)"]);
    expect(plan(tree, { root: "apps/blog" }).commands.start).toBe("astro dev");
    expect(() => plan(tree, { root: "apps/gone" })).toThrow('no folder "apps/gone"');
  });

  test.each([
    ["a subfolder", treeOf({ frontend: NEXT }, "backend/main.py"), "frontend"],
    ["the top, over its examples", treeOf({ "": NEXT, "examples/blog": NEXT }), ""],
    ["the shallowest page", treeOf({}, "site/index.html", "site/menu/index.html"), "site"],
  ])("%s", (_name, tree, root) => {
    expect(plan(tree)).toMatchObject({ app: { root }, installFolder: root });
  });
});

describe("commands", () => {
  test.each([
    [{}, [], undefined],
    [{}, ["bun.lock"], undefined],
    [{}, ["pnpm-lock.yaml", "package-lock.json"], "pnpm@10"],
    [{}, ["yarn.lock", "package-lock.json"], "yarn@1"],
    [{}, ["yarn.lock", ".yarnrc.yml"], "@yarnpkg/cli-dist@4"],
    [{ packageManager: "npm@11.0.0" }, ["yarn.lock"], undefined],
    [{ packageManager: "pnpm@9.15.0+sha512.abc" }, ["yarn.lock"], "pnpm@9.15.0"],
    [{ devEngines: { packageManager: { name: "pnpm", version: "^11.2.0" } } }, [], "pnpm@11.2.0"],
    [{ packageManager: "yarn@3.8.0" }, [], "@yarnpkg/cli-dist@3.8.0"],
    [{ packageManager: "npm@9.8.1" }, [], "npm@9.8.1"],
  ])("%j with %j is installed by %s, where undefined is npm", (fields, locks, tool) => {
    expect(plan(treeOf({ "": { ...NEXT, ...fields } }, ...locks)).manager.tool).toBe(tool);
  });

  test.each([
    [using(["next"], { start: "next start" }), null, "next dev"],
    [using(["next"], { predev: "prisma generate", dev: "next dev" }), null, "prisma generate && next dev"],
    [using(["express"], { build: "tsc", start: "node dist/main.js" }), "tsc", "node dist/main.js"],
    [using(["express"]), null, "node './app.js'"],
  ])("%j builds with %s and starts with %s", (manifest, build, start) => {
    expect(plan(treeOf({ "": manifest }, "app.js")).commands).toMatchObject({ build, start });
  });

  test("the owner's commands are taken as typed", () => {
    const settings = { install_command: "npm ci", build_command: "make", start_command: "vite --open" };
    expect(plan(treeOf({ "": NEXT }), settings).commands).toEqual({
      install: "npm ci",
      build: "make",
      start: "vite --open",
    });
  });

  test.each([
    ["pnpm install --filter web", "pnpm@10"],
    ["cd web && yarn", "yarn@1"],
    ["npm ci", undefined],
  ])("the owner's %s is given %s", (install_command, tool) => {
    expect(plan(treeOf({ "": NEXT }, "package-lock.json"), { install_command }).manager.tool).toBe(tool);
  });

  test.each([
    ["vite --open --host 0.0.0.0 --port 3005", "vite --port 3005"],
    ["vite --host --open /admin", "vite"],
    ["ng serve -o --ssl true --host=dev.corp.example", "ng serve"],
    ["next dev -H $HOST --experimental-https -p 4000", "next dev -p 4000"],
    ["PORT=3006 HTTPS=true BROWSER=firefox react-scripts start", "PORT=3006 react-scripts start"],
    ["set HTTPS=true&&react-scripts start", "react-scripts start"],
    ['concurrently "vite --host 0.0.0.0" "nuxt dev -o"', 'concurrently "vite" "nuxt dev"'],
    ["node --env-file=.env server.js", "node --env-file-if-exists=.env server.js"],
  ])("%s runs as %s", (script, expected) => {
    expect(forPreview(script)).toBe(expected);
  });

  test.each([
    "tailwindcss -i in.css -o out.css && vite",
    "curl -H 'Accept: text/css' $STYLES && vite",
    "DB_HOST=db node server.js --hosted",
  ])("%s is left alone", (script) => {
    expect(forPreview(script)).toBe(script);
  });

  test.each([
    ["vite dev --mode staging", { kind: "vite", flags: { mode: "staging" } }],
    ["vite --unheard-of", { kind: "command" }],
    ["tsc && vite", { kind: "command" }],
    [null, { kind: "files" }],
  ])("%s starts as %j", (command, start) => {
    expect(parseStartCommand(command)).toMatchObject(start);
  });
});

test.each([
  ["that only builds on the framework", using(["next"], {}, { name: "ui" }), []],
  ["that the app uses", using(["vite"], { dev: "vite" }, { name: "@shop/ui" }), ["packages/ui/index.html"]],
])("a package %s is no second app", (_, library, paths) => {
  const web = using(["next", "@shop/ui"], { dev: "next dev" });
  const tree = treeOf({ "": { workspaces: ["*/*"] }, "apps/web": web, "packages/ui": library }, ...paths);
  expect(analyse(tree)).toMatchObject({ root: "apps/web", apps: [{ root: "apps/web" }] });
});

test.each([
  ["pnpm-lock.yaml", "lockfileVersion: 5.4", "pnpm@7"],
  ["pnpm-lock.yaml", "lockfileVersion: '6.0'", "pnpm@8"],
  ["pnpm-lock.yaml", "lockfileVersion: '9.0'", "pnpm@10"],
  ["yarn.lock", "# yarn lockfile v1", "yarn@1"],
  ["yarn.lock", "__metadata:\n  version: 6", "@yarnpkg/cli-dist@3"],
  ["yarn.lock", "__metadata:\n  version: 8", "@yarnpkg/cli-dist@4.9"],
])("%s that starts with %j is installed by %s", async (name, text, tool) => {
  const files = {
    paths: async () => ["package.json", name],
    read: async (paths) => paths.map((path) => ({ path, content: JSON.stringify(NEXT) })),
    textOf: async () => text,
  };
  expect(plan(await ProjectTree.read(files, null)).manager.tool).toBe(tool);
});
