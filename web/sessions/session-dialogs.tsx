import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { useNavigate } from "react-router";
import { MAX_DESCRIPTION_CHARS, MAX_TITLE_CHARS } from "../../worker/protocol/limits.ts";
import { DEFAULT_SESSION_TITLE, type Session } from "../../worker/protocol/sessions.ts";
import { sessionsApi } from "../lib/api/sessions.ts";
import { errorText } from "../lib/api-error.ts";
import { identity } from "../lib/identity.ts";
import { serversQuery, sessionsQuery } from "../lib/queries.ts";
import { queryClient } from "../lib/query-client.ts";
import { Button } from "../ui/button.tsx";
import { ConfirmDialog } from "../ui/confirm-dialog.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { Field, TextAreaField } from "../ui/field.tsx";
import { Form, FormActions } from "../ui/form.tsx";
import { toast } from "../ui/toasts.tsx";

const refetchLists = () =>
  Promise.all([sessionsQuery, serversQuery].map(({ queryKey }) => queryClient.invalidateQueries({ queryKey })));

function useSessionFields(session?: Session) {
  const [title, setTitle] = useState(session?.title ?? "");
  const [description, setDescription] = useState(session?.description ?? "");
  const fields = (
    <>
      <Field
        label="Session Title"
        placeholder="My React Project"
        maxLength={MAX_TITLE_CHARS}
        value={title}
        onValue={setTitle}
      />
      <TextAreaField
        label="Description (optional)"
        maxLength={MAX_DESCRIPTION_CHARS}
        value={description}
        onValue={setDescription}
      />
    </>
  );
  return { title: title.trim(), description: description.trim() || null, fields };
}

export function CreateSessionDialog({ onClose }: { onClose(): void }) {
  const navigate = useNavigate();
  const { title, description, fields } = useSessionFields();
  const create = useMutation({ mutationFn: sessionsApi.create });

  function submit() {
    if (!identity.token) {
      toast("warn", "Sign in to create a session, or try the demo first.");
      return navigate("/");
    }
    create.mutate(
      { title: title || DEFAULT_SESSION_TITLE, description },
      { onSuccess: ({ id }) => navigate(`/chat/${id}`) },
    );
  }

  const busy = create.isPending || create.isSuccess;
  return (
    <Dialog title="New session" description="It starts from a blank React app." onClose={onClose}>
      <Form error={create.error && errorText(create.error, "Failed to create session")} onSubmit={submit}>
        {fields}
        <FormActions>
          <Button onClick={onClose}>Cancel</Button>
          <Button type="submit" variant="primary" busy={busy}>
            {busy ? "Creating..." : "Create Session"}
          </Button>
        </FormActions>
      </Form>
    </Dialog>
  );
}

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
      description={`“${session.title}” goes for good, with its conversation and every version of its app.`}
      confirmLabel="Delete session"
      failure="Failed to delete session"
      action={() => sessionsApi.delete(session.id).then(refetchLists)}
      onClose={onClose}
    />
  );
}
