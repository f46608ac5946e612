import { BRIDGE_PATH, LOCAL_NAME, PORT_PARAMETER } from "../protocol/api/preview.ts";
import { CALL_FAILED_HEADER } from "../protocol/host/calls.ts";
import pageStorage from "../protocol/page/page-storage.mjs?raw";
import pageTargets from "../protocol/page/page-targets.mjs?raw";
import { MAX_VIEW_BYTES, SIGN_IN_PATH, VIEW_PATH } from "../protocol/page/views.ts";
import bridge from "./bridge.js?raw";
import reachOtherPorts from "./other-ports.js?raw";
import watchErrors from "./page-errors.js?raw";
import appliedRules from "./picker/applied-rules.js?raw";
import describe from "./picker/describe.js?raw";
import frames from "./picker/frames.js?raw";
import identity from "./picker/identity.js?raw";
import inspect from "./picker/inspect.js?raw";
import main from "./picker/main.js?raw";
import overlay from "./picker/overlay.js?raw";
import pageStyles from "./picker/page-styles.js?raw";
import palette from "./picker/palette.js?raw";
import pointer from "./picker/pointer.js?raw";
import startRecorder from "./recorder.js?raw";
import viewSharer from "./share-view.js?raw";
import showView from "./show-view.js?raw";
import watchSignIns from "./sign-ins.js?raw";

const PICKER = {
  "applied-rules": appliedRules,
  describe,
  frames,
  identity,
  inspect,
  main,
  overlay,
  "page-styles": pageStyles,
  palette,
  pointer,
};

const BRIDGE_PARTS = { pageTargets, pageStorage, startRecorder, watchErrors, watchSignIns, viewSharer };
const VIEW_ROUTE = JSON.stringify({ path: VIEW_PATH, signInPath: SIGN_IN_PATH, maxBytes: MAX_VIEW_BYTES });

/** This is one classic script, since a module would run after the app's first scripts. Each part is a function. */
const BRIDGE = `(() => {
${[reachOtherPorts, bridge, ...Object.values(BRIDGE_PARTS)].join("").replaceAll(/^export /gm, "")}
reachOtherPorts(${JSON.stringify({ parameter: PORT_PARAMETER, failedHeader: CALL_FAILED_HEADER, localName: LOCAL_NAME.source })});
bridge({ ${Object.keys(BRIDGE_PARTS)} }, ${VIEW_ROUTE});
})();`;

/** Maps each path on a preview's host name to the script of ours that is served there. */
export const PAGE_SCRIPTS = new Map([
  [BRIDGE_PATH, BRIDGE],
  ["/__reshape/show-view.js", showView],
  ...Object.entries(PICKER).map(([name, source]) => [`/__reshape/picker/${name}.js`, source] as const),
]);
