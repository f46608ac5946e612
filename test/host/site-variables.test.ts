import { expect, test } from "vitest";
import { ProjectTree } from "../../sandbox-host/app/project-tree.ts";
import { variablesFor } from "../../sandbox-host/app/recipe/variables.ts";
import { variablesIn } from "../../sandbox-host/project-tools/site-variables.ts";
import { projectOf } from "./in-place/project.ts";

async function namesIn(site, files, env = {}) {
  const tree = await ProjectTree.read(projectOf({ "web/index.html": "", ...files }), null);
  const { given } = variablesFor({ tree, settings: { env, secret_seed: "seed" }, services: [] }, "web");
  return variablesIn(Buffer.from(site), { tree, folder: "web", given });
}

test.each([".env", "web/.env", "web/.env.example", "web/.env.local", "web/.env.production"])(
  "a site's variables include those from %s",
  async (path) => {
    const files = { [path]: "VITE_API=https://api.example\nSERVER_KEY=dummy-server-key\nVITE_EMPTY=" };
    expect(await namesIn('fetch("https://api.example")', files)).toEqual(["VITE_API"]);
  },
);

test("the owner's are found as a build spells them, and a short one by its name", async () => {
  const env = { QUOTED: 'say "hello"', IN_URL: "one two", VITE_ON: "1", PORT: "1", UNUSED: "dummy-key" };
  const site = String.raw`a("say \"hello\"", "/?q=one%20two", 1)`;
  expect(await namesIn(site, { ".env": "VITE_ON=0" }, env)).toEqual(["QUOTED", "IN_URL", "VITE_ON"]);
});
