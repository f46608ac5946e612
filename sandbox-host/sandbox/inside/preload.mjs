// Loaded into each Node process of a dev server that a command starts.
import "./small-workers.mjs";
import { answerTheCheck, startCoverage } from "./coverage.mjs";
import { patchViteCli } from "./patch-vite-cli.mjs";
import { reportPorts } from "./report-ports.mjs";

// In the address rather than the environment, which task runners filter.
const { portsFile = "", workspace = "" } = Object.fromEntries(new URL(import.meta.url).searchParams);
const program = process.argv[1] ?? "";
/** These run none of the project's code, and counting would slow their compilers. */
const ONLY_COMPILES = /react-scripts|craco|webpack|vue-cli-service|@angular|\/ng$/;

reportPorts(portsFile);
patchViteCli(workspace);
answerTheCheck({ peersFile: `${portsFile}.http`, startsWhenAsked: !ONLY_COMPILES.test(program) });
if (program.startsWith(workspace) && !program.includes("/node_modules/")) startCoverage();
