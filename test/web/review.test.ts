import { expect, it, vi } from "vitest";
import { PinStore } from "../../web/review/pin-store.ts";
import { freezeTime, pass } from "./fake-network.ts";
import { openPreview } from "./preview-fixture.ts";

freezeTime();

it("fetches the comments when they change, and after a reconnect", async () => {
  const { network, onCommentsChanged } = await openPreview();
  onCommentsChanged.mockClear();
  network.deliver({ type: "comments_changed", data: { revision: 1 } });
  expect(onCommentsChanged).toHaveBeenCalledTimes(1);
  network.drop();
  await pass(5_000);
  network.establish();
  expect(onCommentsChanged).toHaveBeenCalledTimes(2);
});

const pinned = (id, number, more = {}) => ({ id, number, page_path: "/", element: { selector: `#${id}` }, ...more });

function openPins() {
  const [show, replay] = [vi.fn(), { show: vi.fn(), dismiss() {} }];
  const pins = new PinStore({ show }, { state: { route: "/" }, goTo() {} }, replay);
  return { pins, replay, drawn: () => show.mock.lastCall[0].pins };
}

it("a chosen comment's pin keeps its number when another is deleted, and goes with its own", () => {
  const { pins, drawn } = openPins();
  pins.choose(pinned("b", 2));
  pins.follow([pinned("b", 2)]);
  expect(drawn()).toMatchObject([{ selector: "#b", label: "2", reveal: 1 }]);
  pins.follow([]);
  expect([pins.state.chosen, drawn()]).toEqual([null, []]);
});

it("a pin inside a dialog is reached by its steps, which may save nothing", () => {
  const { pins, replay } = openPins();
  const steps = [{ action: "click", target: { label: "Edit" } }];
  pins.choose(pinned("a", 1, { steps }));
  expect(replay.show).toHaveBeenCalledWith({ path: "/", steps, words: [] }, { holdsSaves: true });
});
