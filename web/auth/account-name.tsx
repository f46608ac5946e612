import { isDemoEmail, type User } from "../../worker/protocol/api/accounts.ts";

/** A demo account's generated address means nothing to its owner, so a label is shown instead. */
export default function AccountName({ email }: Pick<User, "email">) {
  return (
    <span className="max-w-64 truncate text-[13px] text-muted max-sm:hidden" title={email ?? undefined}>
      {email && isDemoEmail(email) ? "Demo account" : email}
    </span>
  );
}
