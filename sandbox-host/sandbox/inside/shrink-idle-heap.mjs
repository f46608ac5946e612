import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";

const IDLE_MS = 15_000;

function shrinkHeap() {
  setFlagsFromString("--expose-gc");
  runInNewContext("gc")({ type: "major", flavor: "last-resort" });
}

/** Compiling leaves tens of megabytes that V8 may keep for minutes, and most previews are idle. @type {import("vite").Plugin} */
export const shrinkIdleHeap = {
  name: "reshape:shrink-idle-heap",
  configureServer({ middlewares }) {
    const idle = setTimeout(shrinkHeap, IDLE_MS).unref();
    middlewares.use((_request, _response, next) => {
      idle.refresh();
      next();
    });
  },
};
