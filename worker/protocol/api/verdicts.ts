import * as z from "zod";
import { PagePictures } from "./pictures.ts";
import { CheckRun } from "./project-checks.ts";

/** A verdict is the result of opening the changed app, compared with the app before the change. */
export const Verdict = z.object({
  status: z
    .enum(["passed", "partial", "not_checked", "broken"])
    .describe("`passed` only if the changed code ran without a new error"),
  shown: z.string().optional().describe("In plain words: what was opened and tried without an error"),
  note: z.string().optional().describe("In plain words: what was not checked and why, or what broke"),
  remedy: z.string().optional().describe("In plain words, for the owner alone: how to get the rest checked"),
  not_tried: z.array(z.string()).optional().describe("Sentences: what the check held back or could not repeat"),
  later_error: z.string().optional().describe("An error in the owner's preview, first seen at this version"),
  pages: z.array(z.object({ path: z.string(), checked: z.boolean() })),
  repairs: z.number().describe("How often Codex changed its work to repair it"),
});
export type Verdict = z.infer<typeof Verdict>;

/** These are a version's check results. Unlike the rest of its reply, they can change afterwards. */
export const VersionCheck = z.object({
  verdict: Verdict.optional(),
  pictures: z.array(PagePictures).optional().describe("The user's page, then the others that changed"),
  project_checks: z.array(CheckRun).optional().describe("The project's own checks, which run after the reply"),
  check_revision: z.number().optional().describe("Rises when any of these changes after the reply"),
});
export type VersionCheck = z.infer<typeof VersionCheck>;

export const RevisedCheck = VersionCheck.extend({ version_id: z.number() });
export type RevisedCheck = z.infer<typeof RevisedCheck>;
