import * as z from "zod";

export const AUDIT_PAGE_SIZE = 50;
export const MONTHS_OF_USAGE = 12;

export const AuditAction = z.enum(["invitation", "member", "share", "publish", "export", "setting", "delete"]);
export type AuditAction = z.infer<typeof AuditAction>;

export const AuditEvent = z
  .object({
    id: z.number(),
    created_at: z.iso.datetime(),
    name: z.string().describe("Of whoever did it, at that time"),
    email: z.string().nullable(),
    action: AuditAction,
    text: z.string().describe("What they did. It names a setting or a variable, and never its value"),
    session_title: z.string().nullable(),
  })
  .meta({ id: "AuditEvent" });
export type AuditEvent = z.infer<typeof AuditEvent>;

export const MemberUsage = z
  .object({
    month: z.string().describe("As 2027-01, in UTC"),
    user_id: z.string(),
    name: z.string(),
    turns: z.number().describe("Those that used a model"),
    tokens: z.number().describe("Uncached input, and output"),
    cached_tokens: z.number(),
    app_key_tokens: z.number().describe("The part of `tokens` that the app's key paid for"),
  })
  .meta({ id: "MemberUsage" });
export type MemberUsage = z.infer<typeof MemberUsage>;
