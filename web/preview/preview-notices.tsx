import { useSnapshot } from "valtio";
import { Button } from "../ui/button.tsx";
import { Notice } from "../ui/notice.tsx";
import type { PreviewStore } from "./preview-store.ts";

export function PreviewNotices({ preview }: { preview: PreviewStore }) {
  const { frame } = preview;
  const { error, link, server } = useSnapshot(preview.state);
  const { pageError, formBlocked } = useSnapshot(frame.state);
  const action = (label: string, onClick: () => void) => (
    <Button size="sm" onClick={onClick}>
      {label}
    </Button>
  );

  return (
    <div className="shrink-0 space-y-2 border-b p-2 empty:hidden">
      {error && <Notice onDismiss={() => preview.dismissError()}>{error}</Notice>}
      {link === "offline" && (
        <Notice tone="warn" actions={action("Reconnect preview", () => preview.wake())}>
          The preview no longer hears about changes.
        </Notice>
      )}
      {formBlocked && (
        <Notice
          tone="accent"
          actions={action("Allow forms and dialogs", () => frame.setAllowForms(true))}
          onDismiss={() => frame.dismissFormBlocked()}
        >
          This page tried to submit a form, which previews block by default. Allowing it reloads the page.
        </Notice>
      )}
      {pageError && server?.running && (
        <Notice tone="warn" title="The app reported an error" onDismiss={() => frame.dismissPageError()}>
          <span className="line-clamp-2">{pageError}</span>
        </Notice>
      )}
    </div>
  );
}
