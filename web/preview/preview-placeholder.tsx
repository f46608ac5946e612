import type { UseQueryResult } from "@tanstack/react-query";
import { AppWindow, FolderSearch, Moon } from "lucide-react";
import { useSnapshot } from "valtio";
import type { ProjectDetection } from "../../worker/protocol/api/preview.ts";
import { Button } from "../ui/button.tsx";
import { EmptyState } from "../ui/empty-state.tsx";
import { useMay } from "../ui/role.tsx";
import { Spinner } from "../ui/spinner.tsx";
import type { PreviewActions } from "./preview-actions.ts";
import type { PreviewStore } from "./preview-store.ts";
import { StartFailure } from "./start-failure.tsx";
import { StartProgress } from "./start-progress.tsx";

interface PreviewPlaceholderProps {
  sessionId: string;
  preview: PreviewStore;
  detection: UseQueryResult<ProjectDetection>;
  actions: PreviewActions;
}

export function PreviewPlaceholder({ sessionId, preview, detection, actions }: PreviewPlaceholderProps) {
  const { server, busy } = useSnapshot(preview.state);
  const mayEdit = useMay("editor");
  const startButton = (label: string) => (
    <Button variant="primary" onClick={() => preview.act("start")}>
      {label}
    </Button>
  );

  if (server?.status === "starting" || server?.phase?.name === "fetching" || busy === "start" || busy === "restart") {
    return <StartProgress sessionId={sessionId} preview={preview} />;
  }
  if (server?.asleep) {
    return (
      <EmptyState icon={<Moon />} title="Your app is asleep" actions={startButton("Wake it up")}>
        It rests while nobody is looking, and wakes when you come back. Everything is saved.
      </EmptyState>
    );
  }
  if (server?.status === "error" && !mayEdit) {
    return (
      <EmptyState tone="warn" icon={<AppWindow />} title="No preview available" actions={startButton("Retry")}>
        The app did not start. An editor can see why.
      </EmptyState>
    );
  }
  if (server?.status === "error") return <StartFailure sessionId={sessionId} preview={preview} actions={actions} />;
  if (detection.isPending) return <EmptyState icon={<Spinner />} title="Detecting project..." />;
  if (detection.data?.project_type === null && mayEdit) {
    const buttons = (
      <>
        {startButton("Start server")}
        <Button onClick={actions.openSettings}>Open settings</Button>
      </>
    );
    return (
      <EmptyState tone="warn" icon={<FolderSearch />} title="No project detected" actions={buttons}>
        These files do not look like an app that reshape knows how to run.
      </EmptyState>
    );
  }
  return (
    <EmptyState
      tone="neutral"
      icon={<AppWindow />}
      title="Start server to see preview"
      actions={startButton("Start server")}
    >
      The app is not running. Your changes are saved.
    </EmptyState>
  );
}
