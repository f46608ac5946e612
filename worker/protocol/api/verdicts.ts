import * as z from "zod";
import { PagePath } from "../page/views.ts";
import { TestResult } from "./acceptance-tests.ts";
import { PagePictures, pictureIds } from "./pictures.ts";
import { CheckRun } from "./project-checks.ts";

/** A verdict is the result of opening the changed app, compared with the app before the change. */
export const Verdict = z.object({
  status: z
    .enum(["passed", "partial", "not_checked", "broken"])
    .describe("`passed` only if it is shown to do what was asked, the changed code ran, and nothing got worse"),
  summary: z.string().optional().describe("One short line for a product manager. The other texts are its details"),
  tests: z.array(TestResult).optional().describe("The change's own tests, then the earlier ones that cover it"),
  shown: z.string().optional().describe("In plain words: what was opened and tried without an error"),
  note: z.string().optional().describe("In plain words: what was not checked and why, or what broke"),
  remedy: z.string().optional().describe("In plain words, for the team alone: the one thing to try"),
  try_at: PagePath.optional().describe("The page on which to try it"),
  not_tried: z.array(z.string()).optional().describe("Sentences: what the check held back or could not repeat"),
  later_error: z.string().optional().describe("An error in the owner's preview, first seen at this version"),
  pages: z.array(z.object({ path: z.string(), checked: z.boolean() })),
  repairs: z.number().describe("How often Codex changed its work to repair it"),
});
export type Verdict = z.infer<typeof Verdict>;

/** These are a version's check results. Unlike the rest of its reply, they can change afterwards. */
export const VersionCheck = z.object({
  verdict: Verdict.optional(),
  pictures: z.array(PagePictures).optional().describe("The page that shows the change, then the others that changed"),
  project_checks: z.array(CheckRun).optional().describe("The project's own checks, which run after the reply"),
  check_revision: z.number().optional().describe("Rises when any of these changes after the reply"),
});
export type VersionCheck = z.infer<typeof VersionCheck>;

export const picturesIn = ({ pictures, verdict }: VersionCheck): string[] => [
  ...pictureIds(pictures),
  ...(verdict?.tests ?? []).flatMap(({ steps }) => steps.flatMap(({ picture }) => picture ?? [])),
];

export const RevisedCheck = VersionCheck.extend({ version_id: z.number() });
export type RevisedCheck = z.infer<typeof RevisedCheck>;
