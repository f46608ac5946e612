import { isDemoEmail, type User } from "../../worker/protocol/accounts.ts";

/** A generated address means nothing to its owner. */
export default function AccountName({ email }: Pick<User, "email">) {
  return (
    <span className="max-w-64 truncate text-[13px] text-muted max-sm:hidden" title={email ?? undefined}>
      {email && isDemoEmail(email) ? "Demo account" : email}
    </span>
  );
}
