import { useMutation } from "@tanstack/react-query";
import type { Session } from "../../worker/protocol/sessions.ts";
import { sessionsApi } from "../lib/api/sessions.ts";
import { errorText } from "../lib/api-error.ts";
import { Button } from "../ui/button.tsx";
import { ConfirmDialog } from "../ui/confirm-dialog.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { Form, FormActions } from "../ui/form.tsx";
import { refetchLists } from "./refetch-lists.ts";
import { useSessionFields } from "./use-session-fields.tsx";

interface SessionDialogProps {
  session: Session;
  onClose(): void;
}

export function RenameSessionDialog({
  session,
  onRenamed,
  onClose,
}: SessionDialogProps & { onRenamed?(renamed: Session): void }) {
  const { title, description, fields } = useSessionFields(session);
  const update = useMutation({
    mutationFn: () => sessionsApi.update(session.id, { title, description }),
    async onSuccess(renamed) {
      onRenamed?.(renamed);
      await refetchLists();
      onClose();
    },
  });

  return (
    <Dialog title="Rename session" description="Choose a name that you will recognise later." onClose={onClose}>
      <Form error={update.error && errorText(update.error, "Failed to update session")} onSubmit={update.mutate}>
        {fields}
        <FormActions>
          <Button onClick={onClose}>Cancel</Button>
          <Button type="submit" variant="primary" busy={update.isPending} disabled={!title}>
            Save
          </Button>
        </FormActions>
      </Form>
    </Dialog>
  );
}

export function DeleteSessionDialog({ session, onClose }: SessionDialogProps) {
  return (
    <ConfirmDialog
      title="Delete this session?"
      description={`“${session.title}” goes for good, with its conversation and every version of its app.${session.app_id ? " The app's settings and its other sessions stay." : ""}`}
      confirmLabel="Delete session"
      failure="Failed to delete session"
      action={() => sessionsApi.delete(session.id).then(refetchLists)}
      onClose={onClose}
    />
  );
}
