import { useMutation } from "@tanstack/react-query";
import { errorText } from "../lib/api-error.ts";
import { Button } from "./button.tsx";
import { Dialog } from "./dialog.tsx";
import { Form, FormActions } from "./form.tsx";

interface ConfirmDialogProps {
  title: string;
  description: string;
  confirmLabel: string;
  failure: string;
  action(): Promise<unknown>;
  onClose(): void;
}

/** Asks before something that cannot be undone. Cancel comes first, so it has the focus. */
export function ConfirmDialog({ title, description, confirmLabel, failure, action, onClose }: ConfirmDialogProps) {
  const { mutate, error, isPending } = useMutation({ mutationFn: action, onSuccess: onClose });
  return (
    <Dialog title={title} description={description} onClose={onClose}>
      <Form error={error && errorText(error, failure)} onSubmit={mutate}>
        <FormActions>
          <Button onClick={onClose}>Cancel</Button>
          <Button type="submit" variant="danger" busy={isPending}>
            {confirmLabel}
          </Button>
        </FormActions>
      </Form>
    </Dialog>
  );
}
