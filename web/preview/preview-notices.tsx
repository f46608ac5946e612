import type { ReactNode } from "react";
import { useSnapshot } from "valtio";
import { Button } from "../ui/button.tsx";
import { Notice } from "../ui/notice.tsx";
import { For } from "../ui/role.tsx";
import { BlockedHosts } from "./blocked-hosts.tsx";
import { DataNotices } from "./data-notices.tsx";
import type { Dismissals } from "./dismissals.ts";
import { PageErrorNotice } from "./page-error-notice.tsx";
import type { PreviewActions } from "./preview-actions.ts";
import type { PreviewStore } from "./preview-store.ts";

interface PreviewNoticesProps {
  sessionId: string;
  preview: PreviewStore;
  dismissals: Dismissals;
  actions: PreviewActions;
  children: ReactNode;
}

export function PreviewNotices({ sessionId, preview, dismissals, actions, children }: PreviewNoticesProps) {
  const { frame } = preview;
  const { error, link } = useSnapshot(preview.state);
  const { page, formBlocked } = useSnapshot(frame.state);
  const action = (label: string, onClick: () => void) => (
    <Button size="sm" onClick={onClick}>
      {label}
    </Button>
  );

  return (
    <div className="max-h-[45%] shrink-0 space-y-2 overflow-y-auto border-b p-2 empty:hidden">
      {error && <Notice onDismiss={() => preview.dismissError()}>{error}</Notice>}
      {link === "offline" && (
        <Notice tone="warn" actions={action("Reconnect preview", () => preview.wake())}>
          The preview no longer hears about changes.
        </Notice>
      )}
      {page === "silent" && (
        <Notice tone="warn" actions={action("Reload", () => frame.reload())}>
          The server is running, but the page has not loaded after a minute.
        </Notice>
      )}
      {formBlocked && (
        <Notice
          tone="accent"
          actions={action("Allow forms and dialogs", () => frame.setAllowForms(true))}
          onDismiss={() => frame.dismissFormBlocked()}
        >
          This page tried to submit a form, open a tab, download or copy, which this preview blocks. Allowing it reloads
          the page.
        </Notice>
      )}
      {children}
      <For least="editor">
        <DataNotices sessionId={sessionId} preview={preview} actions={actions} />
        <PageErrorNotice sessionId={sessionId} preview={preview} actions={actions} />
        <BlockedHosts sessionId={sessionId} preview={preview} dismissals={dismissals} />
      </For>
    </div>
  );
}
