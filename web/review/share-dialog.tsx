import { useMutation, useQuery } from "@tanstack/react-query";
import { Download, Link2 } from "lucide-react";
import { useRef, useState } from "react";
import type { ReviewSettings } from "../../worker/protocol/review.ts";
import { errorText } from "../lib/api-error.ts";
import { queryClient } from "../lib/query-client.ts";
import { AddressField } from "../ui/address-field.tsx";
import { Button, buttonClass } from "../ui/button.tsx";
import { CopyButton } from "../ui/copy-button.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { Notice } from "../ui/notice.tsx";
import { reviewLinkQuery, sharingApi } from "./review-api.ts";
import { ReviewSettingsFields } from "./review-settings.tsx";

export function ShareDialog({ sessionId, onClose }: { sessionId: string; onClose(): void }) {
  const { queryKey } = reviewLinkQuery(sessionId);
  const link = useQuery(reviewLinkQuery(sessionId));
  const [changed, setChanged] = useState<Partial<ReviewSettings>>({});
  const change = useMutation({
    scope: { id: `review-settings ${sessionId}` },
    mutationFn: (method: "POST" | "DELETE") => sharingApi.link(method, sessionId),
    onSuccess(answer) {
      queryClient.setQueryData(queryKey, answer);
      setChanged(({ starts_signed_in, ...rest }) => rest);
    },
  });
  // One at a time, and each takes all that has been changed meanwhile, so typing needs no Save.
  const unsaved = useRef<Partial<ReviewSettings>>(undefined);
  const save = useMutation({
    scope: { id: `review-settings ${sessionId}` },
    async mutationFn() {
      const settings = unsaved.current;
      unsaved.current = undefined;
      if (!settings) return;
      try {
        queryClient.setQueryData(queryKey, await sharingApi.link("PUT", sessionId, settings));
      } catch (error) {
        // The text stays in its field, so the next save must carry it.
        unsaved.current = Object.assign({ introduction: settings.introduction }, unsaved.current);
        throw error;
      }
    },
    onError: () => setChanged(({ introduction }) => (introduction === undefined ? {} : { introduction })),
  });
  function onChange(settings: Partial<ReviewSettings>) {
    unsaved.current = { ...unsaved.current, ...settings };
    setChanged({ ...changed, ...settings });
    save.mutate();
  }
  const { url, local_only } = link.data ?? {};
  const error = change.error ?? save.error ?? (link.data ? null : link.error);

  return (
    <Dialog
      title="Share for review"
      description="Anyone with the link can use the app, read the changes and comment, with no account. They cannot see your chat or edit the app."
      onClose={onClose}
    >
      <div className="space-y-3">
        {error && <Notice>{errorText(error)}</Notice>}
        {link.data && <ReviewSettingsFields link={{ ...link.data, ...changed }} onChange={onChange} />}
        {local_only && (
          <Notice tone="accent">
            The link works only on this computer. To show a colleague, send them the review as a file.
          </Notice>
        )}
        {url && (
          <div className="flex gap-2">
            <AddressField label="Review link" url={url} className="w-0 flex-1 border" />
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
