import bridge from "./bridge.js?raw";
import describe from "./picker/describe.js?raw";
import inspect from "./picker/inspect.js?raw";
import main from "./picker/main.js?raw";
import overlay from "./picker/overlay.js?raw";
import pageStyles from "./picker/page-styles.js?raw";
import pointer from "./picker/pointer.js?raw";

export const BRIDGE_PATH = "/__reshape/bridge.js";

const PICKER = { describe, inspect, main, overlay, "page-styles": pageStyles, pointer };

/** Our own scripts for a previewed page, by the path at which its host name serves them. */
export const PAGE_SCRIPTS = new Map([
  [BRIDGE_PATH, bridge],
  ...Object.entries(PICKER).map(([name, source]) => [`/__reshape/picker/${name}.js`, source] as const),
]);
