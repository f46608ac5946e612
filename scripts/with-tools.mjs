// Installs the checkout's packages if need be, then runs one of their programs.
import { ROOT } from "./boot/installation.mjs";
import { runWithTools } from "./boot/run.mjs";

const [program = "", ...args] = process.argv.slice(2);
runWithTools(program, args, { cwd: ROOT });
