import * as z from "zod";
import { TestUser } from "../api/apps.ts";
import { PagePath, PageStorage, SignInSteps, ViewId } from "../page/views.ts";
import { StoredData } from "./checkpoints.ts";

/** `path` is a page that the signed-in user could see. */
export const SignedIn = z.object({ cookie: z.string(), storage: PageStorage, path: PagePath.default("/") });
export type SignedIn = z.infer<typeof SignedIn>;

/** Without `steps`, as for an outside provider, everyone shares the saved cookies and storage. */
export const Credentials = SignedIn.extend({ steps: SignInSteps.optional() });
export type Credentials = z.infer<typeof Credentials>;

export const HostsTestUser = Credentials.extend(TestUser.pick({ id: true, name: true }).shape);
export type HostsTestUser = z.infer<typeof HostsTestUser>;

export const CaptureRequest = z.object({ visitor: z.string(), viewId: ViewId });
export type CaptureRequest = z.infer<typeof CaptureRequest>;
export const CapturedSignIn = Credentials.extend({ data: StoredData.optional() });
export type CapturedSignIn = z.infer<typeof CapturedSignIn>;

/** `runId` names the run of the app in which this browser last signed in. While that lasts, it need not again. */
export const SignInRequest = z.object({
  userId: z.string(),
  visitor: z.string().optional(),
  runId: z.string().optional(),
});
export type SignInRequest = z.infer<typeof SignInRequest>;
export const SignInResult = z.object({ runId: z.string(), signedIn: SignedIn.optional(), hasFailed: z.boolean() });
export type SignInResult = z.infer<typeof SignInResult>;
