import { resolve } from "node:path";
import * as z from "zod";
import { Address, Port, Secret, setting } from "../worker/protocol/settings.ts";

export const HostSettings = z.object({
  DATA_DIR: setting(z.string().default(".data")).transform((path) => resolve(path)),
  PUBLIC_URL: setting(Address),
  HOST_SECRET: setting(Secret),
  HOST_ADDRESS: setting(z.string().default("127.0.0.1")),
  /** Unset, the system picks a free one. */
  HOST_PORT: setting(Port.optional()),
  SANDBOX: setting(
    z
      .string()
      .toLowerCase()
      .pipe(z.enum(["auto", "on", "off"], "must be auto, on or off"))
      .default("auto"),
  ),
});
export type HostSettings = z.infer<typeof HostSettings>;

/** Stops start-up with one sentence that says what to do. */
export class StartupError extends Error {}
