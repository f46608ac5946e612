import { useState } from "react";
import { useSnapshot } from "valtio";
import { projectsApi } from "../lib/api/projects.ts";
import { formatAge } from "../lib/format.ts";
import { Button } from "../ui/button.tsx";
import { ConfirmDialog } from "../ui/confirm-dialog.tsx";
import { Notice } from "../ui/notice.tsx";
import type { PreviewActions } from "./preview-actions.ts";
import type { PreviewStore } from "./preview-store.ts";
import { SetUpButton } from "./set-up-button.tsx";

interface DataNoticesProps {
  sessionId: string;
  preview: PreviewStore;
  actions: PreviewActions;
}

/** Warns of a part of the recipe that failed, or of databases that are ahead of the version. */
export function DataNotices({ sessionId, preview, actions }: DataNoticesProps) {
  const { server } = useSnapshot(preview.state);
  const [dismissed, setDismissed] = useState<string[]>([]);
  const [isConfirming, setIsConfirming] = useState(false);
  const dismiss = (key: string) => () => setDismissed([...dismissed, key]);
  // A failed part that has stopped the app has its own screen, so it is left out here.
  const failed = server?.parts?.filter(
    ({ name, status, detail }) => status === "failed" && (detail || server.running) && !dismissed.includes(name),
  );
  const at = server?.earlier_data_at;
  const rewind = (
    <Button size="sm" onClick={() => setIsConfirming(true)}>
      Take the data back too
    </Button>
  );

  return (
    <>
      {failed?.map(({ name, detail }) => (
        <Notice
          key={name}
          tone="warn"
          actions={!detail && <SetUpButton size="sm" actions={actions} />}
          onDismiss={dismiss(name)}
        >
          {detail ?? `The app's “${name}” failed, so some things may be missing. Its log is under Details.`}
        </Notice>
      ))}
      {at && !actions.turnIsRunning && !dismissed.includes(at) && (
        <Notice tone="accent" actions={rewind} onDismiss={dismiss(at)}>
          The app went back past a change to its database, and the database has not.
        </Notice>
      )}
      {at && isConfirming && (
        <ConfirmDialog
          title="Take the data back?"
          description={`The database returns to how it was just before that change, ${formatAge(at, Date.now())}. All that was saved in it since then is lost.`}
          confirmLabel="Take it back"
          failure="Failed to take the data back"
          action={() => projectsApi.changeData(sessionId, "rewind")}
          onClose={() => setIsConfirming(false)}
        />
      )}
    </>
  );
}
