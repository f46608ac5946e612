import { expect, it } from "vitest";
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
