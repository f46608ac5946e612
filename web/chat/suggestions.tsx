import { useQuery } from "@tanstack/react-query";
import { useSnapshot } from "valtio";
import { scenariosQuery } from "../lib/queries.ts";
import { isSending } from "./chat-state.ts";
import type { ChatStore } from "./chat-store.ts";
import { keepFocusInChat } from "./composer-focus.ts";
import { isImport, scenariosInNewestReply, scenariosLeft } from "./timeline.ts";

export function Suggestions({ chat, demoId }: { chat: ChatStore; demoId: string }) {
  const state = useSnapshot(chat.state);
  const { data: scenarios = [] } = useQuery(scenariosQuery(demoId));
  const left = scenariosLeft(
    state,
    scenarios.map(({ name }) => name),
  );
  const inReply = scenariosInNewestReply(state.stored);
  const remaining = scenarios.filter(({ name }) => left.has(name) && !inReply.has(name));
  // The scenarios are written for the demo's own files, so an import hides them.
  if (remaining.length === 0 || state.stored.some(isImport)) return null;

  return (
    <ul aria-label="Suggestions" className="-mx-1 flex gap-1.5 overflow-x-auto p-1 md:tall:flex-wrap">
      {remaining.map(({ name, title, prompt, description }) => (
        <li key={name} className="shrink-0">
          <button
            type="button"
            title={description}
            disabled={isSending(state)}
            className="rounded-full border px-2.5 py-1 text-xs font-medium hover:border-accent-ink hover:bg-accent-soft hover:text-accent-ink"
            onPointerEnter={() => chat.prepare()}
            onFocus={() => chat.prepare()}
            onClick={() => {
              chat.suggest(prompt, name);
              keepFocusInChat();
            }}
          >
            {title}
          </button>
        </li>
      ))}
    </ul>
  );
}
