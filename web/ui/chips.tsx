import { MousePointerClick, X } from "lucide-react";
import type { ReactNode } from "react";
import type { Attachment } from "../../worker/protocol/api/attachments.ts";
import { nameElement, type PickedElement } from "../../worker/protocol/api/elements.ts";
import { sessionsApi } from "../lib/api/sessions.ts";
import { Spinner } from "./spinner.tsx";

function Chip({ name, onRemove, children }: { name: string; onRemove?(): void; children: ReactNode }) {
  return (
    <li className="flex h-7 max-w-44 items-center gap-1.5 rounded-lg border bg-sunken px-1.5 text-xs" title={name}>
      {children}
      <span className="truncate">{name}</span>
      {onRemove && (
        <button
          type="button"
          aria-label={`Remove ${name}`}
          className="-mr-1 shrink-0 rounded p-1 text-muted hover:text-ink"
          onClick={onRemove}
        >
          <X className="size-3.5" />
        </button>
      )}
    </li>
  );
}

export const ElementChip = ({ element, onRemove }: { element: PickedElement; onRemove?(): void }) => (
  <Chip name={nameElement(element)} onRemove={onRemove}>
    <MousePointerClick className="size-3.5 text-accent-ink" />
  </Chip>
);

interface ImageChipProps {
  sessionId: string;
  name: string;
  attachment: Attachment | undefined;
  onRemove(): void;
}

export const ImageChip = ({ sessionId, name, attachment, onRemove }: ImageChipProps) => (
  <Chip name={name} onRemove={onRemove}>
    {attachment ? (
      <img src={sessionsApi.attachmentUrl(sessionId, attachment.id)} alt="" className="size-5 rounded object-cover" />
    ) : (
      <Spinner />
    )}
  </Chip>
);
