import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { errorText } from "../lib/api-error.ts";
import { Button } from "./button.tsx";
import { Dialog } from "./dialog.tsx";
import { Form, FormActions } from "./form.tsx";

interface ConfirmDialogProps {
  title: string;
  description: string;
  confirmLabel: string;
  failure: string;
  disabled?: boolean;
  action(): Promise<unknown>;
  onClose(): void;
  children?: ReactNode;
}

/** Asks before something that cannot be undone. Cancel comes first, so it has the focus. */
export function ConfirmDialog({
  title,
  description,
  confirmLabel,
  failure,
  disabled,
  action,
  onClose,
  children,
}: ConfirmDialogProps) {
  const { mutate, error, isPending } = useMutation({ mutationFn: action, onSuccess: onClose });
  return (
    <Dialog title={title} description={description} onClose={onClose}>
      <Form error={error && errorText(error, failure)} onSubmit={mutate}>
        {children}
        <FormActions>
          <Button onClick={onClose}>Cancel</Button>
          <Button type="submit" variant="danger" busy={isPending} disabled={disabled}>
            {confirmLabel}
          </Button>
        </FormActions>
      </Form>
    </Dialog>
  );
}
