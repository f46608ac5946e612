import * as z from "zod";
import { DataAmount } from "./data-loss.ts";

const MAX_VALUE_CHARS = 16_000;

export const VariableName = z.string().regex(/^[A-Za-z_]\w{0,199}$/, "A name has only letters, digits and underscores");

/** A turn asks the user for these while it runs. Every kind but "question" is a form that grants something. */
export const Ask = z
  .discriminatedUnion("kind", [
    z.object({ kind: z.literal("question"), options: z.array(z.string()), turn_id: z.string() }),
    z.object({ kind: z.literal("variable"), name: VariableName }),
    z.object({ kind: z.literal("host"), host: z.string() }),
    z.object({ kind: z.literal("saving") }),
    z.object({ kind: z.literal("data_loss"), losses: z.array(DataAmount), comes_back: z.boolean() }),
  ])
  .meta({ id: "Ask" });
export type Ask = z.infer<typeof Ask>;
export type Form = Exclude<Ask, { kind: "question" }>;

export type SettingsForm = Exclude<Form, { kind: "data_loss" }>;

export const FormAnswer = z.object({
  granted: z.boolean(),
  value: z
    .string()
    .trim()
    .max(MAX_VALUE_CHARS)
    .refine((value) => !value.includes("\0"), "value: It holds a null character.")
    .optional()
    .describe("For a variable. It goes into the project's settings, and never into the chat or to the model"),
});
export type FormAnswer = z.infer<typeof FormAnswer>;

/** The running turn receives the user's answer in this form. */
export const Answer = z.object({ askId: z.string(), text: z.string(), isGranted: z.boolean() });
export type Answer = z.infer<typeof Answer>;
