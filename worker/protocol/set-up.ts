import * as z from "zod";
import { VariableName } from "./asks.ts";
import { UpdateProjectSettings } from "./projects.ts";

export const MAX_SET_UP_TRIES = 6;

/** The settings that "Set it up for me" may change. It opens no host, and replaces no variable of the owner's. */
export const FoundSetUp = UpdateProjectSettings.pick({
  root: true,
  install_command: true,
  build_command: true,
  start_command: true,
  recipe: true,
  host_name: true,
}).extend({
  variables: z
    .record(
      VariableName,
      z
        .string()
        .max(2_000)
        .regex(/^[^\0]*$/),
    )
    .default({}),
});
export type FoundSetUp = z.output<typeof FoundSetUp>;
