import { useState } from "react";
import { useSnapshot } from "valtio";
import type { Session } from "../../worker/protocol/api/sessions.ts";
import { KeepWorkDialog } from "../auth/keep-work-dialog.tsx";
import { HistoryPanel } from "../history/history-panel.tsx";
import type { PreviewActions } from "../preview/preview-actions.ts";
import { showsApp } from "../preview/preview-rules.ts";
import { SetUpButton } from "../preview/set-up-button.tsx";
import { TestsDialog } from "../preview/tests-dialog.tsx";
import { ImportDialog } from "../project/import-dialog.tsx";
import { SettingsDialog } from "../project/settings-dialog.tsx";
import { ShareDialog } from "../review/share-dialog.tsx";
import { RenameSessionDialog } from "../sessions/session-dialogs.tsx";
import { PublishDialog } from "../sites/publish-dialog.tsx";
import { TestUsersSection } from "../team/test-users-section.tsx";
import type { WorkspaceStores } from "./workspace-stores.ts";

export type DialogName = "rename" | "keep-work" | "settings" | "import" | "history" | "publish" | "share" | "tests";

interface WorkspaceDialogsProps extends WorkspaceStores {
  session: Session;
  actions: PreviewActions;
  dialog: DialogName | null;
  onDialog(dialog: DialogName | null): void;
  onShowChat(): void;
}

export function WorkspaceDialogs({
  session,
  chat,
  preview,
  dismissals,
  testUsers,
  recording,
  shareLocation,
  actions,
  dialog,
  onDialog,
  onShowChat,
}: WorkspaceDialogsProps) {
  const { server } = useSnapshot(preview.state);
  const [toPublish, setToPublish] = useState<number>();
  function close() {
    setToPublish(undefined);
    onDialog(null);
  }

  switch (dialog) {
    case null:
      return null;
    case "share":
      return <ShareDialog sessionId={session.id} onClose={close} />;
    case "tests":
      return (
        <TestsDialog
          sessionId={session.id}
          canRecord={showsApp(server)}
          onRecord={() => {
            recording.start();
            close();
          }}
          onClose={close}
        />
      );
    case "keep-work":
      return <KeepWorkDialog onClose={close} />;
    case "rename":
      return (
        <RenameSessionDialog session={session} onRenamed={(renamed) => chat.setSession(renamed)} onClose={close} />
      );
    case "settings":
      return (
        <SettingsDialog
          sessionId={session.id}
          previewUrl={server?.preview_url}
          showsCommands={server?.status === "error"}
          onSaved={(changes) => void preview.onSettingsSaved(changes)}
          onImport={() => onDialog("import")}
          setUpButton={<SetUpButton size="sm" actions={actions} onSent={close} />}
          onClose={close}
        >
          {session.app_id && <TestUsersSection sessionId={session.id} appId={session.app_id} store={testUsers} />}
        </SettingsDialog>
      );
    case "history":
      return (
        <HistoryPanel
          sessionId={session.id}
          appId={session.app_id}
          shareLocation={shareLocation}
          hold={(verb, id) => chat.holdVersionAction(verb, id)}
          onPublish={(id) => {
            setToPublish(id);
            onDialog("publish");
          }}
          onFix={(request) => chat.sendFix(request)}
          onShowChat={() => {
            close();
            onShowChat();
            // Without a socket, nothing else would bring the reply.
            void chat.reconnect();
          }}
          onClose={close}
        />
      );
    case "publish":
      return (
        <PublishDialog
          sessionId={session.id}
          versionId={toPublish}
          onFix={(request) => {
            chat.sendFix(request);
            close();
            onShowChat();
          }}
          onClose={close}
        />
      );
    case "import":
      return (
        <ImportDialog
          sessionId={session.id}
          appId={session.app_id}
          isBlank={!session.app_id && !chat.state.stored.some(({ role }) => role === "user")}
          onAccepted={() => void preview.refresh().then(() => dismissals.update({ importError: null }))}
          onClose={close}
        />
      );
  }
}
