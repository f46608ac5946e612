import { Button } from "../ui/button.tsx";
import { Field } from "../ui/field.tsx";
import { Form } from "../ui/form.tsx";
import { login, registerFullAccount } from "./auth-actions.ts";
import { areFilledIn } from "./credentials.ts";
import { PASSWORD_HINT } from "./new-password-fields.tsx";
import { useAuthForm } from "./use-auth-form.ts";

export function CredentialsForm({ registering = false, onDone }: { registering?: boolean; onDone(): void }) {
  const { values, field, submit, loading, error } = useAuthForm({ email: "", password: "" });
  const { email, password } = values;
  return (
    <Form
      error={error}
      onSubmit={() => submit(registering ? registerFullAccount(values) : login(email, password), onDone)}
    >
      <Field
        label="Email"
        type="email"
        autoComplete="email"
        placeholder="you@company.com"
        autoFocus
        {...field("email")}
      />
      <Field
        label="Password"
        type="password"
        autoComplete={registering ? "new-password" : "current-password"}
        hint={registering ? PASSWORD_HINT : undefined}
        {...field("password")}
      />
      <Button type="submit" variant="primary" size="lg" busy={loading} disabled={!areFilledIn(email, password)}>
        {registering ? "Sign Up" : "Sign In"}
      </Button>
    </Form>
  );
}
