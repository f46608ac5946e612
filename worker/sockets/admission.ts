import * as z from "zod";
import { Actor } from "../protocol/api/team.ts";

export const ClientAdmission = z.object({
  channel: z.enum(["chat", "preview"]),
  actor: Actor,
  previewUrl: z.string(),
  signInId: z.string(),
  expiresAt: z.number(),
  after: z.number().optional(),
});
export type ClientAdmission = z.infer<typeof ClientAdmission>;
export type Channel = ClientAdmission["channel"];

export const HostAdmission = z.object({ channel: z.literal("host"), lease: z.number(), runId: z.string() });
export type HostAdmission = z.infer<typeof HostAdmission>;

/** An admission is what the Worker has verified about a socket. It stays attached through hibernation. */
export const Admission = z.discriminatedUnion("channel", [ClientAdmission, HostAdmission]);
export type Admission = z.infer<typeof Admission>;

export const ADMISSION_HEADER = "x-admission";
