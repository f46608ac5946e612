// Passes the picker's commands to the app's own frames, each of which has a picker too, and their answers back.
import { selectorOf } from "./describe.js";

/** An element in a frame is named by the frame's selector, this, and its own. */
const INTO = " >>> ";
const RELAYED = /^reshape:(picked|inspected|double_clicked|escape)$/;

export const isInFrame = ({ selector }) => selector.includes(INTO);

/** Another site's frame is closed to us, and one without an address has no script of ours. */
const ownFrames = () =>
  [...document.querySelectorAll("iframe")].filter(
    ({ contentDocument }) => contentDocument?.defaultView?.[Symbol.for("reshape.bridge")],
  );

export const ownFrameSelectors = () => ownFrames().map(selectorOf);

function commandFor(frame, { marks, watch, ...command }) {
  const prefix = selectorOf(frame) + INTO;
  const inner = (mark) =>
    mark?.selector.startsWith(prefix) ? { ...mark, page: undefined, selector: mark.selector.slice(prefix.length) } : [];
  return { ...command, marks: marks.flatMap(inner), watch: [watch].flatMap(inner)[0] ?? null };
}

/** Makes a frame's message read as if this page had sent it. */
function fromFrame(frame, message) {
  const { left, top } = frame.getBoundingClientRect();
  return JSON.parse(JSON.stringify(message), (name, value) => {
    if (name === "page") return location.pathname + location.search + location.hash;
    if (name === "box")
      return { ...value, left: value.left + left + frame.clientLeft, top: value.top + top + frame.clientTop };
    return value?.tag && value.selector ? { ...value, selector: selectorOf(frame) + INTO + value.selector } : value;
  });
}

/** Returns the function that hands a command on. `onNewFrame` is called when a frame has loaded. */
export function relayFrames(post, onNewFrame) {
  addEventListener("message", ({ source, data }) => {
    const frame = ownFrames().find(({ contentWindow }) => contentWindow === source);
    if (frame && data?.type === "reshape:hello") onNewFrame();
    else if (frame && RELAYED.test(data?.type)) post(fromFrame(frame, data));
  });
  return (command) => {
    for (const frame of ownFrames()) frame.contentWindow.postMessage(commandFor(frame, command), location.origin);
  };
}
