import { findMicromamba, NO_MICROMAMBA } from "../../sandbox-host/app/runtimes.ts";
import { findProgram, howToInstall } from "../../sandbox-host/app/services/index.ts";
import type { ServiceName } from "../../worker/protocol/api/recipe.ts";
import { type Finding, note, ok } from "./finding.ts";

export function checkService(service: ServiceName): Finding {
  const program = findProgram(service);
  return program ? ok(`${program} is there for apps that need it.`) : note(howToInstall(service));
}

export function checkMicromamba(): Finding {
  const program = findMicromamba();
  const purpose = "Python, other releases of Node, MySQL and MongoDB";
  return program
    ? ok(`${program} is there to fetch ${purpose}.`)
    : note(`${purpose} cannot be fetched. ${NO_MICROMAMBA}`);
}
