import { useState } from "react";
import { useSnapshot } from "valtio";
import { describeAmounts } from "../../worker/protocol/api/data-loss.ts";
import { projectsApi } from "../lib/api/projects.ts";
import { Button } from "../ui/button.tsx";
import { ConfirmDialog } from "../ui/confirm-dialog.tsx";
import { Notice } from "../ui/notice.tsx";
import type { PreviewActions } from "./preview-actions.ts";
import type { PreviewStore } from "./preview-store.ts";
import { SetUpButton } from "./set-up-button.tsx";
import { StagingApiButton } from "./staging-api-button.tsx";

interface DataNoticesProps {
  sessionId: string;
  preview: PreviewStore;
  actions: PreviewActions;
}

/** Warns of a part of the recipe that failed, or of a migration that waits for consent. */
export function DataNotices({ sessionId, preview, actions }: DataNoticesProps) {
  const { server } = useSnapshot(preview.state);
  const [dismissed, setDismissed] = useState<string[]>([]);
  const [isConfirming, setIsConfirming] = useState(false);
  const dismiss = (key: string) => () => setDismissed([...dismissed, key]);
  // A failed part that has stopped the app has its own screen, so it is left out here.
  const failed = server?.parts?.filter(
    ({ name, status, detail }) => status === "failed" && (detail || server.running) && !dismissed.includes(name),
  );
  const losses = server?.data_loss;
  const goAhead = (
    <Button size="sm" disabled={actions.turnIsRunning} onClick={() => setIsConfirming(true)}>
      Make it anyway
    </Button>
  );

  return (
    <>
      {failed?.map(({ name, detail, needs_set_up }) => (
        <Notice
          key={name}
          tone="warn"
          actions={
            detail && !needs_set_up ? (
              losses && name.startsWith("migrate") && goAhead
            ) : (
              <>
                <SetUpButton size="sm" variant={needs_set_up ? "primary" : "secondary"} actions={actions} />
                {needs_set_up && <StagingApiButton size="sm" sessionId={sessionId} preview={preview} />}
              </>
            )
          }
          onDismiss={dismiss(name)}
        >
          {detail ?? `The app's “${name}” failed, so some things may be missing. Its log is under Details.`}
        </Notice>
      ))}
      {losses && isConfirming && (
        <ConfirmDialog
          title="Remove this data?"
          description={`This removes ${describeAmounts(losses)}. It is set aside, and comes back if you undo the change.`}
          confirmLabel="Remove it"
          failure="Failed to change the database"
          action={() => projectsApi.changeData(sessionId, "migrate")}
          onClose={() => setIsConfirming(false)}
        />
      )}
    </>
  );
}
