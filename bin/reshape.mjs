#!/usr/bin/env node
import { join } from "node:path";
import { HELP, readCommandLine } from "../scripts/boot/command-line.mjs";
import { manifest, ROOT } from "../scripts/boot/installation.mjs";
import { runWithTools } from "../scripts/boot/run.mjs";

const asked = readCommandLine(process.argv.slice(2));
if (asked === "help") console.log(HELP);
else if (asked === "version") console.log(manifest().version);
else runWithTools("node", [join(ROOT, "scripts", `${asked.name}.ts`), ...asked.args], { settings: asked.settings });
