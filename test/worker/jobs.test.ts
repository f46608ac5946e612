import { beforeEach, expect, test } from "vitest";
import { call, ok } from "./support/client.ts";
import { outside } from "./support/outside.ts";
import { dialAsHost } from "./support/scripted-host.ts";
import { importedApp } from "./support/team.ts";

let app: Awaited<ReturnType<typeof importedApp>>;
let answer: ReturnType<typeof call>;
let jobId: string;

beforeEach(async () => {
  app = await importedApp({ url: null });
  answer = call(app.owner, "POST", `/api/sessions/${app.session.id}/versions/2/base`);
  jobId = (await app.session.host.next("run_job")).id;
});

test("a job outlasts a dropped socket, and keeps its session from sleeping", async () => {
  const { id, host } = app.session;
  host.emit({ type: "sleepy" });
  await host.next("ack");
  host.close();
  const again = await dialAsHost(id, host);
  expect((await again.next("run_job")).id).toBe(jobId);
  again.emit({ type: "job_ended", id: jobId, result: await again.stored("c") });
  expect((await answer).body.base.commit).toBe("c".repeat(40));
});

test("a job's refusal arrives with its status", async () => {
  app.session.host.emit({ type: "job_ended", id: jobId, error: { code: "conflict", detail: "Not now." } });
  expect(await answer).toMatchObject({ status: 409, body: { detail: "Not now." } });
});

test("a job fails with its run, and no other host repeats it", async () => {
  const { id, host } = app.session;
  host.close();
  await expect.poll(app.session.status).toMatchObject({ status: "starting" });
  await ok(app.owner, "POST", `/api/dev-servers/restart/${id}`);
  await dialAsHost(id);
  expect([(await answer).body.code, outside.jobsRun.length]).toEqual(["host_unavailable", 1]);
});
