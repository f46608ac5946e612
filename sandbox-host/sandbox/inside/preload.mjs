// This is loaded into each Node process of a dev server that a command starts.
// That is the app's own Node, so all that this imports has to run on Node 18.
import "./small-workers.mjs";
import { serveCheckRequests, startCoverage } from "./coverage.mjs";
import { followMovedPorts, movePorts } from "./own-ports.mjs";
import { patchViteCli } from "./patch-vite-cli.mjs";
import { reportPorts } from "./report-ports.mjs";

// The settings come in this module's URL, since task runners filter the environment.
const { portsFile = "", workspace = "", previewPorts } = Object.fromEntries(new URL(import.meta.url).searchParams);
const program = process.argv[1] ?? "";
/** These programs run none of the project's code, and coverage would slow their compilers. */
const ONLY_COMPILES = /react-scripts|craco|webpack|vue-cli-service|@angular|\/ng$/;

if (previewPorts) {
  followMovedPorts(`${portsFile}.moved`, JSON.parse(previewPorts));
  movePorts(`${portsFile}.moved`);
}
reportPorts(portsFile);
patchViteCli(workspace);
serveCheckRequests({ peersFile: `${portsFile}.http`, startsWhenAsked: !ONLY_COMPILES.test(program) });
if (program.startsWith(workspace) && !program.includes("/node_modules/")) startCoverage();
