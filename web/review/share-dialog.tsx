import { useMutation, useQuery } from "@tanstack/react-query";
import { Download, Link2 } from "lucide-react";
import { useRef, useState } from "react";
import type { ReviewSettings } from "../../worker/protocol/api/review.ts";
import { errorText } from "../lib/api-error.ts";
import { formatDate } from "../lib/format.ts";
import { queryClient } from "../lib/query-client.ts";
import { AddressField } from "../ui/address-field.tsx";
import { Button } from "../ui/button.tsx";
import { CopyButton } from "../ui/copy-button.tsx";
import { Dialog } from "../ui/dialog.tsx";
import { Notice } from "../ui/notice.tsx";
import { ChangeTexts } from "./change-texts.tsx";
import { changesToShareQuery, reviewLinkQuery, reviewScope, sharingApi } from "./review-api.ts";
import { ReviewSettingsFields } from "./review-settings.tsx";

const textsOf = ({ shows_pictures, starts_signed_in, signed_in_as, ...texts }: Partial<ReviewSettings>) => texts;

export function ShareDialog({ sessionId, onClose }: { sessionId: string; onClose(): void }) {
  const { queryKey } = reviewLinkQuery(sessionId);
  const link = useQuery(reviewLinkQuery(sessionId));
  const changes = useQuery(changesToShareQuery(sessionId));
  const [changed, setChanged] = useState<Partial<ReviewSettings>>({});
  const change = useMutation({
    scope: reviewScope(sessionId),
    mutationFn: (action: "share" | "revoke") =>
      action === "share"
        ? sharingApi.share(sessionId, changes.data?.at(-1)?.version_id ?? 0)
        : sharingApi.revoke(sessionId),
    onSuccess(answer) {
      void changes.refetch();
      queryClient.setQueryData(queryKey, answer);
      setChanged(({ starts_signed_in, signed_in_as, ...rest }) => rest);
    },
  });
  // Saves run one at a time, and each sends all that has changed meanwhile, so typing needs no Save button.
  const unsaved = useRef<Partial<ReviewSettings>>(undefined);
  const save = useMutation({
    scope: reviewScope(sessionId),
    async mutationFn() {
      const settings = unsaved.current;
      unsaved.current = undefined;
      if (!settings) return;
      try {
        queryClient.setQueryData(queryKey, await sharingApi.changeSettings(sessionId, settings));
        if (settings.shows_pictures !== undefined) await changes.refetch();
      } catch (error) {
        // The texts stay in their fields, so the next save must carry them.
        unsaved.current = Object.assign(textsOf(settings), unsaved.current);
        throw error;
      }
    },
    onError: () => setChanged(textsOf),
  });
  // The download queues behind the saves, so that the file never holds a text that was just replaced.
  const download = useMutation({
    scope: reviewScope(sessionId),
    mutationFn: async () =>
      Object.assign(document.createElement("a"), { href: sharingApi.fileUrl(sessionId), download: "" }).click(),
  });
  function onChange(settings: Partial<ReviewSettings>) {
    unsaved.current = { ...unsaved.current, ...settings };
    setChanged({ ...changed, ...settings });
    save.mutate();
  }
  const { url, local_only, replaced_at } = link.data ?? {};
  const error = change.error ?? save.error ?? (link.data ? changes.error : link.error);

  return (
    <Dialog
      roomy
      title="Share for review"
      description="Anyone with the link can use the app with this session's data, read the code that its pages load, and comment, with no account. Of your chat they get only the texts below, and of your team's comments only those meant for them."
      onClose={onClose}
    >
      <div className="space-y-3">
        {error && <Notice>{errorText(error)}</Notice>}
        {link.data && (
          <ReviewSettingsFields link={{ ...link.data, ...changed }} onChange={onChange}>
            <ChangeTexts sessionId={sessionId} changes={changes.data ?? []} />
          </ReviewSettingsFields>
        )}
        {replaced_at && (
          <Notice tone="warn">
            {`This link replaced the last one on ${formatDate(replaced_at)}, when a member lost access. Reviewers need this one.`}
          </Notice>
        )}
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
            busy={link.isPending || changes.isPending || change.isPending}
            onClick={() => change.mutate(url ? "revoke" : "share")}
          >
            {!url && <Link2 />}
            {url ? "Revoke link" : "Create link"}
          </Button>
        </div>
      </div>
      <div className="mt-5 flex items-center justify-between gap-3 border-t pt-4">
        <div>
          <h3 className="font-medium">Review as a file</h3>
          <p className="text-xs text-muted">The texts, pictures and comments that reviewers get, in one HTML file.</p>
        </div>
        <Button size="sm" busy={download.isPending} onClick={() => download.mutate()}>
          <Download />
          Download
        </Button>
      </div>
    </Dialog>
  );
}
