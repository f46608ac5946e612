import * as z from "zod";
import { Email } from "../api/accounts.ts";

/** The command line signs each call with AUTH_SECRET, for this audience. The secret itself never travels. */
export const OPERATOR_AUDIENCE = "reshape-operator";

export const NamedUser = z.object({ email: Email });
export const NewPassword = z.object({ password: z.string().nullable() });
export const DisableRequest = NamedUser.extend({ successor: Email.optional() });
export const Disabled = z.object({ ownerless: z.array(z.string()) });
