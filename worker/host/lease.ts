import * as z from "zod";
import { bearerToken, readToken, signToken } from "../lib/tokens.ts";
import { AppError } from "../protocol/common/errors.ts";

/** A lease is valid for one session, until that session's object issues a later one. */
const Lease = z.object({ sessionId: z.string(), lease: z.number() });
type Lease = z.infer<typeof Lease>;

export const signLease = (lease: Lease) => signToken("reshape-lease", lease);

export async function readLease(request: Request): Promise<Lease> {
  const lease = await readToken("reshape-lease", Lease, bearerToken(request) ?? "");
  if (!lease) throw new AppError("invalid_token", "This route is for a sandbox host that holds a lease.");
  return lease;
}
