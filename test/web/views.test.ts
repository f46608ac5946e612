import { describe, expect, it } from "vitest";
import { ViewId } from "../../worker/protocol/page/views.ts";
import { liveChat, message, turnState } from "./chat-fixture.ts";
import { freezeTime, pass } from "./fake-network.ts";
import { openPreview } from "./preview-fixture.ts";

freezeTime();

const PLACE = { page_path: "/cart?step=2", view_id: "a".repeat(32), viewport: { width: 390, height: 700 } };

describe("the user's place", () => {
  it("is the one where a message was written, over the socket and over HTTP", async () => {
    const { chat, network, http, shareLocation } = await liveChat();
    http.send.mockResolvedValue(message(1, "user", "Make it blue"));
    shareLocation.mockReturnValue(PLACE);
    chat.send("Make it blue");
    await pass(5_000);
    expect(JSON.parse(network.current.sent[0] ?? "").data.message).toMatchObject(PLACE);
    expect(http.send).toHaveBeenCalledWith(expect.objectContaining(PLACE));
    expect(shareLocation).toHaveBeenCalledOnce();
  });

  it("is shared once as the user begins to write", async () => {
    const { chat, network, shareLocation } = await liveChat();
    shareLocation.mockReturnValue(PLACE);
    for (const draft of ["M", "Ma"]) chat.setDraft(draft);
    expect(network.current.sent.map((text) => JSON.parse(text))).toEqual([{ type: "prepare", data: PLACE }]);
    expect(shareLocation).toHaveBeenCalledOnce();
  });

  it.each([
    ["goes with the retry of a kept request", { kind: "kept" }, PLACE],
    ["stays out of the retry of a change that broke the preview", { kind: "failed", attempt_version_id: 2 }, {}],
  ] as const)("%s", async (_what, result, sent) => {
    const actions = [{ type: "retry", label: "Retry", turn_id: "turn" } as const];
    const { chat, http, shareLocation } = await liveChat([message(1, "system", "No.", { result, actions })]);
    shareLocation.mockReturnValue(PLACE);
    http.retryTurn.mockResolvedValue(turnState(1));
    await chat.retryTurn("turn");
    expect(http.retryTurn).toHaveBeenCalledExactlyOnceWith("turn", sent);
  });
});

async function heardPreview() {
  const fixture = await openPreview();
  fixture.preview.onBridgeMessage({ type: "reshape:route", path: "/cart" });
  fixture.preview.onBridgeMessage({ type: "reshape:loaded" });
  return fixture;
}

it("a page is asked for its view under a new id each time, and only once it has been heard from", async () => {
  const { frame, command } = await heardPreview();
  const ids = [frame.shareView(), frame.shareView()].map((id) => ViewId.parse(id));
  expect(ids[0]).not.toBe(ids[1]);
  frame.reload();
  expect(frame.shareView()).toBeUndefined();
  expect(command.mock.calls).toEqual(ids.map((id) => [{ type: "reshape:share_view", id, recent: [] }]));
});

describe("after a turn", () => {
  it("a page that has hung is loaded anew, on its route", async () => {
    const { preview, frame, hasReloaded } = await heardPreview();
    await preview.refreshAfterTurn();
    await pass(2_999);
    expect(hasReloaded()).toBe(false);
    await pass(1);
    expect([hasReloaded(), frame.state.load?.route]).toEqual([true, "/cart"]);
  });

  it.each([{ type: "reshape:sharing" }, { type: "reshape:route", path: "/next" }] as const)(
    "a page that says $type is left alone",
    async (answer) => {
      const { preview, hasReloaded } = await heardPreview();
      await preview.refreshAfterTurn();
      preview.onBridgeMessage(answer);
      await pass(10_000);
      expect(hasReloaded()).toBe(false);
    },
  );
});

it("an error is reported afresh once the files have changed, and one from before is not blamed on them", async () => {
  const { preview, sent, change } = await heardPreview();
  const fail = (message) => preview.onBridgeMessage({ type: "reshape:error", message });
  fail("again");
  fail("old");
  change("src/App.tsx", false);
  fail("again");
  await pass(5_000);
  expect(sent().flatMap((frame) => (frame.type === "page_error" ? frame.data.message : []))).toEqual([
    "again",
    "again",
  ]);
});
