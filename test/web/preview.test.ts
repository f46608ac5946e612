import { describe, expect, it } from "vitest";
import type { ServerStatus } from "../../worker/protocol/api/preview.ts";
import { freezeTime, pass } from "./fake-network.ts";
import { openPreview, server } from "./preview-fixture.ts";

freezeTime();

describe("the server", () => {
  it("is started once when found stopped, and polled every 3 s", async () => {
    const { http } = await openPreview("stopped");
    await pass(8_000);
    expect(http.act).toHaveBeenCalledExactlyOnceWith("start");
    expect(http.status).toHaveBeenCalledTimes(4);
  });

  it("is not started again after someone stops it", async () => {
    const { http, report } = await openPreview();
    report("stopped");
    expect(http.act).not.toHaveBeenCalled();
  });

  it("is busy until it runs", async () => {
    const { preview, report } = await openPreview("stopped");
    expect(preview.state.busy).toBe("start");
    report("running");
    expect(preview.state.busy).toBeNull();
  });

  it.each(["start", "stop", "restart"] as const)("says when it failed to %s", async (action) => {
    const { preview, http } = await openPreview();
    http.act.mockRejectedValue(new TypeError("Failed to fetch"));
    await preview.act(action);
    expect(preview.state).toMatchObject({ busy: null, error: `Failed to ${action} development server` });
  });

  it("has a socket whose retry delay is capped at 10 s", async () => {
    const { network } = await openPreview();
    expect(await network.failUntilGivenUp()).toEqual([1_000, 2_000, 4_000, 8_000, 10_000]);
  });

  it("keeps its five newest file changes", async () => {
    const { preview, change } = await openPreview();
    for (const name of "abcdefg") change(name, false);
    expect(preview.state.changes.map(({ file_path }) => file_path).join("")).toBe("gfedc");
  });
});

describe("the frame", () => {
  it("opens at the remembered route, and remembers the next without reloading", async () => {
    const { frame, remember } = await openPreview();
    frame.onBridgeMessage({ type: "reshape:route", path: "/homes/3" });
    expect(frame.state.load?.route).toBe("/trips");
    expect(remember).toHaveBeenCalledWith({ route: "/homes/3", allowForms: false });
  });

  it("is left alone by a hot update, a finished turn, a reconnect and a failed poll", async () => {
    const { preview, frame, network, http, change, report, hasReloaded } = await openPreview();
    frame.onBridgeMessage({ type: "reshape:route", path: "/" });
    change("src/App.tsx", false);
    await preview.refreshAfterTurn();
    frame.onBridgeMessage({ type: "reshape:sharing" });
    http.status.mockRejectedValueOnce(new TypeError("Failed to fetch"));
    network.drop();
    await pass(7_000);
    network.establish();
    report("running");
    expect(hasReloaded()).toBe(false);
  });

  it("is left alone by a poll that an event has overtaken", async () => {
    const { preview, http, report } = await openPreview();
    const slow = Promise.withResolvers<ServerStatus>();
    http.status.mockReturnValueOnce(slow.promise);
    await pass(2_000);
    report("running");
    slow.resolve(server("starting"));
    await pass(0);
    expect(preview.state.server?.status).toBe("running");
  });

  it("reloads 500 ms after the last change that asks for it", async () => {
    const { change, hasReloaded } = await openPreview();
    change("index.html", true);
    await pass(300);
    change("about.html", true);
    await pass(499);
    expect(hasReloaded()).toBe(false);
    await pass(1);
    expect(hasReloaded()).toBe(true);
  });

  it("leaves 400 ms between reloads without losing the second", async () => {
    const { frame } = await openPreview();
    const first = Date.now();
    frame.reload();
    await pass(100);
    frame.reload();
    expect(frame.state.load?.version).toBe(first);
    await pass(1_000);
    expect(frame.state.load?.version).toBe(first + 400);
  });

  it("reloads at the last route when the server comes back", async () => {
    const { frame, report } = await openPreview();
    frame.onBridgeMessage({ type: "reshape:route", path: "/homes/3" });
    report("starting");
    report("running");
    expect(frame.state.load?.route).toBe("/homes/3");
  });

  it.each(["crashed", "never reported"])("reloads after a turn when the page %s", async (state) => {
    const { preview, frame, hasReloaded } = await openPreview();
    if (state === "crashed") {
      frame.onBridgeMessage({ type: "reshape:error", message: "x is not defined" });
      frame.onBridgeMessage({ type: "reshape:route", path: "/" });
    }
    await preview.refreshAfterTurn();
    expect([hasReloaded(), frame.state.errors]).toEqual([true, []]);
  });

  it("offers to allow a blocked form, and reloads for that to take effect", async () => {
    const { frame, hasReloaded } = await openPreview();
    frame.onBridgeMessage({ type: "reshape:form_blocked" });
    expect(frame.state.formBlocked).toBe(true);
    frame.setAllowForms(true);
    expect([frame.state.formBlocked, hasReloaded()]).toEqual([false, true]);
  });
});
