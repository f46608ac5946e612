import { useMutation, useQuery } from "@tanstack/react-query";
import { Download, Link2 } from "lucide-react";
import { errorText } from "../lib/api-error.ts";
import { queryClient } from "../lib/query-client.ts";
import { Button, buttonClass } from "../ui/button.tsx";
import { CopyButton } from "../ui/copy-button.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { Notice } from "../ui/notice.tsx";
import { sharingApi } from "./review-api.ts";

export function ShareDialog({ sessionId, onClose }: { sessionId: string; onClose(): void }) {
  const queryKey = ["review-link", sessionId];
  const link = useQuery({ queryKey, queryFn: () => sharingApi.link("GET", sessionId), gcTime: 0 });
  const change = useMutation({
    mutationFn: (method: "POST" | "DELETE") => sharingApi.link(method, sessionId),
    onSuccess: (changed) => queryClient.setQueryData(queryKey, changed),
  });
  const { url, local_only } = link.data ?? {};
  const error = change.error ?? (link.data ? null : link.error);

  return (
    <Dialog
      title="Share for review"
      description="Anyone with the link can use the app, read the changes and comment, with no account. They cannot see your chat or edit the app."
      onClose={onClose}
    >
      <div className="space-y-3">
        {error && <Notice>{errorText(error, "Failed to reach reshape. Please try again.")}</Notice>}
        {local_only && (
          <Notice tone="accent">
            The link works only on this computer. To show a colleague, send them the review as a file.
          </Notice>
        )}
        {url && (
          <div className="flex gap-2">
            <input
              readOnly
              aria-label="Review link"
              value={url}
              className="h-8 w-0 flex-1 truncate rounded-lg border bg-sunken px-2.5 text-[13px]"
              onFocus={({ target }) => target.select()}
            />
            <CopyButton text={url} />
          </div>
        )}
        <div className="flex items-center justify-between gap-3">
          <p role="status" className="text-xs text-muted">
            {url && "Revoking shuts everyone out at once. Their comments stay."}
            {link.data && !url && (change.isSuccess ? "The link is revoked." : "This session is not shared.")}
          </p>
          <Button
            size="sm"
            variant={url ? "danger" : "primary"}
            busy={link.isPending || change.isPending}
            onClick={() => change.mutate(url ? "DELETE" : "POST")}
          >
            {!url && <Link2 />}
            {url ? "Revoke link" : "Create link"}
          </Button>
        </div>
      </div>
      <div className="mt-5 flex items-center justify-between gap-3 border-t pt-4">
        <div>
          <h3 className="font-medium">Review as a file</h3>
          <p className="text-xs text-muted">The changes, their pictures and the comments, in one HTML file.</p>
        </div>
        <a download href={sharingApi.fileUrl(sessionId)} className={buttonClass({ size: "sm" })}>
          <Download />
          Download
        </a>
      </div>
    </Dialog>
  );
}
