import * as z from "zod";
import { Checkpoint } from "./checkpoints.ts";
import { ChangeFacts, CheckOrder, CheckResult, NetChange, PushOrder, PushResult } from "./export.ts";
import { SignInOrder, TakenSignIn } from "./host.ts";
import { BuildOrder, BuildResult } from "./sites.ts";

/** Work outside a turn that may take a host minutes. It is sent over the session's socket, and reports back there. */
export const Job = z.discriminatedUnion("kind", [
  z.object({ kind: z.literal("build"), input: BuildOrder }),
  z.object({ kind: z.literal("bundle"), input: Checkpoint.pick({ commit: true }) }),
  z.object({ kind: z.literal("check"), input: CheckOrder }),
  z.object({ kind: z.literal("facts"), input: NetChange }),
  z.object({ kind: z.literal("push"), input: PushOrder }),
  z.object({ kind: z.literal("sign_in"), input: SignInOrder }),
]);
export type Job = z.infer<typeof Job>;
export type JobInput<Kind extends Job["kind"]> = Extract<Job, { kind: Kind }>["input"];

const results = {
  build: BuildResult,
  bundle: Checkpoint,
  check: CheckResult,
  facts: ChangeFacts,
  push: PushResult,
  sign_in: TakenSignIn,
};
export type JobResults = { [Kind in Job["kind"]]: z.infer<(typeof results)[Kind]> };
export const JOB_RESULTS: { [Kind in Job["kind"]]: z.ZodType<JobResults[Kind]> } = results;
