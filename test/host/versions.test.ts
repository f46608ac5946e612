// @module-tag slow
import { afterAll, beforeEach, expect, test } from "vitest";
import { register } from "../support/api-user.ts";
import { zipOf } from "../support/archives.ts";
import { say, startModelService } from "../support/model-service.ts";
import { PARTIAL_CHECK } from "../support/product.ts";
import { sharedProduct } from "../support/shared-product.ts";

const model = await startModelService();
const product = await sharedProduct(PARTIAL_CHECK, { apiKey: model.key });
let user: Awaited<ReturnType<typeof register>>;
let session: Awaited<ReturnType<typeof user.starterSession>>;
const ids = {};

const texts = async (shown = session) =>
  [...(await shown.preview("/")).text.matchAll(/<p[^>]*>(.*)<\/p>/g)].map(([, text]) => text);
const edit = async (from, to) => (await session.ask(`Change "${from}" to "${to}"`)).result.version_id;
const act = async (verb, versionId) =>
  session.replyTo((await user.call("POST", `/sessions/${session.id}/versions/${versionId}/${verb}`)).message);

beforeEach(async () => {
  user = await register(product);
  session = await user.starterSession();
  await session.import(await zipOf({ "index.html": "<p>Top</p>\r\n<hr>\r\n<hr>\r\n<p>Bottom</p>\r\n" }));
  ids.top = await edit("Top", "Upper");
  ids.bottom = await edit("Bottom", "Lower");
});

afterAll(() => model.close());

test("undo takes out one change, keeps the later ones, and is a version", async () => {
  await edit("Lower", "Lowest");
  expect((await act("undo", ids.top)).result).toMatchObject({
    kind: "changed",
    made_by: "undo",
    files: ["index.html"],
  });
  expect(await texts()).toEqual(["Top", "Lowest"]);
  expect((await act("undo", ids.top)).result.kind).toBe("unchanged");
});

test("an undo that conflicts changes nothing, and offers it to Codex, who hears of every earlier step", async () => {
  await edit("Lower", "Lowest");
  await act("undo", ids.top);
  const versions = await session.versions();
  await expect(user.call("POST", `/sessions/${session.id}/versions/${ids.bottom}/undo`)).rejects.toThrow("409");
  expect([await session.versions(), await texts()]).toEqual([versions, ["Top", "Lowest"]]);

  model.script(say("I would need to know more."));
  await session.ask((await session.messages()).at(-1).actions[0].content);
  expect(model.calls[0].text).toMatch(/Undo: Change “Top” to “Upper”/);
  expect(model.calls[0].text).toMatch(/keep everything that came after it: Change “Bottom” to “Lower”/);
});

test("restore goes to any version from the import on, and loses none", async () => {
  const count = (await session.versions()).length;
  await expect(act("restore", 1)).rejects.toThrow("blank app that the import replaced");
  await act("restore", 2);
  expect(await texts()).toEqual(["Top", "Bottom"]);
  await act("restore", ids.bottom);
  expect(await texts()).toEqual(["Upper", "Lower"]);
  expect(await session.versions()).toHaveLength(count + 2);
});

test("another direction copies a version with its settings, and outlives the original", async () => {
  await session.configure({ env: "NAME=dummy-value", allowed_hosts: ["api.company.example"] });
  const { id, title } = await user.call("POST", `/sessions/${session.id}/versions/${ids.top}/fork`);
  const original = await user.call("GET", `/projects/settings/${session.id}`);
  await user.call("DELETE", `/sessions/${session.id}`);
  await user.call("POST", "/dev-servers/cleanup");
  await user.call("POST", `/dev-servers/start/${id}`);

  session = await user.session(id).running();
  expect(title).toContain(`version ${ids.top}`);
  expect(await texts()).toEqual(["Upper", "Bottom"]);
  expect(await user.call("GET", `/projects/settings/${id}`)).toEqual(original);
  await act("undo", ids.top);
  expect(await texts()).toEqual(["Top", "Bottom"]);
});
