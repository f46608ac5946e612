import { eq } from "drizzle-orm";
import { acceptInvitation } from "../apps/members.ts";
import { db } from "../db/client.ts";
import { type UserRow, users } from "../db/schema.ts";
import { settings } from "../lib/settings.ts";
import { isDemoEmail } from "../protocol/api/accounts.ts";
import { AppError } from "../protocol/common/errors.ts";
import { MAX_TITLE_CHARS } from "../protocol/common/limits.ts";
import { shorten } from "../protocol/common/shorten.ts";
import { requireWelcome } from "./admission.ts";
import { OidcError, type Vouched } from "./oidc-provider.ts";
import { revokeSignIns } from "./sign-ins.ts";
import { createUser, findUserByEmail, updateUser } from "./users.ts";

/** Returns the full account of the person for whom the provider has vouched, and makes or links one if need be. */
export async function accountFor({ subject, issuer, email, name }: Vouched, invitation?: string): Promise<UserRow> {
  if (!email) throw new OidcError("unverified");
  const domain = email.slice(email.lastIndexOf("@") + 1);
  if (settings().OIDC_DOMAINS?.includes(domain) === false || isDemoEmail(email)) throw new OidcError("domain");

  const linked = await db().select().from(users).where(eq(users.oidcSubject, subject)).get();
  const holder = await findUserByEmail(email).then((user) => (user?.userType === "connected" ? user : undefined));
  // A company may give a leaver's address to someone new.
  const isAnothers = holder?.oidcSubject?.startsWith(`${issuer} `) && holder.id !== linked?.id;
  if ((linked ?? (isAnothers ? undefined : holder))?.disabledAt) throw new OidcError("disabled");
  if (linked) {
    if (!holder) await updateUser(linked.id, { email });
    return linked;
  }
  if (isAnothers && !holder?.disabledAt) throw new OidcError("taken");
  if (holder && !isAnothers) {
    // Nobody verified the address when the account was made, so whoever made it may be someone else.
    await updateUser(holder.id, { oidcSubject: subject, passwordHash: null });
    await revokeSignIns(holder.id);
    return holder;
  }
  await requireWelcome(invitation).catch((error) => {
    throw error instanceof AppError ? new OidcError("uninvited") : error;
  });
  if (holder) await updateUser(holder.id, { email: email.replace("@", `+former-${holder.id.slice(0, 8)}@`) });
  const fullName = name && shorten(name, MAX_TITLE_CHARS);
  const user = await createUser({ email, fullName, userType: "connected", oidcSubject: subject });
  if (invitation) await acceptInvitation(invitation, user.id);
  return user;
}
