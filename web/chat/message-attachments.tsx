import { sessionsApi } from "../lib/api/sessions.ts";
import { ElementChip } from "../ui/chips.tsx";
import type { TimelineEntry } from "./timeline.ts";

/** Shows the elements and images that were sent with a message. */
export function MessageAttachments({ sessionId, entry }: { sessionId: string; entry: TimelineEntry }) {
  const { elements = [], attachments = [] } = entry;
  if (elements.length + attachments.length === 0) return null;
  return (
    <ul aria-label="Sent along" className="flex flex-wrap items-end justify-end gap-1.5">
      {elements.map((element) => (
        <ElementChip key={element.selector} element={element} />
      ))}
      {attachments.map(({ id, name }) => {
        const url = sessionsApi.attachmentUrl(sessionId, id);
        return (
          <li key={id}>
            <a href={url} target="_blank" rel="noreferrer" title={name} className="block rounded-lg">
              <img src={url} alt={name} loading="lazy" className="size-16 rounded-lg border bg-white object-contain" />
            </a>
          </li>
        );
      })}
    </ul>
  );
}
