import { Square } from "lucide-react";
import { useSnapshot } from "valtio";
import { Button } from "../ui/button.tsx";
import { For } from "../ui/role.tsx";
import { Spinner } from "../ui/spinner.tsx";
import { Avatar } from "./avatar.tsx";
import { unlessOwn } from "./chat-state.ts";
import type { ChatStore } from "./chat-store.ts";
import { StepList } from "./turn-details.tsx";
import { statusLine } from "./wording.ts";

const SHOWN_STEPS = 6;

export function ProgressBubble({ chat }: { chat: ChatStore }) {
  const state = useSnapshot(chat.state);
  const { playfulWord, progress, turns, browserView } = state;
  const author = unlessOwn(state, turns?.turn?.author);
  return (
    <div role="status" aria-label="Progress" className="flex gap-2.5 motion-safe:animate-rise">
      <Avatar />
      <div className="min-w-0 flex-1 rounded-xl rounded-tl-sm border bg-canvas p-3 pt-1.5 pr-1.5">
        <div className="flex min-h-8 items-center justify-between gap-2">
          {/* This is decoration, and hidden because it would interrupt a screen reader every ten seconds. */}
          <p aria-hidden className="flex items-center gap-2 font-medium text-accent-ink">
            <Spinner />
            {playfulWord}…
          </p>
          <For least="editor">
            <Button variant="ghost" size="sm" disabled={!turns?.turn} onClick={() => chat.stopTurn()}>
              <Square className="size-3 fill-current" />
              Stop
            </Button>
          </For>
        </div>
        {author && (
          <p className="truncate text-xs text-muted">
            Working for <bdi>{author.name}</bdi>
          </p>
        )}
        {browserView && browserView.turn_id === turns?.turn?.id && (
          <img
            src={browserView.image}
            alt="What Codex's browser shows"
            className="mr-1.5 mb-2 aspect-8/5 w-[calc(100%-0.375rem)] rounded-lg border bg-surface object-contain"
          />
        )}
        {turns?.turn?.steps && <StepList steps={turns.turn.steps} last={SHOWN_STEPS} />}
        <p className="text-[13px]">
          {turns?.turn?.message_id === null ? "Importing your project…" : statusLine(progress.status)}
        </p>
        {progress.detail && <p className="mt-0.5 line-clamp-3 text-xs/5 wrap-anywhere text-muted">{progress.detail}</p>}
      </div>
    </div>
  );
}
