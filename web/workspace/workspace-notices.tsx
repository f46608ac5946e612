import { useQuery } from "@tanstack/react-query";
import { useSnapshot } from "valtio";
import { healthQuery } from "../lib/queries.ts";
import { Button } from "../ui/button.tsx";
import { Notice } from "../ui/notice.tsx";
import type { WorkspaceStores } from "./workspace-stores.ts";

type Props = Pick<WorkspaceStores, "preview" | "dismissals"> & { onImport(): void };

/** Shows notices for the whole workspace, which a phone shows on both of its tabs. */
export function WorkspaceNotices({ preview, dismissals, onImport }: Props) {
  const { data: health } = useQuery(healthQuery);
  const importError = useSnapshot(preview.state).server?.import_error;
  const dismissed = useSnapshot(dismissals.state);
  const tryAgain = (
    <Button size="sm" onClick={onImport}>
      Try again
    </Button>
  );

  return (
    <>
      {health?.host.reachable === false && (
        <Notice tone="warn">
          The machine that runs previews cannot be reached. Your work is saved, and changes resume when it is back.
        </Notice>
      )}
      {importError && importError !== dismissed.importError && (
        <Notice
          title="Your project was not imported"
          actions={tryAgain}
          onDismiss={() => dismissals.update({ importError })}
        >
          {importError}
        </Notice>
      )}
    </>
  );
}
