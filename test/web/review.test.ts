import { expect, it, vi } from "vitest";
import { numbered, PinStore } from "../../web/review/pin-store.ts";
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

it("a chosen comment's pin follows its number, and goes with it", () => {
  const show = vi.fn();
  const pins = new PinStore({ show }, { state: { route: "/" }, goTo() {} });
  const [first, second] = ["a", "b"].map((id) => ({ id, page_path: "/", element: { selector: `#${id}` } }));
  pins.choose(numbered([first, second])[1]);
  pins.follow(numbered([second]));
  expect(show.mock.lastCall[0].pins).toMatchObject([{ selector: "#b", label: "1", reveal: 1 }]);
  pins.follow([]);
  expect([pins.state.chosen, show.mock.lastCall[0].pins]).toEqual([null, []]);
});
