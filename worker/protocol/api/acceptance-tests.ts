import * as z from "zod";
import { PagePath, ViewId } from "../page/views.ts";
import { Region } from "./pictures.ts";

export const MAX_TEST_STEPS = 40;
export const MAX_TESTS_PER_CHANGE = 5;
/** An app keeps its newest tests, and a session this many recorded ones. */
export const MAX_TESTS = 100;

const Label = z.string().trim().min(1).max(200);
const Text = z.string().max(2_000);

const Scalar = z.union([z.string(), z.number(), z.boolean(), z.null()]);
const Fields = z.record(z.string(), z.union([Scalar, z.array(Scalar)]));
const Body = z.record(z.string(), z.union([Scalar, Fields, z.array(z.union([Scalar, Fields]))]));

export const Role = z.enum([
  ...(["alert", "article", "button", "cell", "checkbox", "columnheader", "combobox", "dialog", "heading"] as const),
  ...(["img", "link", "listitem", "menuitem", "option", "radio", "row", "status", "switch", "tab", "textbox"] as const),
]);

/** `within` names the row, card, form or section by its label or by a text in it. `nth` counts from 1. */
const where = { role: Role.optional(), within: Label.optional(), nth: z.int().min(1).max(1_000).optional() };
/** `answer` is for a dialog that the step opens: a prompt's text, or false to cancel. */
const outcome = { answer: z.union([z.boolean(), Text]).optional(), refused: z.boolean().optional() };

/** Steps are data, so that they cannot fake a result, and can be put into words. */
export const TestStep = z.union(
  [
    z.strictObject({ go_to: PagePath }),
    z.strictObject({ reload: z.literal(true) }),
    z.strictObject({ switch_to: Label }),
    z.strictObject({ wait: z.number().positive().max(10) }),
    z.strictObject({ click: z.string().trim().max(200), ...where, ...outcome }),
    z.strictObject({ hover: Label, ...where }),
    z.strictObject({ type: Label, text: Text, ...where }),
    z.strictObject({ choose: Label, option: Label, ...where, ...outcome }),
    z.strictObject({ press: z.string().min(1).max(40), on: Label.optional(), ...where, ...outcome }),
    z.strictObject({ drag: Label, to: Label, ...where }),
    z.strictObject({ upload: Label, name: Label, text: Text.optional(), ...where, ...outcome }),
    z.strictObject({ download: Label, contains: Label.optional(), ...where }),
    z.strictObject({
      request: PagePath,
      method: z.enum(["GET", "POST", "PUT", "PATCH", "DELETE"]).optional(),
      json: Body.optional(),
      form: z.record(z.string(), z.string()).optional(),
      status: z.int().min(200).max(499),
      contains: Label.optional(),
      lacks: Label.optional(),
    }),
    z.strictObject({ expect: Label, ...where }),
    z.strictObject({ expect_not: Label, ...where }),
    z.strictObject({ expect_count: z.string().max(200), is: z.int().min(0), ...where }),
    z.strictObject({ expect_value: Label, is: z.union([z.boolean(), Text]), ...where }),
    z.strictObject({ expect_style: Label, property: Label, is: Label, ...where }),
    z.strictObject({ expect_order: z.array(Label).min(2).max(10), within: where.within }),
    z.strictObject({ expect_path: PagePath }),
  ],
  { error: "This is none of the kinds of step, or has a wrong field. A path begins with a slash, and has no spaces" },
);
export type TestStep = z.infer<typeof TestStep>;

export const isExpectation = (step: TestStep) =>
  "request" in step || "download" in step || Object.keys(step).some((key) => key.startsWith("expect"));

export const TestDraft = z.object({
  title: z.string().trim().min(1, "Say what must keep working").max(140),
  steps: z
    .array(TestStep)
    .max(MAX_TEST_STEPS, `A test can have at most ${MAX_TEST_STEPS} steps`)
    .refine((steps) => steps.some(isExpectation), "A test must expect something")
    .refine((steps) => JSON.stringify(steps).length <= 8_000, "The steps are too long"),
  as: z.string().max(100).optional().describe("A test user's name, or Signed out. Unset is whoever asks for a change"),
  width: z.int().min(320).max(1_920).optional(),
});
export type TestDraft = z.infer<typeof TestDraft>;

export const AcceptanceTest = TestDraft.extend({
  id: z.uuid(),
  covers: z.array(z.string()).describe("The files whose functions it ran"),
});
export type AcceptanceTest = z.infer<typeof AcceptanceTest>;

/** A version changes the session's tests in this way. `covers` updates that of earlier tests, by their ids. */
export const TestChanges = z.object({
  added: z.array(AcceptanceTest),
  retired: z.array(z.string()),
  covers: z.record(z.string(), z.array(z.string())).default({}),
});
export type TestChanges = z.infer<typeof TestChanges>;

export const KeptTest = AcceptanceTest.extend({
  version_id: z.number().optional().describe("The version that brought it, or at which it was recorded"),
  is_recorded: z.boolean().optional(),
  is_of_app: z.boolean().optional().describe("Its work is merged, so every session of the app has it"),
  failed_in: z.number().optional().describe("The version on which it last ran, if it did not pass there"),
}).meta({ id: "AcceptanceTest" });
export type KeptTest = z.infer<typeof KeptTest>;

export const RecordTestRequest = TestDraft.extend({ view_id: ViewId.optional() });
export type RecordTestRequest = z.infer<typeof RecordTestRequest>;

export const StepResult = z.object({
  text: z.string(),
  picture: z.uuid().optional(),
  region: Region.optional().describe("The step's element, in the picture's pixels"),
});

/** This is the note of an earlier test that blames nothing. */
export const FAILS_ANYWAY = "it fails without this change too";

export const TestResult = z.object({
  title: z.string(),
  status: z.enum(["passed", "failed", "not_run"]),
  is_new: z.boolean().describe("It came with this change"),
  failed_before: z.boolean().optional().describe("It did not pass on the earlier version"),
  replaces: z.array(z.string()).optional().describe("The titles of the earlier tests that it has outdated"),
  note: z.string().optional().describe("Why it failed at its last step, or was not run"),
  width: z.number(),
  steps: z.array(StepResult).describe("Those that ran. Empty for an earlier test that still passes"),
});
export type TestResult = z.infer<typeof TestResult>;
