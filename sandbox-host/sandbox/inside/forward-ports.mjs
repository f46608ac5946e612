import { connect, createServer } from "node:net";
import { hasBasicSignIn, headerRewriter } from "./rewrite-headers.mjs";

const CHECK_QUESTION = /\r\nx-reshape-check:/i;
const HOST_PORT = /\r\nhost: *[^\s:]+:(\d+)\r\n/i;

/**
 * Forwards each connection from the host to the port that its first request names.
 * `portFor` gives undefined for a port that is not the app's. The check's own questions go to `checkPort`, if that is set.
 * @param {{ portFor(asked: number | undefined): number | undefined, hostName: string | null, securePorts: Set<number>, checkPort: number | undefined }} routes
 */
export function forwardPorts({ portFor, hostName, securePorts, checkPort }) {
  const relay = headerRewriter(hostName, securePorts);
  createServer({ allowHalfOpen: true }, (outer) => {
    outer.on("error", () => outer.destroy());
    const hangUp = () => outer.destroy();
    outer.once("end", hangUp).once("data", (first) => {
      const head = first.toString("latin1");
      const port = (CHECK_QUESTION.test(head) && checkPort) || portFor(Number(HOST_PORT.exec(head)?.[1]) || undefined);
      if (!port) return hangUp();
      outer.off("end", hangUp);
      if (hostName || securePorts.has(port) || hasBasicSignIn(head)) {
        relay(outer, port);
        return void outer.emit("data", first);
      }
      const inner = connect({ host: "127.0.0.1", port, allowHalfOpen: true, noDelay: true });
      inner.write(first);
      outer.on("error", () => inner.destroy()).pipe(inner);
      inner.on("error", hangUp).pipe(outer);
    });
  }).listen({ fd: 3 });
}
