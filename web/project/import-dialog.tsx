import { useMutation } from "@tanstack/react-query";
import { useEffect, useRef, useState } from "react";
import { errorText } from "../lib/api-error.ts";
import { Button } from "../ui/button.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { Form, FormActions } from "../ui/form.tsx";
import { IMPORT_FAILED, lastSourceOf, sendSource } from "./send-source.ts";
import { isComplete } from "./source.ts";
import { SourceFields } from "./source-fields.tsx";

interface ImportDialogProps {
  sessionId: string;
  onAccepted(): void;
  onClose(): void;
}

export function ImportDialog({ sessionId, onAccepted, onClose }: ImportDialogProps) {
  const [source, setSource] = useState(() => lastSourceOf(sessionId));
  const [uploaded, setUploaded] = useState(0);
  const upload = useRef<AbortController>(null);
  useEffect(() => () => upload.current?.abort(), []);

  const { mutate, reset, error, isPending } = useMutation({
    mutationFn() {
      upload.current = new AbortController();
      setUploaded(0);
      return sendSource(sessionId, source, { signal: upload.current.signal, onProgress: setUploaded });
    },
    onSuccess: onAccepted,
  });

  return (
    <Dialog
      large
      title="Import a project"
      description="It replaces this session's app. The app as it is now stays in the history."
      onClose={onClose}
    >
      <Form error={error && errorText(error, IMPORT_FAILED)} onSubmit={() => mutate(undefined, { onSuccess: onClose })}>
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
