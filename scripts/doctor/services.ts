import { findProgram, howToInstall } from "../../sandbox-host/app/data/services.ts";
import type { ServiceName } from "../../worker/protocol/api/recipe.ts";
import { type Finding, note, ok } from "./finding.ts";

export function checkService(service: ServiceName): Finding {
  const program = findProgram(service);
  return program ? ok(`${program} is there for apps that need it.`) : note(howToInstall(service));
}
