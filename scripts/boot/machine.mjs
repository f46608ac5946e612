import { spawnSync } from "node:child_process";
import { refuse } from "./refusal.mjs";

export function checkMachine() {
  if (!["linux", "darwin"].includes(process.platform))
    refuse("reshape needs Linux or macOS: on Windows, run it in WSL 2.");
  if (Number.parseInt(process.versions.node, 10) < 20)
    refuse("reshape needs Node 20 or later: install it from nodejs.org.");
  const git = /(\d+)\.(\d+)/.exec(spawnSync("git", ["--version"], { encoding: "utf8" }).stdout ?? "");
  if (!git) refuse("git was not found: install git, then run this again.");
  if (Number(git[1]) * 100 + Number(git[2]) < 232)
    refuse("reshape needs git 2.32 or later: update git, then run this again.");
}
