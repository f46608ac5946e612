import * as z from "zod";
import { VariableName } from "../api/asks.ts";
import { UpdateProjectSettings } from "../api/projects.ts";
import { Credentials } from "./test-users.ts";

export const MAX_SET_UP_TRIES = 6;

/** "Set it up for me" may change only these settings. It cannot allow a host or replace an owner's variable. */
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

/** `test_user` has been seen to sign in with that set-up. */
export const AdoptedSetUp = FoundSetUp.extend({
  test_user: Credentials.extend({ name: z.string().min(1).max(40) }).optional(),
});
export type AdoptedSetUp = z.output<typeof AdoptedSetUp>;
