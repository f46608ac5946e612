import type { ChildProcess } from "node:child_process";
import type { ConnectOverCDPTransport } from "playwright-core";
import * as z from "zod";

/** Room for a picture of a long page. A page decides how much it logs, and all of that passes through the host. */
const MAX_MESSAGE_BYTES = 32 * 1024 ** 2;

const Message = z.looseObject({});
const Capture = z.looseObject({ method: z.literal("Page.captureScreenshot"), params: z.looseObject({}) });

/**
 * Compressing a screenshot tightly takes about 200 ms, and Playwright has no option to skip that. A screenshot through
 * its CDPSession would lose its handling of animations and carets. `host/pipe-transport` fails if this stops applying.
 */
function withQuickPictures(message: object) {
  const capture = "method" in message && message.method === "Page.captureScreenshot" && Capture.parse(message);
  return capture ? { ...capture, params: { ...capture.params, optimizeForSpeed: true } } : message;
}

/** Chromium's debugging protocol on the child's standard streams: JSON messages that each end with a zero byte. */
export function pipeTransport({ stdin, stdout }: ChildProcess): ConnectOverCDPTransport {
  const transport: ConnectOverCDPTransport = {
    send: (message) => void stdin?.write(`${JSON.stringify(withQuickPictures(message))}\0`),
    close: () => void stdout?.destroy(),
  };

  function deliver(text: string) {
    try {
      transport.onmessage?.(Message.parse(JSON.parse(text)));
    } catch {
      transport.close();
    }
  }

  let partial = "";
  stdout
    ?.setEncoding("utf8")
    .on("data", (chunk: string) => {
      const texts = chunk.split("\0");
      texts[0] = partial + texts[0];
      partial = texts.pop() ?? "";
      // Playwright expects the promises of one message to settle before the next arrives.
      for (const text of texts) setImmediate(deliver, text);
      if (partial.length > MAX_MESSAGE_BYTES) transport.close();
    })
    .on("error", () => transport.close())
    .on("close", () => setImmediate(() => transport.onclose?.()));
  return transport;
}
