import { describe, expect, it } from "vitest";
import { startSteps } from "../../web/preview/start-steps.ts";
import type { StartPhase } from "../../worker/protocol/api/preview.ts";
import { liveChat, message } from "./chat-fixture.ts";
import { freezeTime, pass } from "./fake-network.ts";
import { openPreview, server } from "./preview-fixture.ts";

freezeTime();

const phase = (name: StartPhase["name"]): StartPhase => ({
  name,
  started_at: new Date().toISOString(),
  deadline_at: new Date(Date.now() + 600_000).toISOString(),
});

describe("a start", () => {
  it("lists the steps that it has been through, with their times", async () => {
    const { preview, http, report } = await openPreview("starting");
    http.status.mockRejectedValue(new TypeError("Failed to fetch"));
    report("starting", { phase: phase("fetching") });
    await pass(4_000);
    const installing = phase("installing");
    report("starting", { phase: installing });
    await pass(9_000);
    report("starting", { phase: installing });
    expect(startSteps(preview.state.phases, 0, Date.now())).toEqual([
      { label: "Fetching the project", state: "done", elapsedMs: 4_000 },
      { label: "Installing packages", state: "current", elapsedMs: 9_000 },
      { label: "Starting the app", state: "ahead", elapsedMs: null },
    ]);
  });

  it("forgets the steps of an earlier start", async () => {
    const { preview, report } = await openPreview("starting");
    for (const name of ["installing", "starting", "installing"] as const) report("starting", { phase: phase(name) });
    expect(preview.state.phases.map(({ name }) => name)).toEqual(["installing"]);
    report("running");
    expect(preview.state.phases).toEqual([]);
  });

  it("has a step with a time before the host has named one", () => {
    expect(startSteps([], 2_000, 0)[0]).toEqual({ label: "Getting ready", state: "current", elapsedMs: 2_000 });
  });

  it("leaves a failure to its own screen", async () => {
    const { preview, http } = await openPreview();
    http.act.mockResolvedValue({ ...server("error", { error: "No start script" }), success: false });
    await preview.act("restart");
    expect(preview.state).toMatchObject({ busy: null, error: null, server: { error: "No start script" } });
  });
});

describe("the page", () => {
  it("counts as loaded from its word until an error, and again from its next word", async () => {
    const { frame } = await openPreview();
    const seen = [];
    for (const said of [
      { type: "reshape:route", path: "/" },
      { type: "reshape:loaded" },
      { type: "reshape:error", message: "x is not defined" },
      { type: "reshape:loaded" },
    ] as const) {
      frame.onBridgeMessage(said);
      seen.push(frame.state.page);
    }
    await pass(120_000);
    expect([...seen, frame.state.page]).toEqual(["loading", "loaded", "broken", "loaded", "loaded"]);
  });

  it("is given 60 s to say how it is, on each load", async () => {
    const { frame } = await openPreview();
    frame.reload();
    await pass(59_999);
    expect(frame.state.page).toBe("loading");
    await pass(1);
    expect(frame.state.page).toBe("silent");
    frame.reload();
    expect(frame.state.page).toBe("loading");
  });

  it("goes while an import is fetched, and comes back if the import is refused", async () => {
    const { frame, report } = await openPreview();
    report("running", { phase: phase("fetching") });
    expect(frame.state.load).toBeNull();
    report("running", { import_error: "Too many files." });
    expect(frame.state.load?.route).toBe("/trips");
  });

  it("opens at the top of another app, and stays where it is after other settings", async () => {
    const { preview, frame } = await openPreview();
    await preview.onSettingsSaved({ start_command: "npm start" });
    expect(frame.state.load?.route).toBe("/trips");
    await preview.onSettingsSaved({ root: "apps/admin" });
    expect(frame.state.load?.route).toBe("/");
  });
});

it("announces a switch of project once, and none from before the page was opened", async () => {
  const result = { kind: "changed", made_by: "restore", switched_project: true } as const;
  const { entry, onProjectSwitched } = await liveChat([message(1, "assistant", "Restored.", { result })]);
  expect(onProjectSwitched).not.toHaveBeenCalled();
  entry(message(2, "assistant", "Restored.", { result }));
  entry(message(2, "assistant", "Restored.", { result }));
  expect(onProjectSwitched).toHaveBeenCalledOnce();
});
