import { isDemoEmail } from "../../worker/protocol/api/accounts.ts";
import { MAX_TITLE_CHARS } from "../../worker/protocol/common/limits.ts";
import { identity } from "../lib/identity.ts";
import { Button } from "../ui/button.tsx";
import { Field } from "../ui/field.tsx";
import { Form } from "../ui/form.tsx";
import { registerFullAccount } from "./auth-actions.ts";
import { areFilledIn, checkNewPassword } from "./credentials.ts";
import { NewPasswordFields } from "./new-password-fields.tsx";
import { useAuthForm } from "./use-auth-form.ts";

/** Someone who started a demo account with their own address need not type it again. */
function knownEmail(): string {
  const { user } = identity;
  return user?.user_type === "demo" && user.email && !isDemoEmail(user.email) ? user.email : "";
}

export function FullAccountForm({ invitation, onDone }: { invitation?: string; onDone(): void }) {
  const form = useAuthForm({ fullName: "", email: knownEmail(), password: "", confirmation: "" });
  const { fullName, email, password, confirmation } = form.values;
  const isValid = areFilledIn(email) && checkNewPassword(password, confirmation).isValid;
  const register = () => registerFullAccount({ email, password, full_name: fullName.trim() || undefined, invitation });

  return (
    <Form error={form.error} onSubmit={() => form.submit(register(), onDone)}>
      <Field label="Full name (optional)" autoComplete="name" maxLength={MAX_TITLE_CHARS} {...form.field("fullName")} />
      <Field label="Email" type="email" autoComplete="email" placeholder="you@company.com" {...form.field("email")} />
      <NewPasswordFields label="Password" password={form.field("password")} confirmation={form.field("confirmation")} />
      <Button type="submit" variant="primary" size="lg" busy={form.loading} disabled={!isValid}>
        Create Account
      </Button>
    </Form>
  );
}
