import { ExternalLink } from "lucide-react";
import { useState } from "react";
import type { Publication } from "../../worker/protocol/api/sites.ts";
import { publicationQuery, sitesApi } from "../lib/api/sites.ts";
import { queryClient } from "../lib/query-client.ts";
import { AddressField } from "../ui/address-field.tsx";
import { Button, buttonClass } from "../ui/button.tsx";
import { Checkbox } from "../ui/checkbox.tsx";
import { ConfirmDialog } from "../ui/confirm-dialog.tsx";
import { CopyButton } from "../ui/copy-button.tsx";

function UnpublishDialog({ sessionId, onClose }: { sessionId: string; onClose(): void }) {
  const [keepsAddress, setKeepsAddress] = useState(true);
  async function unpublish() {
    queryClient.setQueryData(publicationQuery(sessionId).queryKey, await sitesApi.unpublish(sessionId, keepsAddress));
  }
  return (
    <ConfirmDialog
      title="Take it down?"
      description="The address stops answering at once. Your versions stay."
      confirmLabel="Take it down"
      failure="Failed to unpublish"
      action={unpublish}
      onClose={onClose}
    >
      <Checkbox
        label="Keep the address for next time"
        hint={
          keepsAddress
            ? "Whoever has it can open what you publish later."
            : "It is gone for good, and publishing again gives a new one."
        }
        checked={keepsAddress}
        onChecked={setKeepsAddress}
      />
    </ConfirmDialog>
  );
}

export function PublishedCard({ sessionId, publication }: { sessionId: string; publication: Publication }) {
  const [isUnpublishing, setIsUnpublishing] = useState(false);
  const { url, kept_url, version_id, expires_at } = publication;
  if (!url)
    return (
      kept_url && (
        <p className="text-[13px] wrap-anywhere text-muted">Nothing is published. The address stays {kept_url}.</p>
      )
    );
  return (
    <section aria-label="Published" className="space-y-2 rounded-xl border p-3">
      <p className="text-[13px] font-medium">
        Version {version_id} is published{expires_at && `, until ${new Date(expires_at).toLocaleDateString()}`}.
      </p>
      <AddressField label="Published address" url={url} className="w-full" />
      <div className="flex flex-wrap gap-2">
        <a href={url} target="_blank" rel="noreferrer" className={buttonClass({ size: "sm" })}>
          Open
          <ExternalLink className="size-3.5" />
        </a>
        <CopyButton text={url} />
        <Button size="sm" variant="danger" className="ml-auto" onClick={() => setIsUnpublishing(true)}>
          Unpublish
        </Button>
      </div>
      {isUnpublishing && <UnpublishDialog sessionId={sessionId} onClose={() => setIsUnpublishing(false)} />}
    </section>
  );
}
