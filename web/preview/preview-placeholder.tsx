import type { UseQueryResult } from "@tanstack/react-query";
import { AppWindow, FolderSearch, TriangleAlert } from "lucide-react";
import { useSnapshot } from "valtio";
import type { ProjectDetection } from "../../worker/protocol/preview.ts";
import { Button } from "../ui/button.tsx";
import { EmptyState } from "../ui/empty-state.tsx";
import { Spinner } from "../ui/spinner.tsx";
import type { PreviewStore } from "./preview-store.ts";

interface PreviewPlaceholderProps {
  preview: PreviewStore;
  detection: UseQueryResult<ProjectDetection>;
  onShowLogs(): void;
}

export function PreviewPlaceholder({ preview, detection, onShowLogs }: PreviewPlaceholderProps) {
  const { server, busy } = useSnapshot(preview.state);
  const startButton = (label: string) => (
    <Button variant="primary" onClick={() => preview.act(server?.status === "error" ? "restart" : "start")}>
      {label}
    </Button>
  );

  if (server?.status === "starting" || busy === "start" || busy === "restart") {
    return (
      <EmptyState icon={<Spinner />} title="Starting your app…">
        You can already write in the chat.
      </EmptyState>
    );
  }
  if (server?.status === "error") {
    const actions = (
      <>
        {startButton("Try again")}
        <Button onClick={onShowLogs}>Show logs</Button>
      </>
    );
    return (
      <EmptyState tone="bad" icon={<TriangleAlert />} title="No preview available" actions={actions}>
        <p className="line-clamp-6">{server.error ?? "Failed to start development server"}</p>
      </EmptyState>
    );
  }
  if (detection.isPending) return <EmptyState icon={<Spinner />} title="Detecting project..." />;
  if (detection.data?.project_type === null) {
    return (
      <EmptyState tone="warn" icon={<FolderSearch />} title="No project detected" actions={startButton("Start server")}>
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
