// Without a sandbox, the twin shares one loopback with the preview. This moves the ports of its Node processes aside.
import { appendFileSync, readFileSync } from "node:fs";
import { Server, Socket } from "node:net";

/** Nothing listens here, so a call that was meant for the preview's back end is refused. */
const CLOSED_PORT = 1;
const LOOPBACK = /^(localhost|127\.0\.0\.1|0\.0\.0\.0|::1?)$/;

/** Sends connections to where the twin really listens. @param {string} movesFile @param {number[]} previewPorts */
export function followMovedPorts(movesFile, previewPorts) {
  const { connect } = Socket.prototype;
  /** @this {Socket} @param {any[]} args */
  Socket.prototype.connect = function (...args) {
    // Node's own callers pass their arguments as one array.
    const given = Array.isArray(args[0]) ? args[0] : args;
    const isOptions = typeof given[0] === "object";
    const { port, host } = isOptions ? given[0] : { port: given[0], host: given[1] };
    if (Number(port) && (typeof host !== "string" || LOOPBACK.test(host))) {
      const moves = readFileSync(movesFile, "utf8").split("\n");
      const moved = moves.findLast((line) => line.startsWith(`${port} `))?.split(" ")[1];
      const to = moved ? Number(moved) : previewPorts.includes(Number(port)) && CLOSED_PORT;
      if (to) given[0] = { ...(isOptions && given[0]), port: to, host: "127.0.0.1" };
      if (to && typeof given[1] === "string") given.splice(1, 1);
    }
    return Reflect.apply(connect, this, args);
  };
}

/** Listens on a free port, while the app believes that it has the one that it asked for. @param {string} movesFile */
export function movePorts(movesFile) {
  const { listen } = Server.prototype;
  /** @this {Server} @param {any[]} args */
  Server.prototype.listen = function (...args) {
    const [first] = args;
    const isOptions = typeof first === "object" && first !== null;
    const asked = Number(isOptions ? first.port : first);
    if (asked) {
      args[0] = isOptions ? { ...first, port: 0 } : 0;
      this.prependOnceListener("listening", () => {
        const address = Object(Server.prototype.address.call(this));
        appendFileSync(movesFile, `${asked} ${address.port}\n`);
        this.address = () => ({ ...address, port: asked });
      });
    }
    return Reflect.apply(listen, this, args);
  };
}
