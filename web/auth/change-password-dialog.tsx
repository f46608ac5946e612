import { Button } from "../ui/button.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { Field } from "../ui/field.tsx";
import { Form, FormActions } from "../ui/form.tsx";
import { toast } from "../ui/toasts.tsx";
import { changePassword } from "./auth-actions.ts";
import { checkNewPassword } from "./credentials.ts";
import { NewPasswordFields } from "./new-password-fields.tsx";
import { useAuthForm } from "./use-auth-form.ts";

export function ChangePasswordDialog({ onClose }: { onClose(): void }) {
  const { values, field, submit, loading, error } = useAuthForm({ current: "", password: "", confirmation: "" });
  const isValid = values.current !== "" && checkNewPassword(values.password, values.confirmation).isValid;

  function onDone() {
    toast("good", "Your password is changed.");
    onClose();
  }

  return (
    <Dialog title="Change password" description="This signs you out everywhere else." onClose={onClose}>
      <Form error={error} onSubmit={() => submit(changePassword(values.current, values.password), onDone)}>
        <Field label="Current password" type="password" autoComplete="current-password" {...field("current")} />
        <NewPasswordFields label="New password" password={field("password")} confirmation={field("confirmation")} />
        <FormActions>
          <Button onClick={onClose}>Cancel</Button>
          <Button type="submit" variant="primary" busy={loading} disabled={!isValid}>
            Change password
          </Button>
        </FormActions>
      </Form>
    </Dialog>
  );
}
