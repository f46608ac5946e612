import { connect, createServer } from "node:net";
import { hasBasicSignIn, headerRewriter } from "./rewrite-headers.mjs";

const HOST_PORT = /\r\nhost: *[^\s:]+:(\d+)\r\n/i;

/**
 * Forwards each connection from the host to the port that its first request names.
 * @param {(asked: number | undefined) => number | undefined} portFor undefined for one that is not the app's
 * @param {string | null} hostName
 */
export function forwardPorts(portFor, hostName) {
  const relay = headerRewriter(hostName);
  createServer({ allowHalfOpen: true }, (outer) => {
    outer.on("error", () => outer.destroy());
    const hangUp = () => outer.destroy();
    outer.once("end", hangUp).once("data", (first) => {
      const head = first.toString("latin1");
      const port = portFor(Number(HOST_PORT.exec(head)?.[1]) || undefined);
      if (!port) return hangUp();
      outer.off("end", hangUp);
      if (hostName || hasBasicSignIn(head)) {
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
