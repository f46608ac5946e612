import * as z from "zod";
import { AcceptanceTest, RecordTestRequest } from "../api/acceptance-tests.ts";
import { Commit } from "../api/changes.ts";
import { BuildRequest, BuildResult } from "../api/sites.ts";
import { Checkpoint } from "./checkpoints.ts";
import {
  ChangeFacts,
  CheckRequest,
  CheckResult,
  PushRequest,
  PushResult,
  Selection,
  Staged,
  TrialRequest,
  TrialResult,
} from "./exports.ts";
import { CapturedSignIn, CaptureRequest, SignInRequest, SignInResult } from "./test-users.ts";

/** A job is work outside a turn that may take minutes. It is sent, and answered, over the session's socket. */
export const Job = z.discriminatedUnion("kind", [
  z.object({ kind: z.literal("build"), input: BuildRequest }),
  /** The bundle has the commit's files and ancestry, and the `others` too. */
  z.object({ kind: z.literal("bundle"), input: z.object({ commit: Commit, others: z.array(Commit).optional() }) }),
  z.object({ kind: z.literal("check"), input: CheckRequest }),
  z.object({ kind: z.literal("facts"), input: Selection }),
  z.object({ kind: z.literal("stage"), input: Selection }),
  z.object({ kind: z.literal("try_choice"), input: TrialRequest }),
  z.object({ kind: z.literal("push"), input: PushRequest }),
  z.object({ kind: z.literal("capture_sign_in"), input: CaptureRequest }),
  z.object({ kind: z.literal("sign_in"), input: SignInRequest }),
  z.object({ kind: z.literal("record_test"), input: RecordTestRequest.extend({ visitor: z.string() }) }),
  z.object({ kind: z.literal("store_data"), input: z.object({}) }),
]);
export type Job = z.infer<typeof Job>;
export type JobInput<Kind extends Job["kind"]> = Extract<Job, { kind: Kind }>["input"];

const results = {
  build: BuildResult,
  bundle: Checkpoint,
  check: CheckResult,
  facts: ChangeFacts,
  stage: Staged,
  try_choice: TrialResult,
  push: PushResult,
  capture_sign_in: CapturedSignIn,
  sign_in: SignInResult,
  record_test: AcceptanceTest,
  store_data: z.object({}),
};
export type JobResults = { [Kind in Job["kind"]]: z.infer<(typeof results)[Kind]> };
export const JOB_RESULTS: { [Kind in Job["kind"]]: z.ZodType<JobResults[Kind]> } = results;
