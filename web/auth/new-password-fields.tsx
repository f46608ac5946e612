import { MAX_PASSWORD_CHARS, MIN_PASSWORD_CHARS } from "../../worker/protocol/common/limits.ts";
import { Field } from "../ui/field.tsx";
import { checkNewPassword } from "./credentials.ts";

export const PASSWORD_HINT = `Use ${MIN_PASSWORD_CHARS} or more characters, with a letter and a number.`;

interface FieldBinding {
  value: string;
  onValue(value: string): void;
}

export function NewPasswordFields({
  label,
  password,
  confirmation,
}: {
  label: string;
  password: FieldBinding;
  confirmation: FieldBinding;
}) {
  const { problems, mismatch } = checkNewPassword(password.value, confirmation.value);
  const shared = { type: "password", autoComplete: "new-password", maxLength: MAX_PASSWORD_CHARS };
  return (
    <>
      <Field label={label} hint={PASSWORD_HINT} errors={problems} {...shared} {...password} />
      <Field label={`Confirm ${label.toLowerCase()}`} errors={mismatch} {...shared} {...confirmation} />
    </>
  );
}
