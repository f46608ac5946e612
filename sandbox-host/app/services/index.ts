import { SERVICE_TITLES, type ServiceName } from "../../../worker/protocol/api/recipe.ts";
import { mail } from "./mail.ts";
import { mongodb } from "./mongodb.ts";
import { mysql } from "./mysql.ts";
import { postgres } from "./postgres.ts";
import { redis } from "./redis.ts";
import type { ServiceDefinition } from "./service.ts";
import { findSystemProgram } from "./system-program.ts";

export const SERVICES: Record<ServiceName, ServiceDefinition> = { postgres, mysql, mongodb, redis, mail };

/** The operator installs these services. The others are fetched when an app first needs them. */
export const SYSTEM_SERVICES = ["postgres", "redis"] satisfies ServiceName[];

export const findProgram = (service: ServiceName) => findSystemProgram(SERVICES[service]);

export const howToInstall = (service: ServiceName) =>
  `${SERVICE_TITLES[service]} is not installed on the machine that runs reshape. On Debian or Ubuntu, run: sudo apt-get install ${SERVICES[service].system?.debian}`;
