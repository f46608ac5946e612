import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { errorText } from "../lib/api-error.ts";
import { Button } from "../ui/button.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { Notice } from "../ui/notice.tsx";
import { Loading } from "../ui/spinner.tsx";
import { draftQuery, exportStatusQuery } from "./api.ts";
import { HandOffForm, type HandOffProps } from "./hand-off-form.tsx";

/** Shows everything that goes to GitHub, so that the user can read and edit it before it is sent. */
export function HandOffDialog(props: HandOffProps) {
  const { sessionId, onSkip, onClose } = props;
  const draft = useQuery(draftQuery(sessionId));
  const status = useQuery(exportStatusQuery(sessionId));
  const failure = draft.error ?? (status.data ? null : status.error);
  // The form stays during a later draft, so that nothing typed is lost.
  const [isReady, setReady] = useState(false);
  if (!isReady && draft.data?.is_drafting === false) setReady(true);
  const retry = (
    <Button size="sm" onClick={() => Promise.all([draft.refetch(), status.refetch()])}>
      Try again
    </Button>
  );

  return (
    <Dialog
      large
      title="Pull request"
      description={`Only what you send from here goes to ${status.data?.repository ?? "GitHub"}.`}
      onClose={onClose}
    >
      {failure && (
        <Notice className="mb-4" actions={retry}>
          {errorText(failure, "The draft did not load.")}
        </Notice>
      )}
      {isReady && draft.data && status.data && (
        <HandOffForm {...props} draft={draft.data} status={status.data} onOutdated={() => void draft.refetch()} />
      )}
      {!failure && !(isReady && status.data) && (
        <div className="flex flex-col items-center gap-3 pb-4">
          <Loading label={draft.data?.is_drafting ? "Codex is drafting the description…" : "Gathering the changes…"} />
          {draft.data?.is_drafting && (
            <Button size="sm" onClick={onSkip}>
              Do without Codex
            </Button>
          )}
        </div>
      )}
    </Dialog>
  );
}
