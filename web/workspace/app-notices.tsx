import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { useSnapshot } from "valtio";
import type { ChatStore } from "../chat/chat-store.ts";
import { workQuery } from "../lib/queries.ts";
import { describeOverlap } from "../sessions/work-wording.ts";
import { Notice } from "../ui/notice.tsx";
import { For } from "../ui/role.tsx";

/** Warns if a session is behind its repository or base, or overlaps with the app's other sessions. */
export function AppNotices({ sessionId, appId, chat }: { sessionId: string; appId: string; chat: ChatStore }) {
  const own = useQuery(workQuery(appId)).data?.find(({ id }) => id === sessionId);
  const isWorking = useSnapshot(chat.state).phase === "working";
  const [dismissed, setDismissed] = useState<string[]>([]);
  const overlaps = own?.overlaps.filter(({ session_id }) => !dismissed.includes(session_id)) ?? [];
  const update = () => chat.send("Update from repository", { intent: { type: "update", resolve: false } });

  return (
    <>
      {own?.is_behind && !isWorking && !dismissed.includes("behind") && (
        <Notice tone="accent" onDismiss={() => setDismissed([...dismissed, "behind"])}>
          This session has fallen behind the repository.{" "}
          <For least="editor">
            <button type="button" className="link" onClick={update}>
              Bring in the new commits
            </button>
          </For>
        </Notice>
      )}
      {own?.newer_base && !dismissed.includes("base") && (
        <Notice tone="accent" onDismiss={() => setDismissed([...dismissed, "base"])}>
          New changes of this app now start from “{own.newer_base}”, which this session does not have. To build on that,
          start a new change and ask again there.
        </Notice>
      )}
      {overlaps.length > 0 && (
        <Notice
          tone="warn"
          onDismiss={() => setDismissed([...dismissed, ...overlaps.map(({ session_id }) => session_id)])}
        >
          {overlaps.slice(0, 2).map(describeOverlap).join(" ")} The sessions may conflict when they are merged.
        </Notice>
      )}
    </>
  );
}
