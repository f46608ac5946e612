import { once } from "node:events";
import { expect, onTestFinished, test } from "vitest";
import { WebSocketServer } from "ws";
import { WorkerLink } from "../../sandbox-host/session/worker-link.ts";

const TURN = {
  ...{ id: "turn-1", text: "Hi" },
  ...{ changedMeanwhile: [], elements: [], attachments: [], earlierAttachments: [] },
};
const TURN_FAILED = { type: "turn_ended", turnId: "turn-1", outcome: { kind: "failed", reason: "internal" } };

/** The first event with which the host answers these frames. */
async function answerTo(frames, onCommand = () => {}) {
  const worker = new WebSocketServer({ host: "127.0.0.1", port: 0 });
  await once(worker, "listening");
  const api = { publicUrl: `http://127.0.0.1:${worker.address().port}`, token: "dummy" };
  const link = new WorkerLink(api, crypto.randomUUID(), { onCommand, onClosed() {} });
  onTestFinished(() => {
    link.close();
    worker.close();
  });
  void link.connect();
  const [socket] = await once(worker, "connection");
  for (const frame of frames) socket.send(typeof frame === "string" ? frame : JSON.stringify(frame));
  return JSON.parse((await once(socket, "message"))[0]).event;
}

test("a turn that does not decode, or that throws as it starts, ends at once", async () => {
  const undecodable = { type: "run_turn", turn: { ...TURN, task: { type: "from_the_future" } } };
  expect(await answerTo([undecodable])).toMatchObject(TURN_FAILED);
  const fail = () => expect.unreachable();
  expect(await answerTo([{ type: "run_turn", turn: TURN }], fail)).toMatchObject(TURN_FAILED);
});

test.each([{ type: "open", template: 7 }, "not JSON"])("the command %j gives the session up", async (frame) => {
  expect(await answerTo([frame])).toMatchObject({ type: "open_failed" });
});

test("a refusal's error frame is passed over", async () => {
  const frames = [
    { type: "error", data: {} },
    { type: "run_turn", turn: { id: "turn-1" } },
  ];
  expect(await answerTo(frames)).toMatchObject(TURN_FAILED);
});
