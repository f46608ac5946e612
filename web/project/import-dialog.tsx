import { useMutation, useQuery } from "@tanstack/react-query";
import { useEffect, useRef, useState } from "react";
import { useNavigate } from "react-router";
import { errorText } from "../lib/api-error.ts";
import { appQuery } from "../lib/queries.ts";
import { Button } from "../ui/button.tsx";
import { Checkbox } from "../ui/checkbox.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { Form, FormActions } from "../ui/form.tsx";
import { toast } from "../ui/toasts.tsx";
import { IMPORT_FAILED, lastSourceOf, sendSource } from "./send-source.ts";
import { isComplete } from "./source.ts";
import { SourceFields } from "./source-fields.tsx";

interface ImportDialogProps {
  sessionId: string;
  appId: string | null;
  /** This is true if the session has neither an import nor a request. */
  isBlank: boolean;
  onAccepted(): void;
  onClose(): void;
}

export function ImportDialog({ sessionId, appId, isBlank, onAccepted, onClose }: ImportDialogProps) {
  const [source, setSource] = useState(() => lastSourceOf(sessionId));
  const [uploaded, setUploaded] = useState(0);
  const [asBase, setAsBase] = useState(false);
  const navigate = useNavigate();
  const { data: app } = useQuery({ ...appQuery(appId ?? ""), enabled: appId !== null });
  const mayBeBase = app?.source.kind === "zip" && source.kind === "zip";
  const upload = useRef<AbortController>(null);
  useEffect(() => () => upload.current?.abort(), []);

  const { mutate, reset, error, isPending } = useMutation({
    mutationFn() {
      upload.current = new AbortController();
      setUploaded(0);
      const options = { signal: upload.current.signal, onProgress: setUploaded };
      return sendSource(sessionId, source, options, mayBeBase && asBase);
    },
    onSuccess: (id) => id === sessionId && onAccepted(),
  });

  function finish(id: string) {
    onClose();
    if (id === sessionId) return;
    toast("good", "The import has a new session. The one that you came from is unchanged.");
    void navigate(`/chat/${id}`);
  }

  return (
    <Dialog
      large
      title="Import a project"
      description={
        isBlank
          ? "It replaces this session's app, which you have not changed."
          : "It opens in a new session. This one stays as it is."
      }
      onClose={onClose}
    >
      <Form error={error && errorText(error, IMPORT_FAILED)} onSubmit={() => mutate(undefined, { onSuccess: finish })}>
        <SourceFields
          kinds={["git", "zip"]}
          source={source}
          busy={isPending}
          uploaded={uploaded}
          onChange={(changed) => {
            setSource(changed);
            if (changed.kind !== source.kind) reset();
          }}
        />
        {mayBeBase && (
          <Checkbox
            label={`This is a newer copy of ${app.name}`}
            hint="New changes then start from it, with the app's settings and team. Otherwise it becomes a separate app."
            checked={asBase}
            disabled={isPending}
            onChecked={setAsBase}
          />
        )}
        <FormActions>
          <Button onClick={onClose}>Cancel</Button>
          <Button type="submit" variant="primary" busy={isPending} disabled={!isComplete(source)}>
            {isPending ? "Importing…" : "Import"}
          </Button>
        </FormActions>
      </Form>
    </Dialog>
  );
}
