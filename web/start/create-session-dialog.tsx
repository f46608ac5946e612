import { useMutation } from "@tanstack/react-query";
import { useEffect, useState } from "react";
import { useNavigate } from "react-router";
import { DEFAULT_SESSION_TITLE } from "../../worker/protocol/api/sessions.ts";
import { sessionsApi } from "../lib/api/sessions.ts";
import { errorText } from "../lib/api-error.ts";
import { identity } from "../lib/identity.ts";
import { IMPORT_FAILED, sendSource } from "../project/send-source.ts";
import { blankSource, isComplete } from "../project/source.ts";
import { SourceFields } from "../project/source-fields.tsx";
import { refetchLists } from "../sessions/refetch-lists.ts";
import { useSessionFields } from "../sessions/use-session-fields.tsx";
import { Button } from "../ui/button.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { Form, FormActions } from "../ui/form.tsx";
import { toast } from "../ui/toasts.tsx";
import { NewSession } from "./new-session.ts";

function useNewSession() {
  const [session] = useState(
    () => new NewSession({ ...sessionsApi, delete: (id) => sessionsApi.delete(id).then(refetchLists) }),
  );
  useEffect(() => {
    const discard = () => void session.discard();
    addEventListener("pagehide", discard);
    return () => {
      removeEventListener("pagehide", discard);
      discard();
    };
  }, [session]);
  return session;
}

export function CreateSessionDialog({ onClose }: { onClose(): void }) {
  const navigate = useNavigate();
  const session = useNewSession();
  const { title, description, fields } = useSessionFields();
  const [source, setSource] = useState(blankSource("starter"));
  const [uploaded, setUploaded] = useState(0);
  const create = useMutation({
    mutationFn: () =>
      session.submit({ title: title || DEFAULT_SESSION_TITLE, description: description ?? null }, (id, signal) =>
        sendSource(id, source, { signal, onProgress: setUploaded }),
      ),
  });

  function submit() {
    if (!identity.token) {
      toast("warn", "Sign in to create a session, or try the demo first.");
      return navigate("/");
    }
    setUploaded(0);
    create.mutate(undefined, { onSuccess: (id) => navigate(`/chat/${id}`) });
  }

  const busy = create.isPending || create.isSuccess;
  const failure = source.kind === "starter" ? "Failed to create session" : IMPORT_FAILED;
  return (
    <Dialog large title="New session" description="Start from a blank app, or bring your own." onClose={onClose}>
      <Form error={create.error && errorText(create.error, failure)} onSubmit={submit}>
        {fields}
        <SourceFields
          kinds={["starter", "git", "zip"]}
          source={source}
          busy={busy}
          uploaded={uploaded}
          onChange={(changed) => {
            setSource(changed);
            // A refusal stays in view while its cause is corrected, but says nothing about another kind of source.
            if (changed.kind !== source.kind) create.reset();
          }}
        />
        <FormActions>
          <Button onClick={onClose}>Cancel</Button>
          <Button type="submit" variant="primary" busy={busy} disabled={!isComplete(source)}>
            {busy ? "Creating..." : "Create Session"}
          </Button>
        </FormActions>
      </Form>
    </Dialog>
  );
}
