import { existsSync, globSync } from "node:fs";
import type { ServiceDefinition } from "./service.ts";

export const findSystemProgram = ({ system }: Pick<ServiceDefinition, "system">) =>
  system?.places.flatMap((place) => globSync(place).sort()).findLast(existsSync);
