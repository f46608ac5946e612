import { useMutation, useQuery } from "@tanstack/react-query";
import type { Session } from "../../worker/protocol/api/sessions.ts";
import { sessionsApi } from "../lib/api/sessions.ts";
import { publicationQuery } from "../lib/api/sites.ts";
import { errorText } from "../lib/api-error.ts";
import { Button } from "../ui/button.tsx";
import { ConfirmDialog } from "../ui/confirm-dialog.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { Form, FormActions } from "../ui/form.tsx";
import { Notice } from "../ui/notice.tsx";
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
  const { data: latest } = useQuery({
    queryKey: ["rename", session.id],
    queryFn: () => sessionsApi.get(session.id, { limit: 0 }),
    gcTime: 0,
  });
  const { title, description, fields } = useSessionFields(latest ?? session);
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
          <Button type="submit" variant="primary" busy={update.isPending} disabled={title === ""}>
            Save
          </Button>
        </FormActions>
      </Form>
    </Dialog>
  );
}

export function DeleteSessionDialog({ session, onClose }: SessionDialogProps) {
  const publication = useQuery({ ...publicationQuery(session.id), gcTime: 0, staleTime: 0 });
  const address = publication.data?.url;
  return (
    <ConfirmDialog
      title="Delete this session?"
      description={`“${session.title}” goes for good, with its conversation, its comments, its review link, every version of its app and all that the app saved in it.${session.app_id ? " The app's settings and its other sessions stay." : ""}`}
      confirmLabel="Delete session"
      failure="Failed to delete session"
      disabled={publication.isFetching}
      action={() => sessionsApi.delete(session.id).then(refetchLists)}
      onClose={onClose}
    >
      {address && (
        <Notice
          tone="warn"
          title="It is published"
        >{`${address} stops working, and that address cannot be had again.`}</Notice>
      )}
    </ConfirmDialog>
  );
}
